"""Give linked nodes the same town, topic, year, file format and unit, and relatives their gender and family name."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from ...rdf.terms import Term
from .addresses import everyday_unit, likely_unit, picks_at, units_measuring
from .entity_name import Identity
from .kinds import Kind, kind_of
from .link_roles import gender_of, role_of
from .locales import all_towns
from .phrases import head_last, noun
from .rules import table
from .value_spec import Edge, Subject

_ELSEWHERE = re.compile(r"\b(?:birth|born|death|died|origin|destination|departure|arrival|former|moved|from|knows)\b")
_TOGETHER = re.compile(r"\b(?:member\w*|works|employ\w+|head|reports|holds|held|owner|affiliat\w+|unit|in|at)\b")
_ANOTHER = re.compile(r"\b(?:source|derived|version|replac\w+|cites|relat\w+|referenc\w+)\b")
_LOCAL = ("work", "organisation", "event")
_UNPLACED = ("code", "classifier")
# How many nodes of a kind may share a topic or a year, if more than one. Past that, their names could not differ.
_MOST_ALIKE = {("topic", "dataset"): 6, ("topic", "writing"): 6, ("topic", "talk"): 6, ("topic", "topic"): 4}


@dataclass(eq=False)
class _Group:
    members: list[Term]
    fixed: str | None  # what an address or a name has already settled
    kinds: Counter[str] = field(default_factory=Counter)


def with_shared_picks(
    subjects: Mapping[Term, Subject], edges: Sequence[Edge], identify: Callable[[Subject], Identity]
) -> dict[Term, Subject]:
    kinds = {node: kind_of(subject.classes) for node, subject in subjects.items()}
    shared: dict[Term, dict[str, str]] = defaultdict(dict)
    for node, town in _towns_of_countries(subjects, edges, kinds, identify):
        shared[node]["town"] = town
    uses = {o: link for _, link, o in edges if kinds[o].name == "quantity"}
    for pick in ("town", "topic", "year", "format", "unit"):

        def fixed(node: Term, pick: str = pick) -> str | None:
            return shared.get(node, {}).get(pick) or _fixed(pick, subjects[node], kinds[node], identify)

        joining = [(s, link, o) for s, link, o in edges if _shares(pick, kinds[s], link, kinds[o])]
        for turn, group in enumerate(_groups(pick, joining, kinds, fixed)):
            chosen = _unit_by_use(group, turn, subjects, uses) if pick == "unit" else ""
            if chosen := chosen or _choice(pick, group, turn, (identify(subjects[node]) for node in group.members)):
                for node in group.members:
                    shared[node][pick] = chosen
    _add_kinship(shared, subjects, edges, kinds, identify)
    return {node: replace(subjects[node], shared=tuple(picks.items())) for node, picks in shared.items()}


@lru_cache(maxsize=1 << 14)
def _shares(pick: str, one: Kind, link: str, other: Kind) -> bool:
    """Whether a link makes its ends agree on a pick."""
    name, families = noun(link).lower(), {one.family, other.family}
    if pick == "town":
        if _ELSEWHERE.search(name) or one.address or other.address or not families.isdisjoint(_UNPLACED):
            return False
        is_its_own = head_last(name).rpartition(" ")[2] == other.name
        return bool(role_of(link) or is_its_own or _TOGETHER.search(name) or families & {"place", "part"}) or (
            families <= set(_LOCAL)
        )
    if pick == "year" and families == {"event"}:
        return role_of(link) in ("in", "around")
    if not (one.carries(pick) and other.carries(pick)):
        return False
    if pick == "year":
        return bool({pick} & {*one.passes, *other.passes}) and not _ANOTHER.search(name)
    return one.name != other.name or (pick == "topic" and (one.name != "topic" or name == "broader"))


def _fixed(pick: str, subject: Subject, kind: Kind, identify: Callable[[Subject], Identity]) -> str | None:
    if pick == "town":
        return identify(subject).town["name"] if kind.name in ("city", "country") else None
    rows = picks_at(kind.address, subject.id)
    if pick == "topic":
        return rows["theme"]["code"] if "theme" in rows else None
    return rows[pick]["name"] if pick in rows else None


def _groups(
    pick: str, edges: Sequence[Edge], kinds: Mapping[Term, Kind], fixed: Callable[[Term], str | None]
) -> list[_Group]:
    """Join the ends of each edge, unless their groups are settled differently or would grow too alike."""
    groups: dict[Term, _Group] = {}
    # A code settles each node that points at it, but does not join them to each other. Those edges go first.
    for s, link, o in sorted(edges, key=lambda edge: (not kinds[edge[2]].address, not kinds[edge[2]].passes)):
        for node in (s, o):
            if node not in groups:
                counts = pick not in kinds[node].passes and kinds[node].family != "event"
                groups[node] = _Group([node], fixed(node), Counter([kinds[node].name] if counts else []))
        if kinds[o].address and groups[o].fixed:
            groups[s].fixed = groups[s].fixed or groups[o].fixed
            continue
        small, large = groups[o], groups[s]
        if len(small.members) > len(large.members):
            small, large = large, small
        if small is large or (small.fixed and large.fixed and small.fixed != large.fixed):
            continue
        both = small.kinds + large.kinds
        if pick in ("topic", "year") and any(n > _MOST_ALIKE.get((pick, kind), 1) for kind, n in both.items()):
            continue
        if pick == "topic" and small.kinds["topic"] and large.kinds["topic"] and noun(link) != "broader":
            continue
        large.members += small.members
        large.fixed, large.kinds = large.fixed or small.fixed, both
        groups.update(dict.fromkeys(small.members, large))
    return list(dict.fromkeys(groups.values()))


def _unit_by_use(group: _Group, turn: int, subjects: Mapping[Term, Subject], uses: Mapping[Term, str]) -> str:
    """For plain quantities that share a plain unit: the one that suits the links to them."""
    classes = [subjects[node].classes for node in group.members]
    is_plain = all(kind_of(names).name in ("quantity", "measure") for names in classes)
    if group.fixed or not is_plain or any(units_measuring(names[0]) for names in classes):
        return ""
    return (likely_unit(uses[node] for node in group.members if node in uses) or everyday_unit(turn))["name"]


def _choice(pick: str, group: _Group, turn: int, members: Iterator[Identity]) -> str:
    """What is settled, or else the pick of the first member whose name has one."""
    if pick == "topic" and group.fixed:
        topics = [row["name"] for row in table("words")["topic"] if row["theme"] == group.fixed]
        return topics[turn % len(topics)] if topics else ""
    if group.fixed or pick == "town":
        return group.fixed or next(members).town["name"]
    row: Any = next((member.picks[pick] for member in members if pick in member.picks), "")
    return row["name"] if isinstance(row, dict) else str(row)


def _towns_of_countries(
    subjects: Mapping[Term, Subject],
    edges: Sequence[Edge],
    kinds: Mapping[Term, Kind],
    identify: Callable[[Subject], Identity],
) -> Iterator[tuple[Term, str]]:
    """A city that is linked to a country is one of its towns."""
    ends = (pair for s, _, o in edges for pair in ((s, o), (o, s)))
    countries = {a: b for a, b in ends if (kinds[a].name, kinds[b].name) == ("city", "country")}
    taken: Counter[Term] = Counter()
    for city, country in countries.items():
        if nation := identify(subjects[country]).picks.get("nation"):
            towns = [nation, *(town for town in all_towns() if town["code"] == nation["code"] and town != nation)]
            yield city, towns[taken[country] % len(towns)]["name"]
            taken[country] += 1


def _add_kinship(
    shared: dict[Term, dict[str, str]],
    subjects: Mapping[Term, Subject],
    edges: Sequence[Edge],
    kinds: Mapping[Term, Kind],
    identify: Callable[[Subject], Identity],
) -> None:
    """A mother is a woman, and a child has the family name of its first parent."""
    for s, link, o in edges:
        if (found := gender_of(link)) and kinds[person := s if found[1] else o].family == "person":
            shared[person].setdefault("gender", found[0])
        if role_of(link) in ("parent of", "child of") and kinds[s].family == kinds[o].family == "person":
            named = shared[o].get("family") or shared[s].get("family") or identify(subjects[o]).picks["family"]
            for person in (s, o):
                shared[person].setdefault("family", named)
