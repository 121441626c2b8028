"""Combine the evidence on individuals, mapping files and people's decisions into the matches of a run."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...rdf.terms import Term
from ..decisions import Decision
from ..entities import Pair
from ..final_rulings import PROBABLE, with_file
from ..knock_on import REMOVED
from ..relations import EXACT, VERY_LIKELY
from ..rulings import Ruling
from ..standing_decisions import standing
from .matching import InstanceMatch


def instance_rulings(
    found: Iterable[InstanceMatch], decisions: Sequence[Decision], contradictions: Mapping[Pair, str]
) -> list[Ruling]:
    """People's rulings, and then the rest, so that no individual is the same as two.

    `decisions` are those about individuals. `contradictions` say why a pair makes the merge inconsistent.
    """
    own = {
        (m.source, m.target): Ruling(
            "match", m.source, EXACT, m.target, m.confidence > 0.5, "evidence", m.confidence, m.evidence, doubt=m.doubt
        )
        for m in found
    }
    decided = standing(decisions).values()
    rulings = [_by_person(decision, own.get(decision.pair)) for decision in decided]
    own |= {d.pair: with_file(own.get(d.pair), d) for d in decisions if not d.is_curated}
    for decision in decided:
        own.pop(decision.pair, None)
    taken = {end: ruling for ruling in rulings if ruling.holds for end in _ends(ruling)}
    wanted = Counter(end for ruling in own.values() for end in _ends(ruling))
    for pair, ruling in sorted(own.items(), key=lambda entry: (-entry[1].confidence, entry[0])):
        rival = next((taken[end] for end in _ends(ruling) if end in taken), None)
        if ruling.holds and pair in contradictions:
            ruling = _removed(ruling, contradictions[pair], "it makes the merge inconsistent")
        elif ruling.holds and rival:
            why = (
                "a person matched one of the two otherwise"
                if rival.tier == "person"
                else "one of the two has a likelier match"
            )
            ruling = _removed(ruling, why, "removed in a conflict")
        elif ruling.holds:
            taken.update(dict.fromkeys(_ends(ruling), ruling))
            ruling = replace(ruling, doubt=ruling.doubt or ("" if ruling.confidence >= VERY_LIKELY else PROBABLE))
        elif rival and rival.tier == "person" and ruling.tier == "evidence":
            continue
        elif ruling.tier == "evidence":
            is_tie = any(wanted[end] > 1 for end in _ends(ruling))
            ruling = replace(ruling, doubt=ruling.doubt or ("a tie" if is_tie else "a close call"))
        rulings.append(ruling)
    return rulings


def _ends(ruling: Ruling) -> list[tuple[int, Term]]:
    return [(0, ruling.subject), (1, ruling.object)] if ruling.relation == EXACT else []


def _removed(ruling: Ruling, why: str, doubt: str) -> Ruling:
    return replace(ruling, holds=False, doubt=doubt, evidence=(*ruling.evidence, REMOVED + why))


def _by_person(decision: Decision, own: Ruling | None) -> Ruling:
    said = (f"{'accepted' if decision.accepted else 'rejected'} by a person", *(own.evidence if own else ()))
    return Ruling(
        "match", *decision.key, decision.accepted, "person", float(decision.accepted), said, comment=decision.comment
    )
