"""Which classes to give a node that a query leaves untyped, or that must lack a type."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from ...rdf.paths import TYPE, Step
from ...rdf.terms import Term, is_iri, local_name, text
from ...rdf.vocabulary import is_built_in
from ..solver.optional_properties import OptionalProperties
from .tree import QueryTriple, Select, is_variable, walk


class ClassChooser:
    def __init__(self, optionals: OptionalProperties, queries: Iterable[Select]) -> None:
        self.optionals, self.heuristics, self.hints = optionals, optionals.heuristics, optionals.hints
        self.taxonomy, self.rng = optionals.solver.contract.taxonomy, optionals.solver.rng
        # The classes that the queries themselves give to the nodes that take each step.
        self._typed: dict[Step, list[Term]] = defaultdict(list)
        for query in queries:
            patterns = [part for part in walk(query) if isinstance(part, QueryTriple)]
            for typing in (part for part in patterns if part.path == TYPE and part.object in self.hints.terms):
                for part in patterns:
                    if isinstance(part.path, Step) and part.path != TYPE and not is_variable(part.path.predicate):
                        ends = ((part.subject, part.path), (part.object, part.path.reversed()))
                        for step in (step for end, step in ends if end == typing.subject):
                            self._typed[step].append(typing.object)

    def implied(self, steps: Iterable[Step]) -> list[Term]:
        """The classes that a node is in by taking these steps."""
        needs = (self.optionals.demands.needs(None, step.reversed()) for step in steps)
        return [cls for each in needs if each for cls in each[0].classes if all(cls in n.classes for n in each)]

    def choose(
        self,
        steps: Sequence[Step],
        required: Sequence[Term],
        hinted: Sequence[Term],
        unlike: Collection[Term],
        turn: int,
    ) -> tuple[Term, ...]:
        """Classes under the required ones, by how many of the steps they are known for. Later turns take others."""
        above = self.taxonomy.ancestors
        required = self.taxonomy.narrowest([cls for cls in (*required, *self.implied(steps)) if not is_built_in(cls)])
        votes = Counter(cls for step in steps for cls in self._known_for(step)) + Counter(hinted)
        fitting = [cls for cls in dict.fromkeys((*required, *votes)) if all(kind in above(cls) for kind in required)]
        if turn or unlike:
            fitting += self.heuristics.concrete_below(tuple(required)) if required else ()
        if unlike:
            return self._other_than(unlike, required, fitting, votes)
        best = sorted(fitting, key=lambda cls: -sum(votes[kind] for kind in above(cls)))
        return (self.rng.choice(best) if turn else best[0],) if best else tuple(required)

    def named_by(self, node: Term, required: Sequence[Term]) -> list[Term]:
        """The class that an IRI such as .../GraduateCourse0 is named after."""
        above, name = self.taxonomy.ancestors, text(node).rstrip("/").rpartition("/")[2]
        found = []
        for cls in sorted(self.heuristics.wanted):
            at = re.search(rf"(?<![^\W\d_]){re.escape(local_name(cls))}(?![^\W\d_])", name, re.IGNORECASE)
            if at and all(kind in above(cls) for kind in required):
                found.append((at.start(), cls))
        return [min(found)[1]] if found else []

    def _known_for(self, step: Step) -> list[Term]:
        users = () if step.inverse else self.heuristics.users.get(step.predicate, ())
        expected = self.hints.expected(step.predicate, "range" if step.inverse else "domain")
        known = (*dict.fromkeys((*users, *expected)), *dict.fromkeys(self._typed[step]))
        return [cls for cls in known if is_iri(cls) and not is_built_in(cls) and not self._is_unfit(cls)]

    def _is_unfit(self, cls: Term) -> bool:
        return self.hints.ontology.is_retired(cls) or self.heuristics.is_enumerated(cls)

    def _other_than(
        self, unlike: Collection[Term], required: Sequence[Term], fitting: list[Term], votes: Counter[Term]
    ) -> tuple[Term, ...]:
        """A class that has the same properties, or else a sibling, or else a subclass, which only inference finds."""
        above, children = self.taxonomy.ancestors, self.taxonomy.children
        parents = [kind for cls in unlike for kind in self.taxonomy.parents.get(cls, ()) if not is_built_in(kind)]
        siblings = [sub for kind in parents for sub in sorted(children.get(kind, ())) if sub in self.heuristics.wanted]
        usable = (cls for cls in dict.fromkeys((*fitting, *siblings)) if cls not in unlike and not self._is_unfit(cls))
        options = [cls for cls in usable if all(kind in above(cls) for kind in required)]
        self.rng.shuffle(options)

        def rank(cls: Term) -> tuple[bool, int, bool]:
            is_below = any(kind in above(cls) for kind in unlike)
            return is_below, -sum(votes[kind] for kind in above(cls)), cls not in siblings

        return (min(options, key=rank),) if options else tuple(required)
