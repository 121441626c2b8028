import re
from collections import Counter
from dataclasses import replace
from datetime import date
from random import Random

import pytest

from owlsmith.core.generation.values import (
    NodeValueWriter,
    Subject,
    ValueSpec,
    address_for,
    addresses,
    codes_clash,
    contradicts,
)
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
    assert "Sample of" not in names({"a": "sample", "b": "batch"}, ("a", "is sample of", "b"))["a"]


def test_a_part_is_named_after_its_owner_only_if_it_has_one():
    nodes = {"own": "homepage", "shared": "homepage", "a": "film", "b": "film"}
    found = names(nodes, ("a", "has homepage", "own"), ("a", "homepage", "shared"), ("b", "homepage", "shared"))
    assert found["own"] == f"Homepage of {found['a']}"
    assert found["a"] not in found["shared"] and found["b"] not in found["shared"]


def test_a_type_suits_what_it_classifies():
    found = names({"firm": "company", "sort": "type/concept"}, ("firm", "type", "sort"))
    assert found["sort"].endswith(("company", "enterprise", "business"))


def test_a_dataset_shares_topic_town_and_year_with_what_belongs_to_it():
    theme = "<http://publications.europa.eu/resource/authority/data-theme/TRAN>"
    nodes = {"data": "dataset", "api": "data service", "file": "distribution", "time": "period of time", theme: "theme"}
    links = [("data", "distribution", "file"), ("api", "serves dataset", "data"), ("data", "temporal", "time")]
    found = settled(nodes, *links, ("api", "theme", theme))
    topic, town, year = re.fullmatch(r"(.+) in (.+), (\d+)", AUTHOR.name(found["data"])).groups()
    assert topic in ("Road traffic", "Public transport", "Cycling", "Road safety")
    assert AUTHOR.name(found["api"]) == f"{town} {topic.lower()} API"
    assert AUTHOR.name(found["file"]).startswith(AUTHOR.name(found["data"]))
    assert [value(found["time"], end, XSD.date) for end in ("start", "end")] == [f"{year}-01-01", f"{year}-12-31"]
    assert value(found["file"], "issued", XSD.date) > f"{year}-12-31"


def test_a_city_lies_in_its_country():
    nodes = {**{f"city{n}": "city" for n in range(6)}, **{f"land{n}": "country" for n in range(3)}}
    found = settled(nodes, *((f"city{n}", "in country", f"land{n % 3}") for n in range(6)))
    assert len({AUTHOR.name(subject) for subject in found.values()}) == 9
    for n in range(6):
        assert value(found[f"city{n}"], "country") == AUTHOR.name(found[f"land{n % 3}"])


def test_an_observed_property_suits_the_unit():
    unit = "<http://qudt.org/vocab/unit/HectoPA>"
    nodes = {"seen": "observation", "what": "observable property", unit: "unit of measure"}
    found = settled(nodes, ("seen", "observed property", "what"), ("seen", "unit", unit))
    assert AUTHOR.name(found["what"]) == "Air pressure"


@pytest.mark.parametrize("seed", range(8))
def test_a_parent_is_older_than_its_children_and_a_mother_is_a_woman(seed):
    rng, people = Random(seed), [str(n) for n in range(9)]
    pairs = [(child, rng.choice(people[:at])) for at, child in enumerate(people) if at]
    links = [rng.choice(((child, "has mother", mother), (mother, "is mother of", child))) for child, mother in pairs]
    found = settled(dict.fromkeys(people, "person"), *links)
    for child, mother in pairs:
        years = [int(value(found[node], "birth date", XSD.date)[:4]) for node in (mother, child)]
        assert 18 <= years[1] - years[0] <= 45
        assert value(found[mother], "gender") == "female"


