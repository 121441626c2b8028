"""Verdicts on which the specifications and pySHACL differ, and those of SHACL-AF and SHACL 1.2."""

import pytest

from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.rdf.vocabulary import Namespace
from owlsmith.core.shapes import time_limits
from owlsmith.core.shapes.time_limits import TooSlowError
from owlsmith.core.shapes.validator import Validator

EX = Namespace("http://example.org/")
PREFIXES = Prefixes({"": str(EX)})
HEAD = "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in PREFIXES.namespaces.items())


def turtle(content):
    return parse((HEAD + content).encode(), "test.ttl").graph


def violations(shapes, data, **options):
    validator, graph = Validator(turtle(shapes), prefixes=PREFIXES, **options), turtle(data)
    found = validator.validate(graph).violations
    assert not validator.left_out
    assert validator.screen(graph).violations == found == validator.screen_triples(list(graph))
    assert set(validator.revalidate(graph, list(graph)).violations) == set(found)
    return found


def failing(shapes, data):
    return {found.focus[len(str(EX)) + 1 : -1] for found in violations(shapes, data)}


def asking(condition):
    return f'sh:sparql [ sh:select """SELECT $this {{ $this $PATH ?v FILTER (!COALESCE({condition}, false)) }}""" ]'


@pytest.mark.parametrize(
    ("constraint", "good", "bad"),
    [
        ("sh:datatype xsd:dateTime", "'-0500-01-01T24:00:00Z'^^xsd:dateTime", "'2021-03-04 10:00:00'^^xsd:dateTime"),
        ("sh:datatype xsd:date", "'12024-02-29'^^xsd:date", "'2021-03-04T05:06:07'^^xsd:date"),
        ("sh:datatype xsd:integer", "+05", "'1_000'^^xsd:integer"),
        ("sh:datatype xsd:string", "'a'", r"'a\u0000'"),
        ("sh:maxInclusive 'P1Y'^^xsd:duration", "'P6M'^^xsd:duration", "'P18M'^^xsd:duration"),
        ("sh:maxInclusive 'P1M'^^xsd:duration", "'P27D'^^xsd:dayTimeDuration", "'P30D'^^xsd:duration"),
        ("sh:maxInclusive '2010'^^xsd:gYear", "'-2015'^^xsd:gYear", "'2015'^^xsd:gYear"),
        (
            "sh:minInclusive '2000-01-01T00:00:00'^^xsd:dateTime",
            "'2000-01-02T00:00:00Z'^^xsd:dateTimeStamp",
            "'2000-01-01T13:00:00Z'^^xsd:dateTime",
        ),
        ("sh:maxInclusive 0.1", "0.1e0, '0.1'^^xsd:float", "0.11e0"),
        ("sh:maxInclusive 10", "5", "'NaN'^^xsd:double"),
        ("sh:maxInclusive 10", "5", "true"),
        ("sh:languageIn ( 'zh-Hant' )", "'a'@zh-Hant-TW", "'a'@zh-Hans"),
        ("sh:pattern '^[A-Z-[IOQ]] {2}$' ; sh:flags 'x'", "'AB'", "'AO'"),
        ("sh:pattern '^01$'", "01", "1"),
        ("sh:maxLength 2", "10", "010"),
        ("sh:minLength 0", "''", "[]"),
        ("sh:node [ sh:path [ sh:inversePath ( :q :p ) ] ; sh:minCount 1 ]", ":v . :z :q :good", ":w"),
        ("sh:class ( :A :B )", "[ a :A ], [ a :B ]", "[ a :C ]"),
        ("sh:datatype ( xsd:string rdf:langString )", "'a', 'a'@en", "1"),
        ("sh:memberShape [ sh:datatype xsd:integer ]", "( 1 2 ), ()", "( 1 'a' )"),
        ("sh:memberShape []", "( 1 )", "_:ring . _:ring rdf:first 1 ; rdf:rest _:ring"),
        ("sh:minListLength 2", "( 1 1 )", "( 1 )"),
        ("sh:maxListLength 1", "( 1 )", "( 1 2 )"),
        ("sh:maxListLength 1", "()", ":noList"),
        ("sh:uniqueMembers true", "( 1 2 )", "( 1 2 1 )"),
        ("sh:uniqueMembers false", "( 1 1 )", "1"),
        (asking("?v <= 'P1Y'^^xsd:duration"), "'P6M'^^xsd:duration", "'P18M'^^xsd:duration"),
        (asking("?v > 18"), "19", "'unknown'"),
        (asking("YEAR(?v) = -216"), "'-0216-08-02'^^xsd:date", "'0216-08-02'^^xsd:date"),
        (asking("xsd:date(?v) < '2020-01-01'^^xsd:date"), "'2019-05-05T10:00:00'^^xsd:dateTime", "'2021-05-05'"),
        (asking("REGEX(?v, '^[a-z-[b]]$')"), "'a'", "'b'"),
        (asking("sameTerm(?v, '01'^^xsd:int)"), "'01'^^xsd:int", "'1'^^xsd:int"),
        (asking("EXISTS { ?v :q ?n FILTER (?n < '2000'^^xsd:gYear) }"), "[ :q '-2015'^^xsd:gYear ]", "[ :q 1 ]"),
    ],
)
def test_the_specification_decides(constraint, good, bad):
    shapes = f":S sh:targetSubjectsOf :p ; sh:property [ sh:path :p ; {constraint} ] ."
    assert failing(shapes, f":good :p {good} . :bad :p {bad} .") == {"bad"}


