"""Apply SWRL rules and keys to the named individuals of a completion graph, as DL-safe rules are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ...rdf.terms import Term
from . import built_ins
from .completion import EITHER, LABEL, LOGIC, SAME, CompletionGraph, Fact, link
from .normal_form import BOTTOM, DIFFERENT, TOP, HornRule

Atom = tuple[Any, ...]
Binding = dict[str, Term]


class RuleEngine:
    def __init__(self, graph: CompletionGraph) -> None:
        self._graph = graph
        self.unapplied: dict[int, None] = {}  # the rules that matched as far as they could be evaluated
        self._by_label: dict[int, list[tuple[HornRule, Atom]]] = defaultdict(list)
        self._by_role: dict[int, list[tuple[HornRule, Atom]]] = defaultdict(list)
        self._unconditional: list[HornRule] = []
        for rule in graph.form.rules:
            matched = [atom for atom in rule.body if atom[0] in ("type", "link")]
            bound = {term for atom in matched for term in _arguments(atom)}
            compared = (term for atom in rule.body if atom[0] in ("same", "different") for term in atom[1:])
            anything = [("type", term, TOP) for term in dict.fromkeys(compared) if term not in bound]
            rule = rule._replace(body=(*rule.body, *anything))
            for atom in (*matched, *anything):
                (self._by_label if atom[0] == "type" else self._by_role)[atom[2]].append((rule, atom))
            if not (matched or anything):
                self._unconditional.append(rule)

    def start(self) -> None:
        for rule in self._unconditional:
            self._join(rule, rule.body, {}, ())

    def expand(self, fact: Fact) -> None:
        """Fire each rule in every way that uses this fact."""
        x, kind, y = fact
        if kind == LABEL:
            starts = [(rule, atom, (x,)) for rule, atom in self._by_label.get(y, ())]
        elif kind > 0:
            ways = ((kind, (x, y)), (kind ^ 1, (y, x)))
            starts = [(rule, atom, ends) for role, ends in ways for rule, atom in self._by_role.get(role, ())]
        else:
            return
        for rule, atom, nodes in starts:
            if (binding := self._bound(rule, {}, atom, nodes)) is not None:
                self._join(rule, [other for other in rule.body if other is not atom], binding, (fact,))

    def _bound(self, rule: HornRule, binding: Binding, atom: Atom, nodes: Sequence[Term]) -> Binding | None:
        binding = dict(binding)
        for variable, node in zip(_arguments(atom), nodes, strict=True):
            is_unnamed = node[0] == "?" or (rule.is_key and node[0] == "_")
            if is_unnamed or node in self._graph.merged or binding.setdefault(variable, node) != node:
                return None
        return binding

    def _join(self, rule: HornRule, atoms: Sequence[Atom], binding: Binding, premises: tuple[Fact, ...]) -> None:
        self._graph.work += 1
        ready = [atom for atom in atoms if _is_ready(atom, binding)]
        if not ready:
            self._fire(rule, atoms, binding, premises)
            return
        atom = min(ready, key=lambda atom: _cost(atom, binding))
        rest = [other for other in atoms if other is not atom]
        for extended, facts in self._matches(rule, atom, binding):
            self._join(rule, rest, extended, premises + facts)

    def _matches(self, rule: HornRule, atom: Atom, binding: Binding) -> Iterator[tuple[Binding, tuple[Fact, ...]]]:
        graph = self._graph
        if atom[0] == "built-in":
            values = [binding.get(term, term) for term in _arguments(atom)]
            if values[0][0] != "?":
                if built_ins.passes(atom[1], values):
                    yield binding, ()
            elif (value := built_ins.result(atom[1], values[1:])) is not None:
                graph.add(graph.node(value), LABEL, TOP, (LOGIC,))
                yield binding | {values[0]: graph.node(value)}, ()
            return
        if atom[0] == "same":
            if binding[atom[1]] == binding[atom[2]]:
                yield binding, ()
            return
        if atom[0] == "link" and atom[1] not in binding:
            atom = ("link", atom[3], atom[2] ^ 1, atom[1])
        for x in [binding[atom[1]]] if atom[1] in binding else list(graph.labels):
            if atom[0] == "type":
                found = [((x,), (x, LABEL, atom[2]))] if graph.has(x, atom[2]) else []
            else:
                found = [((x, y), link(x, atom[2], y)) for y in graph.neighbours(x, atom[2])]
            for nodes, fact in found:
                if (extended := self._bound(rule, binding, atom, nodes)) is not None:
                    yield extended, (fact,)

    def _fire(self, rule: HornRule, left: Sequence[Atom], binding: Binding, premises: tuple[Fact, ...]) -> None:
        graph, reason = self._graph, (rule.axiom, *premises)
        pairs = [(binding[atom[1]], binding[atom[2]]) for atom in left if atom[0] == "different"]
        if any(x == y for x, y in pairs):
            return
        needed = (term for atom in rule.head for term in _arguments(atom))
        if len(pairs) < len(left) or any(term[0] == "?" and term not in binding for term in needed):
            self.unapplied[rule.axiom] = None
            return
        facts: list[Fact] = []
        for atom in rule.head:
            nodes = [binding.get(term) or graph.node(term) for term in _arguments(atom)]
            if atom[0] != "built-in":
                kind = atom[2] if atom[0] == "link" else {"type": LABEL, "same": SAME, "different": DIFFERENT}[atom[0]]
                facts.append((nodes[0], kind, atom[2] if atom[0] == "type" else nodes[1]))
            elif not (built_ins.is_test(atom[1]) or built_ins.is_function(atom[1])):
                self.unapplied[rule.axiom] = None
            elif not built_ins.passes(atom[1], nodes):
                facts.append(("?", LABEL, BOTTOM))
        if not rule.head:
            facts.append(("?", LABEL, BOTTOM))
        if pairs:
            # Nothing says that two names are two things: either the head holds, or two of them are one.
            graph.add(pairs[0][0], EITHER, (tuple(facts), *(((x, SAME, y),) for x, y in pairs)), reason)
            return
        for fact in facts:
            if fact[0] == "?":
                graph.clashes.append(reason)
            else:
                graph.add(*fact, reason)


def _arguments(atom: Atom) -> tuple[str, ...]:
    return {"type": atom[1:2], "link": atom[1::2], "built-in": atom[2:]}.get(atom[0], atom[1:])


def _is_ready(atom: Atom, binding: Binding) -> bool:
    """Whether an atom can be matched now. Inequalities wait for the head."""
    known = [term[0] != "?" or term in binding for term in _arguments(atom)]
    if atom[0] == "built-in":
        return bool(known) and (
            all(known[1:]) if built_ins.is_function(atom[1]) else built_ins.is_test(atom[1]) and all(known)
        )
    return atom[0] in ("type", "link") or (atom[0] == "same" and all(known))


def _cost(atom: Atom, binding: Binding) -> int:
    """Tests come first, then steps from a known node, then scans."""
    known = [term in binding for term in _arguments(atom)]
    return 0 if atom[0] == "built-in" or all(known) else 1 if any(known) else 2
