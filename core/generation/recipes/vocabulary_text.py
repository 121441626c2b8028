"""The vocabulary for a model that writes a recipe, with each property as the recipe's checks will hold it."""

from collections.abc import Iterable

from ...rdf.paths import Step
from ...rdf.terms import Term
from ..agents.vocabulary_text import Vocabulary
from ..job import Job
from ..solver.clash import Unsatisfiable
from ..solver.value_options import Need, options
from .constraints import GroupConstraints

_MOST_OPTIONS = 12
_MOST_MEMBERS = 30


class RecipeVocabulary(Vocabulary):
    """A planner is shown likely targets, which the solver may replace. A recipe needs those that are allowed."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._constraints = GroupConstraints(job.schema)

    def _line(self, cls: Term, detail: int, attributes: bool) -> str:
        lines = [line for line in super()._line(cls, detail, attributes).split("\n") if "  members:" not in line]
        members = self.job.hints.individuals.get(cls, ()) if detail and not self.taxonomy.children.get(cls) else ()
        return "\n".join([*lines, *([f"  members: {self._some(members, _MOST_MEMBERS, ', ')}"] if members else [])])

    def _properties(self, cls: Term, attributes: bool) -> list[str]:
        try:
            return [self._allowed(cls, step) for step in self._steps(cls)]
        except Unsatisfiable:
            return ["it can have no instance"]

    def _allowed(self, cls: Term, step: Step) -> str:
        demands = self._constraints.of((cls,), step)
        marks = ("!" if demands.least[0] else "") + ("" if demands.most and demands.most[0] <= 1 else "*")
        every = self._named(demands.needs)
        wished = (q.shape for prop in demands.constraints for q in prop.qualified if q.least)
        some = [self._named(options([shape])) for shape in wished]
        # "One must be a Function" says nothing beside "one must be a SensingFunction".
        narrowest = self.taxonomy.narrowest(terms[0] for terms in (every, *some) if len(terms) == 1)
        some = [terms for terms in some if terms not in ([], every) and (len(terms) > 1 or terms[0] in narrowest)]
        some += [[value] for prop in demands.constraints for value in prop.has_values]
        musts = ", one ".join(dict.fromkeys(self._some(terms, _MOST_OPTIONS, "|") for terms in some))
        leads = f" -> {self._some(every, _MOST_OPTIONS, '|')}" if every else ""
        return self.short(step.predicate) + marks + leads + (f" (one must be {musts})" if musts else "")

    def _named(self, needs: Iterable[Need]) -> list[Term]:
        named = (one.among or self.taxonomy.narrowest(one.classes)[:1] or (one.datatypes or ())[:1] for one in needs)
        return [*dict.fromkeys(term for terms in named for term in terms)]
