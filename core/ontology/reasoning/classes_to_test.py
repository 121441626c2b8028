"""Choose the classes to test, so that the stated hierarchy settles the others.

A satisfiable class makes its superclasses satisfiable, and an unsatisfiable one its subclasses unsatisfiable. Testing
every class of a deep hierarchy would cost the square of its depth.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ...rdf.terms import Term
from ...rdf.traversal import reachable
from .axioms import NOTHING, THING, Axiom, signature

_FEW = 100


class UndecidedClasses:
    def __init__(self, axioms: Sequence[Axiom], classes: Iterable[Term]) -> None:
        self.classes = dict.fromkeys(classes)
        self.empty: list[Term] = []
        self._parents: dict[Term, list[Term]] = defaultdict(list)
        self._children: dict[Term, list[Term]] = defaultdict(list)
        for kind, parts, _ in axioms:
            pairs = [parts] if kind == "subclass" else [parts, parts[::-1]] if kind == "equivalent" else []
            for narrow, wide in pairs:
                for parent in wide[1:] if wide[0] == "and" else [wide]:
                    if isinstance(narrow, str) and isinstance(parent, str):
                        self._parents[narrow].append(parent)
                        self._children[parent].append(narrow)
        self._settled: set[Term] = set()
        self._is_first = True
        self.rank = self._ranks()
        self.axioms = self._shortened(axioms)  # they leave the same classes unsatisfiable

    def next_to_test(self) -> list[Term]:
        """First the lowest, which usually settles all. After that, the middle of each chain that is left."""
        if len(self.classes) <= _FEW:
            return list(self.classes)
        depths, heights = self._distances(self._parents), self._distances(self._children)
        if self._is_first:
            self._is_first = False
            return [cls for cls in self.classes if not heights[cls]]
        middle = [cls for cls in self.classes if 0 <= heights[cls] - depths[cls] <= 1]
        return middle or [cls for cls in self.classes if not depths[cls]]

    def settle(self, cls: Term, is_satisfiable: bool) -> None:
        links = self._parents if is_satisfiable else self._children
        for reached in reachable([cls], lambda other: () if other in self._settled else links.get(other, ())):
            self._settled.add(reached)
            if reached in self.classes:
                del self.classes[reached]
                if not is_satisfiable:
                    self.empty.append(reached)

    def topmost_empty(self) -> set[Term]:
        """The unsatisfiable classes that do not just inherit the fault."""
        empty = set(self.empty)
        inherited = {c for c in empty for p in self._parents.get(c, ()) if p in empty and self.rank[p] < self.rank[c]}
        return empty - inherited

    def _shortened(self, axioms: Sequence[Axiom]) -> list[Axiom]:
        """Skip each superclass that does nothing but lead to one more."""
        told = [axiom.kind == "subclass" and all(isinstance(part, str) for part in axiom.parts) for axiom in axioms]
        busy = {term for axiom, is_told in zip(axioms, told, strict=True) if not is_told for term in signature(axiom)}
        above: dict[Term, Term] = {}
        for cls in self.rank:
            if cls not in busy and cls not in (THING, NOTHING) and len(parents := self._parents.get(cls, ())) == 1:
                above[cls] = above.get(parents[0], parents[0])
        return [
            axiom._replace(parts=(axiom.parts[0], above.get(axiom.parts[1], axiom.parts[1]))) if is_told else axiom
            for axiom, is_told in zip(axioms, told, strict=True)
        ]

    def _ranks(self) -> dict[Term, int]:
        """An order in which each class follows its superclasses, but for those that it is equivalent to."""
        ranks: dict[Term, int] = {}
        seen: set[Term] = set()
        stack = [(cls, False) for cls in reversed(self.classes)]
        while stack:
            cls, is_done = stack.pop()
            if is_done:
                ranks[cls] = len(ranks)
            elif cls not in seen:
                seen.add(cls)
                stack += [(cls, True), *((parent, False) for parent in self._parents.get(cls, ()))]
        return ranks

    def _distances(self, links: dict[Term, list[Term]]) -> dict[Term, int]:
        """The longest way up, or down, through undecided classes."""
        distances: dict[Term, int] = {}
        for cls in sorted(self.classes, key=self.rank.__getitem__, reverse=links is self._children):
            distances[cls] = max((distances[c] + 1 for c in links.get(cls, ()) if c in distances), default=0)
        return distances
