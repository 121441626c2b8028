"""The queries' data as a part of bulk data. It goes with the first chunk, and is validated together with that."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial

from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, is_literal
from ...rdf.traversal import grouped, reachable
from ...rdf.vocabulary import RDF, SH
from ..bulk.chunks import Chunk, Tally, digest, reason
from ..bulk.generator import Generator
from ..bulk.writing import Format, Writer
from ..inheritance import with_ancestors
from ..job import Job, namespace_of


def own_namespace(base: str) -> str:
    """Where the queries' nodes are named, apart from those that the generator numbers."""
    return f"{namespace_of(base)}queries/"


@dataclass
class BulkQueryData:
    triples: Graph
    pinned: Graph  # the links and values that the queries decide
    keys: Collection[Term]  # the properties whose values no two nodes share
    notes: list[str] = field(default_factory=list)

    def fit(self, job: Job, generator: Generator) -> None:
        """Leave to the generator what both describe, such as a named instance, and drop what then conflicts."""
        view = generator.maker.checked(0, in_full=False).view
        first, whole = Graph(view.described), job.concluded(self.triples)
        kept = (t for t in whole if t not in first and (t in self.pinned or not first.objects(t[0], t[1])))
        self.triples = Graph(kept)
        for node in list(self.triples.all_subjects()) if generator.dataset.chunks > 1 else ():
            is_numbered = node.startswith(f"<{job.scope.base}") and "/" not in node[len(job.scope.base) + 1 :]
            if is_numbered and node[-2].isdigit() and not first.about(node):
                self._drop([node], first, f"another chunk may describe {job.prefixes.shorten(node)} too")
        validator = generator.checks.validator()
        faults = partial(validator.screen_triples, elsewhere=view.elsewhere)
        while len(self.triples):
            union = [*view.described, *self.triples]
            found = [each for each in faults(union + view.marks) if each.severity == SH.Violation]
            found = [each for each in found if self._touches(each.focus) or self._touches(each.value)]
            found = found or generator.maker.conflicts([*union, *view.elsewhere], in_full=True)[0]
            nodes = [node for each in found for node in (each.focus, each.value) if node and self._touches(node)]
            if not nodes:
                break
            self._drop(nodes, first, f"together with the rest they break {reason(found[0])}")
        if generator.crossing and generator.dataset.chunks > 1:
            generator.unchecked.append("the nodes made for the queries were validated with the first chunk only")

    def _touches(self, term: Term | None) -> bool:
        data = self.triples
        return bool(term and (data.about(term) or any(data.subjects(p, term) for p in data.all_predicates())))

    def _drop(self, nodes: list[Term], first: Graph, why: str) -> None:
        """Some nodes go with all that they are linked to, since those may need them."""
        data = self.triples
        links = [(s, o) for s, p, o in data if p != RDF.type and not is_literal(o) and data.about(o)]
        near = grouped(pair for s, o in links for pair in ((s, o), (o, s)) if not first.about(pair[1]))
        owners = [s for s, _, o in data if o in nodes]
        gone = set(reachable([*nodes, *owners], lambda node: near.get(node, ())))
        self.triples = Graph(triple for triple in data if triple[0] not in gone)
        self.notes.append(f"Some nodes that were made for the queries were left out: {why}.")

    def nodes(self, job: Job) -> list[Term]:
        own = f"<{own_namespace(job.scope.base)}"
        named = {each.iri for each in job.recipe.instances} if job.recipe else set()
        is_fixed = job.schema.contract.by_node.keys() | named
        subjects = self.triples.all_subjects()
        return [
            node for node in subjects if node.startswith(own) or not (job.hints.describes(node) or node in is_fixed)
        ]

    def instances(self, job: Job) -> Counter[Term]:
        types = (self.triples.objects(node, RDF.type) for node in self.nodes(job))
        return Counter(cls for each in types for cls in set(with_ancestors(job.schema.contract.taxonomy, each)))

    def added_to(self, chunks: Iterator[Chunk], generator: Generator, format: Format) -> Iterator[Chunk]:
        """The chunks, with these triples at the end of the first."""
        triples: list[Triple] = list(self.triples)
        checks, first = generator.checks, next(chunks)
        content = Writer(format, checks.prefixes.namespaces, checks.typed_strings).write(triples, opens=False)
        keys = b"".join(digest(f"{p} {o}") for p, o in dict.fromkeys(t[1:] for t in triples) if p in self.keys)
        tally = first.tally.plus(Tally(len(triples), predicates=list(self.triples.all_predicates())))
        yield first._replace(content=first.content + content, keys=first.keys + keys, tally=tally)
        yield from chunks
