"""Sentences about a job's input and outcome, for the MCP server and the dashboard."""

from ..core.generation.examples.collection import ExampleSet
from ..core.shapes.schema import Schema
from ..core.text.english import counted


def input_notes(schema: Schema) -> list[str]:
    return [
        *(f"The import {one.iri} could not be loaded: {one.reason}" for one in schema.inputs.missing),
        *(f"{_named(one['shape'])} was left out: {one['reason']}" for one in schema.skipped_shapes),
        *schema.notes,
    ]


def _named(shape: str) -> str:
    """A shape with no IRI is described in words that start with "the"."""
    return f"The {shape.removeprefix('the ')}" if shape.startswith("the ") else f"The shape {shape}"


def examples_made(found: ExampleSet) -> str:
    classes = counted(len(found.examples) + len(found.left_out), "class", "classes")
    return f"Made examples of {len(found.examples):,} of {classes}."
