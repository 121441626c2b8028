import pytest


def on(path, constraints):
    return f"sh:property [ sh:path {path}; {constraints} ]"


def one(constraints, path=":p"):
    return on(path, f"sh:minCount 1; {constraints}")


def some(shape, least=1):
    return on(":p", f"sh:qualifiedValueShape [ {shape} ]; sh:qualifiedMinCount {least}")


def restriction(body, prop=":p"):
    return f"[ owl:onProperty {prop}; {body} ]"


IMPOSSIBLE_SHAPES = {
    "two datatypes": one("sh:datatype xsd:date; sh:node [ sh:datatype xsd:string ]"),
    "a literal of a class": one("sh:class :B; sh:nodeKind sh:Literal"),
    "bounds": one("sh:minInclusive 5; sh:maxExclusive 5"),
    "no integer between": one("sh:datatype xsd:integer; sh:minExclusive 1; sh:maxExclusive 2"),
    "beyond the datatype": one("sh:datatype xsd:byte; sh:minInclusive 200"),
    "lengths": one("sh:minLength 5; sh:maxLength 4"),
    "too few in sh:in": on(":p", "sh:minCount 3; sh:in (1 2)"),
    "a fixed value": on(":p", "sh:hasValue 3; sh:in (1 2)"),
    "two fixed values": on(":p", "sh:hasValue 1, 2; sh:maxCount 1"),
    "closed": f"sh:closed true; sh:ignoredProperties (rdf:type); sh:node [ {one('')} ]",
    "its own class": "sh:not [ sh:class :A ]",
    "negation": f"{one('sh:datatype xsd:date')}; sh:not [ {one('sh:nodeKind sh:Literal')} ]",
    "every branch": f"{on(':p', 'sh:maxCount 0')}; sh:or ([ {one('')} ] [ {one('sh:in ()', ':q')} ])",
    "every pair of branches": f"sh:xone ([ {one('')} ] [ {one('', ':q')} ]); {on(':p', 'sh:equals :q')}",
    "qualified sum": f"{on(':p', 'sh:maxCount 3')}; {some('sh:datatype xsd:date', 2)}; {some('sh:class :B', 2)}",
    "qualified maximum": on(
        ":p", "sh:minCount 2; sh:class :B; sh:qualifiedValueShape [ sh:class :B ]; sh:qualifiedMaxCount 1"
    ),
    "equal and disjoint": one("sh:equals :q; sh:disjoint :q"),
    "order": f"{one('sh:minInclusive 5; sh:lessThan :q')}; {one('sh:maxInclusive 5', ':q')}",
    "a longer path": f"{one('', '(:p :q)')}; {on(':p', 'sh:nodeKind sh:Literal')}",
    "the way back": one(f"sh:node [ {on('[ sh:inversePath :p ]', 'sh:not [ sh:class :A ]')} ]"),
}
DISJOINT = ":B owl:disjointWith :C . "
SOME_B, SOME_C = restriction("owl:someValuesFrom :B"), restriction("owl:someValuesFrom :C")
IMPOSSIBLE_CLASSES = {
    "some and only": f"{DISJOINT} :A rdfs:subClassOf {SOME_B}, {restriction('owl:allValuesFrom :C')} .",
    "functional": f"{DISJOINT} :p a owl:FunctionalProperty . :q rdfs:subPropertyOf :p ."
    f":A rdfs:subClassOf {SOME_B}, {restriction('owl:someValuesFrom :C', ':q')} .",
    "union": ":A rdfs:subClassOf [ owl:unionOf (:B :C) ]; owl:disjointWith :B, :C .",
    "definition": f":D owl:equivalentClass {SOME_B}; owl:disjointWith :A . :C rdfs:subClassOf :B ."
    f":A rdfs:subClassOf {SOME_C} .",
    "inverse": f"{DISJOINT} :q owl:inverseOf :p . :A rdfs:subClassOf :B, {restriction('owl:someValuesFrom :D')} ."
    f":D rdfs:subClassOf {restriction('owl:allValuesFrom :C', ':q')} .",
    "an individual": f"{DISJOINT} :x a :B . :p rdfs:range :C . :A rdfs:subClassOf {restriction('owl:hasValue :x')} .",
    "too few values": f":p rdfs:range xsd:boolean . :A rdfs:subClassOf {restriction('owl:minCardinality 3')} .",
    "nothing": ":A rdfs:subClassOf owl:Nothing .",
}
OTHER = ":Z a sh:NodeShape; sh:targetClass :Other ."


@pytest.mark.parametrize("name", IMPOSSIBLE_SHAPES)
def test_an_impossible_shape_is_refuted(made, name):
    entry = made(f":S a sh:NodeShape; sh:targetClass :A; {IMPOSSIBLE_SHAPES[name]} . {OTHER}").left_out[":A"]
    assert entry["reason"].startswith("cannot be satisfied: ")
    assert entry["axioms"]


@pytest.mark.parametrize("name", IMPOSSIBLE_CLASSES)
def test_an_impossible_class_is_refuted(made, name):
    entry = made(ontology=f":A a owl:Class . :Other a owl:Class . {IMPOSSIBLE_CLASSES[name]}").left_out[":A"]
    assert entry["reason"].startswith("cannot be satisfied: ")
    assert any(axiom.startswith(":A ") for axiom in entry["axioms"])


def test_a_refutation_reaches_along_a_chain_of_required_classes(made):
    links = (f":S{n} sh:targetClass :C{n}; {one(f'sh:class :C{n + 1}')} ." for n in range(150))
    data = made(f"{''.join(links)} :S150 sh:targetClass :C150; {one('sh:maxCount 0')} . {OTHER}")
    assert len(data.left_out) == 151
    assert all(entry["reason"].startswith("cannot be satisfied") for entry in data.left_out.values())


@pytest.mark.parametrize(
    "constraint",
    [
        on(":p", "sh:minCount 3; sh:datatype xsd:integer; sh:minInclusive 1; sh:maxInclusive 2"),  # 1, 01 and 2
        one('sh:pattern "^a"; sh:node [ sh:pattern "^b" ]'),
    ],
)
def test_a_search_that_fails_without_a_proof_says_so_and_names_its_limit(made, constraint):
    entry = made(f":S a sh:NodeShape; sh:targetClass :A; {constraint} . {OTHER}").left_out[":A"]
    assert entry["reason"].startswith("was not solved: the search gave up at its limit of 8 tries")


def test_two_names_may_be_one_individual_unless_the_ontology_says_otherwise(made):
    both = f"{restriction('owl:hasValue :x')}, {restriction('owl:hasValue :y')}"
    ontology = f":Other a owl:Class . :p a owl:FunctionalProperty . :A a owl:Class; rdfs:subClassOf {both} ."
    assert made(ontology=ontology).left_out[":A"]["reason"].startswith("was not solved")
    assert made(ontology=ontology + ":x owl:differentFrom :y .").left_out[":A"]["reason"].startswith("cannot be")


def test_a_property_is_refuted_too(made):
    shapes = f":S sh:targetSubjectsOf :p; {on(':p', 'sh:maxCount 0')}; {one('', ':q')} . {OTHER}"
    assert made(shapes).left_out[":p"]["reason"].startswith("cannot be satisfied")
