import pytest

from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.shapes.validator import Validator
from owlsmith.core.shapes.wellformed import usable

PREFIXES = Prefixes({"": "http://example.org/"})
HEAD = "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in PREFIXES.namespaces.items())
SOUND = ":S sh:targetNode :a ; sh:property [ sh:path :name ; sh:minCount 1 ] . "
NO_NAME = ":name needs at least 1 value and has 0"
DATA = ":a :p 'x1' ; :accessService :b ."


def turtle(content):
    return parse((HEAD + content).encode(), "test.ttl").graph


def outcome(shapes):
    """What is left out and what is wrong with the data."""
    validator, data = Validator(turtle(SOUND + shapes), prefixes=PREFIXES), turtle(DATA)
    problems = [found.problem for found in validator.validate(data).violations]
    problems.remove(NO_NAME)
    return [f"{entry.name}: {entry.reason}" for entry in validator.left_out], problems


def on_p(constraints):
    return f":S sh:property [ sh:path :p ; {constraints} ] ."


def select(query):
    return f':S sh:sparql [ sh:select """{query}""" ] .'


@pytest.mark.parametrize(
    ("shapes", "said"),
    [
        (":S sh:property [ sh:minCount 1 ] .", "a property shape of :S: sh:path is missing"),
        (":S sh:property :Elsewhere .", ":Elsewhere: it is used with sh:property but never defined"),
        (":S sh:property [ sh:path :p, :q ; sh:minCount 5 ] .", "sh:path has 2 values"),
        (":S sh:property [ sh:path 'p' ; sh:minCount 5 ] .", "neither a property nor a path"),
        (":S sh:property [ sh:path ( :p ) ; sh:minCount 5 ] .", "fewer than two"),
        (":S sh:property [ sh:path _:loop ] . _:loop sh:inversePath _:loop .", "contains itself"),
        (f":S sh:property [ sh:path ( {':p ' * 200} ) ] .", "more than 200 parts"),
        (on_p("sh:minCount 'two'"), 'the :p property shape of :S: sh:minCount must be an integer from 0 up, not "two"'),
        (on_p("sh:maxCount -1"), "sh:maxCount must be an integer"),
        (on_p("sh:minCount 2, 3"), "sh:minCount has 2 values and allows one"),
        (on_p("sh:datatype xsd:int, xsd:date"), "sh:datatype has 2 values"),
        (on_p("sh:nodeKind sh:URI"), "six node kinds"),
        (on_p("sh:in :notAList"), "sh:in must be a list"),
        (on_p("sh:or _:ring") + "_:ring rdf:first :S ; rdf:rest _:ring .", "sh:or must be a list of shapes"),
        (on_p("sh:languageIn ( 1 )"), "list of strings"),
        (on_p("sh:pattern '[a-'"), "is not a regular expression"),
        (on_p("sh:pattern 'x' ; sh:flags 'ig'"), '"g" is not among the flags'),
        (on_p("sh:class ( :A 1 )"), "must be an IRI or a list of IRIs"),
        (on_p("sh:closed 'yes'"), "sh:closed must be true or false"),
        (on_p("sh:closed sh:ByTypes"), "sh:closed must be true or false"),
        (on_p("sh:mincount 2"), "sh:mincount is not a property of SHACL (did you mean sh:minCount?)"),
        (on_p("sh:Class :A"), "did you mean sh:class?"),
        (on_p("sh:value 1"), "sh:value is not a property of shapes (did you mean sh:hasValue?)"),
        (on_p("sh:singleLine true"), "SHACL 1.2"),
        (on_p("<http://datashapes.org/dash#singleLine> true"), "needs DASH's shapes"),
        (on_p("<https://www.w3.org/ns/shacl#minCount> 2"), "not in SHACL's namespace"),
        (on_p("sh:expression [ sh:path :q ]"), "sh:expression"),
        (":T sh:targetclass :A .", "did you mean sh:targetClass?"),
        (":T a sh:Nodeshape .", "did you mean sh:NodeShape?"),
        (":shapes sh:entailment <http://www.w3.org/ns/entailment/RDFS> .", "sh:entailment"),
        (select("SELECT $this { $this :p ?o FILTER :isOdd(?o) }"), "calls <http://example.org/isOdd>"),
        (select("SELECT $this { $this :p ?o FILTER REGEX(?o, '(') }"), "not a regular expression"),
        (select("SELECT $this { $this :p ?o VALUES ?o { 1 } }"), "uses VALUES"),
        (select("SELECT $this { $this :p ?o FILTER NOT EXISTS { ?o :q ?r MINUS { ?r :q ?o } } }"), "uses MINUS"),
        (select("SELECT $this { { SELECT ?o { ?s :p ?o } } }"), "subquery"),
        (":S sh:target [ sh:select 'SELECT ?x { ?x ?p ?o }' ] .", "does not return ?this"),
        (":S sh:rule [ sh:construct 'CONSTRUCT { ?s ?p ?o } { SERVICE <urn:x> { ?s ?p ?o } }' ] .", "uses SERVICE"),
        (":S sh:rule [ sh:subject sh:this ; sh:predicate :q ; sh:object [ :sum ( 1 2 ) ] ] .", "has an expression"),
        (on_p("sh:minInclusive :ten"), "must be a literal"),
        (on_p("sh:qualifiedMinCount 2"), "has no sh:qualifiedValueShape"),
        (on_p("sh:qualifiedValueShape :S"), "has no sh:qualifiedMinCount"),
        (":S sh:maxCount 0 .", "sh:maxCount needs a shape with an sh:path"),
        (":S sh:target [ a sh:SPARQLTarget ] .", "sh:target has no sh:select"),
        (":S sh:rule [] .", ":S: sh:rule needs either"),
        (":S sh:sparql [] .", "not given as one sh:select"),
        (select("SELECT $this WHERE {"), "does not parse"),
        (select("SELECT $this WHERE { $this unheard:of ?o }"), "unheard"),
        (select("ASK {}"), "not of the form SELECT"),
        (select("SELECT $this FROM <urn:other> WHERE {}"), "uses FROM"),
        (select("SELECT $this WHERE { FILTER EXISTS { SERVICE <urn:other> { ?s ?p ?o } } }"), "uses SERVICE"),
        (select("SELECT $this WHERE { $this ?p ?o MINUS { $this :q ?o } }"), "uses MINUS"),
        (select("SELECT $this WHERE { BIND (1 AS $this) }"), "pre-bound"),
        (select("SELECT $this WHERE { $this $PATH ?o }"), "$PATH"),
        (
            ":C a sh:ConstraintComponent ; sh:parameter [ sh:path :k ] . :S :k 1 .",
            ":C: the constraint component has no",
        ),
        (":C a sh:ConstraintComponent ; sh:validator [ sh:ask 'ASK {}' ] .", "needs parameters"),
        (
            """:C a sh:ConstraintComponent ; sh:parameter [ sh:path :k ] ;
            sh:propertyValidator [ sh:select 'SELECT $this {}' ] . :S :k 1 .""",
            ":S: :C has no validator for a node shape",
        ),
    ],
)
def test_what_is_ill_formed_is_named_and_the_rest_applies(shapes, said):
    (left_out,), problems = outcome(shapes)
    assert said in left_out and problems == []


