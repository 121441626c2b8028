"""The syntax rules for the values of SHACL Core's parameters (SHACL, appendix B).

A rule returns the value in its standard spelling, or raises IllFormedError. Where pySHACL accepts more than the
specification, so do the rules.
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
_PATH_DEPTH = 10  # pySHACL's limit, towards which each step of a sequence counts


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
    """For sh:closed and sh:deactivated pySHACL takes any literal, and any text at all is true."""
    _require(is_literal(value), value, "true or false")
    is_text = datatype(value) in (XSD.string, RDF.langString)
    return TRUE if (text(value) if is_text else text(value).lower() in ("true", "1")) else FALSE


def _iri(_: Graph, value: Term) -> Term:
    return _require(is_iri(value), value, "an IRI")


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
    **dict.fromkeys((SH.qualifiedMinCount, SH.qualifiedMaxCount), _count),
    **dict.fromkeys((SH.uniqueLang, SH.qualifiedValueShapesDisjoint), _boolean),
    **dict.fromkeys((SH.closed, SH.deactivated), _switch),
    **dict.fromkeys((SH.datatype, SH.equals, SH.disjoint, SH.lessThan, SH.lessThanOrEquals, SH.severity), _iri),
    **dict.fromkeys((SH.targetSubjectsOf, SH.targetObjectsOf), _iri),
    **dict.fromkeys((SH["class"], SH.targetClass, SH.sparql, *TAKES_SHAPE), _resource),
    **dict.fromkeys((SH.minInclusive, SH.maxInclusive, SH.minExclusive, SH.maxExclusive, SH.message), _literal),
    **dict.fromkeys((SH.pattern, SH.flags), _string),
    **dict.fromkeys(TAKES_SHAPES, _list_of("a list of shapes", lambda member: not is_literal(member))),
    SH.nodeKind: _node_kind,
    SH["in"]: _list_of("a list", bool),
    SH.ignoredProperties: _list_of("a list", bool),
    SH.languageIn: _list_of("a list of strings", lambda tag: is_literal(tag) and datatype(tag) == XSD.string),
}
SINGLE_VALUED = {
    *(SH.minCount, SH.maxCount, SH.minLength, SH.maxLength, SH.qualifiedMinCount, SH.qualifiedMaxCount),
    *(SH.datatype, SH.nodeKind, SH["in"], SH.languageIn, SH.uniqueLang, SH.flags),
    *(SH.closed, SH.deactivated, SH.severity),
}
NEED_A_PATH = {SH.minCount, SH.maxCount, SH.uniqueLang, SH.lessThan, SH.lessThanOrEquals, SH.qualifiedValueShape}


def check_path(graph: Graph, path: Term, above: tuple[Term, ...] = (), depth: int = 0) -> None:
    """Raise for an ill-formed path. A node that spells two paths keeps the one that pySHACL follows."""
    _require(not is_literal(path) and path != RDF.nil, path, "is neither a property nor a path")
    if not is_blank(path):
        return
    _require(path not in above, path, "contains itself")
    forms = [form for form in (RDF.first, *PATH_OPERATORS) if graph.objects(path, form)]
    _require(forms and len(graph.objects(path, forms[0])) == 1, path, "is neither a property nor a path")
    form, *unused = forms
    (inner,) = graph.objects(path, form)
    parts, is_sequence = [inner], form == RDF.first
    if is_sequence or form == SH.alternativePath:
        head = path if is_sequence else inner
        parts = graph.items(_require(is_list(graph, head), head, "has a broken list"))
        _require(len(parts) > 1 or (is_sequence and above), path, "has a list of fewer than two paths")
    for place, part in enumerate(parts):
        level = depth + (place if is_sequence else 0)
        _require(level < _PATH_DEPTH, path, f"goes more than {_PATH_DEPTH} steps deep")
        check_path(graph, part, (*above, path), level + 1)
    for other in unused:
        replace(graph, path, other)
