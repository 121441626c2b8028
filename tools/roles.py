"""Which role gets which tool."""

from typing import TYPE_CHECKING, Literal

from langchain_core.tools import BaseTool

from ..core.errors import InputError
from ..state.settings import Settings
from .graph_reading import claim_check_tool, ontology_lookup_tool, sparql_select_tool
from .triples import triple_tools

if TYPE_CHECKING:
    from ..core.alignment.bridge_axioms import BridgeAxioms
    from ..core.generation.agents.agent_context import AgentContext
    from ..core.generation.agents.working_copy import WorkingCopy
    from .web import Once

Role = Literal["supervisor", "worker", "reviewer", "answerer"]
GENERATE_ROLES: tuple[Role, ...] = ("supervisor", "worker", "reviewer")

_EVERYONE = (
    "context_reader",
    "output_data_reader",
    "shacl_validator",
    "http_call",
    "memory_set",
    "memory_get",
    "ontology_lookup",
    "sparql_select",
    "claim_check",
)
TOOLS: dict[Role, tuple[str, ...]] = {
    "supervisor": (
        "delegate_tasks",
        "check_shape_status",
        "output_data_replace",
        "output_data_append",
        "output_data_writer",
        *_EVERYONE,
    ),
    "worker": ("triplestore_add", "triplestore_read", "triplestore_remove", "worker_progress", *_EVERYONE),
    "reviewer": ("output_feedback", *_EVERYONE),
    # And final_answer, which cannot be turned off, and the lookups that the operator has enabled.
    "answerer": ("ontology_lookup", "link_entity", "sparql_select", "claim_check"),
}
# The store's own descriptions speak of a knowledge graph, and of tools that these roles do not have.
_ON_THE_DRAFT = {
    "ontology_lookup": "Find the vocabulary's classes and properties for a notion, with domains, ranges and parents.",
    "sparql_select": "Query the vocabulary and the draft. The prefixes you have seen need no declaring.",
    "claim_check": "Say whether the vocabulary and the draft support a statement, rule it out, or do neither.",
}


def allowed(role: Role, settings: Settings) -> list[str]:
    """The lists in the settings choose among a role's tools. Nothing gives a role another's."""
    lists = getattr(settings.tools, role)
    if unknown := [name for name in (*(lists.enabled or ()), *lists.disabled) if name not in TOOLS[role]]:
        raise InputError(f"tools.{role} names {', '.join(unknown)}. The {role}'s tools are: {', '.join(TOOLS[role])}.")
    off = {*lists.disabled}
    off |= {"http_call"} if settings.offline or not settings.tools.http.hosts else set()
    off |= set() if settings.tools.memory.enabled else {"memory_set", "memory_get"}
    return [name for name in TOOLS[role] if name not in off and (lists.enabled is None or name in lists.enabled)]


def tools_for(
    role: Role, settings: Settings, copy: "WorkingCopy", context: "AgentContext", once: "Once"
) -> dict[str, BaseTool]:
    # These bring in the whole solver, which the other graphs should not wait for.
    from .agent_context import context_tools
    from .draft import draft_tools
    from .web import http_call_tool

    graph = (factory(copy.store) for factory in (ontology_lookup_tool, sparql_select_tool, claim_check_tool))
    everything = (*draft_tools(copy), *context_tools(context, copy), *graph, http_call_tool(settings, once))
    by_name = {tool.name: tool for tool in everything}
    for name, description in _ON_THE_DRAFT.items():
        by_name[name].description = description
    return {name: by_name[name] for name in allowed(role, settings)}


def validation_tools(bridge: "BridgeAxioms") -> dict[str, BaseTool]:
    """Integration's validation is code, not a model, so no setting takes a tool from it."""
    tools = (*triple_tools(bridge), sparql_select_tool(bridge.store), claim_check_tool(bridge.store))
    return {tool.name: tool for tool in tools}
