"""Ask a model for the values and links of a batch of nodes as a JSON form, and accept the answers that conform."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from ...rdf.graph import Graph, to_lines
from ...rdf.paths import Step
from ...rdf.terms import Term, Triple, is_literal, local_name
from ...rdf.vocabulary import RDF, RDFS, SH
from ..draft import Draft, redescribe
from ..job import Job
from .deletion import incoming, why_kept
from .fields import Field, UnfitError, record_schema
from .open_fields import fields_of, name_of
from .plausibility import disorders
from .vocabulary_text import gist

_MOST_LINKS, _MOST_SOURCES, _MOST_OTHERS = 8, 4, 24
_NAMING = re.compile(r"(?i)(has )?(pref(erred)? |full )?(name|title|label)")
# A reply that declines more than this share of at least so many optional things has not judged them.
_MOST_DECLINED, _ENOUGH_TO_TELL = 0.9, 6

Values = Mapping[str, tuple[Term, ...]]


class Form:
    """Changes `data`, a private copy of the draft, as answers are accepted."""

    def __init__(self, job: Job, data: Graph, nodes: Sequence[Term], relabel: bool = False) -> None:
        self.job, self.data, self.short = job, data, job.prefixes.shorten
        self.things = job.things
        self.authored: list[Triple] = []
        self.changed = dict.fromkeys(nodes)
        self.problems: dict[tuple[str, str], str] = {}
        # By the names that the model sees: node, then property.
        self.nodes: dict[str, Term] = {}
        self.open: dict[str, dict[str, Field]] = {}
        for node in nodes:
            held = {p: list(objects) for p, objects in data.about(node).items()}
            key = name_of(job, node)
            self.nodes[key] = node
            self.open[key] = {self.short(field.predicate): field for field in fields_of(job, node, held)}
            if not relabel and "rdfs:label" in self.open[key]:
                self._settle_label(key)
        self.authored += (t for t in job.layout.planned_links if t[0] in self.changed and t in data and not relabel)
        self.problems.clear()
        self.open = {key: fields for key, fields in self.open.items() if fields}
        # A node can go only with each one that requires it, or once that has another target.
        here = set(self.nodes.values())
        free = (key for key in self.open if not why_kept(job, self.nodes[key]))
        self.deletable = {key for key in free if here.issuperset(self._required_by(key))}

    def _required_by(self, key: str) -> list[Term]:
        layout, links = self.job.layout, incoming(self.data, self.nodes[key])
        demands = layout.optionals.demands
        return [
            s
            for s, p, o in links
            if layout.origin((s, p, o)) == "required" and any(prop.floor for prop in demands.constraints(s, Step(p)))
        ]

    def _need(self, key: str) -> str:
        if key not in self.deletable:
            return ""
        names = [name_of(self.job, node) for node in dict.fromkeys(self._required_by(key))]
        return f" (required while {', '.join(names[:_MOST_SOURCES])} links to it)" if names else " (optional)"

    def _settle_label(self, key: str) -> None:
        """Ask for no label that the plan gives, or that would only repeat a title or a name."""
        thing, fields = self.things.get(self.nodes[key]), self.open[key]
        label, others = fields["rdfs:label"], (field for name, field in fields.items() if name != "rdfs:label")
        is_named = any(field.least and field.slots and _NAMING.fullmatch(field.slots[0][1].name) for field in others)
        if is_named and not label.least and (label.most > 1 or not thing):
            self._take(key, {"rdfs:label": None})
        # In several languages, the model gives the label in each.
        elif thing and (label.most == 1 or thing.iri):
            tag = f"@{label.languages[0]}" if label.languages and not thing.iri else ""
            self._take(key, {"rdfs:label": thing.label + tag})

    def schema(self, keys: Sequence[str]) -> dict[str, Any]:
        def record(key: str) -> dict[str, Any]:
            members = record_schema({name: field.schema() for name, field in self.open[key].items()})
            return members | {"type": ["object", "null"]} if key in self.deletable else members

        return {"title": "values"} | record_schema({key: record(key) for key in keys})

    def definitions(self, keys: Sequence[str]) -> str:
        """What the classes and properties on these nodes mean, each once."""
        hints = self.job.hints
        meanings = {cls: hints.definition(cls) for key in keys for cls in self.data.objects(self.nodes[key], RDF.type)}
        for field in (field for key in keys for field in self.open[key].values()):
            meanings[field.predicate] = (
                field.slots[0][1].description if field.slots else hints.definition(field.predicate)
            )
        opaque = {term for term in meanings if not any(map(str.isalpha, local_name(term)[-3:]))}
        lines = (
            f"{self.short(t)}: {f'({hints.name(t)}) ' if t in opaque else ''}{gist(m)}"
            for t, m in meanings.items()
            if m or t in opaque
        )
        return "\n".join(lines)

    def targets(self, keys: Sequence[str]) -> str:
        """The plan's things that these nodes' links could lead to, and that are not among them."""
        options = (option for key in keys for field in self.open[key].values() for option in field.options.values())
        named = (node for node in dict.fromkeys(options) if node in self.things and name_of(self.job, node) not in keys)
        return "\n".join(map(self._called, named))

    def text(self, keys: Sequence[str]) -> str:
        return "\n".join(line for key in keys for line in self._entry(key))

    def _entry(self, key: str) -> Iterator[str]:
        node, data = self.nodes[key], self.data
        asked = {(field.predicate, value) for field in self.open[key].values() for value in field.held}
        classes = ", ".join(map(self.short, data.objects(node, RDF.type))) or "node"
        yield f"{self._called(node)}, a {classes}{self._need(key)}"
        if problem := self.problems.get((key, "")):
            yield f"  not accepted: {problem}"
        if node in self.things and self.things[node].note:
            yield f"  about it: {self.things[node].note}"
        fixed = [
            f"{self.short(p)} {self._called(o)}"
            for _, p, o in data.triples(node)
            if p not in (RDF.type, RDFS.label) and (p, o) not in asked
        ]
        sources = [f"{self._called(s)} {self.short(p)}" for s, p, _ in incoming(data, node)]
        for title, links, most in (("has", fixed, _MOST_LINKS), ("is the object of", sources, _MOST_SOURCES)):
            if links:
                yield f"  {title}: {'; '.join(links[:most])}{'; ...' if len(links) > most else ''}"
        for name, field in self.open[key].items():
            problem = self.problems.get((key, name))
            yield f"  fill {name} ({field.hint()})" + (f" - not accepted: {problem}" if problem else "")

    def _called(self, term: Term) -> str:
        if is_literal(term):
            return self.short(term)[:80]
        label = self.things[term].label if term in self.things else self.job.hints.given_names.get(term)
        return name_of(self.job, term) + (f' "{label}"' if label else "")

    def take(self, answers: Mapping[str, Any]) -> None:
        """Accept the answers that conform and are plausible. The other fields stay open, each with its problem."""
        answers = self._judged({key: answers[key] for key in self.open if key in answers})
        for key, answer in answers.items():
            self._take(key, answer if isinstance(answer, Mapping) else {})
        # After the links, since a node that was required may no longer be.
        unwanted = [key for key, answer in answers.items() if answer is None and key in self.deletable]
        if len(unwanted) < 2 or not self._delete(unwanted):
            for key in unwanted:
                self._delete([key])
        self.open = {key: fields for key, fields in self.open.items() if fields}

    def _judged(self, answers: Mapping[str, Any]) -> Mapping[str, Any]:
        """The answers, without their refusals if there is hardly anything else: a weak model writes null everywhere."""
        given = [
            answer.get(name, "") if isinstance(answer, Mapping) else answer
            for key, answer in answers.items()
            for name, field in self.open[key].items()
            if not field.least or key in self.deletable
        ]
        if len(given) < _ENOUGH_TO_TELL or sum(one in (None, []) for one in given) <= _MOST_DECLINED * len(given):
            return answers
        self.problems |= {(key, ""): "leave out only what does not fit the scenario" for key in [*answers][:1]}
        records = {key: answer for key, answer in answers.items() if isinstance(answer, Mapping)}
        return {key: {name: v for name, v in answer.items() if v not in (None, [])} for key, answer in records.items()}

    def _take(self, key: str, answers: Mapping[str, Any]) -> None:
        node, fields = self.nodes[key], self.open[key]
        read: dict[str, tuple[Term, ...]] = {}
        for name in (name for name in fields if name in answers):
            try:
                read[name] = fields[name].read(answers[name], self.job.plan.language)
            except UnfitError as error:
                self.problems[key, name] = str(error)
        proposed = {p: list(values) for p, values in self.data.about(node).items()}
        proposed |= {fields[name].predicate: list(values) for name, values in read.items()}
        for pair in disorders(proposed):
            for name in map(self.short, pair):
                if read.pop(name, None):
                    self.problems[key, name] = f"{self.short(pair[0])} must not come after {self.short(pair[1])}"
        if read and not self._write(key, read):
            for name, values in read.items() if len(read) > 1 else ():
                self._write(key, {name: values})

    def _write(self, key: str, read: Values) -> bool:
        """Put values in, unless they break something. Says whether they went in."""
        node, data, fields, job = self.nodes[key], self.data, self.open[key], self.job
        old = [(node, fields[name].predicate, value) for name in read for value in fields[name].held]
        new = [(node, fields[name].predicate, value) for name, values in read.items() for value in values]
        # A code that the data does not describe yet needs its type written, if the one that it replaces did.
        typing = [
            (value, RDF.type, cls)
            for name, values in read.items()
            for value in values
            if fields[name].options and not is_literal(value) and not data.about(value)
            for cls in data.objects(fields[name].held[0], RDF.type)
        ]
        swaps = {
            (fields[name].predicate, placeholder): value
            for name, values in read.items()
            for (placeholder, _), value in zip(fields[name].slots, values, strict=False)
        }
        others = {(p, slot): value for p in data.about(node) for slot, value in self._slots(node, p)}
        problem = "it breaks a constraint"
        if not job.describer.accepts(node, others | swaps) or (problem := self._change(old, [*new, *typing])):
            self.problems |= {(key, name): problem for name in read}
            return False
        self.authored += new
        self.changed |= {s: None for s, _, _ in typing}
        for name in read:
            del fields[name]
        return True

    def _delete(self, keys: Collection[str]) -> bool:
        nodes = [self.nodes[key] for key in keys]
        gone = [triple for node in nodes for triple in (*self.data.triples(node), *incoming(self.data, node))]
        if problem := self._change(gone, []):
            self.problems |= {(key, ""): f"it cannot be left out: {problem}" for key in keys if len(keys) == 1}
            self.deletable -= set(keys) if len(keys) == 1 else set()
            return False
        self.open |= {key: {} for key in keys}
        return True

    def _change(self, old: Sequence[Triple], new: Sequence[Triple]) -> str:
        """Make a change, or else say which constraint it would break."""
        data, validator = self.data, self.job.schema.validator
        old, new = [t for t in old if t in data and t not in new], [t for t in new if t not in data]
        subjects = dict.fromkeys(s for s, _, _ in (*old, *new))
        ends = (o for _, p, o in (*old, *new) if p != RDF.type and data.about(o))
        sources = (s for node in subjects for s, _, _ in incoming(data, node)[:_MOST_OTHERS])
        watched = [*dict.fromkeys((*subjects, *ends, *sources))]
        known = {(v.focus, v.shape, v.component) for v in validator.validate(data, watched).violations}
        before = {node: data.triples(node) for node in subjects}
        redescribe(
            data, {node: _replaced(triples, old, [t for t in new if t[0] == node]) for node, triples in before.items()}
        )
        found = [
            v for v in validator.validate(data, watched).violations if (v.focus, v.shape, v.component) not in known
        ]
        # A warning that something is missing is no reason to keep what the model finds false.
        found = [v for v in found if v.severity == SH.Violation or v.component != SH.MinCountConstraintComponent]
        if not found:
            return ""
        redescribe(data, before)
        said = found[0].message if found[0].component == SH.SPARQLConstraintComponent else ""
        return said or found[0].problem

    def _slots(self, node: Term, predicate: Term) -> list[tuple[Term, Term]]:
        slots = [placeholder for p, placeholder in self.job.describer.slots(node) if p == predicate]
        values = self.data.objects(node, predicate)
        return list(zip(slots, values, strict=True)) if len(slots) == len(values) else []

    def patch(self) -> Draft:
        return {node: to_lines(self.data.triples(node)) for node in self.changed}


def _replaced(triples: Sequence[Triple], old: Collection[Triple], new: Sequence[Triple]) -> list[Triple]:
    """A node's triples after a change, with its properties in the order that they had."""
    places = {p: at for at, p in enumerate(dict.fromkeys(p for _, p, _ in (*triples, *new)))}
    return sorted((*(triple for triple in triples if triple not in old), *new), key=lambda triple: places[triple[1]])
