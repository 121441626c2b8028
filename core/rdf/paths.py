"""Property paths (SHACL 2.3.1), with inverses pushed down to single steps."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .terms import Term
from .vocabulary import RDF


class Step(NamedTuple):
    predicate: Term
    inverse: bool = False
    # Only triples written with this very predicate, not those that OWL entails for it.
    told: bool = False

    def reversed(self) -> "Step":
        return Step(self.predicate, not self.inverse, self.told)


@dataclass(frozen=True)
class Chain:
    parts: tuple["Path", ...]


@dataclass(frozen=True)
class Alternative:
    parts: tuple["Path", ...]


@dataclass(frozen=True)
class Repeat:
    path: "Path"
    optional: bool
    many: bool


Path = Step | Chain | Alternative | Repeat

SELF = Chain(())
TYPE = Step(RDF.type)


def reverse(path: Path) -> Path:
    match path:
        case Step():
            return path.reversed()
        case Chain(parts):
            return Chain(tuple(reverse(part) for part in parts[::-1]))
        case Alternative(parts):
            return Alternative(tuple(map(reverse, parts)))
        case Repeat(inner, optional, many):
            return Repeat(reverse(inner), optional, many)


def follow(node: Term, path: Path, values: Callable[[Term, Step], Collection[Term]]) -> Collection[Term]:
    """The nodes that a path reaches, in a stable order."""
    match path:
        case Step():
            return values(node, path)
        case Chain(parts):
            reached: Collection[Term] = (node,)
            for part in parts:
                reached = {end: None for start in reached for end in follow(start, part, values)}
            return reached
        case Alternative(parts):
            return {end: None for part in parts for end in follow(node, part, values)}
        case Repeat(inner, optional, many):
            found = dict.fromkeys([node] if optional else [])
            frontier = [node]
            while frontier:
                new = [end for end in follow(frontier.pop(), inner, values) if end not in found]
                found.update(dict.fromkeys(new))
                frontier += new if many else []
            return found


def steps_in(path: Path) -> Iterator[Step]:
    match path:
        case Step():
            yield path
        case Chain(parts) | Alternative(parts):
            for part in parts:
                yield from steps_in(part)
        case Repeat(inner):
            yield from steps_in(inner)


def may_stay(path: Path) -> bool:
    """Whether the path reaches its own start without taking a step."""
    match path:
        case Step():
            return False
        case Chain(parts):
            return all(map(may_stay, parts))
        case Alternative(parts):
            return any(map(may_stay, parts))
        case Repeat(inner, optional):
            return optional or may_stay(inner)


def single_steps(path: Path) -> list[Step]:
    """The steps that, taken alone, complete the path."""
    match path:
        case Step():
            return [path]
        case Chain(parts):
            fixed = [part for part in parts if not may_stay(part)]
            return [step for part in fixed or parts for step in single_steps(part)] if len(fixed) < 2 else []
        case Alternative(parts):
            return [step for part in parts for step in single_steps(part)]
        case Repeat(inner):
            return single_steps(inner)


def spell(path: Path, shorten: Callable[[Term], str] = str) -> str:
    """The path in SPARQL's syntax."""
    match path:
        case Step(predicate, inverse):
            return f"^{shorten(predicate)}" if inverse else shorten(predicate)
        case Chain(()):
            return "the node itself"
        case Chain(parts):
            return "(" + "/".join(spell(part, shorten) for part in parts) + ")"
        case Alternative(parts):
            return "(" + "|".join(spell(part, shorten) for part in parts) + ")"
        case Repeat(inner, optional, many):
            return spell(inner, shorten) + ("*" if optional and many else "?" if optional else "+")
