"""JSON as it is written to a file that people read."""

import json
from typing import Any


def json_text(value: Any) -> str:
    r"""Write a value as indented JSON that ends in a newline. Letters outside ASCII are not escaped.

    >>> json_text({"name": "Zoë"})
    '{\n  "name": "Zoë"\n}\n'
    """
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
