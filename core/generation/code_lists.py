"""The input's code lists: concept schemes, collections, term sets and enumerated classes, with their members."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from ..ontology import Ontology
from ..ontology.class_hierarchy import Taxonomy
from ..ontology.inferred_hierarchy import listed
from ..rdf.graph import Graph
from ..rdf.paths import Step
from ..rdf.terms import Term, Triple, is_iri
from ..rdf.vocabulary import OWL, RDFS, SCHEMA_ORG, SKOS, Namespace

_TO_MEMBER = (
    SKOS.member,
    SKOS.hasTopConcept,
    RDFS.member,
    *(schema[name] for schema in SCHEMA_ORG for name in ("hasDefinedTerm", "hasCategoryCode")),
)
_TO_LIST = (
    SKOS.inScheme,
    SKOS.topConceptOf,
    Namespace("http://purl.org/dc/dcam/").memberOf,
    *(schema[name] for schema in SCHEMA_ORG for name in ("inDefinedTermSet", "inCodeSet")),
)


class CodeLists:
    def __init__(self, ontology: Ontology, taxonomy: Taxonomy) -> None:
        graph, self._taxonomy = ontology.graph, taxonomy
        self.to_list = _steps_to_list(ontology)  # for each predicate of membership, its step from a member to the list
        self._members: dict[Term, dict[Term, None]] = defaultdict(dict)
        pairs = [self.membership((s, p, o)) for p in self.to_list for s, o in graph.pairs(p)]
        pairs += [(whole, member) for whole, head in graph.pairs(SKOS.memberList) for member in graph.items(head)]
        for whole, member in sorted(filter(None, pairs)):
            self._members[whole][member] = None
        self._enumerations = {
            cls: dict.fromkeys(listed(graph, node, OWL.oneOf))
            for node, _ in graph.pairs(OWL.oneOf)
            for cls in (node, *_classes_within(graph, node))
            if is_iri(cls)
        }
        self.all_members = {m for group in (*self._members.values(), *self._enumerations.values()) for m in group}

    def membership(self, triple: Triple) -> tuple[Term, Term] | None:
        """The list and the member, if the triple puts something in a list."""
        s, p, o = triple
        if p not in self.to_list:
            return None
        return (s, o) if self.to_list[p].inverse else (o, s)

    def members(self, whole: Term) -> Collection[Term]:
        """What the input puts in a list, by whichever predicate."""
        return self._members.get(whole, ())

    def enumeration(self, cls: Term) -> Collection[Term] | None:
        """All that can be in a class, if owl:oneOf says so of it or of a class above it."""
        if not self._enumerations:
            return None
        above = self._taxonomy.ancestors(cls)
        return next((self._enumerations[kind] for kind in above if kind in self._enumerations), None)

    def additions(self, triples: Iterable[Triple], named: Collection[Term]) -> Iterator[tuple[Term, Term]]:
        """Each list among the named terms that these triples extend, with its new member."""
        for whole, member in filter(None, map(self.membership, triples)):
            if whole in named and member not in self.members(whole):
                yield whole, member


def _classes_within(graph: Graph, expression: Term) -> Iterator[Term]:
    yield from graph.subjects(OWL.equivalentClass, expression)
    yield from graph.objects(expression, OWL.equivalentClass)
    yield from graph.subjects(RDFS.subClassOf, expression)


def _steps_to_list(ontology: Ontology) -> dict[Term, Step]:
    """The standard predicates, and the input's subproperties, equivalents and inverses of them."""
    standard = [*(Step(p, inverse=True) for p in _TO_MEMBER), *map(Step, _TO_LIST)]
    found: dict[Term, Step] = {}
    narrower = [step for wide in standard for step in sorted(ontology.narrower_steps(wide))]
    for step in (*standard, *narrower):
        found.setdefault(step.predicate, step)
    return found
