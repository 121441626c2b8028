"""Runs CONSTRUCT rules and the built-in ones to a fixpoint, each round on what the round before added."""

from collections.abc import Collection, Iterator, Sequence
from hashlib import sha256
from itertools import product

from ..errors import InputError
from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple
from ..rdf.traversal import grouped
from .change import PackedReason
from .facts import Refused
from .reasoner import Reasoner
from .rule_plans import Bindings, Solution, premises, presets, solutions, solutions_with
from .rules import Rule, check_rules

# Limits on rules that make new values out of the values that they made, in one write.
MAX_GENERATIONS = 1000
FREE_FIRINGS, FIRINGS_PER_TRIPLE = 20_000, 10
MAX_LENGTH = 2000


def run_rules(reasoner: Reasoner, start: int, rules: Sequence[Rule], fresh: Sequence[Rule] = ()) -> None:
    """Draw all that follows from the triples after ``start``, and from the whole graph for the fresh rules."""
    for _ in _conclusions(reasoner, start, rules, fresh):
        pass


def rederived(graph: Graph, triples: Collection[Triple], rules: Sequence[Rule]) -> dict[Triple, PackedReason]:
    """Those of the triples that one firing of a rule concludes from the graph, each with its reason."""
    found: dict[Triple, PackedReason] = {}
    for rule in rules if triples else ():
        for branch, pattern in product(rule.plan.branches, rule.plan.template):
            fitting = ((presets(branch, pattern, triple), triple) for triple in triples if triple not in found)
            for given, sought in grouped(pair for pair in fitting if pair[0] is not None).items():
                waiting = set(sought)
                for bindings, trails in solutions_with(branch, graph, dict(given or ())):
                    for triple in filter(waiting.__contains__, _instantiate(rule, rule.plan.template, bindings)):
                        found[triple] = (rule.tag, *premises(trails))
                        waiting.remove(triple)
                    if not waiting:
                        break
    return found


def apply_rules(data: Graph, background: Graph, rules: Sequence[Rule]) -> list[Triple]:
    """What the rules conclude about the data, sorted. They see the closure of both graphs, as they would in a store.

    Left out is what either graph says already, and what follows from the background alone.
    """
    if not rules:
        return []
    check_rules(rules)
    reasoner = Reasoner()
    try:
        reasoner.tell(background, len(background))
        general = set(_conclusions(reasoner, 0, rules, rules))
        start = len(reasoner.order)
        reasoner.tell(data, len(background) + len(data))
        found = set(_conclusions(reasoner, start, rules, ())) - general
    except Refused as refusal:
        raise InputError(str(refusal)) from refusal
    return sorted(triple for triple in found if triple not in data and triple not in background)


def _conclusions(reasoner: Reasoner, start: int, rules: Sequence[Rule], fresh: Sequence[Rule]) -> Iterator[Triple]:
    if not rules:
        return
    graph = reasoner.closure
    guard = _RunawayGuard(rules, len(graph) if fresh else len(reasoner.order) - start)
    # Past this share of the graph, one search is quicker than one from each new triple. Later rounds never repeat it.
    is_bulk = 2 * (len(reasoner.order) - start) > len(graph)
    while fresh or start < len(reasoner.order):
        added = grouped((triple[1], triple) for triple in reasoner.since(start))
        start = len(reasoner.order)
        new: dict[Triple, PackedReason] = {}
        for rule in rules:
            plan, seeds = rule.plan, None if is_bulk or rule in fresh else added
            for solution in (each for branch in plan.branches for each in solutions(branch, graph, seeds)):
                concluded = list(_instantiate(rule, plan.template, solution[0]))
                if plan.invents:
                    guard.watch(rule, solution, concluded)
                for triple in concluded:
                    yield triple
                    if triple not in new and triple not in graph:
                        new[triple] = (rule.tag, *premises(solution[1]))
                        reasoner.check_size(rule.tag, triple[1], len(new))
        for triple, reason in new.items():
            reasoner.add(triple, reason)
        reasoner.settle()
        guard.trace(reasoner, start)
        fresh, is_bulk = (), False


def _instantiate(rule: Rule, template: Sequence[Triple], bindings: Bindings) -> Iterator[Triple]:
    """As in SPARQL, a triple with an unbound variable, or with a term where RDF allows none such, is left out."""

    def fill(slot: str) -> Term:
        if slot[0] != "_":
            return bindings.get(slot, "") if slot[0] == "?" else slot
        # The same values give the same node, or each round would make another.
        values = [bindings.get(name) for triple in template for name in triple if name[0] == "?"]
        return f"_:r{sha256(ascii((rule.id, slot, values)).encode()).hexdigest()[:20]}"

    for triple in template:
        s, p, o = map(fill, triple)
        if s[:1] in ("<", "_") and p[:1] == "<" and o:
            yield s, p, o


class _RunawayGuard:
    """Stops rules that invent values without end. A triple's generation counts the inventions it stands on."""

    def __init__(self, rules: Sequence[Rule], size: int) -> None:
        self._inventing_rules = {rule.tag for rule in rules if rule.plan.invents}
        self._generations: dict[Triple, int] = {}
        self._allowed = FREE_FIRINGS + FIRINGS_PER_TRIPLE * size
        self._fired = 0

    def trace(self, reasoner: Reasoner, start: int) -> None:
        for triple in reasoner.order[start:] if self._inventing_rules else ():
            rule, used = reasoner.reason(triple) or ("", ())
            if generation := self._generation(used) + (rule in self._inventing_rules):
                self._generations[triple] = generation

    def watch(self, rule: Rule, solution: Solution, concluded: Sequence[Triple]) -> None:
        generation = self._generation(premises(solution[1])) if self._generations else 0
        if generation < len(self._inventing_rules):
            return  # no rule need have fed itself yet
        self._fired += 1
        if generation >= MAX_GENERATIONS:
            excess = f"{MAX_GENERATIONS:,} times in a row"
        elif self._fired > self._allowed:
            excess = f"{self._allowed:,} times in one write"
        elif any(len(term) > MAX_LENGTH for triple in concluded for term in triple):
            excess = f"until one is over {MAX_LENGTH:,} characters long"
        else:
            return
        raise Refused([f"The rule {rule.tag} makes new values out of its own, {excess}. Add a FILTER that ends this."])

    def _generation(self, used: Sequence[Triple]) -> int:
        return max((self._generations.get(premise, 0) for premise in used), default=0)