def test_a_birth_event_falls_on_the_birthday_and_after_that_of_the_father():
    nodes = {"son": "person", "dad": "person", "birth": "birth/event", "when": "time span"}
    found = settled(
        nodes, ("son", "was born", "birth"), ("birth", "from father", "dad"), ("birth", "time span", "when")
    )
    son, dad = (value(found[node], "birth date", XSD.date) for node in ("son", "dad"))
    assert value(found["when"], "begin", XSD.date) == son and int(dad[:4]) + 18 <= int(son[:4])


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("noun", ["project", "meeting"])
def test_the_period_of_a_part_lies_in_that_of_each_whole(noun, seed):
    rng, nodes = Random(seed), [f"{seed}-{n}" for n in range(8)]
    pairs = [(part, whole) for at, part in enumerate(nodes) for whole in rng.sample(nodes[:at], min(at, 2))]
    links = [rng.choice(((part, "is part of", whole), (whole, "has part", part))) for part, whole in pairs]
    found = settled(dict.fromkeys(nodes, noun), *links)
    times = {node: [value(found[node], end, XSD.dateTime) for end in ("start time", "end time")] for node in nodes}
    for part, whole in pairs:
        assert times[whole][0] <= times[part][0] < times[part][1] <= times[whole][1] < "2025"


def test_what_precedes_ends_before_the_next_starts():
    found = settled(dict.fromkeys("abc", "term"), ("a", "precedes", "b"), ("c", "previous term", "b"))
    dates = [value(found[node], end, XSD.date) for node in "abc" for end in ("start date", "end date")]
    assert dates == sorted(dates)


@pytest.mark.parametrize(("state", "past"), [("Planned", 0), ("in progress", 1), ("Completed", 2), ("INACTIVE", 2)])
def test_the_dates_agree_with_a_state_that_is_given(state, past):
    subjects = {"work": Subject("work", ("works",)), "state": Subject("state", ("status",), label=state)}
    found = AUTHOR.settle(subjects, {"work": [("has status", "state")]}, {"work": []})["work"]
    assert sum(value(found, end, XSD.date) < "2025-01-01" for end in ("start date", "end date")) == past
    assert value(found, "created", XSD.date) <= value(found, "modified", XSD.date) < "2025-01-01"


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


@pytest.mark.parametrize(
    ("cls", "label", "code"),
    [
        ("linguistic system", "Nederlands", "language/NLD"),
        ("language", "Dutch (Nederlands)", "language/NLD"),
        ("frequency", "Hourly", "frequency/HOURLY"),
        ("frequency", "jährlich", "frequency/ANNUAL"),
        ("frequency", "semi-annual", None),
        ("license document", "CC BY-ND 4.0", None),
        ("license document", "Creative Commons Attribution 4.0 International", "by/4.0/"),
        ("media type", "CSV file", "text/csv"),
        ("language", "Klingon", None),
    ],
)
def test_a_label_finds_its_own_address_or_none(cls, label, code):
    found = address_for((cls,), label)
    assert found.endswith(f"/{code}>") if code else found is None
    assert all(contradicts(address, label) == (address != found) for address in addresses((cls,)))


def test_a_unit_suits_the_quantity_that_its_class_names():
    assert [text(unit).rpartition("/")[2] for unit in addresses(("temperature unit",))] == ["DEG_C", "DEG_F"]


def test_a_media_type_clashes_with_the_file_type_of_another_format():
    (csv, json, *_), (csv_file, *_) = addresses(("media type",)), addresses(("file type",))
    assert codes_clash(json, csv_file) and not codes_clash(csv, csv_file) and not codes_clash(csv, json)


def test_a_unit_is_a_code_though_its_class_is_under_type():
    assert addresses(("measurement unit", "type")) and addresses(("language", "type"))


def test_the_duration_of_a_period_is_the_time_between_its_ends():
    found = settled(
        {"war": "campaign", "when": "time span", "long": "dimension"},
        ("war", "time span", "when"),
        ("when", "duration", "long"),
    )
    start, end = (date.fromisoformat(value(found["when"], name, XSD.date)) for name in ("start", "end"))
    assert float(value(found["long"], "value", XSD.decimal)) == pytest.approx((end - start).days, abs=1)
