"""The routes that give the page a run's data, a piece at a time: pictures, tables, text and the results of queries."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, FiniteFloat

from ...core.rdf.prefixes import Prefixes
from ..server.refusal import Refusal
from ..server.run_routes import AppRegistry
from .class_tree import class_tree, instance_table
from .layout import arrange
from .neighbourhood import MOST_EXPANDED, Neighbourhoods
from .runs import Count
from .stored_runs import last_state, run_data, vocabulary_of

Words = Annotated[str, Query(max_length=500)]
Pixels = Annotated[float, Field(ge=1, le=100_000)]
Terms = Annotated[list[str], Field(max_length=MOST_EXPANDED)]

router = APIRouter(prefix="/dashboard")


class Selection(BaseModel):
    """The nodes of a picture: those that are shown, and the neighbours of one. With neither, those around a node."""

    shown: Terms = []
    expand: str | None = None
    around: str | None = None


class Picture(BaseModel):
    letters: dict[Annotated[str, Field(min_length=1)], Annotated[int, Field(ge=0, le=100)]] = Field(
        max_length=MOST_EXPANDED
    )
    links: list[tuple[str, str]] = Field(max_length=20 * MOST_EXPANDED)
    placed: dict[str, tuple[FiniteFloat, FiniteFloat]] = {}
    frame: tuple[Pixels, Pixels]


class SparqlQuery(BaseModel):
    query: str = Field(max_length=100_000)
    with_ontology: bool = True


@router.post("/layout")
def layout(picture: Picture) -> dict[str, tuple[float, float]]:
    return arrange(picture.letters, picture.links, picture.placed, picture.frame)


@router.post("/runs/{id}/graph")
def graph(id: str, registry: AppRegistry, wanted: Selection) -> dict[str, Any]:
    data = run_data(registry, id).graph
    if wanted.shown:
        return data.expanded([_known(data, term) for term in wanted.shown], wanted.expand)
    return data.around(wanted.around and _known(data, wanted.around))


@router.get("/runs/{id}/node")
def node(id: str, registry: AppRegistry, term: str) -> dict[str, Any]:
    data = run_data(registry, id).graph
    return data.describe(_known(data, term))


@router.get("/runs/{id}/search")
def search(id: str, registry: AppRegistry, words: Words) -> dict[str, Any]:
    return run_data(registry, id).graph.search(words)


@router.get("/runs/{id}/classes")
def classes(id: str, registry: AppRegistry) -> dict[str, Any]:
    return class_tree(run_data(registry, id).graph)


@router.get("/runs/{id}/instances")
def instances(
    id: str, registry: AppRegistry, cls: str, words: Words = "", by: str = "", descending: bool = False, page: Count = 0
) -> dict[str, Any]:
    data = run_data(registry, id).graph
    if cls not in data.members and cls not in data.vocabulary.classes:
        raise Refusal(404, "the data has no such class.")
    return instance_table(data, cls, words, by, descending, page)


@router.get("/runs/{id}/turtle")
def turtle(
    id: str, registry: AppRegistry, page: Count = 0, find: Words = "", after: Count = 0, term: str = ""
) -> dict[str, Any]:
    data = run_data(registry, id)
    if not (found := data.locate(term) if term else data.find(find, after) if find else data.page(page)):
        raise Refusal(404, "no line holds that.")
    return found


@router.post("/runs/{id}/sparql")
def sparql(id: str, registry: AppRegistry, asked: SparqlQuery) -> dict[str, Any]:
    return run_data(registry, id).query(asked.query, asked.with_ontology)


@router.get("/runs/{id}/queries")
def queries(id: str, registry: AppRegistry) -> dict[str, str]:
    """The text of each query that the run was to answer, by name."""
    from ...nodes.generate.query_input import queries_of

    request = last_state(registry, registry.get(id)).get("query_request")
    return {query.name: query.text for query in queries_of(request, registry.settings)} if request else {}


@router.get("/runs/{id}/terms")
def terms(id: str, registry: AppRegistry) -> dict[str, list[str]]:
    """The names that a plan may use."""
    if not (known := vocabulary_of(registry, registry.get(id))):
        return {"classes": [], "properties": []}
    short = Prefixes(known.prefixes).shorten
    return {"classes": sorted(map(short, known.classes)), "properties": sorted(map(short, known.properties))}


def _known(data: Neighbourhoods, term: str) -> str:
    if term not in data:
        raise Refusal(404, "the data has no such node.")
    return term
