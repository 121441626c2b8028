from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.answers import Ambiguous, Answer
from owlsmith.core.answers.grammar import WORDS


def term(name):
    return f"<http://example.org/{name}>"


@pytest.mark.parametrize(
    "question",
    [
        "What is a sandwich?",
        "Define SANDWICH",
        "Tell me about sandwiches",
        "Butterbrot",
        "what's a sarnie",
        ":Sandwich",
        "What is <http://example.org/Sandwich>?",
        "Could you describe the class Sandwich, please?",
    ],
)
def test_a_thing_is_defined_under_any_of_its_names(menu, question):
    assert menu.values(question) == "Sandwich"
    assert "Bread with something in it." in menu.answer(question).text


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What are the parents of Parisien?", "MeatySandwich Sandwich"),
        ("What are the children of Parisien?", "Croque"),
        ("ancestors of HamFilling", "Filling Food MeatFilling"),
        ("What kinds of meat filling are there?", "HamFilling"),
        ("children of Filling", "CheeseFilling MeatFilling PlantFilling"),
        ("How many subclasses does Filling have?", "6"),
        ("superclasses of LavishSandwich", "Food Sandwich"),
        ("Which sandwiches are meaty?", "Croque Parisien"),
        ("subclasses of VegetarianSandwich", "Caprese"),
        ("subproperties of hasIngredient", "hasBread hasFilling"),
        ("What is narrower than cooking?", "baking"),
        ("ancestors of proofing", "baking cooking"),
        ("What are the top concepts?", "cooking"),
        ("What is the domain of hasFilling?", "Sandwich"),
        ("What is the range of has filling?", "Filling"),
        ("What is the domain of isFillingOf?", "Filling"),
        ("What is disjoint with HamFilling?", "CheeseFilling PlantFilling Sandwich"),
        ("How many object properties are there in the ontology?", "3"),
        ("Which fillings does a Caprese have?", "BrieFilling TomatoFilling"),
        ("Which fillings does a Croque have?", "BrieFilling HamFilling"),
        ("Which meat fillings does a Croque have?", "HamFilling"),
        ("What are the ingredients of a Parisien?", "Bread HamFilling"),
        ("Which sandwiches have ham?", "Croque Parisien"),
        ("Which sandwiches have tomatoes?", "Caprese Tomato"),
        ("Which sandwiches have cheese?", "Caprese Croque"),
        ("Which sandwiches have rye?", "Reuben"),
        ("Which bread does a Reuben have?", "Rye"),
        ("What is the crust part of?", "Loaf Slice"),
        ("What are the parts of a loaf?", "Crust Slice"),
        ("What are the parts of a slice?", "Crust"),
        ("How many fillings does a Caprese have?", "2"),
        ("How many fillings does a Croque have?", ""),
    ],
)
def test_classes_properties_and_concepts(menu, question, expected):
    assert menu.values(question) == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is the telephone number of Ada Stone?", "555 01"),
        ("Who is the manager of Bea Wells?", "cy"),
        ("Who is Bea Wells's manager?", "cy"),
        ("Who manages Bea Wells?", "cy"),
        ("Whom does Bea Wells manage?", "ada"),
        ("Who is managed by Bea Wells?", "ada"),
        ("Whose manager is Bea Wells?", "ada"),
        ("Who is the manager of Cyril Moss?", ""),
        ("In which department is Cyril Moss?", "lab"),
        ("What is the department of Cyril Moss?", "lab"),
        ("Who works in Research?", "cy jo2"),
        ("Which managers are in the Sales department?", "bea"),
        ("How many members does Sales have?", "3"),
        ("What is the email of Bea Wells?", "bea@example.org"),
        ("Who has the phone number 555 01?", "ada"),
        ("Who has age 70?", "cy"),
        ("Which suppliers are in Lyon?", "jo3"),
        ("How many managers are there?", "2"),
        ("Who are the parents of Ada Stone?", "cy"),
        ("Who are the children of Cyril Moss?", "ada"),
        ("How many children does Ada Stone have?", "3"),
        ("What are the parents of Employee?", "Person"),
        ("Who does Ada Stone know?", "bea"),
        ("Who knows Ada Stone?", ""),
        ("What is C++?", "cpp"),
    ],
)
def test_individuals(staff, question, expected):
    assert staff.values(question) == expected


