from collections import Counter
from random import Random

import pyoxigraph as ox
import pytest
from query_examples import QUERIES

from owlsmith.core.generation.queries.mutations import mutations
from owlsmith.core.generation.queries.query_files import checked
from owlsmith.core.generation.queries.tree import query_text
from owlsmith.core.generation.queries.tree_reader import read_tree
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.sparql.parser import for_mirror

PREFIXES = Prefixes({"": "urn:x:"}).namespaces


@pytest.mark.parametrize("name", QUERIES)
def test_every_mutant_and_probe_is_a_query(name):
    tree = read_tree(QUERIES[name], PREFIXES)
    for each in (tree, *(query for found in mutations(tree) for query in (found.mutant, *found.probes))):
        assert for_mirror(query_text(each), {}).form == ("ASK" if tree.is_ask else "SELECT")


def random_path(rng, depth=2):
    if not depth or rng.random() < 0.4:
        return rng.choice([":p", ":q", "^:p", "!:p", "!(:q|^:p)", "!^:q"])
    left, right = random_path(rng, depth - 1), random_path(rng, depth - 1)
    return rng.choice([f"({left}/{right})", f"({left}|{right})", f"({left})+", f"^({left}/{right})"])


def random_test(rng):
    sums = ["?n", "?n -1", "-?n + 2 * ?n", "?n - (1 - ?n)", "ABS(?n / -1.5)"]
    tests = [f"{rng.choice(sums)} {rng.choice(['<', '>=', '!='])} {rng.randrange(4)}" for _ in range(3)]
    tests += ["?n NOT IN (1, 2)", "!BOUND(?c)", "NOT EXISTS { ?b :q [] }"]
    return "{} && {} || {}".format(*rng.sample(tests, 3))


def test_a_query_that_is_read_and_written_again_gives_the_same_rows():
    rng, store, answered = Random(0), ox.Store(), 0
    links = (f":n{rng.randrange(6)} :{rng.choice('pq')} :n{rng.randrange(6)} ." for _ in range(12))
    store.load(
        f"@prefix : <urn:x:> . {' '.join(links)} {' '.join(f':n{n} :v {n} .' for n in range(6))}", ox.RdfFormat.TURTLE
    )
    for _ in range(60):
        more = rng.choice(["OPTIONAL { ?b :p ?c }", "MINUS { ?a :q ?a }", "{ ?b :p [ :v ?c ] } UNION { ?a :q ?c ; }"])
        body = f"{{ ?a {random_path(rng)} ?b ; :v ?n . {more} FILTER({random_test(rng)}) }}"
        query = rng.choice(
            [f"SELECT ?a ?b ?c {body}", f"SELECT ?a (SUM(?n) AS ?s) {body} GROUP BY ?a HAVING(COUNT(*)>1)"]
        )
        texts = checked(query, PREFIXES), query_text(read_tree(query, PREFIXES))
        original, again = (Counter(tuple(row) for row in store.query(each)) for each in texts)
        assert original == again, query
        answered += bool(original)
    assert answered > 30
