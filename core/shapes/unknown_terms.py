"""Terms of a shapes graph that a validator would pass over in silence: misspelt ones, and those of extensions."""

from collections.abc import Iterable, Iterator

from rdflib import namespace

from ..rdf.graph import Graph
from ..rdf.literals import is_datatype
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, iri, is_iri, local_name, text
from ..rdf.vocabulary import RDF, RDFS, SH, XSD, Namespace
from ..text.fuzzy import closest
from .parameters import RULES
from .syntax import TARGETS, custom_components, parameters_of

DASH = Namespace("http://datashapes.org/dash#")


def _terms(space: Namespace, names: str) -> set[Term]:
    return {space[name] for name in names.split()}


# What a shape may have without any effect on a verdict. The last few are from SHACL 1.2.
_DESCRIPTIVE = _terms(
    SH,
    """name description order group defaultValue optional labelTemplate declare prefixes parameter validator
    nodeValidator propertyValidator returnType suggestedShapesGraph shapesGraph
    intent agentInstruction codeIdentifier unit""",
)
_OF_SHAPES = {*RULES, *TARGETS, *_DESCRIPTIVE, *_terms(SH, "path hasValue target rule expression js")}
_VOCABULARY = {iri(str(term)) for term in dir(namespace.SH)} | _OF_SHAPES | _terms(SH, "Trace Debug Rules")
_PROPERTIES = {term for term in _VOCABULARY if local_name(term)[0].islower()}
_SEVERITIES = _terms(SH, "Violation Warning Info Trace Debug")
# Parameters of SHACL 1.2 that are not applied, which are no misspellings.
_NEWER = _terms(
    SH,
    """singleLine someValue subsetOf rootClass uniqueValuesFor reifierShape reificationRequired nodeByExpression
    targetWhere values""",
)
# DASH's constraints, which say nothing unless its definitions are among the shapes.
_OF_DASH = _terms(
    DASH,
    """closedByTypes coExistsWith hasValueIn hasValueWithClass indexed nonRecursive rootClass singleLine stem
    subSetOf symmetric uniqueValueForClass uriStart""",
)
_MISSPELT_NAMESPACES = ("<https://www.w3.org/ns/shacl", "<http://www.w3.org/ns/shacl/", "<http://w3.org/ns/shacl")


def unknown_terms(graph: Graph, shapes: Iterable[Term], prefixes: Prefixes) -> Iterator[tuple[Term, Term, str]]:
    """Each node with a term that is not applied, the predicate at which it stands, and what is wrong with it."""
    shapes = set(shapes)
    defined = {key for component in custom_components(graph) for key in parameters_of(graph, component)}

    def unknown(term: Term, what: str, known: set[Term]) -> str:
        return f"{prefixes.shorten(term)} is not {what}{_suggestion(term, known, prefixes)}"

    for link in graph.all_predicates():
        owners = (owner for owner, _ in graph.pairs(link))
        if link in _NEWER or (link in _OF_DASH and link not in defined):
            why = "is from SHACL 1.2, and is not applied" if link in SH else "needs DASH's shapes, which are not given"
            yield from ((owner, link, f"{prefixes.shorten(link)} {why}") for owner in owners)
        elif link.startswith(_MISSPELT_NAMESPACES):
            yield from ((owner, link, f"{link} is not in SHACL's namespace, <{SH}>") for owner in owners)
        elif link in SH and link not in _PROPERTIES:
            reason = unknown(link, "a property of SHACL", _PROPERTIES)
            yield from ((owner, link, reason) for owner in owners)
        elif link in SH and link not in _OF_SHAPES:
            reason = unknown(link, "a property of shapes", _OF_SHAPES)
            # A target type, like any declaration with parameters, is not checked against.
            misplaced = (owner for owner in owners if owner in shapes and SH.parameter not in graph.about(owner))
            yield from ((owner, link, reason) for owner in misplaced)
    for link, known, what in ((RDF.type, _VOCABULARY, "a class of SHACL"), (SH.severity, _SEVERITIES, "a severity")):
        for owner, value in graph.pairs(link):
            if value in SH and value not in known:
                yield owner, link, unknown(value, what, known)


def likely_mistakes(shapes: Graph, prefixes: Prefixes) -> list[str]:
    """What is applied as it is written, and is seldom what its author meant."""
    notes, datatypes = [], {iri(str(term)) for term in dir(namespace.XSD)}
    for kind in sorted({kind for _, kind in shapes.pairs(SH.datatype)}):
        if kind in XSD and text(kind) not in namespace.XSD:
            notes.append(f"{prefixes.shorten(kind)} is not a datatype of XSD{_suggestion(kind, datatypes, prefixes)}.")
        elif kind == RDFS.Literal:
            notes.append("No literal has the sh:datatype rdfs:Literal. For any literal, write sh:nodeKind sh:Literal.")
    for cls in sorted({cls for _, cls in shapes.pairs(SH["class"]) if cls in XSD and is_datatype(cls)}):
        notes.append(f"sh:class {prefixes.shorten(cls)} asks for a node. For a literal, write sh:datatype.")
    for shape in sorted({shape for _, shape in shapes.pairs(SH.node) if is_iri(shape) and not shapes.about(shape)}):
        notes.append(f"{prefixes.shorten(shape)} is used with sh:node but never defined, so it allows anything.")
    return notes


def _suggestion(term: Term, known: set[Term], prefixes: Prefixes) -> str:
    spellings = {local_name(other).lower(): other for other in sorted(known)}
    near = closest(text(term).partition("#")[2].lower(), spellings, 0.7)
    return f" (did you mean {prefixes.shorten(spellings[near[0]])}?)" if near else ""
