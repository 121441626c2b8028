"""What a datatype in an ontology lets a literal be."""

from ..rdf.graph import Graph
from ..rdf.literals import INTEGER_LIMITS
from ..rdf.terms import Term, literal, local_name
from ..rdf.vocabulary import OWL, RDF, RDFS, SCHEMA_ORG, XSD
from ..shapes.model import IRI, LITERAL, Limit, Shape
from ..shapes.taxonomy import Taxonomy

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
        "dateTime": "dateTimeStamp",
        "duration": "dayTimeDuration yearMonthDuration",
    }.items()
    for child in children.split()
)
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


def datatype_shape(datatype: Term) -> Shape:
    if datatype in (RDFS.Literal, XSD.anySimpleType, XSD.anyAtomicType, XSD.anyType):
        return Shape(kinds=frozenset({LITERAL}))
    if datatype == RDF.PlainLiteral:
        return Shape(datatypes=_TEXT)
    return Shape(datatypes=tuple(_DERIVED.descendants(XSD.decimal if datatype in OWL else datatype)))


def plain_integers(datatype: Term) -> Shape | None:
    """The xsd:integer literals whose values lie in a narrower integer type."""
    if datatype == XSD.integer or datatype not in INTEGER_LIMITS:
        return None
    lows, highs = (() if n is None else (Limit(literal(str(n), XSD.integer), True),) for n in INTEGER_LIMITS[datatype])
    return Shape(datatypes=(XSD.integer,), lows=lows, highs=highs)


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
