"""RDF files out of a store: `owlsmith graph export` and `induce`."""

from ....core.errors import InputError
from ....core.graph.induction import OBSERVED, induce, shacl
from ....core.graph.typed_terms import notation_of
from ....core.rdf.document import Quad
from ....core.rdf.write import QUAD_SYNTAXES, serialise, serialise_quads
from ....core.store import Store
from ..output import STANDARD_OUTPUT, deliver, refuse_overwriting, say, syntax_of
from .store_access import opened


def export(path: str, output: str, only: str | None, merge: bool, inferred: bool, shapes: bool) -> None:
    syntax = "trig" if output == STANDARD_OUTPUT else syntax_of(output)
    refuse_overwriting(output, [path])
    if sum(map(bool, (only, inferred, shapes))) > 1:
        raise InputError("give only one of --graph, --inferred and --shapes.")
    with opened(path) as store:
        quads = [(*triple, None) for triple in store.shapes] if shapes else _quads(store, only, inferred)
        chosen = dict.fromkeys((*quad[:3], None) if merge else quad for quad in quads)
        if syntax not in QUAD_SYNTAXES and any(quad[3] for quad in chosen):
            raise InputError("this syntax has no named graphs. Use .trig, .nq or .jsonld, or add --merge.", output)
        deliver(output, serialise_quads(chosen, syntax, store.prefixes.namespaces, store.typed_strings))
    if output != STANDARD_OUTPUT:
        say(f"Wrote {len(chosen):,} statements to {output}")


def _quads(store: Store, only: str | None, inferred: bool) -> list[Quad]:
    if only is None:
        return [fact.quad for fact in (store.match() if inferred else store.facts())]
    if (graph := notation_of(store).iri(only, "graph")) not in store.graphs:
        raise InputError(f"the store has no graph {graph}. It has: {', '.join(store.graphs[:20]) or 'none'}.")
    return [fact.quad for fact in store.match(graph=graph)]


def write_induced(path: str, output: str, classes: list[str], min_instances: int) -> int:
    syntax = syntax_of(output)
    refuse_overwriting(output, [path])
    with opened(path) as store:
        shapes = induce(store.closure, [notation_of(store).iri(cls, "class") for cls in classes], min_instances)
        prefixes = {"observed": str(OBSERVED)} | store.prefixes.namespaces
    if not shapes:
        say("No class has enough instances with properties to learn from, so nothing was written.")
        return 1
    deliver(output, serialise(shacl(shapes), syntax, prefixes))
    say(f"Shapes proposed: {len(shapes):,}. They are not enforced until you adopt them.")
    return 0
