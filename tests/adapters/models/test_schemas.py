import pytest
from pydantic import BaseModel

from owlsmith.adapters.models.prompting import calls_schema
from owlsmith.adapters.models.schemas import inlined, portable, shallow_tool, sketch, strict, without_absent


class Count(BaseModel):
    pattern: str
    number: int = 1


class Plan(BaseModel):
    counts: list[Count]
    first: Count | None = None


def record(**members):
    return {"type": "object", "properties": members}


def tool(name, parameters):
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


def test_references_are_inlined_and_a_member_may_be_called_pattern():
    item = portable(inlined(Plan.model_json_schema()))["properties"]["counts"]["items"]
    assert item == record(pattern={"type": "string"}, number={"type": "integer"}) | {"required": ["pattern"]}


def test_strict_mode_requires_every_member_and_lets_optional_ones_be_null():
    closed = strict(record(a={"enum": ["x"]}, b={"type": ["string", "null"]}, c={"anyOf": [{"type": "integer"}]}))
    assert (closed["required"], closed["additionalProperties"]) == (["a", "b", "c"], False)
    assert list(closed["properties"].values()) == [
        {"enum": ["x", None], "type": ["string", "null"]},
        {"type": ["string", "null"]},
        {"anyOf": [{"type": "integer"}, {"type": "null"}]},
    ]


@pytest.mark.parametrize(
    "member",
    [
        {},
        {"type": "object"},
        {"type": "object", "additionalProperties": {"type": "string"}},
        {"type": "array"},
        {"enum": list(range(1001))},
        {"enum": [f"{number:070}" for number in range(251)]},
    ],
)
def test_what_strict_mode_cannot_say_is_not_forced_into_it(member):
    assert strict(record(a=member)) is None


def test_nulls_that_stand_for_absence_are_dropped_at_any_depth():
    item = {"pattern": "a", "number": None}
    schema = inlined(Plan.model_json_schema())
    assert without_absent({"counts": [item], "first": item}, schema) == {
        "counts": [{"pattern": "a"}],
        "first": {"pattern": "a"},
    }
    assert without_absent({"counts": [], "first": None}, schema) == {"counts": [], "first": None}


def test_a_null_is_judged_by_the_tool_that_was_called():
    tools = [tool("a", record(x={"type": "string"})), tool("b", record(x={"type": ["string", "null"]}))]
    value = {"tool_calls": [{"name": name, "args": {"x": None}} for name in "ab"], "answer": None}
    calls = without_absent(value, calls_schema(tools, None))["tool_calls"]
    assert [call["args"] for call in calls] == [{}, {"x": None}]


def test_what_ollama_s_client_would_drop_from_a_tool_goes_in_words():
    first = shallow_tool(tool("plan", Plan.model_json_schema()))["function"]["parameters"]["properties"]["first"]
    assert first == {"type": ["object", "null"], "description": '{"pattern": string, "number"?: integer} | null'}


def test_a_sketch_keeps_bounds_and_open_members():
    schema = record(a={"type": "array", "items": {"type": "integer", "minimum": 1}}, b={"type": "object"})
    assert sketch(schema) == '{"a"?: [integer /* minimum 1 */, ...], "b"?: {[key]: any}}'
