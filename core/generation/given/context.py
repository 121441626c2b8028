"""What added values owe to given ones: a node's name, and the order of its dates."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

from ...ontology import Ontology
from ...rdf.graph import Graph
from ...rdf.literals import DAY, well_formed
from ...rdf.terms import Term, datatype, is_iri, is_literal, literal, local_name, text, words
from ...rdf.vocabulary import XSD, is_built_in
from ...shapes.model import Limit
from ..solver.working_graph import WorkingGraph
from ..values import NodeValueWriter, Subject, ValueSpec
from ..values.datatype_choice import DATED, targets
from ..values.date_order import LIFELONG, DateName, day_of, has_process
from ..values.kinds import ANIMAL, kind_of
from ..values.life_dates import ADULT, phase_of, usual_ages
from ..values.link_roles import role_of
from ..values.scales import TODAY, YEAR, Point, Window, position, spell, window
from ..vocabulary_hints import VocabularyHints
from .seeding import nodes_of

_WHOLE_NAMES = ("name", "full name", "legal name", "display name", "title")
_FIRST_NAMES, _LAST_NAMES = ("given name", "first name", "forename"), ("family name", "last name", "surname")
# For each phase of a life, about how many days after its creation it comes.
_DAYS = {"birth": -12_000, "founded": -5000, "created": 0, "issued": 10, "start": 20, "event": 30, "due": 50}
_DAYS |= {"end": 60, "modified": 90, "expiry": 700, "death": 15_000}


def given_names(
    given: Graph, working: WorkingGraph, hints: VocabularyHints, writer: NodeValueWriter
) -> dict[Term, str]:
    """A name for each given node: the one that the data has, or else one from its IRI, or else a made-up one."""
    labels, names, seen = Ontology(given), {}, Counter[tuple[str, ...]]()
    for node in (node for node in nodes_of(given) if node in working.nodes and not hints.describes(node)):
        classes = tuple(dict.fromkeys(hints.name(cls) for cls in working.shown.get(node, ()) if not is_built_in(cls)))
        said = {hints.name(p).lower().removeprefix("has "): text(o) for _, p, o in given.triples(node) if is_literal(o)}
        whole = next((said[key] for key in (*_WHOLE_NAMES, *(f"{c.lower()} name" for c in classes)) if key in said), "")
        first, last = (next((said[key] for key in keys if key in said), "") for keys in (_FIRST_NAMES, _LAST_NAMES))
        last = last or _in_address(first, said.values())
        names[node] = f"{first} {last}" if first and last else labels.label(node, hints.language) or whole
        if not (names[node] or first or last) and working.nodes[node].role == "new":
            del names[node]  # the solver made it, and names it
        elif not names[node]:
            seen[classes] += 1
            names[node] = _made_up(Subject(node, classes, seen[classes]), first, last, writer)
    return names


def _in_address(first: str, values: Iterable[str]) -> str:
    """The family name in an email address such as jo.okafor@example.org."""
    found = (
        re.match(rf"(?:mailto:)?{re.escape(first)}[._]([^\W\d_]{{2,}})@", value, re.IGNORECASE) for value in values
    )
    return next((match[1].title() for match in found if match and first), "")


def _made_up(subject: Subject, first: str, last: str, writer: NodeValueWriter) -> str:
    spelt = words(subject.id).title() if is_iri(subject.id) else ""
    spelt = spelt if spelt.replace(" ", "").isalpha() else ""
    digits = "".join(filter(str.isdecimal, unquote(local_name(subject.id)))) if is_iri(subject.id) else ""
    drawn = writer.name(replace(subject, ordinal=int(digits[-6:] or 0) or subject.ordinal))
    if kind_of(subject.classes).family != "person" or (" " in spelt and not (first or last)):
        return spelt or drawn
    return f"{first or spelt or drawn.split()[0]} {last or drawn.split()[-1]}"


def anchor_dates(given: Graph, working: WorkingGraph, hints: VocabularyHints) -> None:
    """Bound each date that is added to a node by those that it was given, so that a record is changed after it is made.

    The steps of a process are left to `in_order`, which also keeps them in order with each other.
    """
    for node in given.all_subjects():
        slots = [(values, o, spec) for values in working.stated.get(node, {}).values() for o, spec in values.items()]
        dated = [(values, o, spec) for values, o, spec in slots if spec and targets(spec)[0].like in DATED]
        known = list(_dates(given, node, hints)) if dated else []
        if not known:
            continue
        classes = hints.meanings.class_names(list(working.shown.get(node, ())), "")
        predicates = (*(p for _, p, o in given.triples(node) if day_of(o)), *(spec.predicate for _, _, spec in dated))
        is_process = has_process(tuple(DateName(hints.meanings.link_name(p)) for p in predicates))
        for values, placeholder, spec in dated:
            if not is_process or phase_of(spec) in LIFELONG:
                values[placeholder] = _anchored(spec, known, usual_ages(classes)[1] / ADULT[1])
    _anchor_births(given, working, hints)


def _anchor_births(given: Graph, working: WorkingGraph, hints: VocabularyHints) -> None:
    """A date of birth that is added lies a generation from the given one of a parent or a child."""
    for node in given.all_subjects():
        for day, born in _dates(given, node, hints):
            links = working.links.get(node, {}).items() if day == _DAYS["birth"] else ()
            for step, relatives in links:
                role = role_of(hints.meanings.link_name(step.predicate))
                sign = {"parent of": 1, "child of": -1}.get(role, 0) * (-1 if step.inverse else 1)
                for relative in relatives if sign else ():
                    classes = hints.meanings.class_names(list(working.shown.get(relative, ())), "")
                    years = (2, 6) if kind_of(classes).name == ANIMAL else (20, 36)
                    _bound_birth(working, relative, sorted(born + sign * number * YEAR for number in years))


def _bound_birth(working: WorkingGraph, node: Term, ends: Sequence[Point]) -> None:
    for values in working.stated.get(node, {}).values():
        for placeholder, spec in values.items():
            if spec and (like := targets(spec)[0].like) in DATED and phase_of(spec) == "birth":
                span = window(spec, like).narrowed(ends[0], min(ends[1], TODAY))
                values[placeholder] = spec if span.is_empty() else _bounded(spec, span, like)


def _dates(given: Graph, node: Term, hints: VocabularyHints) -> Iterator[tuple[int, Point]]:
    for _, p, o in given.triples(node):
        if is_literal(o) and datatype(o) in DATED and well_formed(o) and (point := position(o)) is not None:
            yield _usual_day(ValueSpec(p, name=hints.name(p))), point


def _usual_day(spec: ValueSpec) -> int:
    return _DAYS.get(phase_of(spec), _DAYS["event"])


def _anchored(spec: ValueSpec, known: list[tuple[int, Point]], lifespan: float) -> ValueSpec:
    """The spec, narrowed to the usual distance from the given date that is nearest in phase, if the shapes allow.

    `lifespan` is that of the node, as a share of a person's.
    """
    own, like = _usual_day(spec), targets(spec)[0].like
    day, point = min(known, key=lambda date: abs(date[0] - own))
    if abs(own - day) * DAY > 10 * YEAR:  # a birth, say: only the order is certain
        gaps = [round((own - day) * lifespan * share) * DAY for share in (2 / 3, 1.2)]
    else:
        gaps = [(own - day) * DAY // 5, (own - day) * DAY]
    span = window(spec, like).narrowed(point + min(gaps), point + max(gaps))
    for other, at in known:
        span = span.narrowed(at if other < own else None, at if other > own else None)
    return spec if span.is_empty() else _bounded(spec, span, like)


def _bounded(spec: ValueSpec, span: Window, like: Term) -> ValueSpec:
    kind = XSD.dateTime if like == XSD.dateTimeStamp else like
    low, high = (None if end is None else Limit(literal(spell(end, like), kind)) for end in span)
    return replace(spec, low=low, high=high)
