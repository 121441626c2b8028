"""Which of many decisions stand, and the refusal of two that cannot both hold."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import PurePath
from typing import Any

from ..errors import InputError
from ..rdf.terms import Term
from ..rdf.traversal import grouped
from .decisions import Decision, Row, Terms, rows_of
from .duplicates import are_duplicates
from .entities import EntitySet, Pair
from .outputs import REVIEW, SSSOM
from .relations import EXACT
from .rulings import Key


def standing(decisions: Iterable[Decision]) -> dict[Key, Decision]:
    """People's decisions. A later one overrides an earlier, and a pair has only the relation that was accepted last."""
    found: dict[Key, Decision] = {}
    accepted: dict[Pair, Decision] = {}
    for decision in (d for d in decisions if d.is_curated):
        if decision.accepted and decision.task == "match":
            earlier = accepted.get(decision.pair)
            if earlier and earlier.key != decision.key and found[earlier.key].accepted:
                del found[earlier.key]
            accepted[decision.pair] = decision
        found[decision.key] = decision
    return found


def of_files(files: Sequence[tuple[str, Sequence[Row]]], terms: Terms) -> tuple[list[Decision], list[str]]:
    """The decisions of several files in the order in which they apply, and notes on them.

    A run's review table and its SSSOM file both repeat its decisions. Where both are given, in whichever order, an
    edit to one must not be undone by the other's copy.
    """
    paths, found, notes = [PurePath(name) for name, _ in files], [], []
    for at, (path, (name, rows)) in enumerate(zip(paths, files, strict=True)):
        decisions, said = terms.decisions(rows, name)
        notes += said
        if path.name == SSSOM and (review := path.with_name(REVIEW)) in paths:
            repeated, place = {terms.key(*row.decision.key) for row in rows if row.is_repeated}, paths.index(review)
            # The copies go just before the review table, and the edits after it.
            found += ((place - 0.5 if d.key in repeated else max(at, place + 0.5), d) for d in decisions)
        else:
            found += ((at, decision) for decision in decisions)
    return [decision for _, decision in sorted(found, key=lambda placed: placed[0])], notes


def with_rows(
    earlier: Sequence[Decision], rows: Iterable[Mapping[str, Any]], terms: Terms, name: str
) -> list[Decision]:
    """The earlier decisions, and then those in rows that a program gave.

    A row whose decision is `clear` withdraws what was decided about its pair before it.
    """
    decided, cleared = [*earlier], {}
    for row in rows:
        record = {str(column): "" if cell is None else str(cell) for column, cell in row.items()}
        clears = record.get("decision", "").strip().casefold() == "clear"
        read = rows_of([(None, record | {"decision": "reject"} if clears else record)], name, terms.prefixes)
        for decision in terms.decisions(read, name)[0]:
            if clears:
                cleared[decision.task, decision.pair] = len(decided)
            else:
                decided.append(decision)
    left = [(at, d) for at, d in enumerate(decided) if at >= cleared.get((d.task, d.pair), 0) or not d.is_curated]
    refuse_rivals([d for at, d in left if at < len(earlier)], [d for at, d in left if at >= len(earlier)], terms, name)
    return [decision for _, decision in left]


def refuse_rivals(earlier: Sequence[Decision], new: Sequence[Decision], terms: Terms, name: str) -> None:
    """Raise InputError if a new decision gives a term two accepted equivalents that are not duplicates."""
    accepted = [d for d in standing([*earlier, *new]).values() if d.accepted and d.relation == EXACT]
    fresh = {decision.key for decision in new if decision.is_curated}

    def named(ontology: EntitySet, term: Term) -> str:
        return f"'{ontology.label(term)}' ({terms.prefixes.shorten(term)})"

    for end, (own, other) in enumerate(((terms.source, terms.target), (terms.target, terms.source))):
        for term, rivals in grouped((decision.pair[end], decision) for decision in accepted).items():
            for first, second in combinations(rivals, 2):
                ends = first.pair[1 - end], second.pair[1 - end]
                if {first.key, second.key} & fresh and not are_duplicates(other, *ends):
                    raise InputError(
                        f"{named(own, term)} is accepted as equivalent to both {named(other, ends[0])} and "
                        f"{named(other, ends[1])}, which would make those two the same. Reject one, or give it "
                        "another relation, such as broadMatch, narrowMatch or closeMatch.",
                        name,
                    )
