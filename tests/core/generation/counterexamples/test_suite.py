import pytest
import rdflib
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from owlsmith.adapters.counterexamples import counterexamples
from owlsmith.core.errors import InputError

NS = rdflib.Namespace("http://example.org/ns#")
SH = "http://www.w3.org/ns/shacl#"


def on_p(body, more=""):
    return f":S a sh:NodeShape ; sh:targetClass :C ; sh:property [ sh:path :p ; {body} ] {more} ."


def values(case):
    return sorted(map(str, case.graph.objects(None, NS.p)))


@pytest.mark.parametrize(
    "shapes",
    [
        on_p("sh:minCount 3 ; sh:maxCount 4 ; sh:class :D"),
        on_p("sh:nodeKind sh:IRI"),
        on_p("sh:nodeKind sh:BlankNodeOrLiteral"),
        on_p("sh:datatype xsd:integer ; sh:minInclusive 1 ; sh:maxExclusive 9"),
        on_p('sh:datatype xsd:string ; sh:minLength 3 ; sh:maxLength 5 ; sh:pattern "^[A-Z]+$"'),
        on_p('sh:languageIn ("en" "de") ; sh:uniqueLang true'),
        on_p("sh:in (:a :b) ; sh:maxCount 1"),
        on_p("sh:hasValue :a ; sh:nodeKind sh:IRI"),
        on_p("sh:class :D, :E"),
        on_p("sh:equals :q"),
        on_p("sh:disjoint :q"),
        on_p("sh:lessThan :q ; sh:datatype xsd:date"),
        on_p("sh:lessThanOrEquals :q ; sh:minCount 1"),
        on_p("sh:or ([ sh:datatype xsd:date ] [ sh:class :D ])"),
        on_p("sh:and ([ sh:minLength 2 ] [ sh:datatype xsd:string ])"),
        on_p("sh:node [ sh:property [ sh:path :q ; sh:minCount 1 ; sh:datatype xsd:integer ] ]"),
        on_p("sh:property [ sh:path :q ; sh:maxCount 1 ]"),
        on_p("sh:qualifiedValueShape [ sh:class :D ] ; sh:qualifiedMinCount 2 ; sh:qualifiedMaxCount 3"),
        on_p("sh:minCount 1", "; sh:closed true ; sh:ignoredProperties (rdf:type)"),
        ":S sh:targetClass :C ; sh:xone ([ sh:path :p ; sh:minCount 1 ] [ sh:path :q ; sh:minCount 1 ]) .",
        ":S sh:targetClass :C ; sh:or ([ sh:path :p ; sh:maxCount 0 ] [ sh:path :q ; sh:minCount 1 ]) .",
        ":S sh:targetClass :C ; sh:property [ sh:path (:p :q) ; sh:minCount 2 ; sh:maxCount 2 ; sh:class :D ] .",
        ":S sh:targetClass :C ; sh:property [ sh:path [ sh:inversePath :p ] ; sh:minCount 1 ; sh:class :D ] .",
        ":S sh:targetClass :C ; sh:path [ sh:alternativePath (:p :q) ] ; sh:minCount 1 ; sh:maxCount 1 .",
        ":S sh:targetClass :C ; sh:property [ sh:path [ sh:zeroOrMorePath :p ] ; sh:maxCount 2 ; sh:class :C ] .",
        ":S sh:targetClass :C ; sh:nodeKind sh:IRI ; sh:property [ sh:path [ sh:oneOrMorePath :p ] ; sh:minCount 1 ] .",
        ':S sh:targetClass :C ; sh:pattern "^https://example.org/c/[0-9]+$" .',
        ":S sh:targetObjectsOf :p ; sh:datatype xsd:integer ; sh:maxInclusive 5 .",
        ":S sh:targetSubjectsOf :p ; sh:class :C ; sh:property [ sh:path :q ; sh:minCount 1 ] .",
        ":S sh:targetNode :a, :b ; sh:property [ sh:path :p ; sh:minCount 1 ; sh:datatype xsd:boolean ] .",
        ":S sh:targetClass :C ; sh:path :p ; sh:minCount 1 .",
    ],
)
def test_each_core_constraint_is_broken_alone(broken, shapes):
    suite = broken(shapes)
    assert suite.cases
    assert suite.reasons == {}
    assert {name: case.also_breaks for name, case in suite.cases.items() if case.also_breaks} == {}


