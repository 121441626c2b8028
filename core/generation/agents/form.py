"""Ask a model for the values of a batch of nodes as a JSON form, and accept the answers that conform."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...rdf.graph import Graph, to_lines
from ...rdf.terms import Term, Triple, is_literal, local_name
from ...rdf.vocabulary import RDF, RDFS, SH
from ..draft import Draft, redescribe
from ..job import Job
from .fields import Field, UnfitError, fields_of, record_schema
from .plausibility import disorders
from .vocabulary_text import gist

_MOST_LINKS = 8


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
            key = self.name(node)
            self.nodes[key] = node
            self.open[key] = {self.short(field.predicate): field for field in fields_of(job, node, held)}
            if not relabel and node in self.things and "rdfs:label" in self.open[key]:
                self._take(key, {"rdfs:label": self.things[node].label})
        for link in () if relabel else job.plan.links:
            # A member of a code list that the plan chose is not open to choice again.
            node = job.layout.planned.get(link.subject)
            if node in self.changed and (triple := (node, link.predicate, link.object)) in data:
                self.open.get(self.name(node), {}).pop(self.short(link.predicate), None)
                self.authored.append(triple)
        self.problems.clear()
        self.open = {key: fields for key, fields in self.open.items() if fields}

    def name(self, node: Term) -> str:
        return local_name(node) if node.startswith((f"<{self.job.scope.base}", "_:")) else self.short(node)

    def schema(self, keys: Sequence[str]) -> dict[str, Any]:
        nodes = {key: record_schema({name: field.schema() for name, field in self.open[key].items()}) for key in keys}
        return {"title": "values"} | record_schema(nodes)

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

    def text(self, keys: Sequence[str]) -> str:
        return "\n".join(line for key in keys for line in self._entry(key))

    def _entry(self, key: str) -> Iterator[str]:
        node, data = self.nodes[key], self.data
        blank = {field.predicate for field in self.open[key].values()}
        yield f"{self._called(node)}, a {', '.join(map(self.short, data.objects(node, RDF.type))) or 'node'}"
        if node in self.things and self.things[node].note:
            yield f"  about it: {self.things[node].note}"
        fixed = [
            f"{self.short(p)} {self._called(o)}"
            for p, objects in data.about(node).items()
            if p not in (*blank, RDF.type, RDFS.label)
            for o in objects
        ]
        incoming = [f"{self._called(s)} {self.short(p)}" for p in data.all_predicates() for s in data.subjects(p, node)]
        for title, links in (("has", fixed), ("is the object of", incoming)):
            if links:
                yield f"  {title}: {'; '.join(links[:_MOST_LINKS])}{'; ...' if len(links) > _MOST_LINKS else ''}"
        for name, field in self.open[key].items():
            problem = self.problems.get((key, name))
            yield f"  fill {name} ({field.hint()})" + (f" - not accepted: {problem}" if problem else "")

    def _called(self, term: Term) -> str:
        if is_literal(term):
            return self.short(term)[:80]
        return self.name(term) + (f' "{self.things[term].label}"' if term in self.things else "")

    def take(self, answers: Mapping[str, Any]) -> None:
        """Accept the answers that conform and are plausible. The other fields stay open, each with its problem."""
        for key in list(self.open):
            answer = answers.get(key)
            self._take(key, answer if isinstance(answer, Mapping) else {})
        self.open = {key: fields for key, fields in self.open.items() if fields}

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
        if read and self._write(key, read):
            for name, values in read.items() if len(read) > 1 else ():
                self._write(key, {name: values})

    def _write(self, key: str, read: Mapping[str, tuple[Term, ...]]) -> bool:
        """Put values in, unless they break something. Says whether they did."""
        node, data, fields, validator = self.nodes[key], self.data, self.open[key], self.job.schema.validator
        before = data.triples(node)
        swaps = {
            (fields[name].predicate, old): new
            for name, values in read.items()
            for old, new in zip(fields[name].held, values, strict=True)
        }
        after = [(s, p, swaps.get((p, o), o)) for s, p, o in before]
        # A member of a code list needs its type written if the one that it replaces did.
        typing = [
            (new, RDF.type, cls)
            for (_, old), new in swaps.items()
            if self.job.layout.working.is_given(old)
            for cls in data.objects(old, RDF.type)
            if (new, RDF.type, cls) not in data
        ]
        watched = [node, *(s for p in data.all_predicates() for s in list(data.subjects(p, node))[:_MOST_LINKS])]
        known = {(v.focus, v.shape, v.component) for v in validator.validate(data, watched).violations}
        redescribe(data, {node: after})
        data.update(typing)
        new = [v for v in validator.validate(data, watched).violations if (v.focus, v.shape, v.component) not in known]
        placeholders = {(p, slot): value for p in data.about(node) for slot, value in self._slots(node, p)}
        if new or not self.job.describer.accepts(node, placeholders):
            for triple in typing:
                data.discard(*triple)
            redescribe(data, {node: before})
            problem = next(
                (v.message if v.component == SH.SPARQLConstraintComponent and v.message else v.problem for v in new),
                "it breaks a constraint",
            )
            self.problems |= {(key, name): problem for name in read}
            return True
        self.authored += [(node, p, value) for (p, _), value in swaps.items()]
        self.changed |= {s: None for s, _, _ in typing}
        for name in read:
            del fields[name]
        return False

    def _slots(self, node: Term, predicate: Term) -> list[tuple[Term, Term]]:
        slots = [placeholder for p, placeholder in self.job.describer.slots(node) if p == predicate]
        values = self.data.objects(node, predicate)
        return list(zip(slots, values, strict=True)) if len(slots) == len(values) else []

    def patch(self) -> Draft:
        return {node: to_lines(self.data.triples(node)) for node in self.changed}
