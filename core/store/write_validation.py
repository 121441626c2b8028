"""Validates a write against the shapes and functional properties, and words each problem for its author."""

from collections.abc import Iterable, Iterator
from itertools import chain

from ..rdf.prefixes import Prefixes
from ..rdf.terms import Triple
from ..rdf.vocabulary import SH
from ..shapes.verdict import Violation
from .clashes import functional_clashes
from .contents import Contents
from .facts import spelt

# Below this many triples, validating the whole graph saves nothing.
_BULK = 5000


def problems(contents: Contents, added: list[Triple] | None) -> list[str]:
    """What the added triples broke in a store that was sound. With None, all that is wrong with the store."""
    graph, prefixes, found = contents.closure, contents.prefixes, []
    clashes = list(functional_clashes(graph, graph if added is None else added, prefixes))
    new = {side for clash in clashes for side in clash.sides}.intersection(added or ()) if clashes else ()
    for clash in clashes:
        found.append(
            " ".join([clash.problem, *(_origin_in_words(contents, side, side in new) for side in clash.sides)])
        )
    if len(contents.schema.shapes) and added != []:
        validator = contents.schema.validator()
        # The first write also answers for shapes that name their targets, which the empty store may not meet.
        is_bulk = added is None or len(added) == len(graph) or len(added) > max(_BULK, len(graph) // 4)
        parts = validator.by_shape(graph).values() if is_bulk else [validator.revalidate(graph, added or []).violations]
        found += violations_in_words(chain.from_iterable(parts), prefixes)
    return found


def violations_in_words(violations: Iterable[Violation], prefixes: Prefixes) -> Iterator[str]:
    """Warnings and notes refuse nothing, and are left out."""
    for found in violations:
        if found.severity == SH.Violation:
            value = f", at the value {spelt([found.value], prefixes)}" if found.value not in (None, found.focus) else ""
            message = f': "{" ".join(found.message.split())}"' if found.message else ""
            shape = found.root_name or prefixes.shorten(found.root)
            yield f"{spelt([found.focus], prefixes)}: {found.problem}{value} ({shape}{message})."


def _origin_in_words(contents: Contents, triple: Triple, is_new: bool) -> str:
    """Where one side of a conflict comes from. An inferred side does not appear in the write, so this traces it."""
    prefixes = contents.prefixes
    value = spelt(triple[2:], prefixes)
    if sources := contents.asserted.sources(triple):
        origin = f"is already stored, from {prefixes.shorten(sources[0].source)}"
        return f"{value} {'is in this write' if is_new else origin}."
    rule, premises = contents.reasoner.reason(triple) or ("a rule", ())
    return f"{value} follows by {rule} from {' and '.join(spelt(premise, prefixes) for premise in premises[:4])}."
