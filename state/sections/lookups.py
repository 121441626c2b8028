"""The operator's settings for outside lookups. docs/lookups.md describes each."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic_settings import NoDecode

from . import Section


def _split(names: Any) -> Any:
    if not isinstance(names, str):
        return names
    return json.loads(names) if names.startswith("[") else names.replace(",", " ").split()


Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class LookupSettings(Section):
    """Addresses are checked when a lookup is opened, since a message about a setting shows it, password and all."""

    enabled: Names = ()
    language: str = Field(default="en", pattern=r"^[A-Za-z]+(-[A-Za-z0-9]+)*$")
    cache_days: float = Field(default=7, ge=0)

    ols4_url: str = "https://www.ebi.ac.uk/ols4"
    ols4_ontologies: Names = ()
    bioportal_url: str = "https://data.bioontology.org"
    bioportal_ontologies: Names = ()
    lov_url: str = "https://lov.linkeddata.es/dataset/api/v2"
    github_url: str = "https://api.github.com"
    sparql_url: str = ""
    sparql_scan: bool = True
    wikidata_url: str = "https://www.wikidata.org/w/api.php"
    dbpedia_url: str = "https://lookup.dbpedia.org"
    neo4j_url: str = ""
    neo4j_database: str | None = None
    neo4j_names: Names = ("name", "label", "prefLabel", "title", "rdfs__label", "skos__prefLabel", "synonyms")
    wikipedia_url: str = "https://en.wikipedia.org/w/api.php"
    tavily_url: str = "https://api.tavily.com"

    search_provider: str | None = None
    static_documents: tuple[str | dict[str, str], ...] = ()
    dataset_file: Path | None = None
    mediawiki_url: str = "https://en.wikipedia.org/w/api.php"
    google_cse_url: str = "https://customsearch.googleapis.com/customsearch/v1"
    google_cse_size: int = Field(default=50_000_000_000, ge=1)
