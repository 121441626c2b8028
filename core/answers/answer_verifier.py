"""Verify a model's final answer against the graph. One that fails is sent back once, with the reasons."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from ..graph.results import Results
from ..graph.sparql import select
from ..graph.typed_terms import Written, notation_of
from ..graph.unknown_terms import absent
from ..rdf.literals import value_of
from ..rdf.terms import Term, Triple
from ..store import Refused, Store
from .answer import truth
from .grounding import check_rows, check_vocabulary, is_named, is_on_topic, polarity, restriction_for, wording_problems
from .validity import AskedGraph, stated_validity

CHANCES = 2
_LONGEST_TEXT, _MOST_CLAIMS = 4000, 100

Stated = tuple[str, str, Written]


@dataclass
class Grounded:
    """An answer with all that it was found to rest on."""

    text: str
    query: str | None = None
    rows: Results | None = None
    claims: list[Triple] = field(default_factory=list)
    facts: list[Triple] = field(default_factory=list)
    outside: list[dict[str, Any]] = field(default_factory=list)
    cited: list[Term] = field(default_factory=list)
    values: list[Term] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)  # the validator's, if the answer is its verdict

    @property
    def substance(self) -> frozenset[Hashable]:
        """Equal for two answers that say the same in other words."""
        return frozenset((*map(value_of, self.values), *(found["id"] for found in self.outside)))


@dataclass
class AnswerVerifier:
    store: Store
    question: str
    max_rows: int
    timeout: float
    graph: AskedGraph
    earlier: str = ""  # the conversation, whose words the answer may use too

    seen_outside: dict[str, dict[str, Any]] = field(default_factory=dict)
    accepted: Grounded | None = None
    unknown: bool = False
    refusals: list[str] = field(default_factory=list)

    @property
    def done(self) -> bool:
        return bool(self.accepted) or self.unknown or len(self.refusals) >= CHANCES

    def verify(
        self,
        text: str,
        query: str | None,
        claims: Sequence[Stated],
        outside: Sequence[str],
        known: bool,
        valid: bool | None = None,
    ) -> None:
        """Accept a final answer, or raise InputError with all that is wrong with it."""
        if self.done:
            raise InputError("you have given your answer already.")
        if not known:
            self.unknown = True
            return
        answer = Grounded(text.strip(), (query or "").strip() or None)
        problems = [problem for claim in claims[:_MOST_CLAIMS] if (problem := self._claim(answer, claim))]
        problems += filter(None, [answer.query and self._query(answer, answer.query)])
        problems += (f"no lookup returned the id {key!r:.100}." for key in outside if key not in self.seen_outside)
        answer.outside = [self.seen_outside[key] for key in dict.fromkeys(outside) if key in self.seen_outside]
        problems += filter(None, [None if valid is None else self._verdict(answer, valid)])
        if not (answer.query or claims or outside or valid is not None):
            problems.append("the answer cites nothing. Give a query or claims, or set known to false.")
        if not 0 < len(answer.text) <= _LONGEST_TEXT or len(claims) > _MOST_CLAIMS:
            problems.append("give a short text, and for a long list a query instead of claims.")
        if problems := problems or self._wording(answer):
            self.refusals.append(" ".join(problems[:5]))
            raise InputError(self.refusals[-1])
        self.accepted = answer

    def _claim(self, answer: Grounded, stated: Stated) -> str | None:
        store = self.store
        try:
            with store.reading() as graph:
                triple = notation_of(store).triple(*stated)
                axiom, claim = restriction_for(graph, triple), store.check(*triple)
        except (InputError, Refused) as error:
            return str(error)
        if not axiom and claim.verdict != "grounded":
            written = " ".join(map(store.prefixes.shorten, triple))
            return " ".join([f"the claim {written} is {claim.verdict}: {claim.reason}", *absent(store, triple)])
        answer.claims.append(triple)
        answer.facts += [proof.triple for proof in claim.proof] if claim.verdict == "grounded" else axiom
        answer.cited += triple
        return None

    def _query(self, answer: Grounded, query: str) -> str | None:
        try:
            terms = check_vocabulary(self.store, query)
            rows = select(self.store, query, max_rows=self.max_rows, timeout=self.timeout)
            values = list(dict.fromkeys(row[name] for row in rows for name in rows.variables if name in row))
            with self.store.reading() as graph:
                check_rows(graph, query, values)
        except InputError as error:
            return str(error)
        if not terms:
            return "the query names no term of the graph."
        if rows.boolean is None and not values:
            return "the query gives no rows. Mend it, or set known to false."
        if rows.boolean is not None and polarity(answer.text) != rows.boolean:
            return f'the query gives {str(rows.boolean).lower()}, so begin with "{"Yes" if rows.boolean else "No"},".'
        answer.rows, answer.values = rows, values
        answer.cited += (*terms, *values)
        return None

    def _verdict(self, answer: Grounded, valid: bool) -> str | None:
        found = self.graph.validity
        answer.findings, answer.cited = found.findings, [*answer.cited, *found.nodes]
        if found.valid is None:
            return f"the validator gives no verdict, so set known to false. {' '.join(found.findings)}"
        if valid != found.valid or stated_validity(answer.text) not in (None, found.valid):
            return f"shacl_validator finds the data {'valid' if found.valid else 'not valid'}. Say that."
        if stated_validity(answer.text) is None:
            return 'say in your text that the data is "valid" or "not valid".'
        asked = stated_validity(self.question)
        if asked is not None and polarity(answer.text) not in (None, asked == valid):
            return f'begin with "{"Yes" if asked == valid else "No"},".'
        answer.values = [truth(valid)]
        return None

    def _wording(self, answer: Grounded) -> list[str]:
        more = [*(str(part) for found in answer.outside for part in found.values()), *answer.findings]
        more += ["SHACL OWL"] if answer.findings else []
        if answer.rows and answer.rows.rows:
            more.append(str(len(answer.rows.rows)))
        values = [] if answer.findings else answer.values
        findings = [*values, *(term for s, _, o in answer.claims for term in (s, o))]
        asked, stance = f"{self.question} {self.earlier}", polarity(answer.text)
        with self.store.reading() as graph:
            # Any model can copy a true line from the evidence. A query may rightly use other words than the question.
            if not (answer.query or answer.outside or answer.findings) and not is_on_topic(graph, asked, answer.cited):
                return ["your claims have nothing to do with the question. Give a query, or set known to false."]
            problems = wording_problems(graph, answer.text, self.question, answer.cited, findings, more)
            if problems and answer.rows and len(answer.rows.rows) > 1:
                problems.append(f"The query gives {len(answer.rows.rows):,} rows.")
            if stance is not None and not answer.findings:
                answer.values = [truth(stance)]
            elif not answer.values:
                spoken = [term for term in findings if is_named(graph, term, answer.text)]
                news = [term for term in spoken if not is_named(graph, term, self.question)]
                answer.values = news or spoken or [o for _, _, o in answer.claims]
        return problems
