"""The input and output of the served jobs that are no graphs: examples, counterexamples, diff and recipe."""

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from ...core.ontology.inferred_hierarchy import Reasoner
from ...state.requests import File, GraphInput, ModelChoice


class _Input(GraphInput):
    ontologies: list[File] = Field(default=[])
    reasoner: Reasoner = "owl"


class CounterexamplesInput(_Input):
    shapes: list[File] = Field(default=[])
    seed: int = 0


class ExamplesInput(CounterexamplesInput):
    classes: list[str] = Field(default=[])
    locale: str = "en_US"


class DiffInput(_Input):
    old: list[File]
    new: list[File]
    seed: int = 0


class RecipeInput(_Input):
    shapes: list[File] = Field(default=[])
    samples: list[File] = Field(default=[])
    prompt: str | None = None


class NoContext(BaseModel):
    pass


class RecipeContext(BaseModel):
    model: ModelChoice = Field(default=None, description="provider:name, of a model that writes the recipe.")


class Entry(TypedDict):
    """One example, case or change."""

    group: str
    title: str
    details: list[str]
    files: list[str]


class JobReport(TypedDict):
    summary: str
    warnings: list[str]
    unchecked: list[str]
    notes: list[str]
    entries: list[Entry]


class JobOutput(TypedDict):
    report: JobReport
    files: dict[str, str]  # as the command writes them, by their paths in its folder
