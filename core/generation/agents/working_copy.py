"""An agent's private copy of the draft. Every edit is parsed and checked before it changes anything."""

from collections.abc import Collection, Iterable, Sequence

from ...errors import InputError
from ...rdf.graph import Graph, to_lines
from ...rdf.literals import well_formed
from ...rdf.parse import LOCAL_BASE
from ...rdf.terms import Term, Triple, is_blank, is_iri, is_literal, text
from ...rdf.traversal import reachable
from ...rdf.vocabulary import RDF, RDFS, SH
from ...rdf.write import serialise
from ...shapes.draft_graph import DraftGraph, named
from ...shapes.verdict import Verdict
from ...store import Fact, Store
from ..draft import Draft, redescribe
from ..job import Job
from ..report import unmet_counts
from .deletion import incoming, why_kept
from .open_fields import has_echo
from .outside_iris import may_describe
from .tool_values import absurd, retyped

_ALWAYS_ALLOWED = (RDF.type, RDFS.label, RDFS.comment, RDF.first, RDF.rest)
MOST_NEW_TRIPLES = 2000


class WorkingCopy(DraftGraph):
    def __init__(self, job: Job, data: Graph, own: Collection[Term] | None = None, scope: str = "m") -> None:
        """An agent may change the nodes in `own`, or any if that is None, and make new ones."""
        super().__init__(data, job.prefixes.namespaces, scope)
        self.job, self.own, self.original = job, own, Graph(data)
        self._lines: list[str] | None = None
        self._store: Store | None = None

    def turtle(self, nodes: Iterable[Term]) -> str:
        """Without prefix declarations: an agent never has to write those."""
        triples = ((named(s), p, named(o)) for s in nodes for s, p, o in self.data.triples(s))
        written = serialise(triples, "turtle", self.namespaces)
        return "\n".join(line for line in written.split("\n") if not line.startswith("@prefix ")).strip()

    @property
    def lines(self) -> list[str]:
        """The whole draft as a file. An edit by line keeps the agent's own text, so that numbers stay predictable."""
        if self._lines is None:
            self._lines = self.turtle(list(self.data.all_subjects())).split("\n")
        return self._lines

    def excerpt(self, start: int, most: int, *, numbered: bool = True) -> str:
        """Whole lines from `start`, within a number of characters, and what follows them."""
        shown, lines = [], self.lines
        for number in range(start, len(lines) + 1):
            if line := lines[number - 1].strip():
                most -= len(line := (f"{number} {line}" if numbered else line)[:1500]) + 1
                if most < 0 and shown:
                    return "\n".join([*shown, f"(Lines {number} to {len(lines)} follow.)"])
                shown.append(line)
        return "\n".join(shown)

    def rewrite(self, lines: list[str]) -> tuple[int, int]:
        """Make the draft what this file says."""
        counts = self.change(list(self.data), self.read("\n".join(lines)))
        self._lines = lines
        return counts

    def change(self, removed: Sequence[Triple], added: Sequence[Triple]) -> tuple[int, int]:
        added = [(s, p, retyped((s, p, o), self.original)) for s, p, o in added]
        kept = set(added)
        gone = [triple for triple in dict.fromkeys(removed) if triple in self.data and triple not in kept]
        new = [triple for triple in dict.fromkeys(added) if triple not in self.data]
        if len(self.data) + len(new) - len(gone) > len(self.original) + MOST_NEW_TRIPLES:
            raise InputError(f"an agent may add at most {MOST_NEW_TRIPLES} triples.")
        problems = [*filter(None, map(self._unwritable, new)), *filter(None, map(self._irremovable, gone))]
        if problems:
            raise InputError("nothing was changed. " + " ".join(list(dict.fromkeys(problems))[:6]))
        for triple in gone:
            self.data.discard(*triple)
        self.data.update(new)
        self._lines = self._store = None
        return len(gone), len(new)

    def remove(self, *pattern: str | None) -> tuple[int, int]:
        """A subject alone deletes the node, with the links to it."""
        if any(pattern[1:]) or not (triples := self.matching(*pattern)) or not pattern[0]:
            return super().remove(*pattern)
        node = triples[0][0]
        if problem := self._foreign(node):
            raise InputError(problem)
        if reason := why_kept(self.job, node):
            raise InputError(f"{self.shown(node)} cannot be deleted: {reason}. Change its values and links.")
        gone = dict.fromkeys((*triples, *incoming(self.data, node)))
        for triple in gone:
            self.data.discard(*triple)
        self._lines = self._store = None
        return len(gone), 0

    def _foreign(self, node: Term) -> str | None:
        if self.own is not None and node not in self.own and self.original.about(node):
            return f"{self.shown(node)} belongs to another worker: you may link to it, but not change it."
        return None

    def _unwritable(self, triple: Triple) -> str | None:
        s, p, o = triple
        job = self.job
        if p not in job.hints.terms and p not in _ALWAYS_ALLOWED and p not in self.original.all_predicates():
            return f"{self.shown(p)} is not a property of the vocabulary."
        if p == RDF.type and o not in job.known_classes and not self.original.subjects(p, o):
            return f"{self.shown(o)} is not a class of the vocabulary."
        is_ours = self.original.about(s) or is_blank(s) or s.startswith(f"<{job.scope.base}")
        if job.layout.working.is_given(s) or not (is_ours or may_describe(job, s, [o] if p == RDF.type else [])):
            example = self.shown(f"<{job.scope.base}thing-9>")
            return f"You may not describe {self.shown(s)}. Name a new node like {example}."
        if is_literal(o) and not well_formed(o):
            return f"{self.shown(o)} is not a valid value of its datatype."
        if triple not in self.original and (reason := absurd(triple, self.original, job)):
            return f"{self.shown(s)} {self.shown(p)} {self.shown(o)[:60]}: {reason}."
        if is_iri(o) and text(o).startswith(LOCAL_BASE):
            return "Write each IRI in full or with a prefix."
        return self._foreign(s)

    def _irremovable(self, triple: Triple) -> str | None:
        s, p, o = triple
        if triple in self.job.given:
            return f"{' '.join(map(self.shown, triple))[:200]} is the user's own data, and must stay as it is."
        if p == RDF.type and triple in self.original and not self._is_further_type(s, o):
            return f"{self.shown(s)} must keep its type. To delete a node, give triplestore_remove its name alone."
        return self._foreign(s)

    def _is_further_type(self, node: Term, cls: Term) -> bool:
        """Whether the solver added a class to the one that the node was made for."""
        facts = self.job.layout.working.nodes.get(node)
        return bool(facts and facts.unit != cls and (node, RDF.type, facts.unit) in self.original)

    def changed(self) -> list[Term]:
        subjects = dict.fromkeys((*self.original.all_subjects(), *self.data.all_subjects()))
        return [node for node in subjects if set(self.original.triples(node)) != set(self.data.triples(node))]

    def validate(self, data: Graph | None = None, nodes: Collection[Term] | None = None) -> Verdict:
        """By default the agent's own nodes, what it changed and what is linked to that."""
        focus = self._affected() if nodes is None and self.own is not None else nodes
        return self.job.schema.validator.screen(self.job.concluded(self.data if data is None else data), focus)

    def problems(self) -> list[str]:
        return [*super().problems(), *(f"{self.shown(o)} is linked to, but not described" for *_, o in self.dangling())]

    def _affected(self) -> list[Term]:
        changed = set(self.changed())
        near = (
            end
            for graph in (self.original, self.data)
            for s, p, o in graph
            if p != RDF.type and (s in changed or o in changed)
            for end in (s, o)
        )
        return list(dict.fromkeys((*(self.own or ()), *near)))

    def dangling(self) -> list[Triple]:
        base = f"<{self.job.scope.base}"
        return [t for t in self.data if t[2].startswith(base) and not self.data.about(t[2]) and t not in self.original]

    def guessed_links(self, confirmed: Collection[Triple]) -> list[Triple]:
        """The links that the solver drew, blind to the story, and that no model has confirmed. The plan's first."""
        layout, things = self.job.layout, self.job.things
        drawn = (triple for node in layout.working.nodes for triple in layout.working.triples(node))
        links = [t for t in drawn if t[1] != RDF.type and t[2] in layout.working.nodes and t in self.data]
        meant = {frozenset((s, o)) for s, _, o in (*layout.planned_links, *(t for t in links if t in confirmed))}
        # An inverse or a superproperty of a link that was meant is no guess.
        guessed = (
            t
            for t in links
            if t not in confirmed and t not in self.job.given and layout.origin(t) != "planned"
            if frozenset((t[0], t[2])) not in meant or not has_echo(self.job, *t)
        )
        return sorted(guessed, key=lambda link: -(link[0] in things) - (link[2] in things))

    def undo_harm(self) -> list[str]:
        """Take back the edits that left the data worse than it was, and say what was wrong with them."""
        problems: list[str] = []
        while changed := self.changed():
            for triple in self.dangling():
                self.data.discard(*triple)
            focus = self._affected()
            known = {(v.focus, v.shape, v.component) for v in self.validate(self.original, focus).violations}
            found = [v for v in self.validate(nodes=focus).violations if v.severity == SH.Violation]
            found = [v for v in found if (v.focus, v.shape, v.component) not in known]
            miscounted = unmet_counts(self.job, self.data).keys() - unmet_counts(self.job, self.original).keys()
            if not (found or miscounted):
                break
            problems += [f"{self.shown(v.focus)}: {v.problem}" for v in found]
            problems += [f"the count of {self.shown(cls)} would change" for cls in sorted(miscounted)]
            blamed = {v.focus for v in found} | {
                node for node in changed if miscounted and not self.original.about(node)
            }
            undone = [node for node in changed if node in blamed] or changed
            redescribe(self.data, {node: self.original.triples(node) for node in self._with_deleted_targets(undone)})
        self._lines = self._store = None
        return problems

    def _with_deleted_targets(self, nodes: Iterable[Term]) -> list[Term]:
        def deleted(node: Term) -> list[Term]:
            return [o for _, _, o in self.original.triples(node) if self.original.about(o) and not self.data.about(o)]

        return reachable(nodes, deleted)

    def patch(self) -> Draft:
        """Another worker's link to a deleted node goes when the patches are merged."""
        return {node: to_lines(self.data.triples(node)) for node in self.changed() if not self._foreign(node)}

    def authored(self) -> list[Triple]:
        return [triple for triple in self.data if triple not in self.original]

    def store(self) -> Store:
        """The vocabulary and the draft as a store, for the graph tools. Draft facts show as a model's."""
        if self._store is None:
            store = Store(prefixes=self.namespaces)
            store.add(Fact(*triple, source="<urn:owlsmith:input>", by="file") for triple in self.job.schema.graph)
            draft = ((named(s), p, named(o)) for s, p, o in self.data)
            store.add(Fact(*triple, source="<urn:owlsmith:draft>", by="model") for triple in draft)
            self._store = store
        return self._store
