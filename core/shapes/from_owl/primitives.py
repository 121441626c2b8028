"""The primitive datatypes of XSD, whose value spaces have nothing in common."""

from ...rdf.literals import INTEGER_LIMITS
from ...rdf.terms import Term
from ...rdf.vocabulary import RDF, XSD

_DERIVED = {
    "string": "normalizedString token language Name NCName NMTOKEN",
    "dateTime": "dateTimeStamp",
    "duration": "dayTimeDuration yearMonthDuration",
    "boolean": "",
    "decimal": "",
    "float": "",
    "double": "",
    "date": "",
    "time": "",
    "gYear": "",
    "gYearMonth": "",
    "hexBinary": "",
    "base64Binary": "",
    "anyURI": "",
}
_PRIMITIVES = {XSD[name]: XSD[base] for base, names in _DERIVED.items() for name in (base, *names.split())}
_PRIMITIVES |= dict.fromkeys(INTEGER_LIMITS, XSD.decimal) | {RDF.langString: RDF.langString}


def primitive_of(datatype: Term) -> Term | None:
    """The primitive datatype that a datatype's values belong to, or None if that is not known."""
    return _PRIMITIVES.get(datatype)
