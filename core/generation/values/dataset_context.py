"""Make a node's name and dates agree with the nodes around it, and differ from others of its class."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from ...rdf.terms import Term
from ...text.english import capital
from .entity_name import Identity, class_noun
from .kinds import descriptors_of, kind_of
from .periods import depths_of, with_periods
from .phrases import head_last, noun, plain
from .shared_picks import with_shared_picks
from .value_spec import Subject

Links = Sequence[tuple[str, Term]]  # the name of a property, and the node at its other end

_LONGEST_NAMESAKE = 60
_OWNER = "owner"
_OTHER_NAMES = 12  # tried for a node whose name is taken
_RANK_STEP = 101


def settle(
    subjects: Mapping[Term, Subject],
    links: Mapping[Term, Links],
    sources: Mapping[Term, Links],
    identify: Callable[[Subject], Identity],
    seed: int,
) -> dict[Term, Subject]:
    """Complete the subjects. `links` has the outgoing links of each new node, and `sources` the incoming."""
    depths = depths_of({node: [other for _, other in pairs] for node, pairs in links.items()})
    edges = [(node, name, other) for node, pairs in links.items() for name, other in pairs if other != node]
    edges += [(other, name, node) for node, pairs in sources.items() for name, other in pairs if other != node]
    edges = list(dict.fromkeys(edges))
    settled = {**subjects, **_counted([subjects[node] for node in links], depths)}
    settled |= with_shared_picks(settled, edges, identify)
    assigner = _NameAssigner(settled, identify)
    # A node is named after those it links to, so they go first; then owners go before their parts.
    for node in depths:
        assigner.follow(node, links[node], sources[node])
    for node in reversed(depths):
        if len({source for _, source in sources[node]}) == 1:
            assigner.belong(node, sources[node][0][1])
    return settled | with_periods(settled, edges, identify, seed)


def _counted(subjects: Sequence[Subject], depths: Mapping[Term, int]) -> dict[Term, Subject]:
    deepest = max(depths.values(), default=0)
    ranks: Counter[tuple[str, ...]] = Counter()
    counted = {}
    for serial, subject in enumerate(subjects, 1):
        series = kind_of(subject.classes).series(class_noun(subject))
        ranks[series] += 1
        era = depths[subject.id] / deepest if deepest else None
        counted[subject.id] = replace(subject, rank=ranks[series], serial=serial, era=era)
    return counted


class _NameAssigner:
    def __init__(self, subjects: dict[Term, Subject], identify: Callable[[Subject], Identity]) -> None:
        self.subjects, self._identify = subjects, identify
        self._names: Counter[tuple[str, str]] = Counter()
        self._named: set[Term] = set()

    def follow(self, node: Term, links: Links, sources: Links) -> None:
        """Take a name from a node that this one links to where people would, or one that suits what it classifies."""
        subject = self.subjects[node]
        links = [(name, other) for name, other in links if other != node]
        options = (self._named_after(subject, other, wording) for other, wording in self._wordings(subject, links))
        if named := next(filter(None, options), None):
            self._named.add(node)
        self._adopt(named or self._classifying(subject, sources))

    def belong(self, node: Term, owner: Term) -> None:
        """Name a part after the only node that has it."""
        subject = self.subjects[node]
        wording = next((wording for when, wording in kind_of(subject.classes).after if when.search(_OWNER)), "")
        if wording and node not in self._named and (named := self._named_after(subject, owner, wording)):
            self._names[self._key(subject)] -= 1
            self._adopt(named)

    def _wordings(self, subject: Subject, links: Links) -> Iterator[tuple[Term, str]]:
        kind = kind_of(subject.classes)
        for when, wording in kind.after:
            for name, other in links:
                if when.search(noun(name).lower()) or when.search(kind_of(self.subjects[other].classes).family):
                    yield other, wording
        head = re.escape(_head(class_noun(subject)))
        for name, other in () if kind.is_named else links:
            if found := re.fullmatch(rf"(?:is )?(?:an? )?{head} (of|for|in|at|on|to)|(for) \w+", plain(name).lower()):
                yield other, f"{{class:cap}} {found[1] or found[2]} {{other}}"

    def _named_after(self, subject: Subject, other: Term, wording: str) -> Subject | None:
        namesake = self._identify(self.subjects[other])
        if not namesake.proper or len(namesake.name) > _LONGEST_NAMESAKE or re.search("[{}]", namesake.name):
            return None
        # "Sample of the sample of ..." helps nobody.
        if namesake.common and _head(namesake.noun) == _head(class_noun(subject)):
            return None
        name = capital(namesake.name) if wording.startswith("{other}") else namesake.mention
        return replace(subject, wording=wording.replace("{other}", name))

    def _classifying(self, subject: Subject, sources: Links) -> Subject:
        """A type or a role is one that the node which has it could have."""
        for when, wording in kind_of(subject.classes).of if sources else ():
            if any(map(when.search, descriptors_of(self.subjects[sources[0][1]].classes))):
                return replace(subject, wording=wording)
        return subject

    def _key(self, subject: Subject) -> tuple[str, str]:
        me = self._identify(subject)
        return me.noun if me.kind.family in ("code", "classifier") else "", me.name

    def _adopt(self, subject: Subject) -> None:
        """Keep what the links gave, with other words or else a number where the name is taken."""
        kind = kind_of(subject.classes)
        if (kind.names or subject.wording) and not (kind.has_namesakes or kind.address):
            others = (replace(subject, rank=subject.rank + turn * _RANK_STEP) for turn in range(1, _OTHER_NAMES))
            if self._names[key := self._key(subject)]:
                self._names[key] += 1
                free = next((other for other in others if not self._names[self._key(other)]), None)
                subject = free or replace(subject, copy=self._names[key])
            self._names[self._key(subject)] += 1
        self.subjects[subject.id] = subject


def _head(name: str) -> str:
    return head_last(name).rpartition(" ")[2]
