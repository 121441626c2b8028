"""Files out of a store and back: `owlsmith graph export`, `import` and `induce`."""

import json
from pathlib import Path

from ....adapters.loader import load_dataset
from ....adapters.storage.files import read_file
from ....adapters.store_file import is_store, new_store
from ....core.errors import InputError
from ....core.graph.induction import OBSERVED, induce, shacl
from ....core.graph.typed_terms import notation_of
from ....core.rdf.document import Quad
from ....core.rdf.write import QUAD_SYNTAXES, serialise, serialise_quads
from ....core.store import Store
from ....core.store.rdf_export import from_quads, to_quads
from ....core.text.decoding import decoded
from ....core.text.english import counted
from ....state.settings import load_settings
from ..output import STANDARD_OUTPUT, deliver, refuse_overwriting, say, syntax_of
from .store_access import opened


def export(
    path: str, output: str, only: str | None, merge: bool, inferred: bool, shapes: bool, everything: bool
) -> None:
    if everything and (only or merge or inferred or shapes):
        raise InputError(
            "--all keeps everything as it is, so it goes with none of --graph, --merge, --inferred and --shapes."
        )
    if everything:
        _export_all(path, output)
        return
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


def _export_all(path: str, output: str) -> None:
    refuse_overwriting(output, [path])
    syntax = None if output == STANDARD_OUTPUT or _is_state(output) else syntax_of(output)
    if syntax and syntax not in QUAD_SYNTAXES:
        raise InputError("this syntax cannot keep sources. Use .json, or for RDF .trig, .nq or .jsonld.", output)
    with opened(path) as store:
        if syntax:
            quads = to_quads(store.snapshot())
            deliver(output, serialise_quads(quads, syntax, store.prefixes.namespaces, store.typed_strings))
        else:
            deliver(output, json.dumps(store.export_state(), ensure_ascii=False) + "\n")
    if output != STANDARD_OUTPUT:
        say(f"Wrote the store to {output}{', without its history, which .json keeps' if syntax else ''}")


def import_store(path: str, file: str, offline: bool) -> None:
    settings = load_settings(offline=offline or None)
    if is_store(file):
        raise InputError(
            "is a store already. Give the new store first, and then what `graph export --all` wrote.", file
        )

    def fill(store: Store) -> None:
        if _is_state(file):
            written = decoded(read_file(Path(file), settings.max_file_size), file)
            try:
                state = json.loads(written)
            except (ValueError, RecursionError) as error:
                raise InputError(f"is not JSON ({error}).", file) from error
        else:
            state = from_quads(load_dataset(file, settings), file)
        try:
            store.load_state(state)
        except InputError as error:
            raise InputError(error.cause, error.source or file) from error
        print(f"Imported {counted(len(store.snapshot().facts), 'fact')}.")

    new_store(Path(path), fill)


def _is_state(name: str) -> bool:
    return Path(name).suffix.lower() == ".json"


def _quads(store: Store, only: str | None, inferred: bool) -> list[Quad]:
    if only is None:
        with store.reading() as closure:
            quads = [fact.quad for fact in store.facts()]
            asserted = {quad[:3] for quad in quads} if inferred else ()
            return quads + [(*triple, None) for triple in (closure if inferred else ()) if triple not in asserted]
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