@pytest.mark.parametrize(
    ("graph", "question", "expected"),
    [
        ("menu", "Is a Croque a sandwich?", "true"),
        ("menu", "Is a sandwich a Croque?", ""),
        ("menu", "Is a Croque a filling?", "false"),
        ("menu", "Is Caprese vegetarian?", "true"),
        ("menu", "Is Croque vegetarian?", "false"),
        ("menu", "Is Tomato vegetarian?", ""),
        ("menu", "Does a Caprese have cheese?", "true"),
        ("menu", "Does a Caprese have ham?", "false"),
        ("menu", "Does a Parisien have cheese?", ""),
        ("menu", "Does a Caprese have filling tomato?", "true"),
        ("menu", "Is the crust part of a loaf?", "true"),
        ("menu", "Is the slice part of the crust?", ""),
        ("menu", "Are HamFilling and BrieFilling disjoint?", "true"),
        ("menu", "Are Caprese and Tomato disjoint?", ""),
        ("menu", "Is partOf transitive?", "true"),
        ("staff", "Is Ada Stone a manager?", ""),
        ("staff", "Is Ada Stone a department?", "false"),
        ("staff", "Is Bea Wells the manager of Ada Stone?", "true"),
        ("staff", "Is Cyril Moss the manager of Ada Stone?", "false"),
        ("staff", "Does Ada Stone work in Research?", ""),
        ("staff", "Is Ada Stone's age 42?", "false"),
        ("staff", "Is Cyril Moss's age 70?", "true"),
    ],
)
def test_no_is_said_only_where_the_graph_rules_it_out(request, graph, question, expected):
    answerer = request.getfixturevalue(graph)
    assert answerer.values(question) == expected
    assert {"true": "Yes", "false": "No.", "": "does not say"}[expected] in answerer.answer(question).text


@pytest.mark.parametrize(
    ("graph", "question"),
    [
        ("menu", "Which sandwiches do not have ham?"),
        ("menu", "Which sandwiches have no ham?"),
        ("menu", "Which sandwiches have only ham?"),
        ("menu", "Which sandwiches have ham and cheese?"),
        ("menu", "Which sandwiches have all fillings?"),
        ("menu", "Which sandwich has the most fillings?"),
        ("menu", "Which fillings are meaty sandwiches?"),
        ("menu", "Is some sandwich a Croque?"),
        ("menu", "What is a bagel?"),
        ("staff", "Who is the former manager of Ada Stone?"),
        ("staff", "Who is Ada Stone's manager's manager?"),
        ("staff", "Who is the manager of Sales?"),
        ("staff", "Who is the manager of the employee?"),
        ("staff", "Who doesn't work in Sales?"),
        ("staff", "Who has age > 41?"),
        ("staff", "Who has age -41?"),
        ("staff", "Who is older than Ada Stone?"),
        ("staff", "Who is in Lyon?"),
        ("staff", "What is C#?"),
        ("staff", "What is his phone number?"),
        ("staff", ""),
        ("staff", "Ada Stone " * 5000),
    ],
    ids=lambda value: value[:50],
)
def test_what_is_not_wholly_understood_gets_no_answer(request, graph, question):
    assert request.getfixturevalue(graph).answer(question) is None


def test_only_is_said_where_an_axiom_closes_the_list(menu):
    assert "only" in menu.answer("Which fillings does a Caprese have?").text
    assert "only" not in menu.answer("Which fillings does a Croque have?").text


def test_a_typo_or_a_part_of_a_name_is_admitted(staff, menu):
    assert menu.answer("What is a Capresse?").text.startswith("Read “Capresse” as “caprese”.")
    assert staff.answer("Who manages Ms. Stone?").text.startswith("Read “Ms. Stone” as Ada Stone.")


def test_namesakes_are_ambiguous_unless_the_question_or_a_choice_settles_it(staff):
    question = "What is the phone number of Jo Park?"
    assert staff.answer(question) == Ambiguous("Jo Park", (term("jo1"), term("jo2")))
    assert staff.values(question, chosen={"Jo Park": term("jo1")}) == "555 03"
    assert staff.values("What is the phone number of Jo Park in Sales?") == "555 03"
    assert staff.values("What is the city of Jo Park?") == "Lyon"


def test_values_are_complete_where_the_text_is_cut(asking):
    answer = asking("".join(f":thing{n} a :Widget ." for n in range(100))).answer("List the widgets")
    assert len(answer.values) == 100
    assert answer.text.endswith("and 60 more.")


def test_a_changed_store_gives_the_new_answer(asking):
    answerer = asking(":a a :Widget .")
    assert answerer.values("How many widgets are there?") == "1"
    answerer.load(":b a :Widget .")
    assert answerer.values("How many widgets are there?") == "2"


def test_threads_share_an_answerer_whose_indexes_are_not_built_yet(asking):
    answerer = asking("".join(f":thing{n} :size {n} ." for n in range(40)))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(answerer.values, [f"What is the size of thing{n}?" for n in range(40)]))
    assert found == [str(n) for n in range(40)]