@pytest.mark.parametrize(
    ("body", "name", "expected"),
    [
        ("sh:datatype xsd:integer ; sh:minInclusive 18", "minInclusive", "17"),
        ("sh:datatype xsd:integer ; sh:maxExclusive 150", "maxExclusive", "150"),
        ("sh:datatype xsd:decimal ; sh:minExclusive 0", "minExclusive", "0.0"),
        ("sh:datatype xsd:decimal ; sh:maxInclusive 9.99", "maxInclusive", "10.0"),
        ('sh:datatype xsd:date ; sh:minInclusive "2020-03-01"^^xsd:date', "minInclusive", "2020-02-29"),
        ('sh:maxInclusive "2020-12-31T23:59:59"^^xsd:dateTime', "maxInclusive", "2021-01-01T00:00:00"),
    ],
)
def test_a_value_lies_just_past_its_bound(broken, body, name, expected):
    assert broken(on_p(body)).cases[f"S-p-{name}"].value.startswith(f'"{expected}"')


def test_a_near_miss_of_a_pattern_is_one_character_off(broken):
    (value,) = values(broken(on_p('sh:datatype xsd:string ; sh:pattern "^[A-Z]{2}-[0-9]{4}$"')).cases["S-p-pattern"])
    assert (len(value), value[2]) == (6, "-")


