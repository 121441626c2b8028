import pytest
from rdflib import RDF, RDFS, SKOS, Literal, Namespace

NS = Namespace("http://example.org/ns#")
CONCEPTS = ":high a skos:Concept . :low a skos:Concept . :other a skos:Concept; skos:inScheme :Elsewhere .\n"


def needs(value, count="sh:minCount 1"):
    return f":S a sh:NodeShape; sh:targetClass :A; sh:property [ sh:path :p; {count}; {value} ] .\n"


def node(path, constraint="sh:hasValue :Levels"):
    return f"sh:node [ sh:property [ sh:path {path}; {constraint} ] ]"


MEMBER, IN_SCHEME = node("[ sh:inversePath skos:member ]"), node("skos:inScheme")
SCHEME = CONCEPTS + ":high skos:inScheme :Levels . :low skos:inScheme :Levels ."
COLLECTION = ":Levels skos:member :high, :low ."
LISTS = {
    "collection": (MEMBER, CONCEPTS + COLLECTION),
    "untyped members": (MEMBER, COLLECTION),
    "scheme": (f"sh:class skos:Concept; {IN_SCHEME}", SCHEME),
    "top concepts": (
        node("[ sh:inversePath skos:hasTopConcept ]"),
        CONCEPTS + ":Levels skos:hasTopConcept :high, :low .",
    ),
    "sh:in": (node("skos:inScheme", "sh:minCount 1; sh:in (:Levels :Empty)"), SCHEME),
    "qualified": (
        node("skos:inScheme", "sh:qualifiedMinCount 1; sh:qualifiedValueShape [ sh:hasValue :Levels ]"),
        SCHEME,
    ),
    "either way": (
        node("[ sh:alternativePath (skos:inScheme [ sh:inversePath skos:member ]) ]"),
        CONCEPTS + COLLECTION,
    ),
    "sh:or": (f"sh:or ([ {MEMBER} ] [ {IN_SCHEME} ])", SCHEME + COLLECTION),
    "narrower": (
        node("[ sh:oneOrMorePath skos:broader ]"),
        CONCEPTS + ":high skos:broader :Levels . :low skos:broader :high .",
    ),
    "two steps": (node("(skos:inScheme :owner)", "sh:hasValue :us"), SCHEME + ":Levels :owner :us ."),
    "own predicate": (node("[ sh:inversePath :option ]"), ":Levels :option :high, :low ."),
    "some of sh:in": (f"sh:in (:other :high :low :unknown); {IN_SCHEME}", SCHEME),
}


@pytest.mark.parametrize("name", LISTS)
def test_a_code_list_is_used_and_nothing_new_is_said_of_it(made, inline, name):
    value, codes = LISTS[name]
    data = made(needs(value), codes, counts={"A": 6})
    given = type(data.graph)().parse(data=inline(codes)["content"], format="turtle")
    assert len(data.of("A")) == 6
    assert set(data.used("p")) <= {NS.high, NS.low}
    assert all(triple in given for triple in data.graph if triple[0] not in data.of("A"))


def test_a_top_concept_counts_as_in_its_scheme(made):
    data = made(needs(IN_SCHEME), CONCEPTS + ":Levels skos:hasTopConcept :high, :low .")
    assert data.used("p")
    assert {*data.used("p"), *data.graph.subjects(SKOS.inScheme)} <= {NS.high, NS.low}


def test_the_one_member_that_fits_is_found_among_many(made):
    codes = "".join(f":c{n} a :Code; :rank {n} ." for n in range(200))
    data = made(needs(f"sh:class :Code; {node(':rank', 'sh:minCount 1; sh:minInclusive 199')}"), codes)
    assert set(data.used("p")) == {NS.c199}


@pytest.mark.parametrize("name", ["collection", "scheme", "own predicate", "narrower"])
def test_a_list_that_is_too_short_is_not_extended(made, name):
    value, codes = LISTS[name]
    data = made(needs(value, "sh:minCount 3") + ":T a sh:NodeShape; sh:targetClass :B .", codes)
    assert "code list" in data.left_out[":A"]["reason"]
    assert set(data.graph.subjects()) == set(data.of("B"))