def test_cycles_end(asking):
    answerer = asking("""
        :Egg rdfs:subClassOf :Hen, [ owl:onProperty :partOf ; owl:someValuesFrom :Egg ] . :Hen rdfs:subClassOf :Egg .
        :partOf a owl:TransitiveProperty . :Loop owl:equivalentClass _:a . _:a owl:unionOf ( _:a :Loop ) .
        :up skos:broader :down . :down skos:broader :up .""")
    assert answerer.values("Is a hen an egg?") == "true"
    assert answerer.values("Is a loop a hen?") == ""
    assert answerer.values("What is a hen part of?") == "Egg"
    assert answerer.values("ancestors of up") == "down"
    assert answerer.values("What is a loop?") == "Loop"


NAMES = ["Caprese", "ham", "sandwiches", "filling", "part of", "cooking", "hasFilling", "Ada Stone", "Jo Park", "Sales"]
NAMES += ["manager", "41", "it", "and", "'s", "Lyon", "Employee", "vegetarian", "knows"]
FRAMES = [
    "What is the {} of {}",
    "Is {} a {}",
    "Which {} have {}",
    "How many {} does {} have",
    "Does {} have {}",
    "{} {}",
]
PHRASES = st.lists(st.sampled_from(NAMES) | st.sampled_from(sorted(WORDS)), min_size=1, max_size=2).map(" ".join)
QUESTIONS = st.builds(str.format, st.sampled_from(FRAMES), PHRASES | st.sampled_from(NAMES), st.sampled_from(NAMES))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(QUESTIONS | st.text(max_size=30), st.booleans())
def test_any_answer_rests_on_facts_of_the_closure(menu, staff, question, people):
    answerer, focus = (staff, term("ada")) if people else (menu, term("Caprese"))
    answer = answerer.answer(question, focus=[focus], previous=f"What are the parents of {focus}?")
    assert isinstance(answerer.is_follow_up(question), bool)
    if isinstance(answer, Answer):
        assert all(fact in answerer.store.closure for fact in answer.facts)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    st.sampled_from(["Who is the manager of Ada Stone", "Is Ada Stone an employee", "Which managers work in Sales"]),
    st.sampled_from(["not", "never", "no", "without", "except", "oldest", "only", "more", "former", "zorp", "<", "2"]),
    st.integers(0, 7),
)
def test_a_word_that_is_not_understood_is_never_passed_over(staff, question, word, place):
    words = question.split()
    assert staff.answer(question) is not None
    assert staff.answer(" ".join([*words[:place], word, *words[place:]])) is None


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)).filter(lambda link: link[0] < link[1]), min_size=1))
def test_the_hierarchy_agrees_with_reachability(asking, links):
    answerer = asking("".join(f":K{a} rdfs:subClassOf :K{b} ." for a, b in links))

    def above(start):
        return {end for a, b in links if a == start for end in (b, *above(b))}

    nodes = {node for link in links for node in link}
    for node in nodes:
        parents = above(node).difference(*map(above, above(node)))
        below = [other for other in nodes if node in above(other)]
        for word, expected in (("ancestors", above(node)), ("parents", parents), ("descendants", below)):
            assert answerer.values(f"{word} of K{node}") == " ".join(f"K{n}" for n in sorted(expected))


def test_a_definition_that_a_class_meets_adds_nothing_to_its_values(asking):
    answerer = asking("""
        :Salad rdfs:subClassOf :Dish, [ owl:onProperty :hasPart ; owl:someValuesFrom :Leaf ],
            [ owl:onProperty :hasPart ; owl:allValuesFrom :Leaf ] .
        :Leaf rdfs:subClassOf :Food . :Green owl:equivalentClass
            [ owl:intersectionOf ( :Food [ owl:unionOf ( :Leaf :Stem ) ] ) ] .
        :GreenDish owl:equivalentClass
            [ owl:intersectionOf ( :Dish [ owl:onProperty :hasPart ; owl:allValuesFrom :Green ] ) ] .""")
    assert answerer.values("Is a salad a green dish?") == "true"
    assert answerer.answer("Which parts does a salad have?").text == "Every Salad has part Leaf, and only that."


@pytest.mark.parametrize(
    "namespace", ["https://schema.org/", "http://purl.org/dc/dcam/", "https://w3id.org/semanticarts/ns/ontology/gist/"]
)
def test_a_suggested_domain_or_range_counts_whichever_vocabulary_states_it(asking, namespace):
    graph = asking(
        f""":Book a owl:Class . :Person a owl:Class .
        :editor a owl:ObjectProperty ; <{namespace}domainIncludes> :Book ; <{namespace}rangeIncludes> :Person ."""
    )

    assert graph.values("What is the domain of editor?") == "Book"
    assert graph.values("Which properties have Person as their range?") == "editor"
