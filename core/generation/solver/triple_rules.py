"""The triples that the solver never writes, whatever the shapes would allow."""

from collections.abc import Callable, Collection, Iterable

from ...rdf.graph import Graph
from ...rdf.paths import Repeat, follow
from ...rdf.terms import Term, Triple, is_iri, is_literal
from ...rdf.vocabulary import RDF, RDFS
from ...shapes.list_cells import REST
from ..vocabulary_hints import VocabularyHints
from .working_graph import WorkingGraph

_TAILS = Repeat(REST, optional=True, many=True)
AbsentTriple = tuple[Term | None, Term | None, Term | None]  # None stands for any term


class TripleRules:
    def __init__(
        self,
        working: WorkingGraph,
        hints: VocabularyHints,
        short: Callable[[Term], str],
        constants: Collection[Term],
        counted: Iterable[Term],
    ) -> None:
        self.working, self.hints, self.short, self.constants = working, hints, short, constants
        # New instances of these classes were asked for, so they may join the list that their shapes name.
        self.extensible = set(counted)
        self.given = Graph()  # the user's own triples, which are always written
        self.absent: dict[AbsentTriple, None] = {}  # what a query's answer or near miss must go without

    def problem(self, triple: Triple, may_invent: bool) -> str | None:
        """Why a triple may not be written."""
        s, p, o = triple
        if triple in self.given:
            return None
        if is_literal(s) or (p == RDF.type and not is_iri(o)):
            return f"{self.short(s if is_literal(s) else o)} cannot be used with {self.short(p)} in this way"
        if p == RDFS.subClassOf or (p == RDF.type and o not in self.hints.terms and o not in self.constants):
            return "it would take a change to the class tree"
        if o in self.working.about(s).get(p, ()):
            return None
        if self.absent and not self.absent.keys().isdisjoint([triple, (s, p, None), (None, p, o), (s, None, o)]):
            return f"a query needs a node to go without {self.short(o if p == RDF.type else p)}"
        return self._breaks_list(triple) or self._extends_code_list(triple, may_invent)

    def _breaks_list(self, triple: Triple) -> str | None:
        working, (s, p, o) = self.working, triple
        if s == RDF.nil and not (p == RDF.type and RDF.List in working.contract.taxonomy.ancestors(o)):
            return "a list would be malformed"
        if p in (RDF.first, RDF.rest) and p in working.about(s):
            return "a list would be malformed"
        if p == RDF.rest and s in follow(o, _TAILS, working.values):
            return "a list would never end"
        if RDF.first in working.about(o) and any(step.inverse and nodes for step, nodes in working.links[o].items()):
            return "two lists would share a cell"
        return None

    def _extends_code_list(self, triple: Triple, may_invent: bool) -> str | None:
        """Where the input names a list and gives none of its members, a required value needs a stand-in."""
        lists, (s, p, o) = self.hints.code_lists, triple
        if p == RDF.type and (members := lists.enumeration(o)) is not None and s not in members:
            return None if o in self.hints.classes_of(s) else f"the input lists all members of {self.short(o)}"
        for whole, member in lists.additions([triple], self.hints.terms):
            if whole in self.working.nodes and self.working.nodes[whole].role == "new":
                return None
            if is_literal(member) and member not in self.constants:
                return f"a literal is no member of the code list {self.short(whole)}"
            if not may_invent or (lists.members(whole) and self.extensible.isdisjoint(self.working.shown[member])):
                return f"it would add a member to the code list {self.short(whole)}"
        return None