@settings(max_examples=8, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(least=st.integers(1, 4), spare=st.integers(0, 3), shortest=st.integers(2, 9), longer=st.integers(0, 30))
def test_counts_and_lengths_are_off_by_one(broken, least, spare, shortest, longer):
    most, longest = least + spare, shortest + longer
    cases = broken(
        on_p(f"sh:minCount {least} ; sh:maxCount {most} ; sh:minLength {shortest} ; sh:maxLength {longest}")
    ).cases
    assert len(values(cases["S-p-minCount"])) == least - 1
    assert len(values(cases["S-p-maxCount"])) == most + 1
    assert min(map(len, values(cases["S-p-minLength"]))) == shortest - 1
    assert max(map(len, values(cases["S-p-maxLength"]))) == longest + 1


def test_a_case_holds_only_what_it_needs(broken):
    more = "; sh:property [ sh:path :q ; sh:minCount 1 ], [ sh:path :r ; sh:class :C ]"
    case = broken(on_p("sh:datatype xsd:integer", more)).cases["S-p-datatype"]
    assert sorted(case.graph.predicates()) == [NS.p, NS.q, rdflib.RDF.type]
    assert case.turtle.startswith("# Breaks :S > :p > sh:datatype xsd:integer\n")
    assert (case.shape, case.path, case.anonymous) == (str(NS.S), str(NS.p), True)
    assert case.component == f"{SH}DatatypeConstraintComponent"
    assert (rdflib.URIRef(case.focus), rdflib.RDF.type, NS.C) in case.graph


def test_what_a_sibling_implies_is_marked(broken):
    cases = broken(
        on_p('sh:nodeKind sh:Literal ; sh:datatype xsd:date ; sh:pattern "^2" ; sh:severity sh:Warning')
    ).cases
    others = {other["id"]: other["implies_it"] for other in cases["S-p-nodeKind"].also_breaks}
    assert others == {"S-p-datatype": True, "S-p-pattern": False}
    assert cases["S-p-datatype"].also_breaks == []
    assert cases["S-p-datatype"].severity == f"{SH}Warning"


def test_a_nested_constraint_names_what_is_reported(broken):
    case = broken(on_p("sh:node :T") + ":T sh:property [ sh:path :q ; sh:minCount 1 ] .").cases["T-q-minCount"]
    assert case.nested
    assert (case.reported["id"], case.reported["component"]) == ("S-p-node", f"{SH}NodeConstraintComponent")
    assert (rdflib.URIRef(case.reported["focus"]), NS.p, rdflib.URIRef(case.focus)) in case.graph


def test_a_shape_with_a_target_is_broken_without_its_users(broken):
    more = "; sh:property [ sh:path :r ; sh:minCount 1 ; sh:node :T ]"
    inner = ":T sh:targetClass :D ; sh:property [ sh:path :q ; sh:minCount 1 ] ."
    cases = broken(on_p("sh:node :T ; sh:minCount 1", more) + inner).cases
    assert not cases["T-q-minCount"].nested
    assert [case.also_breaks for case in cases.values()] == [[]] * 5


def test_the_class_tree_and_individuals_that_matter_are_written_in(broken):
    ontology = ":Sub rdfs:subClassOf :C . :red a :Colour ."
    abstract = "; sh:property [ sh:path rdf:type ; sh:not [ sh:hasValue :C ] ], [ sh:path :q ; sh:minCount 1 ]"
    cases = broken(on_p("sh:minCount 1 ; sh:in (:red) ; sh:class :Colour", abstract), ontology).cases
    case = cases["S-q-minCount"]
    assert case.also_breaks == []
    assert (NS.Sub, rdflib.RDFS.subClassOf, NS.C) in case.graph
    assert (NS.red, rdflib.RDF.type, NS.Colour) in case.graph


def test_inherited_results_are_listed_whether_or_not_plain_pyshacl_sees_them(broken):
    shapes = ":S sh:targetClass :C ; sh:nodeKind sh:IRI . :T sh:targetClass :Sub ; sh:nodeKind sh:IRI ."
    tree = ":Sub rdfs:subClassOf :C ."
    in_ontology, in_shapes = (suite.cases["T-nodeKind"] for suite in (broken(shapes, tree), broken(shapes + tree)))
    assert [other["id"] for other in in_ontology.also_breaks] == ["S-nodeKind"]
    assert in_shapes.also_breaks == []
    assert [other["id"] for other in in_shapes.also_breaks_with_background] == ["S-nodeKind"]


@pytest.mark.parametrize(
    "where",
    [
        "$this :start ?a ; :end ?b . FILTER (?b < ?a)",
        "$this :p ?x . FILTER NOT EXISTS { ?x :inScheme :colours }",
        "FILTER NOT EXISTS { $this :p ?x }",
        "$this :id ?id . ?other :id ?id . FILTER (?other != $this)",
        "$this :p/:size ?n . FILTER (?n > 100)",
        "$this :p+ $this",
    ],
)
def test_a_query_is_made_to_fire(broken, where):
    query = f'"PREFIX : <{NS}> SELECT $this WHERE {{ {where} }}"'
    suite = broken(f":S sh:targetClass :C ; sh:sparql [ sh:select {query} ] .")
    assert suite.cases["S-sparql"].also_breaks == []


def test_a_custom_component_is_broken(broken):
    component = """:Short a sh:ConstraintComponent ; sh:parameter [ sh:path :under ] ;
        sh:validator [ a sh:SPARQLAskValidator ; sh:ask "ASK { FILTER (STRLEN(STR($value)) < $under) }" ] ."""
    assert broken(on_p(":under 4") + component).cases["S-p-under"].component == str(NS.Short)


@pytest.mark.parametrize(
    ("shapes", "name", "reason"),
    [
        (on_p("sh:minCount 0"), "S-p-minCount", ("always-holds", True)),
        (on_p("sh:uniqueLang false"), "S-p-uniqueLang", ("always-holds", True)),
        (on_p("sh:minCount 1 ; sh:deactivated true"), "S-p-minCount", ("deactivated", True)),
        (on_p("sh:minCount 1") + ":T a sh:NodeShape ; sh:class :D .", "T-class", ("untargeted", True)),
        (on_p("sh:or ([ sh:class :D ] [])"), "S-p-or1-class", ("masked", True)),
        (on_p("sh:not [ sh:class :D ]"), "S-p-not-class", ("negated", True)),
        (":S sh:targetClass :C ; sh:class :C .", "S-class", ("always-holds", True)),
        (
            ":S sh:targetSubjectsOf :p ; sh:property [ sh:path :p ; sh:minCount 1 ] .",
            "S-p-minCount",
            ("always-holds", True),
        ),
        (on_p("sh:maxCount 5000"), "S-p-maxCount", ("too-large", False)),
        (on_p("sh:or ([ sh:nodeKind sh:Literal ] [ sh:nodeKind sh:BlankNodeOrIRI ])"), "S-p-or", ("not-found", False)),
    ],
)
def test_a_constraint_with_no_case_has_a_reason(broken, shapes, name, reason):
    assert broken(shapes).reasons[name] == reason


def test_an_ill_formed_constraint_is_named_and_the_rest_are_broken(inline):
    suite = counterexamples(shapes=[inline(on_p('sh:minCount "many" ; sh:maxCount 1'))])
    assert [case.entry["id"] for case in suite.cases] == ["S-p-maxCount"]
    assert [(entry["id"], entry["reason"], entry["proven"]) for entry in suite.unbroken] == [
        ("S-p-minCount", "left-out", False)
    ]


def test_shapes_that_nothing_can_meet_still_get_cases(broken):
    assert broken(on_p("sh:minCount 2 ; sh:maxCount 1"), conforms=False).cases.keys() == {
        "S-p-minCount",
        "S-p-maxCount",
    }


def test_shapes_with_no_target_are_refused(inline):
    with pytest.raises(InputError, match="no shape has a target"):
        counterexamples(shapes=[inline(":S a sh:NodeShape ; sh:class :C .")])


def test_the_axioms_of_an_ontology_are_broken(inline):
    ontology = """:A a owl:Class ; owl:disjointWith :B . :B a owl:Class .
        :p a owl:ObjectProperty, owl:FunctionalProperty ; rdfs:domain :A ; rdfs:range :B ."""
    suite = counterexamples([inline(ontology)])
    alone = {case.entry["component"].removeprefix(SH) for case in suite.cases if not case.entry["also_breaks"]}
    assert alone >= {"NotConstraintComponent", "MaxCountConstraintComponent", "ClassConstraintComponent"}
    assert suite.conforms
