import pytest


def shape(constraints, cls="A"):
    return f":{cls}Shape a sh:NodeShape; sh:targetClass :{cls}; sh:property [ sh:path :p; {constraints} ] .\n"


DATATYPES = "integer decimal double unsignedByte string token anyURI date dateTime time gYear duration hexBinary"
VALUES = {name: f"sh:datatype xsd:{name}" for name in DATATYPES.split()} | {
    "anything": "",
    "addresses": "sh:nodeKind sh:IRI",
    "blank nodes": "sh:nodeKind sh:BlankNode",
    "links": "sh:class :B",
    "every integer of a range": "sh:datatype xsd:integer; sh:minInclusive 1; sh:maxInclusive 120",
    "every day of a range": 'sh:datatype xsd:date; sh:minInclusive "2021-01-01"^^xsd:date; '
    'sh:maxInclusive "2021-04-30"^^xsd:date',
    "a narrow decimal range": "sh:datatype xsd:decimal; sh:minExclusive 0; sh:maxExclusive 0.01",
    "a pattern": 'sh:pattern "^[A-M][0-9]$"',
    "all of sh:in": f"sh:in ({' '.join(map(str, range(120)))})",
    "equal to another property": "sh:datatype xsd:integer; sh:equals :q",
    "half of a range each": "sh:datatype xsd:unsignedByte; sh:disjoint :q ], [ sh:path :q; sh:minCount 120;"
    " sh:datatype xsd:unsignedByte",
    "languages": "sh:datatype rdf:langString; sh:uniqueLang true",
    "one language range": 'sh:languageIn ("en"); sh:uniqueLang true',
}


@pytest.mark.parametrize("name", VALUES)
def test_many_distinct_values_are_found(made, name):
    data = made(shape(f"sh:minCount 120; {VALUES[name]}"), richness="minimal")
    assert len(data.used("p")) == 120


def test_large_qualified_counts_share_one_maximum(made):
    kinds = {"B": "sh:class :B", "C": "sh:class :C", "D": "sh:datatype xsd:date"}
    counted = "sh:qualifiedMinCount 60; sh:qualifiedMaxCount 60; sh:qualifiedValueShapesDisjoint true"
    parts = (f":AShape sh:property [ sh:path :p; {counted}; sh:qualifiedValueShape [ {k} ] ] ." for k in kinds.values())
    data = made(shape("sh:maxCount 180") + "".join(parts), richness="minimal")
    assert len(data.used("p")) == 180


def test_nodes_that_each_need_many_of_their_own_kind(made):
    data = made(shape("sh:minCount 20; sh:class :A"), richness="minimal")
    assert 20 <= len(data.of("A")) <= 60


def test_every_instance_of_a_counted_class_can_be_needed(made):
    data = made(shape("sh:minCount 100; sh:class :B"), counts={"A": 3, "B": 100}, richness="minimal")
    assert len(data.used("p")) == 300


def test_a_key_can_use_up_a_range(made):
    ontology = """:A a owl:Class; owl:hasKey ( :n ); rdfs:subClassOf [ owl:onProperty :n; owl:cardinality 1 ] .
        :n rdfs:range [ owl:onDatatype xsd:integer;
            owl:withRestrictions ( [ xsd:minInclusive 1 ] [ xsd:maxInclusive 150 ] ) ] ."""
    assert sorted(map(int, made(ontology=ontology, counts={"A": 150}).used("n"))) == list(range(1, 151))


@pytest.mark.parametrize(
    "level",
    [
        "sh:property [ sh:path :p; sh:minCount 1; sh:node {} ]",
        "sh:property [ sh:path (:q :p); sh:minCount 1; sh:node {} ]",
        "sh:property [ sh:path :p; sh:qualifiedMinCount 1; sh:qualifiedValueShape {} ]",
        "sh:or ([ sh:nodeKind sh:Literal ] {})",
    ],
)
def test_shapes_may_nest_to_any_depth(generate_report, level):
    links = "".join(f":S{n} {level.format(f':S{n + 1}')} ." for n in range(200))
    report = generate_report(f":S0 sh:targetClass :A . :S200 sh:nodeKind sh:IRI . {links}", richness="minimal")
    assert (report["status"], report["left_out"]) == ("accepted", [])


def test_one_node_may_have_a_long_chain_of_shapes(generate_report):
    links = "".join(f":S{n} sh:node :S{n + 1} ." for n in range(1200))
    report = generate_report(f":S0 sh:targetClass :A . :S1200 sh:property [ sh:path :p; sh:minCount 1 ] . {links}")
    assert (report["status"], report["left_out"]) == ("accepted", [])
