"""Evidence for a class's parent or whole. A class's own edges never count as evidence about it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .integer_columns import Floats, Ints, among, best, distinct, find, firsts, join, paired, unpaired
from .numbered_taxonomy import MAX_WORDS, Links, NumberedTaxonomy

_LINKS_PER_GROUP = 3
_MIN_SHARE = 0.1
_ANALOGIES_PER_PHRASE = 6
_MAX_STEPS_IN_OTHER = 4


class EvidenceKind(Enum):
    """A phrase, and default weights: for subClassOf, for part_of, and for the hint's strength from 0 to 1."""

    HEAD = "the name's head is '{object}'", 1.5, -1.0, 3.0
    MODIFIER = "the name's modifier is '{object}'", -0.5, 1.0, 1.5
    INSIDE = "the name contains '{object}'", 0.0, 0.5, 0.5
    SHORTENED = "the name without its middle is '{object}'", 2.0, 0.0, 0.5
    ANALOGY = "names differ as in {witness} ({hits} of {trials} such pairs)", 0.0, 0.0, 3.0
    BROADER_PHRASE = "'{object}' is the name with '{witness}' made more general", 2.0, 0.0, 1.0
    SAME_HEAD = "{hits} of {trials} names that end alike are {link}, such as '{witness}'", 0.0, 0.0, 3.0
    SAME_START = "{hits} of {trials} names that start alike are {link}, such as '{witness}'", -0.5, 0.0, 2.0
    ONE_WORD_OFF = "{hits} of {trials} names that differ by a word are {link}, such as '{witness}'", 0.0, 0.0, 2.0
    SHARED_WORD = "{hits} of {trials} names that share a word are {link}, such as '{witness}'", 0.0, 0.0, 1.5
    SIBLINGS = "{hits} of {trials} classes beside it are {link}, such as '{witness}'", 0.0, 0.0, 2.0
    CHILDREN = "{hits} of {trials} classes below it are {link}, such as '{witness}'", 0.0, 0.0, 1.0
    DEFINITION = "its definition opens with '{object}'", 1.0, 0.0, 2.5
    ABOVE_IN_OTHER = "in {other} it is {relation} '{witness}', which matches '{object}'", 1.5, 1.5, 3.0
    CROSSED_IN_OTHER = "in {other} it is {crossed} '{witness}', which matches '{object}'", 0.0, 0.0, 1.0
    NEAR_IN_OTHER = "'{object}' is under '{witness}', which matches a class above it in {other}", 0.0, 0.0, 1.5
    SIBLINGS_IN_OTHER = "{hits} of {trials} matched siblings in {other} are {link}, such as '{witness}'", 0.5, 0.5, 3.0
    CHILDREN_IN_OTHER = (
        "{hits} of {trials} matched subclasses in {other} are {link}, such as '{witness}'",
        1.0,
        0.5,
        3.0,
    )
    PARTS_IN_OTHER = "{hits} of {trials} matched parts in {other} are {link}, such as '{witness}'", 0.0, 0.5, 1.0


RULES = tuple(EvidenceKind)


class Hints(NamedTuple):
    subjects: Ints
    links: Ints
    rules: Ints
    strengths: Floats
    # What the phrase names: a class, or for an analogy an edge.
    witnesses: Ints
    hits: Ints
    trials: Ints

    def where(self, keep: np.ndarray) -> "Hints":
        return Hints._make(values[keep] for values in self)


def hints(rule: EvidenceKind, subjects: Ints, links: Ints, strengths: np.ndarray, *details: Ints) -> Hints:
    blanks = [np.zeros(len(links), np.int64)] * (3 - len(details))
    return Hints(subjects, links, np.full(len(links), RULES.index(rule)), strengths.astype(float), *details, *blanks)


def _either(rule: EvidenceKind, subjects: Ints, objects: Ints, strengths: np.ndarray) -> Iterator[Hints]:
    """A hint that may mean either relation."""
    return (hints(rule, subjects, 2 * objects + is_part, strengths) for is_part in (0, 1))


class WordRuns(NamedTuple):
    """Every run of words in a table of names, with its key and the columns where it starts and stops."""

    rows: Ints
    keys: Ints
    starts: Ints
    stops: Ints

    @classmethod
    def of(cls, words: Ints) -> "WordRuns":
        starts, lasts = np.triu_indices(MAX_WORDS)
        rows, runs = np.nonzero((words != 0)[:, starts])
        sums = np.cumsum(words, axis=1)
        starts, lasts = starts[runs], lasts[runs]
        return cls(rows, sums[rows, lasts] - sums[rows, starts] + words[rows, starts], starts, lasts + 1)


@dataclass(frozen=True)
class Subjects:
    """The classes asked about, which may come from another ontology."""

    words: Ints
    # The class of the taxonomy that each one is or stands for, or -1. Its edges are left out.
    selves: Ints
    # The links that each is taken to have.
    told: Links

    @cached_property
    def runs(self) -> WordRuns:
        return WordRuns.of(self.words)


