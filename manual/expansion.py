"""A Sphinx extension that adds the navigation and the references, so that the pages can stay plain Markdown."""

import re

from references import REFERENCES
from sphinx.application import Sphinx

MARK = re.compile(r"^<!-- generated: (\w+) -->$", re.MULTILINE)
SECTION = re.compile(r"^## (.+)\n\n((?:- .+\n)+)", re.MULTILINE)
LINK = re.compile(r"\[(.+)\]\((.+)\.md\)")
PUBLIC_NAMES = re.compile(r"^- `(owlsmith[\w.]+)`: (.+)$", re.MULTILINE)


def navigation(home: str) -> str:
    """A table of contents for each list of links on the home page. Sphinx warns of a page that is in none."""
    trees = []
    for caption, links in SECTION.findall(home):
        entries = "".join(f"{title} <{page}>\n" for title, page in LINK.findall(links))
        trees.append(f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n")
    return "".join(trees)


def docstrings(line: re.Match[str]) -> str:
    """The signatures and docstrings of the names in one line of the API page."""
    module, names = line[1], re.findall(r"\w+", line[2])
    members = ":members:\n   :undoc-members:"
    entries = "".join(
        f".. autoclass:: {module}.{name}\n   {members}\n\n"
        if name[0].isupper()
        else f".. autofunction:: {module}.{name}\n\n"
        for name in names
    )
    return f"### `{module}`\n\n```{{eval-rst}}\n{entries}```\n"


def expand(app: Sphinx, page: str, source: list[str]) -> None:
    text = MARK.sub(lambda mark: REFERENCES[mark[1]](), source[0])
    if page == app.config.root_doc:
        text += navigation(text)
    if page == "docs/api":
        text = PUBLIC_NAMES.sub(docstrings, text)
    source[0] = text


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", expand)
    return {"parallel_read_safe": True}
