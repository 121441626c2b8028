"""An answer in the form that the graph gives out, whichever tier found it."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from ...core.ontology.declarations import is_own_term
from ...core.ontology.term_wording import term_in_words
from ...core.rdf.terms import Term, Triple, is_iri, text
from ...state.ask import AnswerFact, AskResult, Tier
from .resources import OpenWorkspace

MOST_FACTS, _MOST_STEPS = 200, 40


def unanswered(said: str = "") -> AskResult:
    lists: Any = {name: [] for name in ("evidence", "about", "values", "facts", "queries", "claims", "outside")}
    return AskResult(
        answer=said, answered=False, tier="none", reading="", candidates=[], confidence=None, notes=[], **lists
    )


def result_of(
    opened: OpenWorkspace,
    said: str,
    tier: Tier,
    about: Sequence[Term] = (),
    values: Sequence[Term] = (),
    facts: Sequence[Triple] = (),
    cited: Sequence[Term] = (),
) -> AskResult:
    facts = list(dict.fromkeys(facts))
    result = unanswered(said)
    result["answered"], result["tier"] = tier != "none", tier
    result["evidence"] = _addresses((*about, *values, *cited, *(term for fact in facts[:MOST_FACTS] for term in fact)))
    result["about"] = [text(term) for term in about if is_iri(term)]
    with opened.answerer.reading() as known:
        result["values"] = [
            {"value": text(v), "label": known.wording.name(v), "term": v} for v in dict.fromkeys(values)
        ]
    result["facts"] = [_fact(opened, fact) for fact in facts[:MOST_FACTS]]
    if len(facts) > MOST_FACTS:
        result["notes"].append(f"The answer rests on {len(facts):,} facts, of which the first {MOST_FACTS} are given.")
    return result


def noted(result: AskResult, *notes: str) -> AskResult:
    return {**result, "notes": [*result["notes"], *notes]}


def _addresses(terms: Iterable[Term]) -> list[str]:
    return [text(term) for term in dict.fromkeys(terms) if is_own_term(term)]


def _fact(opened: OpenWorkspace, triple: Triple) -> AnswerFact:
    store = opened.workspace.store
    proof = store.why(*triple)
    with store.reading() as graph:
        lines = list(proof.lines(partial(term_in_words, graph, store.prefixes))) if proof else []
    if len(lines) > _MOST_STEPS:
        lines[_MOST_STEPS:] = [f"and {len(lines) - _MOST_STEPS:,} more steps"]
    return {
        "text": opened.answerer.say(triple),
        "triple": list(triple),
        "inferred": not (proof and proof.sources),
        "sources": [{"source": text(source), "by": by} for source, by, _ in (proof.rests_on() if proof else ())],
        "proof": lines,
    }
