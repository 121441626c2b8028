from hypothesis import given, seed, settings
from hypothesis import strategies as st

from owlsmith.core.text.fuzzy import within_edits
from owlsmith.core.text.stemming import singular, stem_words
from owlsmith.core.text.stop_words import stop_words
from owlsmith.core.text.tokens import fold, split_identifier, tokenise

WORDS = st.lists(st.from_regex(r"[a-zéж]{3,8}", fullmatch=True), min_size=1, max_size=4)


@seed(1)
@settings(max_examples=100, deadline=None, database=None)
@given(WORDS)
def test_every_spelling_of_an_identifier_has_the_same_words(words):
    camel = words[0] + "".join(map(str.capitalize, words[1:]))
    spellings = (camel, camel[0].upper() + camel[1:], "_".join(words), "-".join(words))
    assert {split_identifier(spelling) for spelling in spellings} == {" ".join(words)}
    assert tokenise(" ".join(words).upper()) == [*map(fold, words)]


def test_scripts_without_spaces_or_with_vowel_signs_are_tokenised():
    assert tokenise("東京 हिन्दी Straße") == ["東", "京", "हिन्दी", "strasse"]


def test_only_a_plural_loses_its_ending():
    words = ("boxes", "cities", "class", "status", "axis", "gas")
    assert [*map(singular, words)] == ["box", "city", "class", "status", "axis", "gas"]


def test_stems_and_stop_words_follow_the_language():
    assert stem_words(["maisons"], "fr") == ["maison"] and stem_words(["maisons"], "tlh") == ["maisons"]
    assert "und" in stop_words("de") - stop_words("en") and {"und", "and"} <= stop_words()


def test_a_swap_is_one_edit():
    assert within_edits("piazz", ["pizza", "piazza", "pizaz", "plaza"], 1) == [("piazza", 1), ("pizaz", 1)]
