"""The namespaces that the code refers to by name."""


class Namespace:
    """``RDF.type`` and ``SH["in"]`` give terms; ``term in RDF`` tests for the namespace."""

    def __init__(self, base: str) -> None:
        self._start = f"<{base}"

    def __getattr__(self, name: str) -> str:
        if name.startswith("_"):
            raise AttributeError(name)
        term = self.__dict__[name] = self[name]
        return term

    def __getitem__(self, name: str) -> str:
        return f"{self._start}{name}>"

    def __contains__(self, term: str) -> bool:
        return term.startswith(self._start)

    def __str__(self) -> str:
        return self._start[1:]


RDF = Namespace("http://www.w3.org/1999/02/22-rdf-syntax-ns#")
RDFS = Namespace("http://www.w3.org/2000/01/rdf-schema#")
OWL = Namespace("http://www.w3.org/2002/07/owl#")
XSD = Namespace("http://www.w3.org/2001/XMLSchema#")
SH = Namespace("http://www.w3.org/ns/shacl#")
SKOS = Namespace("http://www.w3.org/2004/02/skos/core#")
DCT = Namespace("http://purl.org/dc/terms/")
GEO = Namespace("http://www.opengis.net/ont/geosparql#")
HYDRA = Namespace("http://www.w3.org/ns/hydra/core#")
SCHEMA_ORG = (Namespace("http://schema.org/"), Namespace("https://schema.org/"))

STANDARD_PREFIXES = {"rdf": str(RDF), "rdfs": str(RDFS), "owl": str(OWL), "xsd": str(XSD), "sh": str(SH)}
_BUILT_IN = tuple(f"<{namespace}" for namespace in STANDARD_PREFIXES.values())


def is_built_in(term: str) -> bool:
    """Whether a term belongs to RDF, RDFS, OWL, XSD or SHACL itself."""
    return term.startswith(_BUILT_IN)
