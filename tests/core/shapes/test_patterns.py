import re

import pytest

from owlsmith.core.shapes.patterns import compile_pattern, to_python


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("pattern", "flags", "matching", "others"),
    [
        (r"^\p{L}+$", "", ["Zoë", "東京"], ["a1"]),
        (r"^\P{Lu}$", "", ["a", "1"], ["É"]),
        (r"^[\p{Nd}\p{Pd}x]+$", "", ["1-x", "٣"], ["y"]),
        (r"^[^\P{Ll}]$", "", ["a"], ["A"]),
        (r"^\p{IsGreek}\P{IsBasicLatin}$", "", ["λé"], ["λe", "aé"]),
        (r"^\i\c*$", "", ["a-1.b", "_x:y"], ["1a", "a b", "a,"]),
        (r"^\I\C$", "", ["1 "], ["a ", "11"]),
        ("^[a-z-[aeiou]]{2}$", "", ["xy"], ["xa"]),
        ("^[a-z-[a-m-[c]]]$", "", ["c", "n"], ["b"]),
        ("^[^a-z-[0-9]]$", "", ["A"], ["a", "1"]),
        (r"^[\i-[:]]$", "", ["a"], [":"]),
        ("^[[a&&b]+$", "", ["[&"], ["c"]),
        ("^abc$", "i", ["ABC"], ["abd"]),
        ("^b$", "m", ["a\nb"], ["ab"]),
        ("a.b", "s", ["a\nb"], ["ab"]),
        ("^a b #[ ]c$", "x", ["ab# c"], ["ab", "a b # c"]),
        ("a.b(", "qi", ["A.B("], ["axb("]),
    ],
)
def test_xpath_constructs(pattern, flags, matching, others):
    assert [value for value in matching + others if compile_pattern(pattern, flags).search(value)] == matching


@pytest.mark.parametrize(
    "pattern", [r"^\d{4}(?=x)\b", r"[]a-]", r"[^]]", r"\\p{2}", r"\[a-\[b]]", r"(?i)(?P<a>x)(?P=a)"]
)
def test_python_patterns_are_unchanged(pattern):
    assert to_python(pattern) == pattern


@pytest.mark.parametrize("pattern", [r"\p{Nope}", r"\p{IsNope}", r"\p{}", "[a-z", "(", "a\\"])
def test_a_broken_pattern_is_an_error(pattern):
    with pytest.raises(re.error):
        compile_pattern(pattern)
