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


class PlannedLink(BaseModel):
    model_config = ConfigDict(frozen=True)

    subject: str  # a thing's id
    predicate: Term
    object: str  # a thing's id, or one of the input's individuals


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True)

    story: str = ""
    language: str = ""
    cast: list[str] = []  # names, places and dates that every worker should use
    things: list[Thing] = []
    links: list[PlannedLink] = []
    counts: dict[Term, int] = {}