def from_own_ontology(taxonomy: NumberedTaxonomy, edges: Links, subjects: Subjects, openings: Ints) -> Iterator[Hints]:
    """Hints from the subjects' names, the `openings` of their definitions, and their siblings."""
    yield from _contained_names(taxonomy, subjects)
    yield from _analogies(taxonomy, edges, subjects)
    for (rule, members), (_, askers) in zip(_name_groups(taxonomy.words), _name_groups(subjects.words), strict=True):
        yield votes(rule, members, edges, askers, subjects.selves)
    yield from _defined(taxonomy, openings, subjects.selves)
    yield votes(EvidenceKind.SIBLINGS, taxonomy.edges, edges, subjects.told, subjects.selves)


def _contained_names(taxonomy: NumberedTaxonomy, subjects: Subjects) -> Iterator[Hints]:
    rows, keys, starts, stops = subjects.runs
    wholes, sizes = subjects.words.sum(axis=1)[rows], (subjects.words != 0).sum(axis=1)[rows]
    opens, closes = starts == MAX_WORDS - sizes, stops == MAX_WORDS
    named, middle = taxonomy.named(keys), ~opens & ~closes
    shortened = np.full(len(rows), -1)
    shortened[middle] = taxonomy.named((wholes - keys)[middle])
    for rule, objects, fits, lengths in (
        (EvidenceKind.HEAD, named, closes & ~opens, stops - starts),
        (EvidenceKind.MODIFIER, named, opens & ~closes, stops - starts),
        (EvidenceKind.INSIDE, named, middle, stops - starts),
        (EvidenceKind.SHORTENED, shortened, middle, sizes - stops + starts),
    ):
        at = np.flatnonzero(fits & (objects >= 0) & (objects != subjects.selves[rows]))
        longest = np.zeros(len(subjects.selves), np.int64)
        np.maximum.at(longest, rows[at], lengths[at])
        yield from _either(rule, rows[at], objects[at], lengths[at] == longest[rows[at]])

    # "hand skin" is under "limb skin" if a hand is a limb or part of one.
    at = np.flatnonzero((named >= 0) & (opens != closes))
    step = taxonomy.edges.at(named[at])
    for near, (positions, links) in ((1, step), (0, step.then(taxonomy.edges))):
        run = at[positions]
        objects = taxonomy.named(wholes[run] - keys[run] + taxonomy.words[links >> 1].sum(axis=1))
        run, objects = run[objects >= 0], objects[objects >= 0]
        yield hints(EvidenceKind.BROADER_PHRASE, rows[run], 2 * objects, np.full(len(run), near), named[run])


def _defined(taxonomy: NumberedTaxonomy, openings: Ints, selves: Ints) -> Iterator[Hints]:
    """The first class that a definition names, which by custom is the genus."""
    rows, keys, starts, stops = WordRuns.of(openings)
    named = taxonomy.named(keys)
    at = np.flatnonzero((named >= 0) & (named != selves[rows]))
    at = at[best(rows[at], stops[at] + MAX_WORDS * (MAX_WORDS - starts[at]), 1)]
    skipped = starts[at] - (openings == 0).sum(axis=1)[rows[at]]
    yield from _either(EvidenceKind.DEFINITION, rows[at], named[at], 1 / (1 + skipped))


def _analogies(taxonomy: NumberedTaxonomy, edges: Links, subjects: Subjects) -> Iterator[Hints]:
    """Exchanges of words that edges show ("X epithelium" is part of "X mucosa"), with how often each holds."""
    lower, upper = taxonomy.words[edges.owners], taxonomy.words[edges.links >> 1]
    dropped = np.where((lower[:, :, None] == upper[:, None, :]).any(axis=2), 0, lower).sum(axis=1)
    examples = np.flatnonzero((dropped != 0) & (dropped != lower.sum(axis=1)))
    changes = (upper.sum(axis=1) - lower.sum(axis=1))[examples]
    exchanges = 2 * (3 * changes + dropped[examples]) + (edges.links[examples] & 1)
    _, first, uses = np.unique(exchanges, return_index=True, return_counts=True)
    known = distinct(dropped[examples])
    first = first[best(find(dropped[examples[first]], known), uses, _ANALOGIES_PER_PHRASE)]
    examples, changes = examples[first], changes[first]

    def applied(words: Ints, runs: WordRuns) -> tuple[Ints, Ints, Ints]:
        at, exchange = join(find(runs.keys, known), find(dropped[examples], known))
        rows, names = runs.rows[at], words.sum(axis=1)
        objects = taxonomy.named(names[rows] + changes[exchange])
        keep = (objects >= 0) & (runs.keys[at] != names[rows])
        return rows[keep], exchange[keep], 2 * objects[keep] + (edges.links[examples[exchange[keep]]] & 1)

    classes, exchange, links = applied(taxonomy.words, WordRuns.of(taxonomy.words))
    holds = among(paired(classes, links), edges.keys)
    tried, held = distinct(paired(classes, exchange)), distinct(paired(classes, exchange)[holds])
    rows, exchange, links = applied(subjects.words, subjects.runs)
    own = paired(subjects.selves[rows], exchange)
    hits, trials = (
        np.bincount(unpaired(cases)[1], minlength=len(examples))[exchange] - among(own, cases)
        for cases in (held, tried)
    )
    found = hints(EvidenceKind.ANALOGY, rows, links, hits / (trials + 1), examples[exchange], hits, trials)
    yield found.where(hits > 0)


