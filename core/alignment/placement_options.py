"""Group the evidence for placements and edges by option, score each option, and explain it."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from .conditional_logit import ChoiceSets
from .integer_columns import Flags, Floats, Ints, among, best, distinct, firsts, paired, unpaired
from .numbered_taxonomy import Links, NumberedTaxonomy
from .placement_evidence import RULES, EvidenceKind, Hints, Subjects

# A value for each option, and its default weights for subClassOf and for part_of.
Trait = tuple[np.ndarray, float, float]
# The other ontology, and what evidence calls it.
OtherOntology = tuple[NumberedTaxonomy, str]

_MAX_OPTIONS = 8
_DEFAULTS = np.array([rule.value[1:] for rule in RULES])
_PHRASES = [rule.value[0] for rule in RULES]


def pooled(found: Iterable[Hints]) -> Hints:
    return Hints(*map(np.concatenate, zip(*found, strict=True)))


class PlacementOptions:
    """One option for each subject and link, sorted by both. Only the strongest hint of each rule counts."""

    def __init__(
        self, taxonomy: NumberedTaxonomy, edges: Links, subjects: Subjects, found: Hints, external: OtherOntology | None
    ) -> None:
        self._other = external
        self._taxonomy, self._edges, self._subjects = taxonomy, edges, subjects
        keys = paired(found.subjects, found.links * len(RULES) + found.rules)
        order = np.argsort(keys, kind="stable")
        keys, strengths = keys[order], found.strengths[order]
        begins = firsts(keys)
        strongest = strengths == np.maximum.reduceat(strengths, np.flatnonzero(begins))[np.cumsum(begins) - 1]
        order = order[strongest][firsts(keys[strongest])]

        # The default weights are good enough to say which options are not worth a closer look.
        keys, rules = paired(found.subjects, found.links)[order], found.rules[order]
        begins = firsts(keys)
        rows, keys = np.cumsum(begins) - 1, keys[begins]
        worth = _DEFAULTS[rules, found.links[order] & 1] + _DEFAULTS[rules, 2] * found.strengths[order]
        kept = np.zeros(len(keys), bool)
        kept[best(keys >> 32, np.bincount(rows, np.maximum(worth, 0)), _MAX_OPTIONS)] = True
        self._hints, self._rows = found.where(order[kept[rows]]), (np.cumsum(kept) - 1)[rows[kept[rows]]]
        self.keys = keys[kept]
        self.subjects, self.links = unpaired(self.keys)

    def weigh(self, traits: Sequence[Trait], examples: Flags, answers: Links) -> Floats:
        """Score every option, with weights fitted to the subjects that are ``examples``."""
        found = self._hints
        traits = [*self._common_traits(), *traits]
        rows, columns = [self._rows] * 2, [3 * found.rules + (found.links & 1), 3 * found.rules + 2]
        values = [np.ones(len(self._rows)), found.strengths]
        defaults = _DEFAULTS.ravel().tolist()
        for trait, *weights in traits:
            at = np.flatnonzero(trait)
            rows.append(at)
            columns.append(len(defaults) + (self.links[at] & 1))
            values.append(trait[at])
            defaults += weights
        choices = ChoiceSets(self.subjects, *map(np.concatenate, (rows, columns, values)))
        weights = choices.fit(examples[self.subjects], among(self.keys, answers.keys), np.array(defaults))
        self._worth = weights[columns[0]] + weights[columns[1]] * found.strengths
        return choices.scores(weights)

    @cached_property
    def _onward(self) -> tuple[Ints, Ints]:
        """For each edge up from an option's object: the option, and the key of the link that its subject would gain."""
        options, links = Links(np.arange(len(self.links)), self.links).then(self._taxonomy.edges)
        return options, paired(self.subjects[options], links)

    def agreement(self, keys: Ints) -> Floats:
        """For each option, the share of the links one step above it that are among these sorted keys."""
        (options, onward), size = self._onward, len(self.links)
        totals = np.maximum(np.bincount(options, minlength=size), 1)
        return np.bincount(options[among(onward, keys)], minlength=size) / totals

    def is_above_another(self) -> Flags:
        """For each option, whether it is one step above another option of its subject."""
        return among(self.keys, distinct(self._onward[1]))

    def evidence(self, option: int, limit: int) -> tuple[str, ...]:
        """The hints that counted most for an option, once all are weighed."""
        worth, bounds = self._ranking
        ranked = sorted(range(bounds[option], bounds[option + 1]), key=lambda at: -worth[at])
        telling = ranked[:1] + [at for at in ranked[1:limit] if worth[at] > 0.3]
        return tuple(dict.fromkeys(self._phrase(at) for at in telling))

    @cached_property
    def _ranking(self) -> tuple[list[float], list[int]]:
        return self._worth.tolist(), np.searchsorted(self._rows, np.arange(len(self.keys) + 1)).tolist()

    def _common_traits(self) -> list[Trait]:
        taxonomy, objects = self._taxonomy, self.links >> 1
        own = among(paired(self._subjects.selves[self.subjects], self.links), taxonomy.edges.keys)
        users = np.bincount(taxonomy.edges.links, minlength=2 * len(taxonomy))
        others = users[self.links] - own
        mine, theirs = self._subjects.words[self.subjects], taxonomy.words[objects]
        shared = np.zeros(theirs.shape, bool)
        for words in mine.T:
            shared |= theirs == words[:, None]
        sizes = np.maximum((taxonomy.words != 0).sum(axis=1), 1)[objects]
        overlap = (shared & (theirs != 0)).sum(axis=1) / sizes
        return [
            (np.ones(len(objects)), -4.0, -4.5),
            (np.log1p(others), 0.0, 0.0),
            (others == 0, -0.5, -0.5),
            (np.log1p(users[self.links ^ 1]), 0.0, 0.0),
            (mine[:, -1] == theirs[:, -1], 0.5, 0.0),
            (overlap, 0.5, 0.5),
            (np.log1p(np.bincount(taxonomy.closure.owners, minlength=len(taxonomy)))[objects], 0.0, 0.0),
        ]

    def _phrase(self, at: int) -> str:
        taxonomy, found = self._taxonomy, self._hints
        other, other_name = self._other or (taxonomy, "")
        rule, link, witness = RULES[found.rules.item(at)], found.links.item(at), found.witnesses.item(at)
        relation, crossed = ("part of", "under") if link & 1 else ("under", "part of")
        name = taxonomy.label(link >> 1)
        if rule is EvidenceKind.ANALOGY:
            lower, upper = taxonomy.label(self._edges.owners[witness]), taxonomy.label(self._edges.links[witness] >> 1)
            named = f"'{lower}' {relation} '{upper}'"
        else:
            named = (other if rule in (EvidenceKind.ABOVE_IN_OTHER, EvidenceKind.CROSSED_IN_OTHER) else taxonomy).label(
                witness
            )
        return _PHRASES[found.rules.item(at)].format(
            object=name,
            link=f"{relation} '{name}'",
            relation=relation,
            crossed=crossed,
            witness=named,
            other=other_name,
            hits=found.hits.item(at),
            trials=found.trials.item(at),
        )


def spread(size: int, limit: int) -> Ints:
    """At most ``limit`` positions, evenly apart."""
    return np.arange(min(size, limit)) * size // max(min(size, limit), 1)
