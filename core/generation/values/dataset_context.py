"""Make a node's name and dates agree with the nodes around it, and differ from others of its class."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from ...rdf.terms import Term
from ...text.english import capital
from .entity_name import Identity, class_noun
from .kinds import ALONE, NUMBERED, kind_of
from .phrases import head_last, noun, plain
from .rules import table
from .value_spec import Subject

Links = Sequence[tuple[str, Term]]  # the name of a property, and the node at its other end

_LONGEST_NAMESAKE = 60
_SHARED = ("topic", "year", "format")
_OWNER = "owner"


def settle(
    subjects: Mapping[Term, Subject],
    links: Mapping[Term, Links],
    sources: Mapping[Term, Links],
    identify: Callable[[Subject], Identity],
) -> dict[Term, Subject]:
    """Complete the subjects. `links` has the outgoing links of each new node, and `sources` the incoming."""
    depths = _depths(links)
    assigner = _NameAssigner({**subjects, **_counted([subjects[node] for node in links], depths)}, identify)
    # A node is named after those it links to, so they go first; then owners go before their parts.
    for node in depths:
        assigner.follow(node, links[node])
    for node in reversed(depths):
        if len({source for _, source in sources[node]}) == 1:
            assigner.belong(node, *sources[node][0])
    return assigner.subjects


def _depths(links: Mapping[Term, Links]) -> dict[Term, int]:
    """The longest chain of links from each node. A node is listed after its targets, except in a cycle."""
    depths: dict[Term, int] = {}
    seen: set[Term] = set()
    stack = [(node, False) for node in reversed(list(links))]
    while stack:
        node, finished = stack.pop()
        if finished:
            depths[node] = max((depths[other] + 1 for _, other in links[node] if other in depths), default=0)
        elif node in links and node not in seen:
            seen.add(node)
            stack += [(node, True), *((other, False) for _, other in links[node])]
    return depths


def _counted(subjects: Sequence[Subject], depths: Mapping[Term, int]) -> dict[Term, Subject]:
    nouns, deepest = Counter(map(class_noun, subjects)), max(depths.values(), default=0)
    ranks: Counter[tuple[str, ...]] = Counter()
    counted = {}
    for subject in subjects:
        kind = kind_of(subject.classes)
        series = kind.series(class_noun(subject))
        ranks[series] += 1
        counted[subject.id] = replace(
            subject,
            rank=ranks[series],
            wording=ALONE if kind.names == NUMBERED and nouns[class_noun(subject)] == 1 else "",
            era=depths[subject.id] / deepest if deepest else None,
        )
    return counted


class _NameAssigner:
    def __init__(self, subjects: dict[Term, Subject], identify: Callable[[Subject], Identity]) -> None:
        self.subjects, self._identify = subjects, identify
        self._names: Counter[str] = Counter()
        self._named: set[Term] = set()

    def follow(self, node: Term, links: Links) -> None:
        """Agree with the nodes that this one links to, and take a name from one where people would."""
        subject = self.subjects[node]
        kind = kind_of(subject.classes)
        links = [(name, other) for name, other in links if other != node]
        for name, other in links:
            if kind.follows and kind.follows.search(noun(name).lower()):
                subject = self._sharing(subject, other)
        options = (self._named_after(subject, other, wording) for other, wording in self._wordings(subject, links))
        self._adopt(next(filter(None, options), subject))

    def belong(self, node: Term, link: str, owner: Term) -> None:
        """Name a part after the only node that has it."""
        subject = self.subjects[node]
        kind = kind_of(subject.classes)
        wording = next((wording for when, wording in kind.after if when.search(_OWNER)), "")
        has_it = _head(link) == _head(class_noun(subject)) and not re.search(r"\b(?:to|in|at|on|by|for|from)\b", link)
        if not wording and kind.names == NUMBERED and has_it:
            wording = "{class:cap} of {other}"
        if wording and node not in self._named and (named := self._named_after(subject, owner, wording)):
            self._adopt(named)

    def _wordings(self, subject: Subject, links: Links) -> Iterator[tuple[Term, str]]:
        kind = kind_of(subject.classes)
        for when, wording in kind.after:
            for name, other in links:
                if when.search(noun(name).lower()) or when.search(kind_of(self.subjects[other].classes).family):
                    yield other, wording
        head = re.escape(_head(class_noun(subject)))
        for name, other in links if kind.names == NUMBERED else ():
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
        return replace(self._sharing(subject, other), wording=wording.replace("{other}", name))

    def _sharing(self, subject: Subject, other: Term) -> Subject:
        leader = self._identify(self.subjects[other])
        rows = {name: leader.picks[name] for name in _SHARED if name in leader.picks}
        if "town" in leader.picks or leader.kind.family in ("person", "organisation", "place"):
            rows["town"] = leader.town
        if theme := leader.picks.get("theme"):
            topics = [row for row in table("words")["topic"] if row["theme"] == theme["code"]]
            rows["topic"] = topics[subject.rank % len(topics)]
        shared = {name: row["name"] if isinstance(row, dict) else str(row) for name, row in rows.items()}
        return replace(subject, shared=tuple((shared | dict(subject.shared)).items()))

    def _adopt(self, subject: Subject) -> None:
        """Keep what the links gave, as far as the name stays distinct."""
        before = self.subjects[subject.id]
        if subject == before:
            return
        reworded, name = subject.wording != before.wording, self._identify(subject).name
        self._names[name] += 1
        # Links that leave the name as it was cannot have caused the clash.
        if (count := self._names[name]) > 1 and name != self._identify(before).name:
            if not (reworded and kind_of(subject.classes).names == NUMBERED):
                return
            subject = replace(subject, wording=f"{subject.wording} ({count})")
        self.subjects[subject.id] = subject
        if reworded:
            self._named.add(subject.id)


def _head(name: str) -> str:
    return head_last(name).rpartition(" ")[2]
