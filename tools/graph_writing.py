"""Tools that write to a store. All that they add is recorded as a model's, whatever source it names."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from langchain_core.tools import BaseTool
from pydantic import BaseModel, Field

from ..core.errors import InputError
from ..core.graph.mappings import MappingProposals
from ..core.graph.typed_terms import is_mentioned, notation_of
from ..core.graph.unknown_terms import lookalikes
from ..core.rdf.document import Dataset
from ..core.rdf.parse import parse_quads
from ..core.rdf.terms import Term
from ..core.store import Committed, Corrected, Fact, Refused, Store
from ..core.store.facts import blank_labels, is_given_label
from ..core.store.store import dataset_facts
from .graph_reading import Object, Predicate, Subject, noted
from .replies import as_tool

Source = Annotated[str, Field(description="Required: the IRI of the document, page or conversation that says so.")]
Reason = Annotated[str, Field(max_length=1000, description="Why you correct it, for the history.")]
DryRun = Annotated[bool, Field(description="Validate and report, and write nothing.")]

MAX_TURTLE = 200_000
_FENCE = re.compile(r"\A\s*```[a-z]*|```\s*\Z")
_NO_BASE = "https://relative.invalid/"


class Statement(BaseModel):
    subject: Subject
    predicate: Predicate
    object: Object
    source: Source
    graph: Annotated[str | None, Field(description="The IRI of a named graph. Usually left out.")] = None


def graph_add_tool(store: Store) -> BaseTool:
    def graph_add(
        quads: Annotated[list[Statement] | None, Field(min_length=1, max_length=50)] = None,
        turtle: Annotated[
            str | None,
            Field(max_length=MAX_TURTLE, description="Turtle, in place of quads. Known prefixes need no declaring."),
        ] = None,
        source: Annotated[str | None, Field(description="Required with turtle: the IRI of what says so.")] = None,
        replace: Annotated[
            Literal["values", "source"] | None,
            Field(
                description="To correct. values: retract the other values that these subjects have for these "
                "predicates. source: this turtle is the source's new version, so retract all else that it said."
            ),
        ] = None,
        reason: Reason = "",
        dry_run: DryRun = False,
    ) -> dict[str, Any]:
        """Record facts in the knowledge graph, given as quads or as Turtle.

        They are validated together, and either all are written or none. So send a new thing with its type and all its
        required properties in one call. Reuse the IRIs that ontology_lookup and link_entity give. A blank node label
        that you choose names a new node, in this call only.
        """
        if (quads is None) == (turtle is None):
            raise InputError("give either quads or turtle.")
        if turtle is None and replace == "source":
            raise InputError("a source's new version is given as turtle.")
        with store.dry_run() if dry_run else store.transaction():
            if turtle is None:
                facts = _with_own_blank_nodes(store, _stated(store, quads or ()))
                notes = lookalikes(store, (fact.triple for fact in facts))
                done = store.replace(facts, reason=reason) if replace else store.add(facts)
            else:
                dataset, cited = _parsed(store, turtle, source, may_be_empty=replace == "source")
                notes = lookalikes(store, (quad[:3] for quad in dataset.quads))
                if replace == "source":
                    done = store.replace_dataset(dataset, cited, "model", reason=reason)
                elif replace:
                    done = store.replace(dataset_facts(dataset, cited, "model", None), reason=reason)
                else:
                    done = store.add_dataset(dataset, cited, "model")
            return outcome(store, done, dry_run) | noted(notes)

    return as_tool(graph_add, writes=True, retracts=True)


def outcome(store: Store, done: Committed | Corrected, dry_run: bool) -> dict[str, Any]:
    reply = done._asdict()
    if held := reply.pop("still_held", None):
        reply["still_held"] = [" ".join(map(store.prefixes.shorten, triple)) for triple in held]
    if dry_run:
        reply.pop("revision", None)
        reply["dry_run"] = "It would be accepted. Nothing was written."
    return reply


def _stated(store: Store, quads: Sequence[Statement]) -> list[Fact]:
    notation, facts, problems = notation_of(store), [], []
    for number, quad in enumerate(quads, 1):
        try:
            triple = notation.triple(quad.subject, quad.predicate, quad.object)
            graph = notation.iri(quad.graph, "graph") if quad.graph else None
            facts.append(Fact(*triple, graph, notation.iri(quad.source, "source"), "model"))
        except InputError as error:
            problems.append(f"Quad {number}: {error}")
    if problems:
        raise Refused(problems)
    return facts


def _with_own_blank_nodes(store: Store, facts: list[Fact]) -> list[Fact]:
    """A label that the store gave out, as a query shows it, still means that node. Any other is local to the call."""
    labels = blank_labels([fact.quad for fact in facts])
    label = {
        old: new for old, new in labels.items() if not (is_given_label(old) and is_mentioned(store.closure, old))
    }.get
    return [
        fact._replace(subject=label(fact.subject, fact.subject), object=label(fact.object, fact.object))
        for fact in facts
    ]


def _parsed(store: Store, turtle: str, source: str | None, *, may_be_empty: bool) -> tuple[Dataset, Term]:
    """The Turtle's own prefixes are not kept: a prefix keeps its first meaning, which is not for a model to choose."""
    if not source:
        raise InputError("turtle needs a source: the IRI of the document, page or conversation that says so.")
    known = "".join(f"PREFIX {name}: <{space}> " for name, space in store.prefixes.namespaces.items())
    dataset = parse_quads(known + _FENCE.sub("", turtle), "turtle.trig", _NO_BASE)
    if relative := next(
        (term for quad in dataset.quads for term in quad if term and term.startswith(f"<{_NO_BASE}")), None
    ):
        raise InputError(f"<{relative[len(_NO_BASE) + 1 :]} is a relative IRI. Write it in full, or as prefix:name.")
    if not dataset.quads and not may_be_empty:
        raise InputError("the turtle holds no triple.")
    return Dataset(dataset.quads, typed_strings=dataset.typed_strings), notation_of(store).iri(source, "source")


def propose_mapping_tool(store: Store | MappingProposals, autonomy: bool = True) -> BaseTool:
    proposals = store if isinstance(store, MappingProposals) else MappingProposals(store, autonomy)

    def propose_mapping(
        term: Annotated[str, Field(description="The raw wording, such as an abbreviation or a nickname.")],
        iri: Annotated[str, Field(description="The IRI that it means, which must be in the graph.")],
        source: Source,
        reason: Annotated[str, Field(max_length=1000, description="Why you think so.")] = "",
    ) -> dict[str, Any]:
        """Propose that a term is another name for something in the graph, so that link_entity finds it in future.

        approved: it is in the graph now. pending: a person will decide. rejected: a person said no, so drop it.
        """
        notation = notation_of(proposals.queue.store)
        item = proposals.propose(term, notation.iri(iri, "iri"), notation.iri(source, "source"), reason)
        return {"id": item.id, "status": item.status, "mapping": item.summary} | (
            {"comment": item.comment} if item.comment else {}
        )

    return as_tool(propose_mapping, writes=True)
