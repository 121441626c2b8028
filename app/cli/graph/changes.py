"""`owlsmith graph add`, `assert`, `adopt`, `rules` and `validate`."""

import dataclasses
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path

from ....adapters.loader import load, load_dataset, load_rules
from ....adapters.store_file import is_store
from ....core.errors import InputError
from ....core.graph.typed_terms import Notation, notation_of
from ....core.graph.unknown_terms import lookalikes
from ....core.rdf.document import Dataset
from ....core.rdf.graph import Graph
from ....core.rdf.prefixes import Prefixes
from ....core.rdf.terms import Term
from ....core.rdf.vocabulary import OWL, SH
from ....core.shapes.findings import not_fully_checked
from ....core.shapes.syntax import shapes_in
from ....core.store import Committed, Fact, Store
from ....core.store.rdf_export import IS_EXPORT
from ....core.store.store import dataset_facts
from ....state.settings import load_settings
from ..output import missing_imports, print_json, say, section
from .corrections import tell_corrected
from .store_access import PROBLEMS_SHOWN, opened, prefixes_from

_TRIAL = "<urn:owlsmith:trial>"


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """A large file makes millions of objects and no cycles, so the collector would only pass over them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@_without_cycle_collection()
def add_file(
    path: str,
    file: str,
    source: str,
    graph: str | None,
    named: list[str],
    offline: bool,
    replace: bool,
    reason: str,
    dry_run: bool,
) -> None:
    _check_reason(reason, replace)
    given = prefixes_from(named)
    dataset = load_dataset(_not_a_store(file), load_settings(offline=offline or None))
    dataset = dataclasses.replace(dataset, prefixes=dataset.prefixes | given)

    def origin(store: Store) -> tuple[Term, Term | None]:
        notation = Notation(Prefixes(store.prefixes.namespaces | dataset.prefixes), Graph())
        return notation.iri(source, "source"), notation.iri(graph, "graph") if graph else None

    if not Path(path).exists():
        origin(Store())  # so that a mistyped source leaves no empty store behind
    advice = "" if replace else "add a source's new version with --replace, or "
    with opened(path, create=True, dry_run=dry_run, advice=advice) as store:
        cited, into = origin(store)
        if replace:
            tell_corrected(store, store.replace_dataset(dataset, cited, graph=into, reason=reason))
        else:
            _tell(store.add_dataset(dataset, cited, graph=into))
        say(*_prefixes_lost(dataset, store.prefixes), *_shapes_as_data(dataset))
    link = OWL.imports
    imports = [o for _, p, o, _ in dataset.quads if p == link]
    say(*section("Imports are not added. Add those that you want, each with its own source", imports))


def add_fact(
    path: str, typed: tuple[str, str, str], source: str, graph: str | None, replace: bool, reason: str, dry_run: bool
) -> None:
    _check_reason(reason, replace)
    advice = "" if replace or typed[1].strip() in ("a", "rdf:type") else "repeat this with --replace, or "
    with opened(path, write=True, dry_run=dry_run, advice=advice) as store:
        notation = notation_of(store)
        into = notation.iri(graph, "graph") if graph else None
        triple = notation.triple(*typed)
        notes = lookalikes(store, [triple])
        facts = [Fact(*triple, into, notation.iri(source, "source"))]
        if replace:
            tell_corrected(store, store.replace(facts, reason=reason))
        else:
            _tell(store.add(facts))
    say(*notes)


def adopt(path: str, file: str, as_json: bool, offline: bool) -> int:
    loaded = load([_not_a_store(file)], load_settings(offline=offline or None), scope="s")
    if not shapes_in(shapes := loaded.merged()):
        raise InputError("holds no SHACL shapes. `owlsmith shapes` derives them from an ontology.", file)
    declared = {name: space for document in loaded.documents[::-1] for name, space in document.prefixes.items()}
    with opened(path, create=True) as store:
        adoption = store.adopt(shapes, declared)
        shorten = Prefixes(store.prefixes.namespaces | declared).shorten
    say(*missing_imports(loaded.missing))
    if as_json:
        print_json(adoption._asdict())
    else:
        for shape, reasons in adoption.rejected.items():
            print(*section(f"Rejected {shorten(shape)}", reasons), sep="\n")
        say(*section("Ill-formed, and so not enforced", adoption.left_out, PROBLEMS_SHOWN))
        print(f"Shapes adopted: {len(adoption.accepted):,}. Rejected: {len(adoption.rejected):,}.")
    return int(bool(adoption.rejected or adoption.left_out))


def validate(path: str, file: str | None, as_json: bool, offline: bool, allow_unchecked: bool) -> int:
    """With a file, foresees what `add` would say. The store alone also goes to the OWL reasoner, as writes do not."""
    settings, unchecked = load_settings(offline=offline or None), ()
    dataset = load_dataset(_not_a_store(file), settings) if file else None
    with opened(path) as store:
        problems = store.validate(dataset_facts(dataset, _TRIAL, "file", None) if dataset else ())
        caveat = "" if len(store.shapes) else " No shapes are adopted, so only conflicts were looked for."
        if not (dataset or problems):
            from ....adapters.validation import whole_consistency

            found = whole_consistency(dict.fromkeys(fact.triple for fact in store.facts()), store.prefixes, settings)
            problems, unchecked = [f"These cannot all be true: {each}." for each in found.conflicts], found.unchecked
    if as_json:
        print_json({"conforms": not problems, "problems": problems, "unchecked": list(unchecked)})
    else:
        passed = [*not_fully_checked(unchecked), f"{'No violation of the rest' if unchecked else 'Valid'}.{caveat}"]
        print(*section("Not valid", problems, len(problems)) or passed, sep="\n")
    say(*_shapes_as_data(dataset) if dataset else ())
    return int(bool(problems or (unchecked and not allow_unchecked)))


def add_rules(path: str, file: str, as_json: bool, offline: bool) -> None:
    _not_a_store(file)
    with opened(path, write=True) as store:
        rules = load_rules(file, load_settings(offline=offline or None), store.prefixes.namespaces)
        inferred = store.add_rules(rules).inferred
    if as_json:
        print_json({"rules": [rule.tag for rule in rules], "inferred": inferred})
    else:
        print(f"Applying {', '.join(rule.tag for rule in rules)}. Inferred: {inferred:,}.")


def list_rules(path: str, as_json: bool) -> None:
    with opened(path) as store:
        rules = store.rules
    if as_json:
        print_json([*map(dataclasses.asdict, rules)])
    elif rules:
        print(*(f"RULE {rule.id} VERSION {rule.version}\n{rule.query}" for rule in rules), sep="\n\n")
    else:
        say("The store has only the built-in rules.")


def _check_reason(reason: str, replace: bool) -> None:
    if reason and not replace:
        raise InputError("--reason is kept with a correction, so it goes with --replace.")


def _not_a_store(file: str) -> str:
    if is_store(file):
        raise InputError("is a store. Give the store first and then the file, or export this one to get RDF.", file)
    return file


def _prefixes_lost(dataset: Dataset, kept: Prefixes) -> list[str]:
    lost = [
        f"{name}: stays <{kept.namespaces[name]}>, not <{space}>"
        for name, space in dataset.prefixes.items()
        if space not in kept.namespaces.values()
    ]
    return section("Prefixes that were taken. To name the new namespace, add again with --prefix NAME=IRI", lost)


def _shapes_as_data(dataset: Dataset) -> list[str]:
    predicates = set(map(itemgetter(1), dataset.quads))
    if IS_EXPORT in predicates:
        return ["The file is a store's export, and was read as plain facts. To keep its sources, use `graph import`."]
    if not predicates.isdisjoint((SH.targetClass, SH.property)):
        return ["The file's SHACL shapes were read as facts. To enforce them, use `graph adopt`."]
    return []


def _tell(write: Committed) -> None:
    print(f"Committed: {write.committed:,}. Inferred: {write.inferred:,}.")
