import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.cache.equivalence import Stored, corrected_words, may_paraphrase, same_subject
from owlsmith.core.cache.function_words import NEUTRAL_WORDS
from owlsmith.core.cache.question_text import case_twins, wording
from owlsmith.core.cache.shingles import clear_match
from owlsmith.core.cache.typos import GraphWords

TERMS = {"margherita", "topping", "toppings", "pizza", "supplier", "customer", "methanol", "microtubule", "sulfate"}
WORDS = TERMS | {"anna", "petersson", "frank", "norman", "heinrich", "hoch", "daniel", "france", "brca", "viii"}
seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def stored(question):
    return Stored(1, question, wording(question), frozenset())


def same(first, second, words=WORDS):
    return corrected_words(wording(second), stored(first), GraphWords(words, TERMS)) is not None


@pytest.mark.parametrize(
    "question",
    [
        "what  is a pizza",
        "WHAT IS A PIZZA?!",
        "What Is A Pizza ?",
        "Hi, could you please tell me what is a pizza? Thanks!",
        "What is a pizza, please?",
        "Waht is a pizza?",
        "What is a pizzza?",
    ],
)
def test_case_spacing_courtesy_and_a_typo_leave_the_meaning(question):
    assert same("What is a pizza?", question)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Who sang Thank You?", "Who sang Please?"),
        ("Hello Kitty is what?", "Kitty is what?"),
        ("What is 5!", "What is 5"),
        ("Is it 1,5?", "Is it 1, 5?"),
        ("Is it .5?", "Is it 5?"),
        ("What is x²?", "What is x2?"),
        ("Was sind die Maße?", "Was sind die Masse?"),
        ('Who is called "a  b"?', 'Who is called "a b"?'),
        ("List the parents of Anna", "List the patents of Anna"),
        ("List the subclasses of pizza", "List the supclasses of pizza"),
        ("Is it cyclic?", "Is it acyclic?"),
        ("Which have fifteen toppings?", "Which have fiftteen toppings?"),
        ("Who manages Petersson?", "Who manages Pettersson?"),
        ("who manages frank", "who manages franik"),
        ("Frank works where?", "Frannk works where?"),
        ("what is methanol", "what is methanal"),
        ("Which toppings does a pizza have?", "Whcih topings does a pizza have?"),
        ("List the topings", "List the toppings"),
        ("who manages norman", "who manages norrman"),
        ("Who manages Daniel Hoch?", "Who manages Daniele Hoch?"),
        ("Who manages Heinrich Hoch?", "Who manages Heinrich Huch?"),
        ("Who manages Ann Olson?", "Who manages Ann Olsson?"),
        ("Who manages Frank Hoch?", "Who manages Krank Hoch?"),
        *(("Who is Heinrich Hoch?", f"Who is {name}?") for name in ("Heinrch Hoch", "Heinrich Hocch", "Hienrich Hoch")),
        ("Which are in France?", "Which are in Frannce?"),
        ("Was ist Sulfate?", "Was ist Sulfaet?"),
        ("What is a microtubule?", "What is a macrotubule?"),
        ("What is sulfate?", "What is sulfite?"),
        ("What is BRCA for?", "What is BRAC for?"),
        ("What is factor viii?", "What is factor viiii?"),
        ("Who sells pizza to US?", "who sells pizza to us?"),
        ("Which draw 5 mW?", "WHICH DRAW 5 MW?"),
    ],
)
def test_what_may_be_another_question_is_one(first, second):
    assert not same(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *(("Define Margherita", f"Define {name}") for name in ("Margerita", "Margheritta", "Marhgerita", "Marghxrita")),
        ("What is the pizza?", "What is teh pizza?"),
        ("What is a pizza?", "Wht is a pizza?"),
        ("List the pizza's toppings", "List the pizzza's toppings"),
        ("List the low-cost suppliers", "List the low-csot suppliers"),
        ("List our US suppliers", "list our us suppliers"),
        ("Which are under 50 mm?", "WHICH ARE UNDER 50 MM?"),
    ],
)
def test_a_typo_in_a_term_or_a_small_word_leaves_the_meaning(first, second):
    assert same(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [("who manages ann baker", "who manages ann bakker"), ("Will Stone works where?", "Willl Stone works where?")],
)
def test_a_term_or_a_small_word_has_no_typos_if_it_is_also_in_a_name(first, second):
    def replays(names):
        return (
            corrected_words(wording(second), stored(first), GraphWords({"baker", "stone"}, {"baker"}, names))
            is not None
        )

    assert replays(())
    assert not replays({"ann", "baker", "will", "stone"})


