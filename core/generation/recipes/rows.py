"""The rows of a class: a table as a spreadsheet saves it, or a list in the recipe."""

import re
from collections.abc import Callable, Collection

from ...rdf.terms import Term
from ...rdf.vocabulary import XSD
from ...text.fuzzy import closest
from ...text.tables import parse_table, table_text
from ..values.datatype_choice import NUMBERS
from .document import Written, shown
from .names import RecipeNames, folded
from .typed_values import ValueReader

MOST_ROWS = 100_000
Row = dict[Term, tuple[Term, ...]]
# Gives the name and the content of the table at a path that starts at the recipe.
TableOpener = Callable[[str], tuple[str, bytes | str]]

_GROUPED = r"[+-]?[1-9]\d{{0,2}}(?:{0}\d{{3}})+"
_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4})(?!\d)")
_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|sum|summe|gesamt|totaal|totale):?")
_YEAR_FIRST = re.compile(r"(\d{4})[./-](\d\d?)[./-](\d\d?)(?!\d)")


def columns_of(
    rows: Written, names: RecipeNames, preferred: Collection[Term], open_table: TableOpener | None
) -> dict[Term, list[Written]]:
    """The cells under each property. They are all as many, and an empty one holds nothing."""
    if isinstance(rows.content, list):
        found = [{names.properties.find(k, preferred): v for k, v in row.entries("a row")} for row in rows.items()]
        nothing = Written(None, rows.source)
        columns = {p: [row.get(p, nothing) for row in found] for p in dict.fromkeys(p for row in found for p in row)}
        if not columns:
            raise rows.error("there are no rows in this list.")
        return columns
    path = rows.text("the name of a CSV file, or a list of rows")
    if open_table is None:
        raise rows.error(f"only a recipe in a local file may read {shown(path)}. Write the rows as a list of tables.")
    name, content = open_table(path)
    return _read_table(table_text(content, name), name, names, preferred)


def _read_table(text: str, name: str, names: RecipeNames, preferred: Collection[Term]) -> dict[Term, list[Written]]:
    index = names.properties

    def fit(cells: Collection[str]) -> int:
        short = [folded(cell).strip("<>").rpartition("#")[2].rpartition("/")[2] for cell in cells if cell][:200]
        return sum(3 if cell in index.by_name else len(closest(cell[:100], index.by_name, 0.8)) for cell in short)

    some = ", ".join(map(names.prefixes.shorten, list(preferred)[:3])) or "rdfs:label"
    table = parse_table(text, name, fit, f"columns that name properties, such as {some}")
    rows = table.rows[:-1] if len(table.rows) > 1 and _is_total(table.rows[-1][1]) else table.rows
    if not 0 < len(rows) <= MOST_ROWS:
        raise Written(None, name).error(f"has {len(rows):,} rows, and may have 1 to {MOST_ROWS:,}.")
    line = next((n for n, one in enumerate(text.split("\n"), 1) if all(cell in one for cell in table.header)), None)
    columns: dict[Term, list[Written]] = {}
    for at, title in enumerate(table.header):
        cells = [Written(row[at] or None, name, number) for number, row in rows]
        if not title and (filled := next((cell for cell in cells if cell.content), None)):
            raise filled.error(f"{shown(filled.text())} is in a column that has no name.")
        if title and columns.setdefault(index.find(Written(title, name, line), preferred), cells) is not cells:
            raise Written(None, name, line).error(f"there are two columns for {shown(title)}.")
    return columns


def _is_total(cells: list[str]) -> bool:
    """A spreadsheet's sum row: the word for it, and beside that only numbers."""
    word, *others = cells
    return bool(_TOTAL.fullmatch(word)) and not any(re.search(r"[^\W\d]", cell) for cell in others)


def read_column(cells: list[Written], reader: ValueReader, is_spreadsheet: bool) -> list[tuple[Term, ...]]:
    kinds = reader.datatypes
    if is_spreadsheet and kinds and all(kind in NUMBERS for kind in kinds):
        cells = _plain_numbers(cells)
    elif is_spreadsheet and kinds and all(kind in (XSD.date, XSD.dateTime, XSD.dateTimeStamp) for kind in kinds):
        cells = _iso_dates(cells, XSD.date in kinds)
    if (
        is_spreadsheet
        and reader.demands.least[0]
        and (empty := next((cell for cell in cells if not cell.content), None))
    ):
        raise empty.error(
            f"{reader.property_name} is empty, and is required. The constraint: {reader.demands.least[1]}"
        )
    known: dict[tuple[str, bool], Term] = {}

    def read(cell: Written) -> Term:
        key = (cell.text("a value"), cell.quoted)
        return known[key] if key in known else known.setdefault(key, reader.value(cell))

    return [tuple(dict.fromkeys(map(read, cell.items()))) for cell in cells]


def _changed(cells: list[Written], change: Callable[[Written], str]) -> list[Written]:
    return [Written(change(cell), cell.source, cell.line) if cell.content else cell for cell in cells]


def _plain_numbers(cells: list[Written]) -> list[Written]:
    """The column as a whole shows its decimal mark. Where it does not, 1,234 is refused."""
    cells = _changed(cells, lambda cell: re.sub(r"(?<=\d)[\s'’](?=\d{3})", "", cell.text()).replace("−", "-"))
    texts = [cell.text() for cell in cells if cell.content]

    def is_shown(mark: str, other: str) -> bool:
        point, comma = re.escape(mark), re.escape(other)
        fractions = (t for t in texts if re.fullmatch(rf"(?:[+-]?\d*|{_GROUPED.format(comma)}){point}\d+", t))
        grouped = (t for t in texts if re.fullmatch(_GROUPED.format(comma), t) and t.count(other) > 1)
        return any(not re.fullmatch(_GROUPED.format(point), t) for t in fractions) or any(grouped)

    has_commas, has_points = is_shown(",", "."), is_shown(".", ",")

    def plain(cell: Written) -> str:
        text = cell.text()
        if has_commas and not has_points:
            return (text.replace(".", "") if re.match(_GROUPED.format(r"\."), text) else text).replace(",", ".")
        if re.fullmatch(_GROUPED.format(",") + r"(?:\.\d+)?", text):
            if has_commas or not has_points:
                choices = f"{text.replace(',', '')} or {text.replace(',', '.')}"
                raise cell.error(f"{shown(text)} can be read in two ways. Write {choices}.")
            return text.replace(",", "")
        return text

    return _changed(cells, plain)


def _iso_dates(cells: list[Written], takes_dates: bool) -> list[Written]:
    """The column as a whole shows whether the day comes first. Where it does not, 01/02/2024 is refused."""
    found = [match for cell in cells if cell.content and (match := _DAY_OR_MONTH_FIRST.match(cell.text()))]
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in found)
    month_first = any(int(match[3]) > 12 for match in found)

    def iso(cell: Written) -> str:
        text = cell.text()
        if match := _YEAR_FIRST.match(text):
            year, month, day = match.groups()
        elif match := _DAY_OR_MONTH_FIRST.match(text):
            if day_first == month_first and int(match[1]) != int(match[3]):
                raise cell.error(f"in {shown(text)}, the day or the month may come first. Write it like 2024-12-31.")
            day, month, year = match.group(1, 3, 4) if day_first else match.group(3, 1, 4)
        else:
            return text
        clock = re.sub(r"^ (\d:)", r" 0\1", text[match.end() :])
        is_midnight = takes_dates and re.fullmatch(r"[ T]00:00(?::00)?", clock)
        return f"{year}-{month:0>2}-{day:0>2}{'' if is_midnight else clock}"

    return _changed(cells, iso)
