import pytest

from owlsmith.adapters.processes.reasoner import check_memberships
from owlsmith.core.ontology.reasoning.verdict import Entailed

CELLAR = """
:Cheese a owl:Class ; rdfs:subClassOf [ owl:onProperty :hasRind ; owl:someValuesFrom :Rind ] .
:locatedIn a owl:TransitiveProperty . :savoy :locatedIn :france . :france a :Region . :savoy a :Region .
:FrenchCheese owl:equivalentClass
    [ owl:intersectionOf ( :Cheese [ owl:onProperty :locatedIn ; owl:hasValue :france ] ) ] .
:Tomme rdfs:subClassOf :Cheese, [ owl:onProperty :locatedIn ; owl:hasValue :savoy ] .
:wheel a :Tomme . :stilton a :Cheese .
:Soft rdfs:subClassOf :Cheese ; owl:disjointWith :Hard . :Hard rdfs:subClassOf :Cheese .
:Cheese rdfs:subClassOf [ owl:unionOf ( :Soft :Hard ) ] .
:Grated rdfs:subClassOf :Cheese ; owl:disjointWith :Soft . :grana a :Grated .
:Board rdfs:subClassOf [ owl:onProperty :holds ; owl:allValuesFrom :Soft ] . :plate a :Board ; :holds :brie .
:hasRind rdfs:domain :Aged . :Aged owl:disjointWith :Fresh . :Curd rdfs:subClassOf :Cheese, :Fresh .
:Sampler rdfs:subClassOf :Board, [ owl:onProperty :holds ; owl:someValuesFrom :Grated ] .
:soldIn a owl:ObjectProperty ; owl:propertyChainAxiom ( :soldBy :basedIn ) .
:stilton :soldBy :shop . :shop :basedIn :london .
:Plain a owl:Class . :Plainer rdfs:subClassOf :Plain . :one a :Plainer .
"""


@pytest.fixture(scope="module")
def cellar(asking):
    return asking(CELLAR)


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("List the French cheeses", "wheel"),
        ("How many French cheeses are there?", "1"),
        ("What are the subclasses of FrenchCheese?", "Tomme"),
        ("What are the superclasses of Tomme?", "Aged Cheese FrenchCheese"),
        ("What are the instances of Hard?", "grana"),
        ("What are the instances of Soft?", "brie"),
        ("What type of cheese is brie?", "Aged Soft"),
        ("Is wheel a French cheese?", "true"),
        ("Is Grated a kind of Hard?", "true"),
        ("Is stilton a Fresh?", "false"),
        ("Is stilton a French cheese?", ""),
        ("Are Tomme and Fresh disjoint?", "true"),
        ("What is sold in london?", "stilton"),
        ("What is stilton sold in?", "london"),
        ("Is stilton sold in london?", "true"),
        ("Which classes are unsatisfiable?", "Curd Sampler"),
        ("How many unsatisfiable classes are there?", "2"),
        ("Is Sampler satisfiable?", "false"),
        ("Why is Sampler unsatisfiable?", "true"),
        ("Why is Tomme unsatisfiable?", "false"),
        ("Can Tomme have instances?", "true"),
    ],
)
def test_the_reasoner_finds_what_the_rules_miss(cellar, question, values):
    assert cellar.values(question) == values


def test_the_proof_is_just_the_axioms_that_are_needed(cellar):
    answer = cellar.answer("Is Tomme a French cheese?")
    assert sorted(map(cellar.say, answer.facts)) == [
        "Every Tomme is located in savoy.",
        "FrenchCheese is equivalent to something that is a Cheese and is located in france.",
        "Tomme is a kind of Cheese.",
        "locatedIn is a transitive property.",
        "savoy is located in france.",
    ]


@pytest.mark.parametrize(
    "question", ["What is Curd?", "Is Curd a cheese?", "subclasses of Cheese", "instances of Sampler"]
)
def test_an_unsatisfiable_class_is_pointed_out(cellar, question):
    assert "can have no instance" in cellar.answer(question).text


def test_that_no_class_is_unsatisfiable_is_an_answer(menu):
    assert menu.values("Are there any unsatisfiable classes?") == "false"
    assert menu.values("How many lavish sandwiches are there?") == "0"


@pytest.mark.parametrize(
    "question",
    ["What is Tomme?", "Is wheel a cheese?", "Is grana a Soft?", "instances of Plain", "What is savoy located in?"],
)
def test_a_simple_question_does_not_start_the_reasoner(asking, question):
    assert asking(CELLAR, reasoner=lambda *_: pytest.fail("the reasoner was asked")).values(question)


def test_an_answer_that_ran_out_of_time_says_so(asking):
    hurried = asking(CELLAR + ":comte a :FrenchCheese .", reasoner=check_memberships, seconds=1e-9)
    answer = hurried.answer("How many French cheeses are there?")
    assert answer.text.startswith("At least 1.")
    assert answer.is_cut_short
    assert "may be incomplete: the reasoner ran out of time" in answer.notes[0]


@pytest.mark.parametrize("question", ["How many instances of Hard are there?", "Are there any unsatisfiable classes?"])
def test_finding_nothing_is_no_answer_if_the_reasoner_gave_up(asking, question):
    answer = asking(CELLAR, reasoner=lambda *_: Entailed(unchecked=("it gave up",))).answer(question)
    assert (answer.values, answer.notes[0]) == ((), "The answer may be incomplete: it gave up.")


def test_a_contradiction_does_not_make_everything_follow(asking):
    clashing = asking(
        CELLAR + ":old a :Curd .",
    )
    assert clashing.values("List the French cheeses") == "wheel"
    assert clashing.answer("French cheeses").notes[-1].endswith("the reasoner left this out: old is a Curd.")
