import pytest

from owlsmith.core.errors import InputError
from owlsmith.core.graph.inventory import review
from owlsmith.core.graph.linking import EntityLinker
from owlsmith.core.graph.lookup import lookup

THINGS = """
:nyc rdfs:label "New York City" ; owl:sameAs :q60 . :zz owl:sameAs :q60 ; skos:altLabel "Big Apple" .
:york skos:prefLabel "York" . :zurich rdfs:label "Zürich"@de . :tokyo rdfs:label "東京都"@ja .
:c rdfs:label "C" . :cpp rdfs:label "C++" . :RedWine a :Drink .
:called rdfs:subPropertyOf rdfs:label . :ibm :called "Big Blue" .
"""
SCHEMA = """
:Person a owl:Class . :Manager rdfs:subClassOf :Person ; rdfs:comment "Someone who leads a team." .
:knows rdfs:domain :Person ; rdfs:range :Person . :hasManager rdfs:subPropertyOf :knows .
:P17 a owl:DatatypeProperty ; rdfs:label "date of birth"@en, "Geburtsdatum"@de .
:ann rdfs:label "Manager" ; :shoeSize 38 ; :phone "1" .
"""


@pytest.mark.parametrize(
    ("mention", "meant"),
    [
        ("new york CITY", "nyc"),
        ("big apple", "nyc"),
        (":zz", "nyc"),
        ("York", "york"),
        ("zurich", "zurich"),
        ("Zurrich", "zurich"),
        ("東京", "tokyo"),
        ("c++", "cpp"),
        ("red wines", "RedWine"),
        ("Big Blue", "ibm"),
    ],
)
def test_a_mention_finds_its_entity(stored, mention, meant):
    assert EntityLinker(stored(THINGS)).link(mention)[0].iri == f"<http://e/{meant}>"


def test_a_same_as_group_is_one_candidate(stored):
    linker = EntityLinker(stored(THINGS))
    group, other = linker.link("big apple")
    assert (group.score, group.label, group.matched) == (1, "New York City", "Big Apple")
    assert group.same_as == ("<http://e/nyc>", "<http://e/q60>", "<http://e/zz>")
    assert other.score < 0.5
    assert [entity.iri for entity in linker.link("big apple nyc q60")] == [group.iri, other.iri]
    assert (len(linker.link("big", k=1)), linker.link("Atlantis"), linker.link("?!")) == (1, [], [])
    with pytest.raises(InputError):
        linker.link("  ")


@pytest.mark.parametrize(
    ("phrase", "kind", "meant"),
    [
        ("manager", None, ["Manager", "hasManager"]),
        ("managers", "property", ["hasManager"]),
        ("birthDate", None, ["P17"]),
        ("geburtsdatum", None, ["P17"]),
        ("team", None, ["Manager"]),
        ("telephone", None, ["phone"]),
        ("shoe", None, ["shoeSize"]),
        (":knows", None, ["knows"]),
        ("ann", None, []),
    ],
)
def test_lookup_finds_only_classes_and_properties(stored, phrase, kind, meant):
    assert [entry.iri for entry in lookup(stored(SCHEMA), phrase, kind)] == [f"<http://e/{name}>" for name in meant]


def test_standard_properties_can_be_looked_up_but_are_not_entities(stored):
    store = stored(SCHEMA)
    assert [store.prefixes.shorten(entry.iri) for entry in lookup(store, "label")] == ["rdfs:label"]
    assert EntityLinker(store).link("label") == []


def test_lookup_tells_what_is_inherited(stored):
    cls, predicate = lookup(stored(SCHEMA), "manager")
    assert (cls.parents, cls.properties) == (("<http://e/Person>",), ("<http://e/knows>",))
    assert predicate.domain == predicate.range == ("<http://e/Person>",)


def test_lookup_and_review_read_domains_as_the_jobs_do(stored):
    store = stored(":Pet a owl:Class . :owner a rdf:Property ; schema:domainIncludes :Pet .")
    assert lookup(store, "owner")[0].domain == ("<http://e/Pet>",)
    assert lookup(store, "pet")[0].properties == ("<http://e/owner>",)
    assert (review(store).missing_domain, review(store).missing_range) == ((), ("<http://e/owner>",))
