"""Write a diagram as a Mermaid flowchart, which GitHub, GitLab and most documentation tools draw from Markdown."""

import re

from .diagram import Box, Diagram, wrapped

_LONGEST = 80
# Mermaid reads a label as Markdown and HTML, and finds some keywords, icons and addresses even between quotes.
_SPECIAL = re.compile(
    r"""[^\w ,./:()-]|_|:(?=/|fa-)|\.(?= )|(?<=www)\.|^[-\d]|s(?=tyle)|c(?=lassDef)|d(?=irection\s)"""
)
# It looks for \n, $$ and fa:fa- once more after decoding, so an empty tag has to split them.
_READ_AGAIN = re.compile(r"(?<=#92;)(?=n)|(?<=#36;)(?=#36;)|(?<=#58;)(?=fa-)")
_STYLES = {"focus": "stroke:#14695f,stroke-width:3px", "given": "stroke-dasharray:4 3"}


def mermaid(diagram: Diagram) -> str:
    lines = [f'n{at}["{_content(box)}"]' for at, box in enumerate(diagram.boxes)]
    lines += [f'n{start} -->|"{"<br>".join(map(_text, names))}"| n{end}' for start, end, names in diagram.arrows]
    lines += [f"style n{at} {_STYLES[box.kind]}" for at, box in enumerate(diagram.boxes) if box.kind in _STYLES]
    return "flowchart TB\n" + "".join(f"    {line}\n" for line in lines)


def _content(box: Box) -> str:
    classes = (f"<b>{_text(name)}</b>" for name in box.classes)
    rows = (f"<i>{_text(name)}</i> {_text(value)}" for name, value in box.rows)
    return "<br>".join((*classes, _text(box.name), *rows))


def _text(said: str) -> str:
    """With a character code, such as #34;, for whatever Mermaid would not show as it is."""
    encoded = _SPECIAL.sub(lambda found: f"#{ord(found[0])};", "".join(wrapped(said, _LONGEST, 1)))
    return _READ_AGAIN.sub("<wbr>", encoded) or "#160;"
