"""Tables that go to a spreadsheet and come back from one."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ..errors import InputError
from .decoding import decoded

_FORMULA = re.compile(r"[=@]|[+-](?![0-9]*\.?[0-9]+$)")
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_TITLE_LINES = 100
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILE_SYNTAX = re.compile(r"sep=.?|```\w*")  # Excel's hint, and the fence around a chat's table

Fit = Callable[[Collection[str]], int]


@dataclass(frozen=True)
class Table:
    """A table as it was typed. Every row is as long as the header, and comes with its line number."""

    preamble: list[str]  # the titles and comments above the header
    header: list[str]
    rows: list[tuple[int, list[str]]]

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row by the plain names of the columns. Of two columns with one name, the first counts."""
        names = [*map(column_name, reversed(self.header))]
        return ((line, dict(zip(names, reversed(cells), strict=True))) for line, cells in self.rows)


def write_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join("\t".join(map(_cell, row)) + "\n" for row in (header, *rows))


def _cell(text: str) -> str:
    """A spreadsheet may split on commas and semicolons too, and would run a cell that starts like a formula."""
    text = (text if text.isprintable() else _UNPRINTABLE.sub(" ", text)).strip()
    text = f"'{text}" if _FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if "," in text or ";" in text or '"' in text else text


def table_text(content: bytes | str, name: str = "the table") -> str:
    """Raises InputError for a workbook, and for bytes that are not Unicode text."""
    if isinstance(content, bytes) and content.startswith(_WORKBOOKS):
        raise InputError("is a workbook. Save the sheet as UTF-8 text (TSV or CSV).", name)
    return decoded(content, name)


def read_table(text: str, name: str, fit: Fit, wanted: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line number, as `parse_table` finds them."""
    return parse_table(text, name, fit, wanted).records()


def parse_table(text: str, name: str, fit: Fit, wanted: str) -> Table:
    """The header is the line and separator that `fit` scores highest, above 0.

    `wanted` says what a header has, for a file with none.
    """
    lines = io.StringIO(text, newline="").readlines()
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    top = islice(((at, line) for at, line in enumerate(lines, 1) if not line.startswith(("#", '"#'))), _TITLE_LINES)
    headers = (
        (fit([*map(column_name, cells)]), at, separator, cells)
        for at, line in top
        for separator in "\t;,"
        for cells in [_split(line, separator)]
    )
    score, start, separator, header = max(
        headers, key=lambda found: (found[0], -found[1], len(found[3])), default=(0, 0, "", [])
    )
    if not score:
        raise InputError(f"has no header with {wanted}.", name)
    reader, rows = csv.reader(lines[start:], delimiter=separator, strict=True, skipinitialspace=True), []
    try:
        for cells in ([cell.strip() for cell in row] for row in reader):
            if any(cells[len(header) :]):
                raise csv.Error("it has more cells than the header")
            if any(cells) and cells != ["```"]:
                rows.append((start + reader.line_num, (cells + [""] * len(header))[: len(header)]))
    except csv.Error as error:
        cause = f"cannot be read ({error}). Put quotes around a cell that holds {separator!r}, and double its own."
        raise InputError(cause, name, start + reader.line_num) from error
    preamble = (_unpadded(line, separator) for line in lines[: start - 1])
    return Table([line for line in preamble if line and not _FILE_SYNTAX.fullmatch(line)], header, rows)


def _split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _unpadded(line: str, separator: str) -> str:
    """A line of free text, without the quotes and the empty cells that a spreadsheet gave it."""
    if line.startswith('"'):
        line = separator.join(next(csv.reader([line], delimiter=separator)))
    return line.rstrip(f"{separator} \r\n")


def column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().casefold())
