"""The operator's settings for outside lookups."""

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

    enabled: Names = Field(default=(), description="The lookups that are on.")
    language: str = Field(
        default="en",
        pattern=r"^[A-Za-z]+(-[A-Za-z0-9]+)*$",
        description="The language of names from `wikidata` and `sparql`.",
    )
    cache_days: float = Field(default=7, ge=0, description="How long answers about class labels are kept.")

    ols4_url: str = Field(default="https://www.ebi.ac.uk/ols4", description="The service's address.")
    ols4_ontologies: Names = Field(default=(), description="Search only these, such as `uberon,fma`.")
    bioportal_url: str = Field(default="https://data.bioontology.org", description="Or another OntoPortal site.")
    bioportal_ontologies: Names = Field(default=(), description="Search only these.")
    lov_url: str = Field(default="https://lov.linkeddata.es/dataset/api/v2", description="The service's address.")
    github_url: str = Field(default="https://api.github.com", description="The service's address.")
    sparql_url: str = Field(default="", description="The query endpoint.")
    sparql_scan: bool = Field(
        default=True, description="Also find names that hold the text. Turn it off for a large endpoint."
    )
    wikidata_url: str = Field(default="https://www.wikidata.org/w/api.php", description="The service's address.")
    dbpedia_url: str = Field(default="https://lookup.dbpedia.org", description="The service's address.")
    neo4j_url: str = Field(default="", description="Such as `bolt://localhost:7687`. By default, `NEO4J_URI`.")
    neo4j_database: str | None = Field(default=None, description="By default, the user's home database.")
    neo4j_names: Names = Field(
        default=("name", "label", "prefLabel", "title", "rdfs__label", "skos__prefLabel", "synonyms"),
        description="The properties that name a node, best first.",
    )
    wikipedia_url: str = Field(
        default="https://en.wikipedia.org/w/api.php", description="Change it for another language."
    )
    tavily_url: str = Field(default="https://api.tavily.com", description="The service's address.")

    search_provider: str | None = Field(default=None, description="The provider behind the `web_search` tool.")
    static_documents: tuple[str | dict[str, str], ...] = Field(
        default=(), description="Texts, or tables with `title`, `text` and `url`."
    )
    dataset_file: Path | None = Field(default=None, description="The corpus of the `dataset` provider.")
    mediawiki_url: str = Field(default="https://en.wikipedia.org/w/api.php", description="The site's API.")
    google_cse_url: str = Field(
        default="https://customsearch.googleapis.com/customsearch/v1", description="The service's address."
    )
    google_cse_size: int = Field(default=50_000_000_000, ge=1, description="A guess at the pages in Google's index.")
