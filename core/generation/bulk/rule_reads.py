"""What a user's rules read around the nodes that they conclude something about, so that a chunk's view can have it."""

from collections.abc import Iterator, Sequence

from ...ontology import Ontology
from ...rdf.path_search import any_but, is_open
from ...rdf.paths import Step, steps_in
from ...rdf.terms import Term
from ...rdf.vocabulary import OWL, RDF
from ...store import Rule
from ...store.rule_plans import Branch, TriplePattern
from .template import NodeTemplate, Pairing


class RuleReads:
    """Each conclusion is written by the chunk that has its subject."""

    def __init__(self, rules: Sequence[Rule], ontology: Ontology) -> None:
        self._ontology = ontology
        self._steps: dict[Step, str] = {}  # each with a rule that takes it
        self._concluded: dict[Term, str] = {}
        self._unanchored = ""  # a rule that reads what no path from its subject leads to
        for rule in rules:
            self._concluded |= {predicate: rule.id for _, predicate, _ in rule.plan.template}
            for branch in rule.plan.branches:
                for subject in dict.fromkeys(subject for subject, _, _ in rule.plan.template):
                    self._follow(rule.id, branch, subject)
        chains = (
            link for _, head in ontology.graph.pairs(OWL.propertyChainAxiom) for link in ontology.graph.items(head)
        )
        read = {*(step.predicate for step in self._steps), *(chains if rules else ())}
        self.predicates = None if any(map(is_open, self._steps)) else frozenset(read)
        self.backwards = [step for step in self._steps if step.inverse]

    def _follow(self, rule: str, branch: Branch, subject: str) -> None:
        reached, left = {subject}, [source for source in branch.sources if isinstance(source, TriplePattern)]
        while found := next((p for p in left if p.subject in reached), None) or next(
            (p for p in left if p.object in reached), None
        ):
            left.remove(found)
            self._steps |= dict.fromkeys(self._taken(found, found.subject not in reached), rule)
            reached |= {end for end in (found.subject, found.object) if end.startswith("?")}
        if left or not subject.startswith("?") or subject not in branch.names:
            self._unanchored = self._unanchored or rule

    def _taken(self, pattern: TriplePattern, backwards: bool) -> Iterator[Step]:
        link = pattern.link
        if isinstance(link, str) and link.startswith("?"):
            yield any_but(inverse=backwards)
            return
        for step in [Step(link)] if isinstance(link, str) else steps_in(link):
            step = step.reversed() if backwards else step
            yield from (step, *([] if is_open(step) else self._ontology.narrower_steps(step)))

    def reads_everywhere(self, templates: Sequence[NodeTemplate]) -> str:
        """A rule that cannot be applied chunk by chunk: it goes back from a value, or along links not in view."""
        untracked = {RDF.type, *self._concluded}
        for template in templates:
            untracked |= {slot.predicate for slot in template.values}
            untracked |= {prop.predicate for prop in template.steered if not prop.link}
            untracked |= {
                k.predicate for k in template.all_links if not k.tracked and k.pairing is not Pairing.PARALLEL
            }
        lost = (self._steps[step] for step in self.backwards if is_open(step) or step.predicate in untracked)
        return self._unanchored or next(lost, "")