def test_an_enumerated_class_is_closed_under_published_shapes_too(made):
    data = made(needs("sh:class :Level", "sh:minCount 2"), ":Level owl:equivalentClass [ owl:oneOf (:high :low) ] .")
    assert set(data.used("p")) == set(data.of("Level")) == {NS.high, NS.low}


def test_an_owl_restriction_uses_the_members_of_a_scheme(made):
    ontology = """:A a owl:Class; rdfs:subClassOf [ owl:onProperty :p; owl:someValuesFrom :Level ] .
        :Level rdfs:subClassOf [ owl:onProperty skos:inScheme; owl:hasValue :Levels ] .
        :high a :Level; skos:inScheme :Levels ."""
    data = made(ontology=ontology)
    assert set(data.used("p")) == {NS.high}
    assert set(data.graph.subjects(SKOS.inScheme)) <= {NS.high}


def test_a_member_gets_only_what_the_shapes_require_and_the_input_lacks(made):
    concept = ":C a sh:NodeShape; sh:property [ sh:path :code; sh:minCount 1 ], [ sh:path :note ] ."
    data = made(needs(f"{IN_SCHEME}; sh:node :C") + concept, SCHEME)
    assert data.used("p")
    for member in data.used("p"):
        assert member in (NS.high, NS.low)
        assert set(data.graph.predicates(member)) == {RDF.type, SKOS.inScheme, NS.code}


@pytest.mark.parametrize("value", [MEMBER, IN_SCHEME])
def test_a_list_that_the_input_only_names_gets_a_stand_in_only_where_one_is_required(made, value):
    optional = made(needs(value, "sh:maxCount 1"))
    assert not optional.used("p")
    assert not optional.report["notes"]

    required = made(needs(value))
    assert not any(isinstance(member, Literal) for member in required.used("p"))
    assert (NS.Levels, RDFS.label, None) not in required.graph
    assert "members of :Levels, and the input lists none" in required.report["notes"][0]


def test_sample_data_is_not_taken_for_a_closed_list(made):
    staff = "".join(f":{name} a :Person; :worksFor :acme; :age 30 ." for name in ("ann", "bob"))
    data = made(needs(node(":worksFor", "sh:hasValue :acme"), "sh:minCount 3"), staff, richness="minimal")
    assert {NS.ann, NS.bob} < set(data.used("p"))


def test_shapes_for_nothing_but_the_entries_of_a_list_give_example_entries(made):
    data = made(
        ":S a sh:NodeShape; sh:targetClass :A; sh:property [ sh:path skos:inScheme; sh:hasValue :Levels ] .", SCHEME
    )
    assert data.of("A")
    assert "new members of :Levels" in data.report["notes"][0]


def test_a_member_stands_for_a_class_that_is_defined_by_its_scheme(made):
    ontology = """:A a owl:Class; rdfs:subClassOf [ owl:onProperty :p; owl:someValuesFrom :Level ] .
        :Level owl:equivalentClass [ owl:onProperty skos:inScheme; owl:hasValue :Levels ] ."""
    data = made(ontology=ontology + SCHEME)
    assert data.used("p")
    assert {*data.used("p"), *data.graph.subjects(SKOS.inScheme)} <= {NS.high, NS.low}


@pytest.mark.parametrize(
    "pattern", ["?c skos:inScheme :Levels", "{ ?c :in :Levels } UNION { ?c skos:inScheme :Levels }"]
)
def test_a_list_that_a_query_names_is_used(made, pattern):
    query = f"PREFIX : <{NS}> PREFIX skos: <{SKOS}> SELECT $this {{ $this :p ?c FILTER NOT EXISTS {{ {pattern} }} }}"
    data = made(needs("sh:nodeKind sh:IRI") + f':S sh:sparql [ sh:select "{query}" ] .', SCHEME)
    assert len(data.of("A")) == 3
    assert set(data.used("p")) <= {NS.high, NS.low}
