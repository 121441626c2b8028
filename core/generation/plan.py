"""A scenario plan: the story that the data should tell, in the vocabulary's own terms."""

from pydantic import BaseModel, ConfigDict

from ..rdf.terms import Term


class Thing(BaseModel):
    """An instance that the story names."""

    model_config = ConfigDict(frozen=True)

    id: str
    cls: Term
    label: str
    note: str = ""
    iri: str = ""  # the full IRI that it already has in the world, as a language or a licence does


class PlannedLink(BaseModel):
    model_config = ConfigDict(frozen=True)

    subject: str  # a thing's id
    predicate: Term
    object: str  # a thing's id, or one of the input's individuals


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True)

    story: str = ""
    language: str = ""  # of the data's texts
    further_languages: list[str] = []  # that they are given in too
    place: str = ""  # where the request says that the story is set
    covers_all: bool = True  # whether classes that the story does not need get an instance too
    cast: list[str] = []  # names, places and dates that every worker should use
    things: list[Thing] = []
    links: list[PlannedLink] = []
    counts: dict[Term, int] = {}
