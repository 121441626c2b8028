"""Write questions about source terms into a prompt that shows each target term once, and parse the reply."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal

from ..budget import estimate_tokens
from ..rdf.terms import Term
from ..rdf.traversal import grouped
from .entities import Entity, EntitySet
from .judge_prompts import Prompt, Reply, answers_schema, described, json_lines, replies, word_of
from .phrases import can_match, family
from .questions import NO, NONE, YES, AlignmentQuestion, Judgement, Model
from .relations import BROAD, CLOSE, EXACT, NARROW, RELATED, relation_named

# How much of the target a request shows: all terms described, all names, or the candidates alone.
Extent = Literal["whole", "names", "candidates"]

_WORDS = {"exact": EXACT, "broader": BROAD, "narrower": NARROW, "close": CLOSE, "related": RELATED}
# The most tokens for showing the target: in one request, and in all of them together.
_MOST_TOKENS, _MOST_IN_ALL = 16_000, 120_000
_MOST_TERMS = 4_000
# Unless the whole target is, only so many of a question's candidates are described.
_DESCRIBED = 4


@dataclass(frozen=True)
class MatchPrompts:
    """Like the other prompts, it omits what the evidence expects of a question."""

    source: EntitySet
    target: EntitySet
    extent: Extent = "candidates"
    taken: Mapping[Term, Term] = field(default_factory=dict)  # target terms with a settled counterpart

    def widest(self, room: int, requests: int) -> "MatchPrompts":
        """With as much of the target as fits in half the room, and is worth repeating in so many requests."""
        limit, entities = min(room // 2, _MOST_TOKENS, _MOST_IN_ALL // max(requests, 1)), self.target.entities
        extent: Extent = "candidates"
        labels = grouped((_group(entity), entity.label) for entity in entities.values())
        if len(entities) <= _MOST_TERMS and max(estimate_tokens("; ".join(own)) for own in labels.values()) <= limit:
            fits = estimate_tokens(json_lines(self._listed(entity) for entity in entities.values())) <= limit
            extent = "whole" if fits else "names"
        return MatchPrompts(self.source, self.target, extent, self.taken)

    def scope(self) -> str:
        """What an answer depends on besides its own question."""
        labels = map(self.target.label, self.target.entities)
        return "" if self.extent == "candidates" else json.dumps([self.extent, *self.target.entities, *labels])

    def apart(self, questions: Sequence[AlignmentQuestion]) -> list[Sequence[AlignmentQuestion]]:
        """The questions that may share a request. One for classes need not list the names of properties."""
        if self.extent != "names":
            return [questions]
        return [*grouped((_group(self._entity(question)), question) for question in questions).values()]

    def key(self, question: AlignmentQuestion) -> str:
        brief = question.truth is not None
        offered = {entity.iri: self._listed(entity, brief) for entity in self._candidates(question)}
        return json.dumps([self._subject(question), offered])

    def prompt(self, questions: Sequence[AlignmentQuestion]) -> Prompt:
        # What stands around a term would give a probe's answer away.
        brief = all(question.truth is not None for question in questions)
        extent = "candidates" if brief else self.extent
        offered = [self._candidates(question) for question in questions]
        best = chain(*(own[: None if brief else _DESCRIBED] for own in offered))
        shown = {entity.iri: entity for entity in (self.target.entities.values() if extent == "whole" else best)}
        kinds = {_group(self._entity(question)) for question in questions} if extent == "names" else ()
        named = {iri: e for iri, e in self.target.entities.items() if _group(e) in kinds and iri not in shown}
        every = [*(shown | named | {entity.iri: entity for entity in chain(*offered)}).values()]
        names = _unique_names(every)
        listing = sorted(shown.values(), key=lambda entity: (_group(entity), names[entity.iri].casefold()))
        others = grouped((_group(entity), names[iri]) for iri, entity in named.items())
        asked = (
            {"id": id, "source": self._subject(q), "candidates": sorted(names[e.iri] for e in self._candidates(q))}
            for id, q in enumerate(questions, 1)
        )
        sections = {
            "target": json_lines(self._listed(entity, brief) | {"name": names[entity.iri]} for entity in listing),
            "other_target_names": json_lines({group: "; ".join(sorted(own))} for group, own in others.items()),
            "questions": json_lines(asked),
        }

        def read(at: int, entry: Mapping[str, Any]) -> str | None:
            return _code(entry, self._entity(questions[at]), offered[at] if extent == "candidates" else every, names)

        fields = {"term": {"type": "string"}, "relation": {"type": "string", "enum": [*_WORDS, NONE]}}
        schema = answers_schema(fields, len(questions))
        return Prompt(sections, schema, lambda value: replies(value, len(questions), read), extent != "candidates")

    def judgement(self, question: AlignmentQuestion, model: Model, reply: Reply) -> Judgement:
        """Its option says whether the model found the counterpart. For a probe, only the right one counts."""
        relation, _, term = reply[0].partition(" ")
        found = relation == question.relation and (question.truth != YES or term == question.object)
        return Judgement(question.id, model, YES if found else NO, reply[1], False, term, relation if term else "")

    def _entity(self, question: AlignmentQuestion) -> Entity:
        return (self.source if question.side == "source" else self.target).entities[question.subject]

    def _subject(self, question: AlignmentQuestion) -> dict[str, Any]:
        ontology = self.source if question.side == "source" else self.target
        return described(ontology, question.subject, bare=question.truth is not None, children=True)

    def _candidates(self, question: AlignmentQuestion) -> list[Entity]:
        """Those of a probe may be terms of the source."""
        terms = question.options or filter(None, [question.object])
        return [self.target.entities.get(term) or self.source.entities[term] for term in terms]

    def _listed(self, entity: Entity, brief: bool = False) -> dict[str, Any]:
        ontology = self.target if entity.iri in self.target.entities else self.source
        taken = None if brief else self.taken.get(entity.iri)
        return described(ontology, entity.iri, bare=brief) | ({"taken by": self.source.label(taken)} if taken else {})


def _group(entity: Entity) -> str:
    return "properties" if entity.kind.endswith("property") else "classes"


def _unique_names(entities: Iterable[Entity]) -> dict[Term, str]:
    """The name by which the model refers to each term. Namesakes are numbered."""
    names, used, counts = {}, set(), Counter[str]()
    for entity in entities:
        name = label = " ".join(entity.label.replace(";", ",").split())[:120]
        while (_group(entity), name.casefold()) in used:
            counts[label] += 1
            name = f"{label} #{counts[label] + 1}"
        used.add((_group(entity), name.casefold()))
        names[entity.iri] = name
    return names


def _code(entry: Mapping[str, Any], subject: Entity, allowed: list[Entity], names: Mapping[Term, str]) -> str | None:
    """An answer as it is cached: "none", or the relation and the term. None if it names nothing on offer."""
    word, name = word_of(entry.get("relation")), word_of(entry.get("term"))
    if word == NONE:
        return NONE
    relation = _WORDS.get(word) or relation_named(word)
    chosen = next((e for e in allowed if names[e.iri].casefold() == name and _group(e) == _group(subject)), None)
    if not (relation and chosen):
        return None
    # OWL has no axiom between an object property and a data property.
    return f"{relation if relation == RELATED or can_match(family(subject), family(chosen)) else CLOSE} {chosen.iri}"
