from collections import Counter
from dataclasses import replace

import pytest

from owlsmith.core.generation.values import NodeValueWriter, Subject, ValueSpec, addresses
from owlsmith.core.rdf.terms import text
from owlsmith.core.rdf.vocabulary import XSD

AUTHOR = NodeValueWriter(3)


def settled(nodes: dict[str, str], *triples: tuple[str, str, str]) -> dict[str, Subject]:
    """`nodes` gives each node's class, then its ancestors, with slashes between."""
    seen, subjects = Counter(), {}
    for node, classes in nodes.items():
        seen[classes] += 1
        subjects[node] = Subject(node, tuple(classes.split("/")), seen[classes])
    links = {node: [(link, o) for s, link, o in triples if s == node] for node in nodes}
    sources = {node: [(link, s) for s, link, o in triples if o == node] for node in nodes}
    return AUTHOR.settle(subjects, links, sources)


def names(nodes: dict[str, str], *triples: tuple[str, str, str]) -> dict[str, str]:
    return {node: AUTHOR.name(subject) for node, subject in settled(nodes, *triples).items()}


def value(subject: Subject, name: str, datatype: str = XSD.string) -> str:
    [term] = AUTHOR.describe(subject, [ValueSpec("<urn:x:p>", datatype=datatype, name=name)])
    return text(term)


def test_only_a_class_with_several_instances_numbers_them():
    assert list(names({"a": "valve", "b": "pump", "c": "pump"}).values()) == ["Valve", "Pump 1", "Pump 2"]


def test_classes_that_draw_on_the_same_names_do_not_share_one():
    nodes = {f"{kind}{n}": kind for kind in ("dataset", "dataset/resource", "open dataset") for n in range(40)}
    assert len(set(names(nodes).values())) == len(nodes)


def test_a_node_is_named_after_its_link_and_stays_distinct():
    nodes = {"fine": "fine", "first": "loan", "second": "loan", "ada": "person"}
    found = names(nodes, ("fine", "for loan", "first"), ("first", "borrower", "ada"), ("second", "borrower", "ada"))
    ada = found["ada"]
    assert found == {
        "fine": f"Fine for the loan to {ada}",
        "first": f"Loan to {ada}",
        "second": f"Loan to {ada} (2)",
        "ada": ada,
    }


def test_a_neighbour_without_a_real_name_gives_none():
    assert names({"a": "sample", "b": "batch"}, ("a", "is sample of", "b"))["a"] == "Sample"


def test_a_part_is_named_after_its_owner_only_if_it_has_one():
    nodes = {"own": "checksum", "shared": "checksum", "a": "film", "b": "film"}
    found = names(nodes, ("a", "has checksum", "own"), ("a", "checksum", "shared"), ("b", "checksum", "shared"))
    assert (found["own"], found["shared"]) == (f"Checksum of {found['a']}", "Checksum 2")


def test_a_long_cycle_of_links_is_settled():
    nodes = {str(n): "session" for n in range(3000)}
    assert len(set(names(nodes, *((str(n), "part of", str((n + 1) % 3000)) for n in range(3000))).values())) == 3000


def test_a_distribution_has_the_format_of_its_media_type():
    for media in addresses(("media type",)):
        found = settled({"file": "distribution", media: "media type"}, ("file", "media type", media))
        assert media.endswith(f"/{AUTHOR.name(found[media])}>")
        assert value(found["file"], "encoding format") == AUTHOR.name(found[media])


def test_a_branch_is_in_the_town_of_its_library():
    nodes = {"library": "library", **{str(n): "branch" for n in range(8)}}
    found = settled(nodes, *((str(n), "branch of", "library") for n in range(8)))
    assert len({value(subject, "city") for subject in found.values()}) == 1


def test_a_node_is_dated_after_those_it_links_to():
    found = settled({"a": "loan", "b": "copy", "c": "book"}, ("a", "item", "b"), ("b", "copy of", "c"))
    dates = [value(found[node], "created", XSD.date) for node in "cba"]
    assert dates == sorted(set(dates))


@pytest.mark.parametrize(
    ("classes", "address", "label"),
    [
        (("official language", "concept"), "http://publications.europa.eu/resource/authority/language/DEU", "German"),
        (("theme", "concept"), "http://publications.europa.eu/resource/authority/data-theme/TRAN", "Transport"),
        (("license document",), "https://creativecommons.org/licenses/by-sa/4.0/", "CC BY-SA 4.0"),
    ],
)
def test_a_code_has_the_label_of_its_address(classes, address, label):
    assert f"<{address}>" in addresses(classes)
    subject = Subject(f"<{address}>", classes)
    assert {AUTHOR.name(replace(subject, ordinal=ordinal)) for ordinal in (1, 2, 99)} == {label}


def test_other_classes_have_no_address():
    assert not addresses(("programming language",))
    assert not addresses(("frequency", "quantity"))
