"""Proofs: why a triple holds, down to its sources. Nothing recurses, as a proof can be thousands of steps deep."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..rdf.terms import Term, Triple
from ..rdf.traversal import reachable
from .asserted_facts import AssertedFacts
from .facts import Source
from .reasoner import Reasoner


@dataclass(frozen=True, eq=False)
class Proof:
    """An asserted triple has sources, and an inferred one a rule and premises.

    One that was inferred and later also asserted has both, so repeating a fact does not hide what it rests on.
    """

    triple: Triple
    rule: str | None = None
    premises: tuple["Proof", ...] = field(default=(), repr=False)
    sources: tuple[Source, ...] = ()

    def steps(self) -> list["Proof"]:
        """This proof and all below it, each once."""
        return reachable([self], lambda step: step.premises)

    def rests_on(self) -> list[Source]:
        """The sources of every step."""
        return list(dict.fromkeys(source for step in self.steps() for source in step.sources))

    def unsupported_model_source(self) -> Term | None:
        """The source of the first step that only a model asserts, if there is one."""
        asserted = (step.sources for step in self.steps() if step.sources and not step.rule)
        return next((sources[0].source for sources in asserted if all(by == "model" for _, by, _ in sources)), None)

    def as_dict(self, shorten: Callable[[Term], str] = str) -> dict[str, Any]:
        """Flat, so that JSON can hold any depth: ``premises`` are the ``id`` values of entries in ``steps``."""
        steps = self.steps()
        ids = {step.triple: number for number, step in enumerate(steps)}

        def entry(step: Proof) -> dict[str, Any]:
            sources = [
                {"source": shorten(source), "by": by, "graph": graph and shorten(graph)}
                for source, by, graph in step.sources
            ]
            premises = [ids[premise.triple] for premise in step.premises]
            return {"triple": [*map(shorten, step.triple)], "rule": step.rule, "premises": premises, "sources": sources}

        return {**entry(self), "steps": [{"id": ids[step.triple], **entry(step)} for step in steps[1:]]}

    def lines(self, shorten: Callable[[Term], str] = str) -> Iterator[str]:
        """An indented tree, in which a premise is explained where it first appears."""
        waiting: list[tuple[Proof, int]] = [(self, 0)]
        explained = set()
        while waiting:
            step, depth = waiting.pop()
            notes = [f"asserted by a {by}, source {shorten(source)}" for source, by, _ in step.sources]
            if step.rule and step.triple in explained:
                notes.append("see above")
            elif step.rule:
                explained.add(step.triple)
                notes.append(f"inferred by {step.rule}")
                waiting += ((premise, depth + 1) for premise in reversed(step.premises))
            yield f"{'  ' * min(depth, 20)}{' '.join(map(shorten, step.triple))}  ({'; '.join(dict.fromkeys(notes))})"


class Claim(NamedTuple):
    verdict: Literal["grounded", "unknown", "contradicted"]
    proof: tuple[Proof, ...]
    reason: str


def prove(triple: Triple, reasoner: Reasoner, asserted: AssertedFacts) -> Proof:
    """The proof of a triple that holds."""
    done: dict[Triple, Proof] = {}
    waiting = [triple]
    while waiting:
        rule, premises = reasoner.reason(waiting[-1]) or (None, ())
        if missing := [premise for premise in premises if premise not in done]:
            waiting += missing
        elif (ready := waiting.pop()) not in done:
            done[ready] = Proof(ready, rule, tuple(done[premise] for premise in premises), asserted.sources(ready))
    return done[triple]