def _name_groups(words: Ints) -> Iterator[tuple[EvidenceKind, Links]]:
    rows, places = np.nonzero(words)
    word, before = words[rows, places], np.cumsum(words, axis=1)[rows, places]
    whole, last = words.sum(axis=1)[rows], places == MAX_WORDS - 1
    yield EvidenceKind.SAME_HEAD, Links(rows, whole - before + word)
    yield EvidenceKind.SAME_START, Links(rows, before)
    yield EvidenceKind.ONE_WORD_OFF, Links(rows, whole - word + last).where(words[rows, -3] != 0)
    yield EvidenceKind.SHARED_WORD, Links(rows, word).where(~last)


def votes(rule: EvidenceKind, members: Links, voter_links: Links, askers: Links, selves: Ints) -> Hints:
    """The links that most members of a subject's groups have. The links of `members` and `askers` name the groups."""
    names, numbers = np.unique(np.concatenate([members.links, askers.links]), return_inverse=True)
    groups, asked = numbers[: len(members.links)], numbers[len(members.links) :]
    membership = Links.of(paired(groups, members.owners))
    groups, voters = membership
    positions, links = voter_links.at(voters)
    tallied = paired(groups[positions], links)
    order = np.argsort(tallied, kind="stable")
    tallied, tallied_by = tallied[order], voters[positions[order]]
    starts = np.flatnonzero(firsts(tallied))
    counts = np.diff(starts, append=len(tallied))
    sizes = np.bincount(groups, minlength=len(names))
    top = np.flatnonzero(counts > _MIN_SHARE * (sizes[tallied[starts] >> 32] - 1))
    top = top[best(tallied[starts[top]] >> 32, counts[top], _LINKS_PER_GROUP + 1)]

    positions, at = join(asked, tallied[starts[top]] >> 32)
    rows, at = askers.owners[positions], top[at]
    links = unpaired(tallied[starts[at]])[1]
    belongs = among(paired(selves[askers.owners], asked), distinct(paired(voters, groups)))[positions]
    hits = counts[at] - (belongs & among(paired(selves[rows], links), voter_links.keys))
    trials = sizes[asked[positions]] - belongs
    # One more than wanted was kept, so that a subject's own link cannot decide which links it is offered.
    keep = best(positions, (hits + 1) * (links.max(initial=0) + 1) - links, _LINKS_PER_GROUP)
    keep = keep[hits[keep] > _MIN_SHARE * trials[keep]]
    first, last = tallied_by[starts[at]], tallied_by[starts[at] + counts[at] - 1]
    witnesses = np.where(first == selves[rows], last, first)
    return hints(rule, rows, links, hits / (trials + 2), witnesses, hits, trials).where(keep)


def from_other_ontology(
    other: NumberedTaxonomy, to_own: Ints, edges: Links, there: Ints, selves: Ints
) -> Iterator[Hints]:
    """What another ontology says. ``there`` numbers the subjects in it, and ``to_own`` leads back from it."""
    frontier = other.edges.at(there)
    for steps in range(1, _MAX_STEPS_IN_OTHER + 1):
        matched = to_own[frontier.links >> 1] >= 0
        rows, foreign = frontier.where(matched)
        links, nearness = 2 * to_own[foreign >> 1] + (foreign & 1), np.full(len(rows), 1 / steps)
        yield hints(EvidenceKind.ABOVE_IN_OTHER, rows, links, nearness, foreign >> 1)
        yield hints(EvidenceKind.CROSSED_IN_OTHER, rows, links ^ 1, nearness, foreign >> 1)
        frontier = Links.of(frontier.where(~matched).then(other.edges).keys)

    members = Links(to_own[other.edges.owners], other.edges.links).where(to_own[other.edges.owners] >= 0)
    yield votes(EvidenceKind.SIBLINGS_IN_OTHER, members, edges, other.edges.at(there), selves)
    rows = np.flatnonzero(there >= 0)
    for is_part, rule in enumerate((EvidenceKind.CHILDREN_IN_OTHER, EvidenceKind.PARTS_IN_OTHER)):
        yield votes(rule, members, edges, Links(rows, 2 * there[rows] + is_part), selves)
