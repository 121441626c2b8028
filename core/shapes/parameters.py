"""The syntax rules for the values of SHACL Core's parameters (SHACL, appendix B).

A rule returns the value in its standard spelling, or raises IllFormedError. A value that the specification does not
allow is accepted if it has one clear meaning.
"""

import re
from collections.abc import Callable

from ..rdf.graph import Graph
from ..rdf.terms import Term, datatype, is_blank, is_iri, is_literal, literal, text
from ..rdf.vocabulary import RDF, SH, XSD
from .syntax import PATH_OPERATORS, TAKES_SHAPE, TAKES_SHAPES, TRUE, is_list, replace

FALSE = literal("false", XSD.boolean)
_NODE_KINDS = {SH.IRI, SH.BlankNode, SH.Literal, SH.BlankNodeOrIRI, SH.BlankNodeOrLiteral, SH.IRIOrLiteral}
_INTEGER_TYPE = re.compile(rf"<{re.escape(str(XSD))}(\w*[iI]nteger|(unsigned)?(?i:long|int|short|byte))>")
_MOST_PATH_PARTS = 200


class IllFormedError(ValueError):
    """Says what a value must be."""


def _require(holds: object, value: Term, wanted: str) -> Term:
    if not holds:
        raise IllFormedError(wanted)
    return value


def _count(_: Graph, value: Term) -> Term:
    whole = is_literal(value) and _INTEGER_TYPE.fullmatch(datatype(value))
    _require(whole and re.fullmatch(r"\+?[0-9]{1,100}", text(value)), value, "an integer from 0 up")
    return literal(str(int(text(value))), XSD.integer)


def _boolean(_: Graph, value: Term) -> Term:
    """Only ``true`` switches a constraint on: the W3C suite holds that "1" does not."""
    _require(is_literal(value) and datatype(value) == XSD.boolean, value, "true or false")
    return TRUE if text(value).lower() == "true" else FALSE


def _switch(_: Graph, value: Term) -> Term:
    """A boolean, or its spelling as a string."""
    _require(is_literal(value) and text(value).lower() in ("true", "false", "1", "0"), value, "true or false")
    return TRUE if text(value).lower() in ("true", "1") else FALSE


def _iri(_: Graph, value: Term) -> Term:
    return _require(is_iri(value), value, "an IRI")


def _one_or_list(single: Callable[[Graph, Term], Term]) -> Callable[[Graph, Term], Term]:
    """SHACL 1.2 allows a list of alternatives."""
    listed = _list_of("an IRI or a list of IRIs", is_iri)
    return lambda graph, value: (listed if RDF.first in graph.about(value) else single)(graph, value)


def _resource(_: Graph, value: Term) -> Term:
    return _require(not is_literal(value), value, "an IRI or a blank node")


def _literal(_: Graph, value: Term) -> Term:
    return _require(is_literal(value), value, "a literal")


def _string(_: Graph, value: Term) -> Term:
    return literal(text(_require(is_literal(value), value, "a string")))


def _node_kind(_: Graph, value: Term) -> Term:
    return _require(value in _NODE_KINDS, value, "one of the six node kinds, such as sh:IRI")


def _list_of(wanted: str, fits: Callable[[Term], bool]) -> Callable[[Graph, Term], Term]:
    return lambda graph, head: _require(is_list(graph, head) and all(map(fits, graph.items(head))), head, wanted)


RULES: dict[Term, Callable[[Graph, Term], Term]] = {
    **dict.fromkeys((SH.minCount, SH.maxCount, SH.minLength, SH.maxLength), _count),
    **dict.fromkeys((SH.qualifiedMinCount, SH.qualifiedMaxCount, SH.minListLength, SH.maxListLength), _count),
    **dict.fromkeys((SH.uniqueLang, SH.qualifiedValueShapesDisjoint), _boolean),
    **dict.fromkeys((SH.closed, SH.deactivated, SH.uniqueMembers), _switch),
    **dict.fromkeys((SH.equals, SH.disjoint, SH.lessThan, SH.lessThanOrEquals, SH.severity), _iri),
    **dict.fromkeys((SH.targetSubjectsOf, SH.targetObjectsOf), _iri),
    **dict.fromkeys((SH.targetClass, SH.sparql, *TAKES_SHAPE), _resource),
    **dict.fromkeys((SH.minInclusive, SH.maxInclusive, SH.minExclusive, SH.maxExclusive, SH.message), _literal),
    **dict.fromkeys((SH.pattern, SH.flags), _string),
    **dict.fromkeys(TAKES_SHAPES, _list_of("a list of shapes", lambda member: not is_literal(member))),
    SH["class"]: _one_or_list(_resource),
    SH.datatype: _one_or_list(_iri),
    SH.nodeKind: _node_kind,
    SH["in"]: _list_of("a list", bool),
    SH.ignoredProperties: _list_of("a list", bool),
    SH.languageIn: _list_of("a list of strings", lambda tag: is_literal(tag) and datatype(tag) == XSD.string),
}
SINGLE_VALUED = {
    *(SH.minCount, SH.maxCount, SH.minLength, SH.maxLength, SH.qualifiedMinCount, SH.qualifiedMaxCount),
    *(SH.datatype, SH.nodeKind, SH["in"], SH.languageIn, SH.uniqueLang, SH.flags),
    *(SH.closed, SH.deactivated, SH.severity, SH.minListLength, SH.maxListLength, SH.uniqueMembers),
}
NEED_A_PATH = {SH.minCount, SH.maxCount, SH.uniqueLang, SH.lessThan, SH.lessThanOrEquals, SH.qualifiedValueShape}


def check_path(graph: Graph, path: Term) -> None:
    """Raise for an ill-formed path. A node that spells two paths keeps the first."""
    waiting: list[tuple[Term, tuple[Term, ...]]] = [(path, ())]
    for node, above in waiting:
        _require(len(waiting) <= _MOST_PATH_PARTS, node, f"has more than {_MOST_PATH_PARTS} parts")
        _require(not is_literal(node) and node != RDF.nil, node, "is neither a property nor a path")
        if not is_blank(node):
            continue
        _require(node not in above, node, "contains itself")
        forms = [form for form in (RDF.first, *PATH_OPERATORS) if graph.objects(node, form)]
        _require(forms and len(graph.objects(node, forms[0])) == 1, node, "is neither a property nor a path")
        form, *unused = forms
        (inner,) = graph.objects(node, form)
        parts, is_sequence = [inner], form == RDF.first
        if is_sequence or form == SH.alternativePath:
            head = node if is_sequence else inner
            parts = graph.items(_require(is_list(graph, head), head, "has a broken list"))
            _require(len(parts) > 1 or (is_sequence and above), node, "has a list of fewer than two paths")
        waiting += ((part, (*above, node)) for part in parts)
        for other in unused:
            replace(graph, node, other)