def test_a_list_is_described_in_words():
    shapes = ":S sh:targetNode :a ; sh:path :p ; sh:memberShape [ sh:datatype xsd:integer ] ; sh:maxListLength 1 ."
    assert {found.problem for found in violations(shapes, ":a :p ( 1 'a' ), 3 .")} == {
        ":p must be a list of at most 1 member",
        ":p must be a list, and each member must be an xsd:integer",
        ":p must be a well-formed list",
    }


def test_every_solution_is_a_result_and_aggregates_follow_xsd():
    query = "SELECT (MAX(?v) AS ?most) { $this :p ?v } HAVING (MAX(?v) > 'P1Y'^^xsd:duration)"
    shapes = f':S sh:targetSubjectsOf :p ; sh:sparql [ sh:select "{query}" ] .'
    data = ":a :p 'P18M'^^xsd:duration, 'P6M'^^xsd:duration . :b :p 'P6M'^^xsd:duration ."
    assert failing(shapes, data) == {"a"}


def test_a_query_follows_a_long_chain():
    shapes = ":S sh:targetClass :First ; sh:sparql [ sh:select 'SELECT $this { $this :next+ :n3000 }' ] ."
    (found,) = violations(shapes, ":n0 a :First . " + "".join(f":n{i} :next :n{i + 1} . " for i in range(3000)))
    assert found.problem == "the node fails a SPARQL constraint"


@pytest.mark.parametrize("use", ["sh:not :Broken", "sh:or ( :Broken [] )", "sh:node :Broken"])
def test_a_query_that_fails_is_never_taken_for_a_pass(use):
    broken = ":Broken sh:severity sh:Info ; sh:sparql [ sh:select 'SELECT $this (true AS ?failure) {}' ] ."
    verdict = Validator(turtle(f":S sh:targetNode :a ; {use} . {broken}")).validate(turtle(":a :p 1 ."))
    assert not verdict.conforms and any("could not be checked" in found.problem for found in verdict.violations)


NEEDS_PERMIT = "sh:property [ sh:path :permit ; sh:minCount 1 ]"
PUMPS = ":small :kw 5 . :large :kw 90 . :licensed :kw 90 ; :permit 1 . :huge :kw 900 ."


def test_a_sparql_target_selects_its_nodes():
    query = "SELECT ?this { ?this :kw ?k FILTER (?k > 50) MINUS { VALUES ?this { :huge } } }"
    assert failing(f":S sh:target [ a sh:SPARQLTarget ; sh:select '{query}' ] ; {NEEDS_PERMIT} .", PUMPS) == {"large"}


def test_a_target_type_takes_parameters():
    kind = """:Over a sh:SPARQLTargetType ; sh:parameter [ sh:path :limit ] ;
        sh:select 'SELECT ?this { ?this :kw ?k FILTER (?k > $limit) }' ."""
    assert failing(f"{kind} :S sh:target [ a :Over ; :limit 100 ] ; {NEEDS_PERMIT} .", PUMPS) == {"huge"}


def rule(body, more=""):
    return f":R sh:targetSubjectsOf :kw ; sh:rule [ {body} ; {more} ] ."


IS_LARGE = "sh:subject sh:this ; sh:predicate rdf:type ; sh:object :Large"


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (rule("sh:construct 'CONSTRUCT { $this a :Large } { $this :kw ?k FILTER (?k > 50) }'"), {"large", "huge"}),
        (rule(IS_LARGE, "sh:condition [ sh:path :kw ; sh:minExclusive 100 ]"), {"huge"}),
        (rule(IS_LARGE, "sh:deactivated true"), set()),
        (rule(IS_LARGE) + ":R sh:deactivated true .", set()),
        (rule(IS_LARGE) + rule("sh:subject sh:this ; sh:predicate :permit ; sh:object [ sh:path :kw ]"), set()),
        (
            rule("sh:construct 'CONSTRUCT { $this a :Large } { $this a :Huge }'")
            + rule("sh:construct 'CONSTRUCT { $this a :Huge } { $this :kw 900 }'"),
            {"huge"},
        ),
        (
            rule("sh:construct 'CONSTRUCT { $this a :Large } { FILTER NOT EXISTS { $this a :Small } }'", "sh:order 2")
            + rule("sh:construct 'CONSTRUCT { $this a :Small } { $this :kw ?k FILTER (?k < 100) }'", "sh:order 1"),
            {"huge"},
        ),
        (
            rule(
                "sh:predicate rdf:type ; sh:object :Large ; sh:subject [ sh:intersection ("
                " [ sh:union ( :small :huge ) ]"
                " [ sh:filterShape [ sh:path :kw ; sh:maxInclusive 100 ] ; sh:nodes sh:this ] ) ]"
            ),
            {"small"},
        ),
    ],
)
def test_what_rules_infer_is_validated(rules, expected):
    assert failing(f"{rules} :S sh:targetClass :Large ; {NEEDS_PERMIT} .", PUMPS) == expected


