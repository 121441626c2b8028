"""`owlsmith graph add`, `assert`, `adopt`, `rules` and `validate`."""

from dataclasses import asdict
from pathlib import Path

from ..adapters.loader import load, load_dataset, load_rules
from ..core.errors import InputError
from ..core.graph.notation import Notation, notation_of
from ..core.rdf.graph import Graph
from ..core.rdf.prefixes import Prefixes
from ..core.rdf.terms import Term
from ..core.rdf.vocabulary import OWL
from ..core.shapes.syntax import shapes_in
from ..core.store import Committed, Fact, Store
from ..core.store.store import dataset_facts
from ..state.settings import load_settings
from .graph_store import PROBLEMS_SHOWN, opened, print_json
from .output import missing_imports, say, section

_TRIAL = "<urn:owlsmith:trial>"


def add_file(path: str, file: str, source: str, graph: str | None, offline: bool) -> None:
    dataset = load_dataset(file, load_settings(offline=offline or None))

    def origin(store: Store) -> tuple[Term, Term | None]:
        notation = Notation(Prefixes(store.prefixes.namespaces | dataset.prefixes), Graph())
        return notation.iri(source, "source"), notation.iri(graph, "graph") if graph else None

    if not Path(path).exists():
        origin(Store())  # so that a mistyped source leaves no empty store behind
    with opened(path, create=True) as store:
        cited, into = origin(store)
        _tell(store.add_dataset(dataset, cited, graph=into))
    imports = [o for _, p, o, _ in dataset.quads if p == OWL.imports]
    say(*section("Imports are not added. Add those that you want, each with its own source", imports))


def add_fact(path: str, typed: tuple[str, str, str], source: str, graph: str | None) -> None:
    with opened(path, write=True) as store:
        notation = notation_of(store)
        into = notation.iri(graph, "graph") if graph else None
        _tell(store.add([Fact(*notation.triple(*typed), into, notation.iri(source, "source"))]))


def adopt(path: str, file: str, as_json: bool, offline: bool) -> int:
    loaded = load([file], load_settings(offline=offline or None), scope="s")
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


def validate(path: str, file: str | None, as_json: bool, offline: bool) -> int:
    dataset = load_dataset(file, load_settings(offline=offline or None)) if file else None
    with opened(path) as store:
        problems = store.validate(dataset_facts(dataset, _TRIAL, "file", None) if dataset else ())
        caveat = "" if len(store.shapes) else " No shapes are adopted, so only conflicts were looked for."
    if as_json:
        print_json({"conforms": not problems, "problems": problems})
    else:
        print(*section("Not valid", problems, len(problems)) or [f"Valid.{caveat}"], sep="\n")
    return int(bool(problems))


def add_rules(path: str, file: str, as_json: bool) -> None:
    rules = load_rules(file, load_settings())
    with opened(path, write=True) as store:
        inferred = store.add_rules(rules).inferred
    if as_json:
        print_json({"rules": [rule.tag for rule in rules], "inferred": inferred})
    else:
        print(f"Applying {', '.join(rule.tag for rule in rules)}. Inferred: {inferred:,}.")


def list_rules(path: str, as_json: bool) -> None:
    with opened(path) as store:
        rules = store.rules
    if as_json:
        print_json([*map(asdict, rules)])
    elif rules:
        print(*(f"RULE {rule.id} VERSION {rule.version}\n{rule.query}" for rule in rules), sep="\n\n")
    else:
        say("The store has only the built-in rules.")


def _tell(write: Committed) -> None:
    print(f"Committed: {write.committed:,}. Inferred: {write.inferred:,}.")
