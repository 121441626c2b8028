"""A tableau's completion graph: labels, links and merges, each with its reason, closed under the rules with no choice.

A fact is (node, LABEL, expression), (node, SAME, node), (node, role, node) or (node, EITHER, alternatives). A node is
a term, or starts with "?" if it stands for something that has no name, and with '?"' if that is a data value.
"""

from collections import deque
from collections.abc import Hashable
from typing import Any

from ...rdf.literals import owl_value
from ...rdf.terms import Term
from .data_ranges import contains
from .normal_form import BOTTOM, DIFFERENT, TOP, NormalForm

LABEL, SAME, EITHER = -1, -2, -3
Fact = tuple[Term, int, Any]
# The source and then the premises. A source is the number of an axiom, LOGIC, or `choice(level)`.
Reason = tuple[Any, ...]
LOGIC = -1
_NONE: dict = {}
NEEDS_CHOICE = ("or", "some", "min", "max", "one")


def choice(level: int) -> int:
    return -2 - level


def is_value(node: Term) -> bool:
    return node.startswith(('"', '?"'))


class CompletionGraph:
    def __init__(self, form: NormalForm) -> None:
        self.form = form
        self.reasons: dict[Fact, Reason] = {}  # in the order added, so the newest can be taken back
        self.labels: dict[Term, set[int]] = {}
        self.links: dict[Term, dict[int, dict[Term, None]]] = {}
        self.merged: dict[Term, tuple[Term, Fact]] = {}  # the node that took its place, and why
        self.queue: deque[Fact] = deque()  # facts whose consequences are not drawn yet
        self.clashes: list[Reason] = []
        self.open: list[Fact] = []  # facts that may need a choice
        self.work = 0
        self._literals: dict[Hashable, Term] = {}
        self._nominals: dict[Term, list[int]] = {}
        for individual, numbers in form.nominals.items():
            self._nominals.setdefault(self.node(individual), []).extend(numbers)

    def node(self, term: Term) -> Term:
        """One node stands for all literals of one value."""
        return self._literals.setdefault(owl_value(term), term) if term[0] == '"' else term

    def current(self, node: Term) -> tuple[Term, list[Fact]]:
        """The node that stands for this one after all merges, and those merges."""
        merges = []
        while node in self.merged:
            node, why = self.merged[node]
            merges.append(why)
        return node, merges

    def neighbours(self, node: Term, role: int) -> list[Term]:
        return [other for other in self.links[node].get(role, _NONE) if other not in self.merged]

    def has(self, node: Term, expression: int) -> bool:
        return expression == TOP or expression in self.labels[node]

    def add(self, x: Term, kind: int, y: Any, reason: Reason) -> None:
        if x in self.merged:
            x, merges = self.current(x)
            reason += tuple(merges)
        if kind != LABEL and kind != EITHER:
            if y in self.merged:
                y, merges = self.current(y)
                reason += tuple(merges)
            if kind == SAME and x == y:
                return
            if y not in self.labels:
                self._create(y, reason)
        if x not in self.labels:
            self._create(x, reason)
        fact = link(x, kind, y) if kind >= 0 else (x, kind, y)
        if fact in self.reasons:
            return
        self.reasons[fact] = reason
        self.queue.append(fact)
        self.work += 1
        if kind == LABEL:
            self.labels[x].add(y)
        elif kind >= 0:
            self.links[x].setdefault(kind, {})[y] = None
            self.links[y].setdefault(kind ^ 1, {})[x] = None

    def add_choice(self, x: Term, expression: int) -> None:
        """Have the search decide whether a node is in an expression or in its complement."""
        options = (((x, LABEL, expression),), ((x, LABEL, self.form.negation(expression)),))
        self.add(x, EITHER, options, (LOGIC, (x, LABEL, TOP)))

    def undo(self, size: int) -> None:
        """Take back all but the first `size` facts."""
        self.queue.clear()
        self.clashes.clear()
        while len(self.reasons) > size:
            fact, _ = self.reasons.popitem()
            x, kind, y = fact
            if kind == LABEL and y == TOP:
                del self.labels[x], self.links[x]
            elif kind == LABEL:
                self.labels[x].discard(y)
            elif kind == SAME:
                for node in (x, y):
                    if self.merged.get(node, (node, None))[1] == fact:
                        del self.merged[node]
            elif kind >= 0:
                del self.links[x][kind][y], self.links[y][kind ^ 1][x]

    def sources(self, reason: Reason) -> set[int]:
        """The axioms and choices that a reason rests on."""
        found, seen, reasons = set(), set(), [reason]
        while reasons:
            source, *premises = reasons.pop()
            found.add(source)
            for premise in premises:
                if premise not in seen:
                    seen.add(premise)
                    reasons.append(self.reasons[premise])
        self.work += len(seen)
        return found - {LOGIC}

    def expand(self, fact: Fact) -> None:
        """Draw the consequences of one fact."""
        x, kind, y = fact
        if kind == SAME:
            self._merge(fact)
        elif kind == EITHER:
            self.open.append(fact)
        elif x in self.merged:
            return
        elif kind == LABEL:
            self._apply_axioms(fact)
            self._take_apart(fact)
            self._put_together(fact)
        elif kind == DIFFERENT:
            if x == y:
                self.clashes.append((LOGIC, fact))
        elif y not in self.merged:
            self._follow(x, kind, y, fact)
            self._follow(y, kind ^ 1, x, fact)

    def _create(self, node: Term, reason: Reason) -> None:
        """What has a name exists whatever is said of it."""
        self.labels[node], self.links[node] = set(), {}
        self.add(node, LABEL, TOP, reason if node[0] == "?" else (LOGIC,))
        for number in self._nominals.get(node, ()):
            self.add(node, LABEL, number, (LOGIC,))
        if node[0] == '"':
            for number in self.form.data_ranges:
                if contains(self.form.forms[number], node):
                    self.add(node, LABEL, number, (LOGIC,))

    def _apply_axioms(self, fact: Fact) -> None:
        x, _, number = fact
        if number == TOP and is_value(x):
            return  # an axiom about owl:Thing says nothing of literals
        if number == BOTTOM:
            self.clashes.append((LOGIC, fact))
        for wider, axiom in self.form.superclasses.get(number, ()):
            self.add(x, LABEL, wider, (axiom, fact))
        for group, axiom in self.form.disjoint.get(number, ()):
            for other in group & self.labels[x]:
                if other != number:
                    self.clashes.append((axiom, fact, (x, LABEL, other)))

    def _take_apart(self, fact: Fact) -> None:
        x, _, number = fact
        form = self.form.forms[number]
        word = form[0]
        if word == "and":
            for operand in form[1:]:
                self.add(x, LABEL, operand, (LOGIC, fact))
        elif word == "only":
            for y in self.neighbours(x, form[1]):
                self.add(y, LABEL, form[2], (LOGIC, fact, link(x, form[1], y)))
        elif word == "self":
            self.add(x, form[1], x, (LOGIC, fact))
        elif word == "one" and len(form) == 2:
            self.add(x, SAME, self.node(form[1]), (LOGIC, fact))
        elif word == "some" and len(filler := self.form.forms[form[2]]) == 2 and filler[0] == "one":
            self.add(x, form[1], self.node(filler[1]), (LOGIC, fact))
        elif word in NEEDS_CHOICE:
            self.open.append(fact)
        elif word == "data" and x[0] == '"' and contains(form, x) is False:
            self.clashes.append((LOGIC, fact))

    def _put_together(self, fact: Fact) -> None:
        x, _, number = fact
        for whole in self.form.containing.get(number, ()) if number != TOP or not is_value(x) else ():
            form = self.form.forms[whole]
            if form[0] == "or":
                self.add(x, LABEL, whole, (LOGIC, fact))
            elif form[0] == "and":
                if self.labels[x].issuperset(form[1:]):
                    self.add(x, LABEL, whole, (LOGIC, *((x, LABEL, operand) for operand in form[1:])))
            elif number != TOP and form[1] ^ 1 in self.links[x]:
                for y in self.neighbours(x, form[1] ^ 1):
                    self.add(y, LABEL, whole, (LOGIC, fact, link(y, form[1], x)))

    def _follow(self, x: Term, role: int, y: Term, fact: Fact) -> None:
        index, forms = self.form, self.form.forms
        for above, axiom in index.superroles.get(role, ()):
            self.add(x, above, y, (axiom, fact))
        for number in index.asked_of_role.get(role, ()):
            if forms[number][0] == "self":
                if x == y:
                    self.add(x, LABEL, number, (LOGIC, fact))
            elif (filler := forms[number][2]) == TOP:
                self.add(x, LABEL, number, (LOGIC, fact))
            elif filler in self.labels[y]:
                self.add(x, LABEL, number, (LOGIC, fact, (y, LABEL, filler)))
        if role in index.limits:
            for number in index.limits[role] & self.labels[x]:
                if forms[number][0] == "only":
                    self.add(y, LABEL, forms[number][2], (LOGIC, fact, (x, LABEL, number)))
                else:
                    self.open.append((x, LABEL, number))
        for second, whole, axiom in index.chains.get(role, ()):
            for z in self.neighbours(y, second):
                if z not in self.links[x].get(whole, _NONE):
                    self.add(x, whole, z, (axiom, fact, link(y, second, z)))
        for other, axiom in index.disjoint_roles.get(role, ()):
            if y in self.links[x].get(other, _NONE):
                self.clashes.append((axiom, fact, link(x, other, y)))

    def _merge(self, fact: Fact) -> None:
        x, _, y = fact
        if x in self.merged or y in self.merged:
            self.add(x, SAME, y, (LOGIC, fact))
            return
        if x[0] == y[0] == '"':
            self.clashes.append((LOGIC, fact))
            return
        # A literal stays before a name, a name before a node without one, and otherwise the one with more links.
        kept, gone = sorted((x, y), key=lambda n: ('"<_?'.index(n[0]), -sum(map(len, self.links[n].values()))))
        # To move the links of a node that many point at is slow, so a merge that is sure to fail is not begun.
        for number in self.labels[gone]:
            for group, axiom in self.form.disjoint.get(number, ()):
                for other in (group & self.labels[kept]) - {number}:
                    self.clashes.append((axiom, fact, (gone, LABEL, number), (kept, LABEL, other)))
                    return
        self.merged[gone] = (kept, fact)
        for number in sorted(self.labels[gone]):
            self.add(kept, LABEL, number, (LOGIC, fact, (gone, LABEL, number)))
        for role, others in list(self.links[gone].items()):
            for other in list(others):
                self.add(gone, role, other, (LOGIC, link(gone, role, other)))


def link(x: Term, role: int, y: Term) -> Fact:
    """A link is kept in the direction of its property."""
    return (y, role ^ 1, x) if role & 1 else (x, role, y)
