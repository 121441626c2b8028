"""What to generate: the request's options, and the classes and properties that the input is about."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Any, Literal

from ..errors import InputError
from ..ontology.declarations import declared_classes, declared_properties
from ..rdf.graph import Graph
from ..rdf.literals import is_datatype
from ..rdf.paths import steps_in
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, iri, is_iri, local_name
from ..rdf.vocabulary import RDF, RDFS, is_built_in
from ..shapes.contract import Contract
from ..shapes.from_owl.datatypes import schema_org_datatypes
from ..shapes.model import conjuncts, reachable
from ..text.fuzzy import closest
from .plan import Plan
from .vocabulary_hints import VocabularyHints

Richness = Literal["minimal", "balanced", "rich"]
DEFAULT_BASE = "https://example.org/data/"
MOST_INSTANCES = 20_000  # that the solver lays out itself. More are made as copies
_MOST_UNTARGETED = 20  # subclasses of targets that are covered too


@dataclass(frozen=True)
class Scope:
    classes: tuple[Term, ...]
    properties: tuple[Term, ...]
    counts: Mapping[Term, int]
    richness: Richness
    seed: int
    base: str
    plan: Plan
    given: Graph = field(default_factory=Graph)  # the user's data, which is kept and completed
    with_model: bool = False
    seed_recipe: Callable[[Any], None] | None = None  # puts in the nodes of a recipe, given the OptionalProperties
    seed_queries: Callable[..., None] | None = None  # likewise for queries. The counts are then only limits
    absent: Sequence[tuple[Term | None, Term | None, Term | None]] = ()  # patterns that no added triple may match
    covers_all: bool = True  # whether anything is added merely to cover a class or a property


def subject_matter(contract: Contract, own: Graph, hints: VocabularyHints) -> tuple[list[Term], list[Term]]:
    """The classes and properties to cover. Of an ontology those are its own, not its imports'."""
    if contract.from_owl:
        source = own if declared_classes(own) else hints.graph
        datatypes = schema_org_datatypes(hints.graph)
        classes = {
            cls
            for cls in declared_classes(source)
            if not (cls in datatypes or is_datatype(cls) or (cls, RDF.type, RDFS.Datatype) in hints.graph)
        }
        properties = declared_properties(source)
    else:
        classes = {cls for cls in contract.by_class if is_iri(cls)}
        classes = {cls for cls in classes if not is_built_in(cls)} or classes
        below = {sub for cls in classes for sub in contract.taxonomy.descendants(cls)}
        below = {sub for sub in below.intersection(declared_classes(own)) - classes if is_iri(sub)}
        # A target includes its subclasses. But a profile of a few classes is not about all of a large vocabulary.
        classes |= below if len(below) <= min(len(classes), _MOST_UNTARGETED) else set()
        paths = (prop.path for shape in reachable(contract.targeted()) for prop in shape.properties if prop.most != 0)
        properties = {step.predicate for path in paths for step in steps_in(path) if not is_built_in(step.predicate)}
    return sorted(filterfalse(hints.ontology.is_retired, classes)), sorted(
        filterfalse(hints.ontology.is_retired, properties)
    )


def is_copied(triples: int | None, recipe: object, counts: Mapping[str, int]) -> bool:
    """Whether a request's data is made chunk by chunk from a solved scenario, and not solved in one piece."""
    return triples is not None or recipe is not None or sum(counts.values()) > MOST_INSTANCES


def resolve_counts(
    counts: Mapping[str, int], known: set[Term], hints: VocabularyHints, prefixes: Prefixes
) -> dict[Term, int]:
    resolved = {find_class(name, known, hints, prefixes, "count"): number for name, number in counts.items()}
    return dict(sorted(resolved.items()))


def find_class(name: str, known: set[Term], hints: VocabularyHints, prefixes: Prefixes, purpose: str) -> Term:
    """Find the class behind a name: an IRI, a prefixed name, a local name or a label."""
    exact = {iri(name.strip("<>")), prefixes.expand(name)} & known
    folded = name.casefold()
    found = sorted(
        exact
        or {cls for cls in known if local_name(cls) == name}
        or {
            cls
            for cls in known
            if folded in map(str.casefold, (local_name(cls), prefixes.shorten(cls), hints.label(cls)))
        }
    )
    if len(found) > 1:
        raise InputError(f"the class name {name!r} is ambiguous: write {' or '.join(map(prefixes.shorten, found))}")
    if not found:
        by_name = {local_name(cls).casefold(): prefixes.shorten(cls) for cls in sorted(known)}
        near = closest(local_name(iri(folded)), by_name, limit=3)
        hint = f". Did you mean {' or '.join(by_name[match] for match in near)}?" if near else ""
        raise InputError(f"cannot {purpose} {name!r}: the input has no such class{hint}")
    return found[0]


def check_counts(counts: Mapping[Term, int], contract: Contract, prefixes: Prefixes) -> None:
    for cls, number in counts.items():
        for above in contract.taxonomy.ancestors(cls):
            narrow, wide = prefixes.shorten(cls), prefixes.shorten(above)
            if counts.get(above, number) < number:
                raise InputError(
                    f"every {narrow} is a {wide}, so there cannot be {number} of one and {counts[above]} of the other"
                )
            if number and any(shape.among is not None for shape in conjuncts(contract.by_class.get(above, ()))):
                raise InputError(f"cannot count {narrow}: the input lists all the members of {wide}")