@pytest.mark.parametrize(
    ("shapes", "problem"),
    [
        (on_p("sh:minCount '2'^^xsd:int, '02'^^xsd:nonNegativeInteger"), ":p needs at least 2 values and has 1"),
        (on_p(r"sh:pattern '^\\p{L}+$'"), r":p must match the pattern ^\p{L}+$"),
        (on_p("a sh:NodeShape ; sh:maxCount 0"), ":p allows no value and has 1"),
        (on_p("sh:or () ; sh:and () ; sh:ignoredProperties ( :q )"), ":p must be in an empty list"),
        (on_p("sh:deactivated 'false' ; sh:maxCount 0"), ":p allows no value and has 1"),
        (select("SELECT $this { $this :p ?service . ?minus :p ?values }"), "the node fails a SPARQL constraint"),
        (":S sh:node [ sh:path :q ; sh:minCount 1 ] .", "the node must have at least 1 :q"),
        (select("SELECT $this WHERE { $this :accessService ?o }"), "the node fails a SPARQL constraint"),
        (
            ":S sh:sparql [ sh:prefixes :nothing ; sh:select 'SELECT $this { $this :p ?o }' ] .",
            "the node fails a SPARQL constraint",
        ),
        (
            """:S sh:sparql [ sh:prefixes :two ; sh:select 'SELECT $this { $this one:p ?o ; two:p ?o }' ] .
            :two sh:declare [ sh:prefix 'one' ; sh:namespace 'http://example.org/' ] ,
                [ sh:prefix 'two' ; sh:namespace 'http://example.org/' ] .""",
            "the node fails a SPARQL constraint",
        ),
    ],
)
def test_harmless_sloppiness_is_repaired_silently(shapes, problem):
    assert outcome(shapes) == ([], [problem])


def test_only_the_bad_parameter_of_a_shape_goes():
    left_out, problems = outcome(on_p("sh:minCount 'two' ; sh:maxLength 1"))
    assert len(left_out) == 1 and problems == [":p must have a length of at most 1"]


@pytest.mark.parametrize(
    "negation", ["sh:not :Bad", "sh:xone ( :Bad [] )", "sh:qualifiedValueShape :Bad ; sh:qualifiedMaxCount 0"]
)
def test_leaving_out_makes_no_new_violation_under_a_negation(negation):
    left_out, problems = outcome(on_p(negation) + ":Bad sh:node [ sh:pattern '(' ] .")
    assert "depends on a shape" in left_out[1] and problems == []


def test_a_closed_shape_still_allows_the_paths_of_a_property_shape_left_out():
    assert outcome(":S sh:closed true ; sh:property [ sh:path :p, :accessService ] .")[1] == []


def test_sound_shapes_come_back_unchanged_and_the_input_is_never_changed():
    sound, sloppy = turtle(SOUND), turtle(on_p("sh:minCount '1'^^xsd:int"))
    repaired, left_out = usable(sound, PREFIXES)
    assert list(repaired) == list(sound) and left_out == []
    before = list(sloppy)
    assert list(usable(sloppy, PREFIXES)[0]) != before == list(sloppy)


def test_a_misspelt_severity_does_not_turn_a_violation_into_a_pass():
    validator = Validator(turtle(SOUND + ":S sh:class :A ; sh:severity sh:violation ."), prefixes=PREFIXES)
    assert "did you mean sh:Violation?" in validator.left_out[0].reason
    assert not validator.validate(turtle(":a :name 'A' .")).conforms


def test_what_no_shape_uses_is_not_named():
    unused = ":C a sh:ConstraintComponent ; sh:parameter [ sh:path :k ] . :Off sh:deactivated true ; sh:mincount 1 ."
    assert outcome(unused + on_p("sh:name 'p' ; sh:order 1 ; sh:intent 'none'")) == ([], [])
