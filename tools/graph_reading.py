"""Tools that read a store. Each takes the store, or a function that gives the current one."""

from collections.abc import Callable
from typing import Annotated, Any

from langchain_core.tools import BaseTool
from pydantic import Field

from ..core.errors import InputError
from ..core.graph.induction import OBSERVED, induce, shacl
from ..core.graph.inventory import GAPS, review
from ..core.graph.linking import EntityLinker
from ..core.graph.lookup import Kind, lookup
from ..core.graph.proof_wording import proof_lines
from ..core.graph.results import check_limits
from ..core.graph.sparql import run_query
from ..core.graph.typed_terms import Written, notation_of
from ..core.graph.unknown_terms import absent_from_query, why_not_held
from ..core.rdf.write import serialise
from ..core.store import Store
from .replies import MAX_REPLY, as_tool, record, table

Current = Store | Callable[[], Store]

Subject = Annotated[str, Field(description="An IRI, in full or as prefix:name.")]
Predicate = Annotated[str, Field(description="A property's IRI, in full or as prefix:name. `a` is rdf:type.")]
Object = Annotated[
    Written,
    Field(
        description='An IRI, a number, true, false or plain text. To be exact, quote: "007", "Bonjour"@fr or '
        '"2024-05-01"^^xsd:date.'
    ),
]
Sparql = Annotated[str, Field(description="One SPARQL 1.1 SELECT or ASK query.")]
AnyQuery = Annotated[str, Field(description="One SPARQL 1.1 SELECT, ASK, CONSTRUCT or DESCRIBE query.")]

ROWS, SECONDS = 100, 10.0


def _now(store: Current) -> Store:
    return store if isinstance(store, Store) else store()


def noted(notes: list[str]) -> dict[str, Any]:
    return {"notes": notes} if notes else {}


def claim_check_tool(store: Current) -> BaseTool:
    def claim_check(subject: Subject, predicate: Predicate, object: Object) -> dict[str, Any]:
        """Check a statement against the knowledge graph before you assert it.

        grounded: the graph supports it. contradicted: the graph rules it out. unknown: neither, so do not state it as
        fact. The proof goes down to sources. What only a model asserted may be your own earlier claim, not evidence.
        """
        current = _now(store)
        with current.reading():
            triple = notation_of(current).triple(subject, predicate, object)
            claim, shorten = current.check(*triple), current.prefixes.shorten
            notes = why_not_held(current, triple) if claim.verdict == "unknown" else []
            lines = proof_lines(current, claim.proof)
        sources = dict.fromkeys((source, by) for proof in claim.proof for source, by, _ in proof.rests_on())
        return {
            "verdict": claim.verdict,
            "claim": " ".join(map(shorten, triple)),
            "reason": claim.reason,
            "proof": lines,
            "sources": [{"source": shorten(source), "by": by} for source, by in sources],
        } | noted(notes)

    return as_tool(claim_check)


def sparql_select_tool(store: Current, max_rows: int = ROWS, timeout: float = SECONDS) -> BaseTool:
    check_limits(max_rows, timeout)

    def sparql_select(query: AnyQuery) -> dict[str, Any]:
        """Query the knowledge graph, inferred facts included. It is read-only, and has no SERVICE or FROM.

        Prefixes that other tools show need no declaring. Find IRIs with ontology_lookup and link_entity first. A
        literal in a pattern must match exactly, datatype and language too, so compare values with FILTER. If
        "truncated" is true there are more rows: narrow the query, use COUNT, or page with ORDER BY and OFFSET.
        """
        current = _now(store)
        results = run_query(current, query, max_rows=max_rows, timeout=timeout)
        return table(results, current.prefixes) | noted(absent_from_query(current, query, results))

    return as_tool(sparql_select)


def ontology_lookup_tool(store: Current) -> BaseTool:
    def ontology_lookup(
        term: Annotated[str, Field(description="A word or two, such as 'employer', or an IRI.")],
        kind: Kind | None = None,
        limit: Annotated[int, Field(ge=1, le=50)] = 10,
    ) -> dict[str, Any]:
        """Find the classes and properties that the graph has for a notion, with their domains, ranges and parents.

        Use what this returns. Do not make up a class or a predicate.
        """
        current = _now(store)
        return {"matches": [record(entry, current.prefixes) for entry in lookup(current, term, kind, limit)]}

    return as_tool(ontology_lookup)


def link_entity_tool(store: Current | EntityLinker) -> BaseTool:
    def link_entity(
        mention: Annotated[str, Field(description="A name as it appears in the text.")],
        k: Annotated[int, Field(ge=1, le=50, description="The most candidates to return.")] = 5,
    ) -> dict[str, Any]:
        """Find the IRI of a person, place or thing by its name, instead of guessing one.

        Candidates come best first, and a score of 1 is an exact label. The IRIs in "same_as" name one thing. With no
        candidates, the graph knows nothing by that name.
        """
        linker = store if isinstance(store, EntityLinker) else EntityLinker(_now(store))
        return {"candidates": [record(entity, linker.store.prefixes) for entity in linker.link(mention, k)]}

    return as_tool(link_entity)


def review_ontology_tool(store: Current) -> BaseTool:
    def review_ontology() -> dict[str, Any]:
        """List the graph's classes and properties, most used first, and the gaps in its ontology.

        The gaps are terms that are used but undeclared, declared but unused, unlabeled, or lack a domain or a range.
        """
        current = _now(store)
        found, prefixes = review(current), current.prefixes
        totals = {name: len(getattr(found, name)) for name in ("classes", "properties", *GAPS)}
        return {
            "counts": {"asserted": found.asserted, "closure": found.closure, **totals},
            "classes": [record(usage, prefixes) for usage in found.classes],
            "properties": [record(usage, prefixes) for usage in found.properties],
            **{gap: [*map(prefixes.shorten, getattr(found, gap))] for gap in GAPS},
        }

    return as_tool(review_ontology)


def propose_shapes_tool(store: Current) -> BaseTool:
    def propose_shapes(
        classes: Annotated[list[str] | None, Field(description="IRIs of classes. By default, all of them.")] = None,
        min_instances: Annotated[int, Field(ge=1, description="Skip classes with fewer instances.")] = 1,
    ) -> str:
        """Propose SHACL shapes, in Turtle, that describe the instances in the graph. Only a person can adopt them."""
        current = _now(store)
        with current.reading() as graph:
            requested = [notation_of(current).iri(cls, "class") for cls in classes or ()]
            shapes = sorted(induce(graph, requested, min_instances), key=lambda shape: -shape.instances)
        if not shapes:
            raise InputError("no class has enough instances with properties to learn from.")
        prefixes, shown = {"observed": str(OBSERVED)} | current.prefixes.namespaces, len(shapes)
        # Whole shapes are left out, so that what remains is still Turtle.
        while len(turtle := serialise(shacl(shapes[:shown]), "turtle", prefixes)) > MAX_REPLY - 200:
            shown = shown * 3 // 4
        note = f"# Only {shown} of {len(shapes)} shapes fit in a reply. Ask for others by class.\n"
        return turtle + note if shown < len(shapes) else turtle

    return as_tool(propose_shapes)
