"""Tables that go to a spreadsheet and come back from one."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice

from ..errors import InputError

_FORMULA = ("=", "+", "-", "@")
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_TITLE_LINES = 2000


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
    text: str, name: str, is_header: Callable[[Collection[str]], bool]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line number. The header is the first line that `is_header` knows, by any separator."""
    lines = io.StringIO(text, newline="").readlines()
    comments = sum(line.startswith(("#", '"#')) for line in lines)  # SSSOM lists its prefixes above the header
    try:
        for start, line in enumerate(islice(lines, _TITLE_LINES + comments)):
            for separator in "\t;,":
                header = [_column(cell) for cell in next(csv.reader([line], delimiter=separator), [])]
                if is_header(header):
                    rows = csv.reader(lines[start + 1 :], delimiter=separator, strict=True, skipinitialspace=True)
                    for cells in rows:
                        if any(cell.strip() for cell in cells):
                            yield start + 1 + rows.line_num, dict(zip(header, map(str.strip, cells), strict=False))
                    return
    except csv.Error as error:
        raise InputError(f"is not a well-formed table: {error}. Check its quotation marks.", name) from error
    raise InputError(
        "has no header with subject_id, object_id and either decision or predicate_id. "
        "Give a review.tsv or an SSSOM table, saved as text (TSV or CSV).",
        name,
    )


def _column(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().casefold())
