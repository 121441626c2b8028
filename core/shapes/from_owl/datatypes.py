"""What a datatype in an ontology lets a literal be."""

from collections.abc import Iterable

from ...ontology.class_hierarchy import Taxonomy
from ...rdf.graph import Graph
from ...rdf.literals import INTEGER_LIMITS, NAME_REST, NAME_START, parse
from ...rdf.terms import Term, datatype, literal, local_name
from ...rdf.vocabulary import OWL, RDF, RDFS, SCHEMA_ORG, XSD
from ..model import IRI, LITERAL, Limit, Shape

# XSD's derivation tree. OWL compares values, so a range of xsd:decimal admits an xsd:int.
_DERIVED = Taxonomy(
    (XSD[child], XSD[parent])
    for parent, children in {
        "decimal": "integer",
        "integer": "long nonNegativeInteger nonPositiveInteger",
        "long": "int",
        "int": "short",
        "short": "byte",
        "nonNegativeInteger": "positiveInteger unsignedLong",
        "nonPositiveInteger": "negativeInteger",
        "unsignedLong": "unsignedInt",
        "unsignedInt": "unsignedShort",
        "unsignedShort": "unsignedByte",
        "string": "normalizedString",
        "normalizedString": "token",
        "token": "language Name NMTOKEN",
        "Name": "NCName",
        "dateTime": "dateTimeStamp",
        "duration": "dayTimeDuration yearMonthDuration",
    }.items()
    for child in children.split()
)
# The lexical forms of a wider datatype whose values lie in a narrower one.
_WITHIN = {
    XSD.integer: (XSD.decimal, r"^[^.]*(\.0*)?$"),
    XSD.normalizedString: (XSD.string, r"^[^\t\n\r]*$"),
    XSD.token: (XSD.string, r"^([^ \t\n\r]+( [^ \t\n\r]+)*)?$"),
    XSD.language: (XSD.string, "^[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*$"),
    XSD.Name: (XSD.string, f"^[:{NAME_START}][:{NAME_REST}]*$"),
    XSD.NCName: (XSD.string, f"^[{NAME_START}][{NAME_REST}]*$"),
    XSD.NMTOKEN: (XSD.string, f"^[:{NAME_REST}]+$"),
    XSD.dateTimeStamp: (XSD.dateTime, "(Z|[+-][0-9]{2}:[0-9]{2})$"),
}
# Their value spaces have nothing in common.
_PRIMITIVES = {
    *(XSD[name] for name in ("string", "boolean", "decimal", "float", "double", "duration", "dateTime", "date")),
    *(XSD[name] for name in ("time", "gYear", "gYearMonth", "hexBinary", "base64Binary", "anyURI")),
    RDF.langString,
}
_TEXT = (XSD.string, RDF.langString)
_NUMBER = (*_DERIVED.descendants(XSD.decimal), XSD.double, XSD.float)
_SCHEMA_ORG_TYPES = {
    "Text": _TEXT,
    "URL": (XSD.anyURI, XSD.string),
    "Boolean": (XSD.boolean,),
    "Date": (XSD.date, XSD.gYearMonth, XSD.gYear),
    "DateTime": (XSD.dateTime, XSD.dateTimeStamp),
    "Time": (XSD.time,),
    "Number": _NUMBER,
    "Float": _NUMBER,
    "Integer": tuple(_DERIVED.descendants(XSD.integer)),
}


def primitive_of(kind: Term) -> Term | None:
    """The primitive datatype that a datatype's values belong to, or None if that is not known."""
    return next((above for above in _DERIVED.ancestors(kind) if above in _PRIMITIVES), None)


def datatype_shape(kind: Term) -> Shape:
    if kind in (RDFS.Literal, XSD.anySimpleType, XSD.anyAtomicType, XSD.anyType):
        return Shape(kinds=frozenset({LITERAL}))
    if kind == RDF.PlainLiteral:
        return Shape(datatypes=_TEXT, by_value=True)
    return Shape(datatypes=tuple(_DERIVED.descendants(XSD.decimal if kind in OWL else kind)), by_value=True)


def in_wider_types(kind: Term) -> Shape | None:
    """The literals of wider datatypes whose values lie in this one, as that of 5.0 lies in xsd:int."""
    if kind in _WITHIN:
        wider, pattern = _WITHIN[kind]
        family = _DERIVED.descendants(wider) if wider == XSD.string else [wider]
        return Shape(datatypes=tuple(family), patterns=((pattern, ""),))
    if kind not in INTEGER_LIMITS:
        return None
    lows, highs = (() if n is None else (Limit(literal(str(n), XSD.integer), True),) for n in INTEGER_LIMITS[kind])
    return Shape(datatypes=tuple(_DERIVED.descendants(XSD.integer)), lows=lows, highs=highs)


def widened(shape: Shape) -> Shape:
    """A shape for the same values as an OWL datatype's, in whichever datatype of its family they are written."""
    wider = in_wider_types(shape.datatypes[0]) if shape.by_value and shape.datatypes else None
    return wider or shape


def other_spellings(terms: Iterable[Term]) -> tuple[list[Term], list[Shape]]:
    """Further terms, and shapes, for the literals that have the same value as a boolean or a number among these."""
    listed, shapes = [], []
    for term in terms:
        if (value := parse(term)) and value.space == "boolean":
            listed += (literal(form, XSD.boolean) for form in (("true", "1") if value.point else ("false", "0")))
        elif value and value.space == "number":
            family = (datatype(term),) if isinstance(value.point, float) else tuple(_DERIVED.descendants(XSD.decimal))
            shapes.append(Shape(datatypes=family, lows=(Limit(term, True),), highs=(Limit(term, True),)))
    return listed, shapes


def schema_org_datatypes(graph: Graph) -> dict[Term, Shape]:
    """schema.org declares its datatypes as classes. Data writes them as XSD literals, and URLs also as IRIs."""
    tree = Taxonomy.asserted(graph)
    shapes = {}
    for schema in SCHEMA_ORG:
        shapes[schema.DataType] = Shape(kinds=frozenset({LITERAL}))
        for name, datatypes in _SCHEMA_ORG_TYPES.items():
            for cls in tree.descendants(schema[name]):
                shapes[cls] = Shape(datatypes=(*datatypes, cls))
                if local_name(cls) == "URL":
                    shapes[cls] = Shape(any_of=((Shape(kinds=frozenset({IRI})), shapes[cls]),))
    return shapes
