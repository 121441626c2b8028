"""Convert generated data to the syntax of its file."""

from ...core.errors import InputError
from ...core.rdf.parse import parse
from ...core.rdf.write import serialise


def in_syntax(turtle: str, syntax: str) -> str:
    """Convert the validated Turtle to another syntax, but only if that reads back as the same triples."""
    if syntax == "turtle":
        return turtle
    document = parse(turtle, "data.ttl")
    text = serialise(document.graph, syntax, document.prefixes, document.typed_strings)

    def outline(content: str) -> list[tuple[str, ...]]:
        return sorted(
            tuple("_:" if term[0] == "_" else term for term in triple) for triple in parse(content, "data").graph
        )

    if outline(text) != outline(turtle):
        raise InputError(f"this data cannot be written exactly as {syntax}. Write Turtle instead.")
    return text
