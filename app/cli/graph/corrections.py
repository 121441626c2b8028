"""`owlsmith graph retract`, `undo`, `withdraw` and `history`."""

from ....adapters.loader import load
from ....core.errors import InputError
from ....core.graph.typed_terms import notation_of
from ....core.rdf.prefixes import Prefixes
from ....core.rdf.terms import Term
from ....core.store import Corrected, Store
from ....core.store.adoption import enforceable
from ....core.store.history import top_shapes
from ....state.settings import load_settings
from ..output import print_json, printable, say, section
from .store_access import opened

_FACTS_SHOWN = 5


def retract(
    path: str,
    typed: tuple[str, str, str],
    source: str,
    graph: str | None,
    asserted_by: str | None,
    reason: str,
    dry_run: bool,
) -> None:
    with opened(path, write=True, dry_run=dry_run) as store:
        notation = notation_of(store)
        done = store.retract(
            [notation.triple(*typed)],
            notation.iri(source, "source"),
            reason=reason,
            graph=notation.iri(graph, "graph") if graph else None,
            asserted_by=notation.iri(asserted_by, "source") if asserted_by else None,
        )
        tell_corrected(store, done)


def undo(path: str, revision: int | None, source: str, reason: str, dry_run: bool) -> None:
    with opened(path, write=True, dry_run=dry_run) as store:
        done = store.undo(revision, source=notation_of(store).iri(source, "source"), reason=reason)
        _tell_entry(store, done)


def withdraw(
    path: str,
    shapes: list[str],
    file: str | None,
    everything: bool,
    rules: list[str],
    source: str,
    reason: str,
    dry_run: bool,
    offline: bool,
) -> None:
    if not (shapes or file or everything or rules):
        raise InputError("name what to withdraw: a SHAPE, --shapes FILE, --all-shapes or --rule NAME.")
    with opened(path, write=True, dry_run=dry_run) as store:
        notation = notation_of(store)
        chosen = [notation.node(shape, "shape") for shape in shapes]
        chosen += store.shapes.all_subjects() if everything else _adopted_from(store, file, offline) if file else ()
        _tell_entry(store, store.withdraw(chosen, rules, source=notation.iri(source, "source"), reason=reason))


def _adopted_from(store: Store, file: str, offline: bool) -> list[Term]:
    """A blank node is named after what it says, so a file's shapes are found again as long as it is unchanged."""
    loaded = load([file], load_settings(offline=offline or None), scope="s")
    declared = {name: space for document in loaded.documents[::-1] for name, space in document.prefixes.items()}
    offered, _ = enforceable(loaded.merged(), store.shapes, Prefixes(store.prefixes.namespaces | declared))
    if not (found := [shape for shape in top_shapes(offered) if store.shapes.about(shape)]):
        raise InputError("holds no shape that the store has adopted.", file)
    return found


def history(
    path: str, s: str | None, p: str | None, o: str | None, revision: int | None, limit: int, as_json: bool
) -> None:
    with opened(path) as store:
        pattern, shorten = notation_of(store).pattern(s, p, o), store.prefixes.shorten
        most = None if revision or s else _FACTS_SHOWN
        entries = store.history(*pattern, revision=revision, limit=limit + 1, most_facts=most)
    if as_json:
        print_json([entry.as_dict() for entry in entries[:limit]])
    for entry in () if as_json else entries[:limit]:
        print(printable(f"{entry.revision}: {entry.summary(shorten)}"))
        for line in entry.lines(shorten):
            print(f"    {line}")
    if not entries:
        say("No write has asserted such a fact." if s else "Nothing has been written.")
    elif len(entries) > limit:
        say(f"These are the latest {limit:,} writes. Raise --limit for more.")


def tell_corrected(store: Store, done: Corrected) -> None:
    counts = {
        "Committed": done.committed,
        "Retracted": done.retracted,
        "Inferred": done.inferred,
        "No longer inferred": done.no_longer_inferred,
    }
    print(*(f"{name}: {count:,}." for name, count in counts.items()))
    held = [" ".join(map(store.prefixes.shorten, triple)) for triple in done.still_held]
    say(*section("Retracted, but still held on other grounds, which `graph why` shows", held))


def _tell_entry(store: Store, done: Corrected) -> None:
    for entry in store.history(revision=done.revision, most_facts=0) if done.revision else ():
        print(printable(f"{entry.revision}: {entry.summary(store.prefixes.shorten)}"))
    tell_corrected(store, done)
