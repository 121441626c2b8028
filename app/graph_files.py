"""RDF files into and out of a store: reading with named graphs, `owlsmith graph export` and `induce`."""

from pathlib import Path

from ..adapters.files import read_file
from ..adapters.http import is_url
from ..adapters.neighbours import file_path, relative_file
from ..adapters.remote import ACCEPT_CONTEXT, Copy, Remote
from ..core.errors import InputError
from ..core.graph.induction import OBSERVED, induce, shacl
from ..core.graph.notation import notation_of
from ..core.rdf.content import head, unpacked
from ..core.rdf.document import Dataset, Quad
from ..core.rdf.parse import parse_quads
from ..core.rdf.write import serialise, serialise_quads
from ..core.store import Store
from ..state.settings import Settings
from .graph_store import opened
from .output import STANDARD_OUTPUT, deliver, refuse_overwriting, say, syntax_of


def read_dataset(source: str, settings: Settings) -> Dataset:
    """The loader merges named graphs, and a store keeps them."""
    remote, limit = Remote(settings), settings.max_file_size
    if is_url(source):
        copy = remote.latest(source)
    elif settings.allow_local_files:
        path = file_path(source) or Path(source)
        copy = Copy(source, read_file(path, limit), path=path, allow_private=settings.allow_private_addresses)
    else:
        raise InputError("local files may not be read here.", source)

    def context(url: str) -> bytes:
        if copy.path and (beside := relative_file(url, copy.path.parent, head(unpacked(copy.content, source, limit)))):
            return read_file(beside, limit)
        failures = []
        for found in remote.copies(url, copy.allow_private, ACCEPT_CONTEXT):
            if isinstance(found, Copy):
                return found.content if isinstance(found.content, bytes) else found.content.encode()
            failures.append(found.cause)
        raise InputError(" ".join([*failures, "Put the context into the file, or name a mirror for it."]))

    return parse_quads(copy.content, copy.name, copy.base, fetch=context, max_size=limit)


def export(path: str, output: str, only: str | None, merge: bool, inferred: bool, shapes: bool) -> None:
    syntax = "trig" if output == STANDARD_OUTPUT else syntax_of(output)
    refuse_overwriting(output, [path])
    if sum(map(bool, (only, inferred, shapes))) > 1:
        raise InputError("give only one of --graph, --inferred and --shapes.")
    with opened(path) as store:
        quads = [(*triple, None) for triple in store.shapes] if shapes else _quads(store, only, inferred)
        chosen = dict.fromkeys((*quad[:3], None) if merge else quad for quad in quads)
        if syntax not in ("trig", "nquads", "jsonld") and any(quad[3] for quad in chosen):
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
