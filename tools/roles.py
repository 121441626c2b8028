"""Which role gets which tool."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Literal

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from ..core.errors import InputError
from ..state.settings import Settings

Role = Literal["supervisor", "worker", "reviewer", "investigator", "answerer"]
GENERATE_ROLES: tuple[Role, ...] = ("supervisor", "worker", "reviewer")

_EDITS = ("triplestore_add", "triplestore_read", "triplestore_remove")
_QUERIES = ("ontology_lookup", "sparql_select", "claim_check")
_GENERATING = ("context_reader", "output_data_reader", "shacl_validator", "http_call", "memory_set", "memory_get")
TOOLS: dict[Role, tuple[str, ...]] = {
    "supervisor": (
        "delegate_tasks",
        "check_shape_status",
        *_EDITS,
        "output_data_replace",
        "output_data_append",
        "output_data_writer",
        *_GENERATING,
        *_QUERIES,
    ),
    "worker": (*_EDITS, "worker_progress", *_GENERATING, *_QUERIES),
    "reviewer": ("output_feedback", *_GENERATING, *_QUERIES),
    "investigator": (*_QUERIES, *_EDITS, "shacl_validator"),
    # And the lookups that the operator has enabled.
    "answerer": (
        "ontology_lookup",
        "link_entity",
        "sparql_select",
        "claim_check",
        "triplestore_read",
        "shacl_validator",
    ),
}
# No setting turns these off.
_FINAL: dict[Role, tuple[str, ...]] = {"investigator": ("match_verdict",), "answerer": ("final_answer",)}

# What a role is told of a tool whose own description speaks of another job's data.
_ON_GENERATED_DATA = {
    "ontology_lookup": "Find the vocabulary's classes and properties for a notion, with domains, ranges and parents.",
    "sparql_select": "Query the vocabulary and the draft. The prefixes you have seen need no declaring.",
    "claim_check": "Say whether the vocabulary and the draft support a statement, rule it out, or do neither.",
}
_DESCRIPTIONS: dict[Role, dict[str, str]] = {
    **dict.fromkeys(GENERATE_ROLES, _ON_GENERATED_DATA),
    "investigator": {
        "sparql_select": "Query both ontologies, merged by the draft. The prefixes you have seen need no declaring.",
        "claim_check": "Say whether the merged ontologies support a statement, such as a subclass link, with a proof.",
        "triplestore_add": "Add matches to the draft, as the pairs show them. The reply lists the conflicts.",
        "shacl_validator": "Check that the draft's matches are one-to-one.",
    },
    "answerer": {
        "triplestore_read": "Find asserted triples. Give terms as in Turtle, and leave out those that may be anything.",
        "shacl_validator": "Validate the data against the graph's shapes and ontology, and list what is wrong.",
    },
}


@cache
def agent_tools() -> dict[str, BaseTool]:
    """Every role's tools, by name. They are made on first use, which a run with no model never comes to."""
    from .agent_context import CONTEXT_TOOLS
    from .answering import FINAL_ANSWER
    from .draft import FILE_TOOLS
    from .matching import MATCH_VERDICT
    from .queries import QUERY_TOOLS
    from .triples import TRIPLE_TOOLS
    from .web import HTTP_CALL

    tools = (*TRIPLE_TOOLS, *QUERY_TOOLS, *FILE_TOOLS, *CONTEXT_TOOLS, HTTP_CALL, MATCH_VERDICT, FINAL_ANSWER)
    return {tool.name: tool for tool in tools}


def allowed(role: Role, settings: Settings) -> list[str]:
    """The lists in the settings choose among a role's tools. Nothing gives a role another's."""
    lists = getattr(settings.tools, role)
    if unknown := [name for name in (*(lists.enabled or ()), *lists.disabled) if name not in TOOLS[role]]:
        raise InputError(f"tools.{role} names {', '.join(unknown)}. The {role}'s tools are: {', '.join(TOOLS[role])}.")
    off = {*lists.disabled}
    off |= {"http_call"} if settings.offline or not settings.tools.http.hosts else set()
    off |= set() if settings.tools.memory.enabled else {"memory_set", "memory_get"}
    return [name for name in TOOLS[role] if name not in off and (lists.enabled is None or name in lists.enabled)]


def tools_for(role: Role, settings: Settings, without: Collection[str] = ()) -> dict[str, BaseTool]:
    """A role's tools by name, less those that one step has no use for."""
    tools = [agent_tools()[name] for name in allowed(role, settings) if name not in without]
    if role == "answerer":
        from .lookups import lookup_tools  # their clients take time to import

        tools += lookup_tools(settings)
    return {tool.name: tool for tool in (*tools, *(agent_tools()[name] for name in _FINAL.get(role, ())))}


def specs(tools: Mapping[str, BaseTool], role: Role) -> list[dict]:
    """The tools as the role's model is offered them, in OpenAI's format."""
    offered = [convert_to_openai_tool(tool) for tool in tools.values()]
    for function in (spec["function"] for spec in offered):
        function["description"] = _DESCRIPTIONS[role].get(function["name"], function["description"])
    return offered
