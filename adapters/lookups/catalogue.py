"""Every lookup, and which of them the operator has enabled."""

from ...core.errors import InputError
from ...state.settings import Settings
from . import cypher, knowledge, repositories, web
from .connection import Connection, Service
from .lookup import Lookup, Pages

_NEO4J_VARIABLES = ("NEO4J_URI", "NEO4J_USER", "NEO4J_PASSWORD")
_ALL: list[tuple[Service, Pages]] = [
    (Service("ols4", "Terms of life-science ontologies in EMBL-EBI's Ontology Lookup Service."), repositories.ols4),
    (
        Service("bioportal", "Classes of biomedical ontologies in BioPortal.", ("BIOPORTAL_API_KEY",), rate=(15, 1)),
        repositories.bioportal,
    ),
    (Service("lov", "Classes and properties of the vocabularies in Linked Open Vocabularies."), repositories.lov),
    (Service("github", "Turtle, OWL and RDF files on GitHub.", ("GITHUB_TOKEN",), rate=(10, 60)), repositories.github),
    (
        Service(
            "sparql",
            "Named things at the operator's SPARQL endpoint.",
            variables=(knowledge.SPARQL_TOKEN,),
            optional=(knowledge.SPARQL_TOKEN,),
            rate=(50, 1),
            login_in_address=True,
        ),
        knowledge.sparql,
    ),
    (Service("wikidata", "Items of Wikidata, by label or alias."), knowledge.wikidata),
    (Service("dbpedia", "Resources of DBpedia."), knowledge.dbpedia),
    (
        Service(
            "neo4j",
            "Named nodes in the operator's Neo4j database.",
            variables=_NEO4J_VARIABLES,
            optional=_NEO4J_VARIABLES,
            rate=(50, 1),
            schemes=("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc"),
            address_variable="NEO4J_URI",
        ),
        cypher.neo4j,
    ),
    (Service("wikipedia", "Articles of Wikipedia."), web.mediawiki),
    (Service("tavily", "Web pages, through Tavily.", ("TAVILY_API_KEY",)), web.tavily),
]
LOOKUPS = {service.name: service for service, _ in _ALL}
_PAGES = {service.name: pages for service, pages in _ALL}


def enabled_names(settings: Settings) -> list[str]:
    names = [*dict.fromkeys(name.strip().lower() for name in settings.lookups.enabled)]
    if unknown := [name for name in names if name not in LOOKUPS]:
        raise InputError(f"lookups.enabled names {unknown[0]!r}, which is no lookup. There are: {', '.join(LOOKUPS)}.")
    return [] if settings.offline else names


def enabled_lookups(settings: Settings) -> list[Lookup]:
    """The lookups in `settings.lookups.enabled`, in that order, or none when offline. Nothing is sent.

    Raises:
        InputError: One is unknown, or lacks its key, its address or its driver.
    """
    return [open_lookup(name, settings) for name in enabled_names(settings)]


def open_lookup(name: str, settings: Settings) -> Lookup:
    if name == "neo4j":
        cypher.check_driver()
    return Lookup(Connection(LOOKUPS[name], settings), _PAGES[name])