def test_a_word_of_the_graph_is_never_a_typo():
    assert same("Define Margherita", "Define Margerita")
    assert not same("Define Margherita", "Define Margerita", WORDS | {"margerita"})


def test_a_typo_that_could_be_two_words_of_the_graph_is_neither():
    assert same("List the toppings", "List the topings")
    assert not same("List the toppings", "List the topings", WORDS | {"toplings"})
    assert not same("List the toppings", "List the topxings", WORDS | {"toplings"})
    assert same("List the toppings", "List the toppnigs", WORDS | {"toppkigs"})


def test_twins_are_names_of_different_things():
    names = {"a": ["Polish Nail"], "b": ["polish Nail"], "c": ["Pizza", "pizza"]}
    assert case_twins(names) == {"polish"}


@pytest.mark.parametrize(
    "question",
    ["What are the toppings of a Margherita?", "List the toppings of Margherita", "What goes on top of a Margherita?"],
)
def test_a_paraphrase_is_left_to_the_harness(question):
    assert may_paraphrase(wording(question), stored("Which toppings does a Margherita have?"), WORDS)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Who manages Anna?", "Whom does Anna manage?"),
        ("Who works for Anna?", "Who works at Anna?"),
        ("What is the parent of pizza?", "What has the parent pizza?"),
        ("Which pizzas are hot?", "Which pizzas are cold?"),
        ("Which pizzas are there?", "Which spicy pizzas are there?"),
        ("Which pizzas are legal?", "List the illegal pizzas"),
        ("Which are the suppliers of Anna?", "Tell me about the customers of Anna"),
        ("Which toppings does Margherita have?", "List the toppings of Marinara"),
        ("Which pizzas have two toppings?", "List the pizzas with three toppings"),
        ("What is the name of Anna?", "What is Anna?"),
    ],
)
def test_the_harness_is_not_offered_what_code_can_tell_apart(first, second):
    assert not may_paraphrase(wording(second), stored(first), WORDS)


def test_a_subject_is_the_things_named():
    parents = stored("What are the parents of K367?")
    assert same_subject(wording("List the children of K367"), parents, WORDS)
    assert not same_subject(wording("What are the parents of K368?"), parents, WORDS)
    assert not same_subject(wording("List the children of K367"), parents, {"children"})


def test_the_checksum_needs_four_shingles_enough_overlap_and_a_lead():
    def matches(question, *questions):
        return (
            clear_match(wording(question), [stored(each) for each in questions], GraphWords(WORDS, TERMS)) is not None
        )

    assert matches("List the topings of a pizza", "List the toppings of a pizza")
    assert not matches("List the topings of pizza", "List the toppings of pizza")
    assert not matches("List the toppings actually on a pizza", "List the toppings on a pizza")
    long = "Which of the toppings that we sell in the shop by the old station go on pizza"
    assert matches(long.replace("we sell", "we actually sell"), long)
    assert matches(f"{long} 1".replace("toppings", "topings"), f"{long} 1")
    assert not matches(f"{long} 1".replace("toppings", "topings"), f"{long} 1", f"{long} 2")


@seeded
@given(st.text(max_size=40), st.text(max_size=40))
def test_any_text_means_itself_and_can_be_compared(first, second):
    assert same(first, first)
    assert may_paraphrase(wording(second), stored(first), WORDS) in (True, False)


@seeded
@given(st.lists(st.from_regex(r"[-<>]?[0-9]{1,3}([.,][0-9])?", fullmatch=True), min_size=2, max_size=2, unique=True))
def test_two_numbers_never_mean_the_same(numbers):
    first, second = (f"Which pizzas cost {number}?" for number in numbers)
    assert not same(first, second)
    assert not may_paraphrase(wording(second), stored(first), WORDS)


def test_a_longer_stop_list_does_not_make_the_cache_ignore_more_words():
    checked = """a an the is are am be do does of in on at as for about that there me us i you it its their
    what which show give tell find get please"""

    assert set(checked.split()) == NEUTRAL_WORDS