def inferred(data, *queries):
    rules = "".join(rule(f'sh:construct """CONSTRUCT {query}"""') for query in queries)
    return Validator(turtle(rules), prefixes=PREFIXES).inferred(data)


@pytest.mark.parametrize(
    ("construct", "size"),
    [("{ $this :part [ :kw 1 ] } {}", 2), ("{ $this :id ?id } { BIND (STRUUID() AS ?id) }", 1)],
)
def test_a_rule_that_makes_new_nodes_ends_and_leaves_the_data_alone(construct, size):
    data = turtle(":a :kw 5 .")
    assert len(inferred(data, construct)) == size and len(data) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_rule_that_computes_waits_for_all_of_its_input(order):
    queries = [
        "{ $this a :Cheap } { $this :total ?total FILTER (?total < 100) }",
        "{ $this :total ?sum } { { SELECT $this (SUM(?cost) AS ?sum) { $this :part/:cost ?cost } GROUP BY $this } }",
        "{ $this :cost 0 } { ?whole :part $this FILTER NOT EXISTS { $this :price ?price } }",
        "{ $this :cost ?cost } { $this :price ?price ; :kw ?kw BIND (?price * ?kw AS ?cost) }",
        "{ $this :price ?price } { $this :listed ?price }",
    ]
    data = turtle(":all :kw 1 ; :part :a, :b . :a :kw 1 ; :cost 5 ; :price 5 . :b :kw 2 ; :listed 250 .")
    assert set(inferred(data, *queries[::order])) == set(turtle(":b :price 250 ; :cost 500 . :all :total 505 ."))


def test_a_rule_that_computes_may_be_recursive():
    data = turtle(":n0 :depth 0 . " + "".join(f":n{n + 1} :kw 1 ; :parent :n{n} . " for n in range(12)))
    depths = inferred(data, "{ $this :depth ?own } { $this :parent/:depth ?above BIND (?above + 1 AS ?own) }")
    ancestors = inferred(data, "{ $this :up ?same } { $this :parent|(:up/:up) ?other BIND (?other AS ?same) }")
    assert (len(depths), len(ancestors)) == (12, 12 * 13 // 2)


def test_a_rule_that_never_settles_gives_no_verdict():
    with pytest.raises(TooSlowError, match="a rule of :R never stops"):
        inferred(turtle(":a :kw 5 ."), "{ $this :kw ?more } { $this :kw ?k BIND (?k + 1 AS ?more) }")


SLOW = "^(a|aa)+$"
CROSS_PRODUCT = "?a :p ?b . ?c :p ?d . ?e :p ?f . ?g :p ?h . ?i :p ?j FILTER (STR(?j) = 'none')"
PART = "{ SELECT DISTINCT $this ?X { ?X :p ?y } }"


@pytest.mark.parametrize(
    "constraint",
    [
        f"sh:path :q ; sh:pattern '{SLOW}'",
        f"""sh:sparql [ sh:select "SELECT $this {{ $this :q ?v FILTER (!REGEX(?v, '{SLOW}') || false) }}" ]""",
        f'sh:sparql [ sh:select "SELECT $this {{ {CROSS_PRODUCT} }}" ]',
        f'sh:sparql [ sh:select "SELECT $this {{ {" ".join(PART.replace("X", name) for name in "abcdef")} }}" ]',
        f'sh:target [ sh:select "SELECT ?this {{ {CROSS_PRODUCT} }}" ]',
        f'sh:rule [ sh:construct "CONSTRUCT {{ $this :r ?a }} {{ {CROSS_PRODUCT} }}" ]',
    ],
)
def test_what_runs_too_long_ends_with_the_name_of_its_shape(constraint, monkeypatch):
    monkeypatch.setattr(time_limits, "PATTERN_SECONDS", 0.05)
    monkeypatch.setattr("owlsmith.core.sparql.functions.PATTERN_SECONDS", 0.05)
    data = f":a :q '{'a' * 80}b' . " + "".join(f":n{i} :p {i} . " for i in range(60))
    with pytest.raises(TooSlowError, match="of :Slow ran too long"):
        violations(f":Slow sh:targetNode :a ; {constraint} .", data, query_seconds=0.05)
