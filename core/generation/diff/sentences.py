"""The sentence for a constraint that one version has and the other lacks."""

from typing import Literal, NamedTuple

from ...rdf.paths import SELF
from ...rdf.vocabulary import SH
from ...text.english import counted, joined
from ..counterexamples.constraints import HIGHS, LOWS, Constraint
from .implication import Implications, is_vacuous
from .occurrences import Occurrence
from .wording import ChangeWording, either

Direction = Literal["tightened", "loosened"]
_FAMILIES = {**dict.fromkeys(LOWS, LOWS[0]), **dict.fromkeys(HIGHS, HIGHS[0])}
_FAMILIES |= {SH.xone: SH["or"], SH.lessThanOrEquals: SH.lessThan}
_LIMITS = (LOWS[0], HIGHS[0], SH.minLength, SH.maxLength)
_NODES = {SH.targetClass: "An instance", SH.targetSubjectsOf: "The subject", SH.targetObjectsOf: "The object"}
_MOST_NAMED = 8


class Sentence(NamedTuple):
    words: str
    before: str | None  # what the old version asks, as words that follow "must"
    after: str | None
    about: str = ""  # the paths that the words start with


class Sentences:
    def __init__(self, wording: ChangeWording, implications: Implications, direction: Direction) -> None:
        self._wording, self._implications, self._is_new = wording, implications, direction == "tightened"

    def counterparts(self, found: Occurrence) -> list[Constraint]:
        """The other version's constraints of the same sort on the same path, which this one does not have."""
        family, other = _family(found.constraint), found.other
        return [
            demand.constraint
            for demand in other.by_path.get(found.demand.path, ())
            if demand.use
            and _family(demand.constraint) == family
            and not (is_vacuous(demand) or self._implications.states(found.here, other.form, demand))
        ]

    def subject(self, found: Occurrence, last: Constraint) -> str:
        """The paths from the targeted node to a constraint on the route."""
        shapes = [*(hop.parent for hop in found.route.hops), found.constraint.shape]
        paths = [self._wording.path(found.here.form, shape) for shape in shapes[: shapes.index(last.shape) + 1]]
        return " of ".join(filter(None, reversed(paths))) or _NODES.get(found.target[0], "The node")

    def for_constraint(self, found: Occurrence) -> Sentence:
        wording, form, constraint = self._wording, found.here.form, found.constraint
        others = self.counterparts(found)
        other = others[0] if len(others) == 1 else None
        asked, instead = wording.phrase(form, constraint), other and wording.phrase(found.other.form, other)
        said = self._special(found, other) or self._general(asked, instead)
        if found.standing == "warned":
            now, before = ("a violation", "a warning") if self._is_new else ("only a warning", "a violation")
            said, instead = f"must {asked}: anything else is now {now}, and was {before}", asked
        elif found.demand.severity != SH.Violation:
            said += f" (severity {wording.term(found.demand.severity)})"
        return self._sentence(self.subject(found, constraint), said, asked, instead)

    def for_reference(self, found: Occurrence, reference: Constraint) -> Sentence:
        asked = self._wording.phrase(found.here.form, reference)
        return self._sentence(self.subject(found, reference), self._general(asked, None), asked, None)

    def for_link(self, words: str, found: Occurrence) -> Sentence:
        """A change of hierarchy, with the constraint that it matters to."""
        asked, target = self._wording.phrase(found.here.form, found.constraint), self._wording.target(found.target)
        subject = lowered(self.subject(found, found.constraint))
        return Sentence(f"{words} This matters for {lowered(target)}, where {subject} must {asked}.", None, None)

    def _sentence(self, about: str, said: str, asked: str, instead: str | None) -> Sentence:
        before, after = (instead, asked) if self._is_new else (asked, instead)
        return Sentence(f"{about} {said}.", before, after, about)

    def _general(self, asked: str, instead: str | None) -> str:
        if asked == instead:
            return f"must still {asked}, which now accepts {'less' if self._is_new else 'more'}"
        if self._is_new and asked.startswith("not ") and not instead:
            return f"may no longer {asked.removeprefix('not ')}"
        if self._is_new:
            return f"must now {asked}" + (f" (it had to {instead})" if instead else "")
        if asked.startswith("not ") and not instead:
            return f"may now {asked.removeprefix('not ')}"
        return f"no longer has to {asked}" + (f" (it must now {instead})" if instead else "")

    def _special(self, found: Occurrence, other: Constraint | None) -> str | None:
        """Shorter words for the usual changes."""
        wording, form, constraint, is_new = self._wording, found.here.form, found.constraint, self._is_new
        parameter, alone = constraint.parameter, not self.counterparts(found)
        if parameter == SH.minCount and constraint.number == 1 and alone:
            return "is now required" if is_new else "is now optional"
        if parameter == SH.maxCount and constraint.number == 0 and alone:
            return "is no longer allowed" if is_new else "is now allowed"
        if parameter == SH.maxCount and constraint.number == 1 and alone:
            return "may no longer have more than one value" if is_new else "may now have more than one value"
        if parameter in (SH.minCount, SH.maxCount) and (other or (alone and is_new)):
            now, before = (constraint, other) if is_new or not other else (other, constraint)
            verb = "needs at least" if parameter == SH.minCount else "allows at most"
            return f"now {verb} {counted(now.number, 'value')}" + (f" (was {before.number:,})" if before else "")
        if other and _family(other) in _LIMITS and not is_new:
            return f"may now {wording.phrase(found.other.form, other)} (it had to {wording.phrase(form, constraint)})"
        if parameter == SH.maxCount and alone:
            return f"may now have more than {counted(constraint.number, 'value')}"
        if other is None or other.parameter != parameter or found.demand.path != SELF:
            return None
        if (listed := wording.listed(form, constraint)) is not None:
            missing = [one for one in wording.listed(found.other.form, other) or () if one not in listed]
            verb, conjunction = ("no longer allows", "or") if is_new else ("now also allows", "and")
            return f"{verb} {joined(missing, conjunction, _MOST_NAMED)}" if missing else None
        if parameter == SH["or"]:
            options, theirs = wording.options(form, constraint), wording.options(found.other.form, other)
            if set(options) < set(theirs):
                missing = either([option for option in theirs if option not in options], "or")
                return f"may no longer {missing}" if is_new else f"may now also {missing}"
        return None


def lowered(words: str) -> str:
    return words[:1].lower() + words[1:]


def _family(constraint: Constraint) -> str:
    return _FAMILIES.get(constraint.parameter, constraint.parameter)
