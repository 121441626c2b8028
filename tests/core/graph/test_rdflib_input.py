from random import Random

import pytest
import rdflib
from rdflib import BNode, Literal, URIRef
from rdflib.compare import isomorphic

from owlsmith.adapters.loader import load, load_dataset
from owlsmith.core.errors import InputError
from owlsmith.core.graph.blank_labels import canonical_rows
from owlsmith.core.graph.rdflib_input import as_inline_file
from owlsmith.state.settings import Settings

EX = rdflib.Namespace("http://example.org/ns#")
XSD = rdflib.Namespace(str(rdflib.XSD))


def shuffled(rows, rng):
    blanks = sorted({term for row in rows for term in row if term[0] == "_"})
    labels = dict(zip(blanks, rng.sample(blanks, len(blanks)), strict=True))
    return [tuple(labels.get(term, term) for term in row) for row in rng.sample(rows, len(rows))]


def as_graph(rows):
    return rdflib.Graph().parse(data="".join(f"{s} {p} {o} .\n" for s, p, o in rows), format="nt")


def ring(name, size):
    return [(f"_:{name}{n}", "<urn:next>", f"_:{name}{(n + 1) % size}") for n in range(size)]


@pytest.mark.parametrize("seed", range(40))
def test_labels_and_order_do_not_matter_and_nothing_is_lost(seed):
    rng = Random(seed)
    nodes = [f"_:n{n}" for n in range(rng.randint(2, 12))] + ["<urn:a>"]
    rows = sorted({(rng.choice(nodes), f"<urn:p{rng.randrange(2)}>", rng.choice(nodes)) for _ in range(14)})
    assert canonical_rows(shuffled(rows, rng)) == canonical_rows(rows)
    assert isomorphic(as_graph(canonical_rows(rows)), as_graph(rows))


def test_look_alike_nodes_are_told_apart():
    rings = [*ring("a", 3), *ring("b", 3), *ring("c", 6)]
    mesh = [*rings, *(("_:hub", "<urn:has>", row[0]) for row in rings)]
    twins = [(f"_:shape{n % 2}", "<urn:property>", f"_:twin{n}") for n in range(120)]
    for rows in (mesh, twins, ring("r", 100)):
        assert len({tuple(canonical_rows(shuffled(rows, Random(seed)))) for seed in range(5)}) == 1
        assert len(canonical_rows(rows)) == len(rows)


def test_literals_are_exact():
    values = [
        Literal("01", datatype=XSD.int, normalize=False),
        Literal("0.12345678901234567890E0", datatype=XSD.double, normalize=False),
        Literal("typed", datatype=XSD.string),
        Literal('a "b"\n\\ \u2028 ^^<x>', lang="en-GB"),
    ]
    graph = rdflib.Graph()
    for value in values:
        graph.add((URIRef("http://example.org/a b"), EX.p, value))
    [document] = load([graph], Settings()).roots
    assert set(document.graph.objects("<http://example.org/a%20b>", f"<{EX.p}>")) == {
        f'"01"^^<{XSD.int}>',
        f'"0.12345678901234567890E0"^^<{XSD.double}>',
        '"typed"',
        '"a \\"b\\"\\n\\\\ \u2028 ^^<x>"@en-gb',
    }
    assert document.typed_strings == {'"typed"'}


def test_prefixes_are_the_users_own_and_those_of_rdflibs_that_are_used():
    turtle = "@prefix : <urn:own:> . @prefix spare: <urn:spare:> . @prefix schema: <http://schema.org/> ."
    graph = rdflib.Graph().parse(data=f"{turtle} :a a schema:Thing .")
    assert load([graph], Settings()).roots[0].prefixes == {
        "": "urn:own:",
        "spare": "urn:spare:",
        "schema": "http://schema.org/",
        "rdf": str(rdflib.RDF),
    }


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_dataset_keeps_its_named_graphs():
    dataset, node = rdflib.Dataset(), BNode()
    dataset.add((EX.a, EX.p, node))
    dataset.graph(EX.g).add((node, EX.p, EX.b))
    assert set(load_dataset(dataset, Settings()).quads) == {
        (f"<{EX.a}>", f"<{EX.p}>", "_:b1", None),
        ("_:b1", f"<{EX.p}>", f"<{EX.b}>", f"<{EX.g}>"),
    }


def test_what_is_not_rdf_is_refused():
    with pytest.raises(InputError, match="holds a Variable"):
        as_inline_file(rdflib.Graph().add((rdflib.Variable("x"), EX.p, EX.b)))
