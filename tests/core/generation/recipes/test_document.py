import datetime

import pytest

from owlsmith.core.errors import InputError
from owlsmith.core.generation.recipes.document import MOST_CHARACTERS, from_mapping, parse_yaml


def test_scalars_keep_their_spelling_and_line():
    table = parse_yaml("a: NO\nb:\n  - 010\n  - '1.50'\nc:\nd: t:x", "r.yaml").table()
    assert [(one.content, one.line, one.quoted) for one in (table["a"], *table["b"].items(), table["c"])] == [
        ("NO", 1, False),
        ("010", 3, False),
        ("1.50", 4, True),
        (None, 5, False),
    ]


def test_an_alias_and_a_merge_stand_for_their_anchor():
    table = parse_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\nc: *a", "r.yaml").table()
    assert {key: value.text() for key, value in table["b"].table().items()} == {"x": "1", "y": "3"}
    assert table["c"] == table["a"]


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ALIASES, "limit of 200,000 keys and values"),
        (f"a: &a {'x' * 50_000}\nb: [{'*a, ' * 50}]", "line 2: is longer than the limit"),
        ("a: " + "[" * 5000, "line 1: is nested deeper than the limit of 16"),
        ("a: &a " + "[" * 10 + "]" * 10 + "\nb: " + "[" * 10 + "*a" + "]" * 10, "line 2: is nested deeper"),
        ("#" * (MOST_CHARACTERS + 1), "longer than the limit"),
        ("a: &a [*a]", "no finished anchor"),
        ("a: !!python/object/apply:os.getcwd []", "line 1: a recipe has no YAML tags"),
        ("a: 1\nb: 2\na: 3", "line 3: the key 'a' is given twice, first on line 1"),
        ("a: 1\n---\na: 2", "line 3: a second YAML document"),
        ("a:\n\tb: 1", "line 2: is not YAML.*Indent with spaces"),
        ("a: [1, 2\nb: 3", "line 2: is not YAML.*from line 1"),
        ("a: 1\nb: \x01", "line 2: is not YAML"),
        ('a: "\\ud800"', "not valid Unicode"),
        ('a: "\\UFFFFFFFF"', "is not YAML"),
        ("[1]: 2", "a name as a key"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_read_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text, "r.yaml")


def test_a_mapping_is_read_like_yaml_and_its_errors_name_the_keys():
    written = from_mapping({"a": {"b": [1e-7, True, datetime.date(2024, 1, 2), "7"]}}, "the recipe")
    inner = written.table()["a"].table()["b"]
    assert [(one.text(), one.quoted) for one in inner.items()] == [
        ("0.0000001", False),
        ("true", False),
        ("2024-01-02", False),
        ("7", True),
    ]
    with pytest.raises(InputError, match="the recipe, at a > b: expected a text, but found a list"):
        inner.text()


def test_a_mapping_that_holds_itself_is_refused():
    endless = {}
    endless["a"] = endless
    with pytest.raises(InputError, match="nested deeper"):
        from_mapping(endless, "the recipe")
