"""The child process of ``read_owl``: an OWL document on standard input, JSON on standard output."""

import json
import re
import sys
from typing import Any

import pyhornedowl


def convert(text: str, syntax: Any) -> dict[str, Any]:
    try:
        ontology = pyhornedowl.open_ontology_from_string(text, syntax)
        triples = ontology.save_to_string("nt")  # pyright: ignore[reportArgumentType]
    except ValueError as error:
        return {"error": str(error)}
    # Anonymous individuals keep the _: of their name, and get another.
    triples = re.sub(r"(?m)(^|^\S+ \S+ )_:_:", r"\1_:named", triples)
    return {"triples": triples, "prefixes": list(ontology.prefix_mapping)}


if __name__ == "__main__":
    json.dump(convert(sys.stdin.buffer.read().decode(), sys.argv[1]), sys.stdout)
