"""Tables that go to a spreadsheet and come back from one."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice

from .errors import InputError

_FORMULA = ("=", "+", "-", "@")
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_TITLE_LINES = 100


def write_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join("\t".join(map(_cell, row)) + "\n" for row in (header, *rows))


def _cell(text: str) -> str:
    """A spreadsheet may split on commas and semicolons too, and would run a cell that starts like a formula."""
    text = (text if text.isprintable() else _UNPRINTABLE.sub(" ", text)).strip()
    text = f"'{text}" if text.startswith(_FORMULA) else text
    return '"' + text.replace('"', '""') + '"' if "," in text or ";" in text or '"' in text else text


def table_text(content: bytes | str) -> str:
    # Only labels and comments are likely to be in a legacy encoding, and no decision depends on them.
    text = content if isinstance(content, str) else content.decode(json.detect_encoding(content), "replace")
    return text.removeprefix("\ufeff")


def read_table(
    text: str, name: str, fit: Callable[[Collection[str]], int], wanted: str
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line number. The header is the line and separator that `fit` scores highest, above 0.

    `wanted` says what a header has, for a file with none.
    """
    lines = io.StringIO(text, newline="").readlines()
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    top = islice(((at, line) for at, line in enumerate(lines, 1) if not line.startswith(("#", '"#'))), _TITLE_LINES)
    headers = (
        (at, separator, [_column(cell) for cell in next(csv.reader([line], delimiter=separator), [])])
        for at, line in top
        for separator in "\t;,"
    )
    start, separator, header = max(
        headers, key=lambda found: (fit(found[2]), -found[0], len(found[2])), default=(0, "", [])
    )
    if not fit(header):
        raise InputError(f"has no header with {wanted}.", name)
    rows = csv.reader(lines[start:], delimiter=separator, strict=True, skipinitialspace=True)
    try:
        for cells in ([cell.strip() for cell in row] for row in rows):
            if any(cells[len(header) :]):
                raise csv.Error("it has more cells than the header")
            if any(cells) and cells != ["```"]:  # as a chat's table ends
                yield start + rows.line_num, dict(zip(header, cells + [""] * len(header), strict=False))
    except csv.Error as error:
        cause = f"cannot be read ({error}). Put quotes around a cell that holds {separator!r}, and double its own."
        raise InputError(cause, name, start + rows.line_num) from error


def _column(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().casefold())
