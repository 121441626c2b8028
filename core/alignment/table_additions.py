"""Carrying the columns, comments and header lines that people added to earlier tables into the new ones.

What was added to a row follows its statement. If the new table no longer has that statement, it moves to the review
table, since a row anywhere else would claim a match or a proposal.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count

from ..rdf.prefixes import Prefixes
from ..text.tables import Table, column_name, write_table
from . import sssom
from .decisions import UNDECIDED, Terms, read_statements, relation_of
from .mapping_sets import ends_of, stated_by
from .outputs import REVIEW, SSSOM, TABLES
from .relations import EXACT, MATCH_RELATIONS
from .rulings import Key
from .sssom import NOTE, OUR_COMMENT

# A column's plain name, and how many before it have that name too.
Column = tuple[str, int]
Cells = dict[Column, str]

_STATEMENT = ("subject_id", "subject_label", "relation", "object_id", "object_label")
_FINDINGS = ("now", "reason", "confidence", "tier", "evidence")
_COMMENT, _DECISION = ("comment", 0), ("decision", 0)
_CURIE = re.compile(r"(?<![\w./-])([\w.-]+):(?=[^\s/])")


def with_additions(
    files: Mapping[str, str], earlier: Sequence[tuple[str, str]], terms: Callable[[], Terms]
) -> dict[str, str]:
    """`earlier` has the name and text of each table. Where two fill the same cell, the later one counts.

    A cell that is filled in `files` stays. `terms` is called only for a row that is not spelt as the results are.
    """
    if not earlier:
        return dict(files)
    tables = _NewTables(files, terms)
    for name, text in reversed(earlier):
        tables.take_from(re.split(r"[/\\]", name)[-1], text)
    return {**files, **{name: table.text() for name, table in tables.opened.items()}}


class _EditableTable:
    def __init__(self, table: Table) -> None:
        self.is_sssom = "predicate_id" in map(column_name, table.header)
        self.prefixes = sssom.declared_prefixes(table.preamble)
        self.preamble = sssom.metadata_lines(table.preamble) if self.is_sssom else table.preamble
        header = _columns(table.header, self.is_sssom)
        self.rows: list[Cells] = [
            {column: cell for column, cell in zip(header, cells, strict=True) if cell} for _, cells in table.rows
        ]
        # A spreadsheet pads a table with columns that have no name and no content.
        self.header = {c: title for c, title in header.items() if title or any(c in row for row in self.rows)}
        expansion = Prefixes(self.prefixes)
        self.keys = [self._key(row, expansion) for row in self.rows]
        self.positions = {key: at for at, key in reversed([*enumerate(self.keys)]) if key}
        # A person's own lines, by the position of the row that they stand above. Under None are those at the end.
        self.inserted: dict[int | None, list[Cells]] = {}

    def _key(self, row: Cells, prefixes: Prefixes) -> Key | None:
        """None for a line that we would not write: free text, or a mapping with a predicate of another kind."""
        record = {name: cell for (name, earlier), cell in row.items() if not earlier}
        if record.get("subject_id", "#").startswith("#") or record.keys().isdisjoint(("object_id", "relation")):
            return None
        subject, other = ends_of(record, prefixes)
        if self.is_sssom:
            relation, _ = stated_by(record)
            return relation and (subject, relation, other)
        return subject, relation_of(record) or record["relation"], other

    def lines(self) -> set[frozenset[tuple[Column, str]]]:
        return {frozenset(row.items()) for rows in (self.rows, *self.inserted.values()) for row in rows}

    def fill(self, row: Cells, cells: Cells, titles: Mapping[Column, str]) -> Cells:
        for column, cell in cells.items():
            self.header.setdefault(column, titles.get(column, column[0]))
            row.setdefault(column, cell)
        return row

    def text(self) -> str:
        def in_order() -> Iterator[Cells]:
            for at, row in enumerate(self.rows):
                yield from (*self.inserted.get(at, ()), row)
            yield from self.inserted.get(None, ())

        table = write_table([*self.header.values()], ([row.get(c, "") for c in self.header] for row in in_order()))
        if self.is_sssom:
            return sssom.with_metadata(table, self.prefixes, self.preamble)
        return "".join(f"{line}\n" for line in self.preamble) + table


def _columns(titles: Sequence[str], is_sssom: bool) -> dict[Column, str]:
    """In a table that a person began, a column such as `reason` is theirs, and must not be taken for ours."""
    seen, columns = Counter[str](), {}
    is_theirs = not is_sssom and not {"tier", "now"} & {*map(column_name, titles)}
    for title in titles:
        title = f"your_{title}" if is_theirs and column_name(title) in _FINDINGS else title
        name = column_name(title)
        columns[name, seen[name]] = title
        seen[name] += 1
    return columns


class _NewTables:
    def __init__(self, files: Mapping[str, str], terms: Callable[[], Terms]) -> None:
        self.opened = {name: _EditableTable(read_statements(files[name], name)) for name in (*TABLES, SSSOM)}
        self._terms = terms

    def take_from(self, name: str, text: str) -> None:
        table = read_statements(text, name)
        old = _EditableTable(table)
        new = self.opened[SSSOM if old.is_sssom else name if name in TABLES else REVIEW]
        ours = sssom.COLUMNS if old.is_sssom else (*_STATEMENT, *_FINDINGS, "decision", "comment")
        added = [column for column in old.header if column[1] or column[0] not in ours]
        # Another tool's set has a licence and a name of its own, and rows about other ontologies.
        foreign = old.is_sssom and name != SSSOM and not sssom.is_ours(table.preamble)
        if not foreign:
            new.header |= {column: old.header[column] for column in added if column not in new.header}
            if not old.is_sssom:
                new.preamble = [line for line in old.preamble if line not in new.preamble] + new.preamble
            elif new.preamble == sssom.METADATA:
                new.preamble = old.preamble
        if old.is_sssom:
            _share_prefixes(old, new, added, foreign)
        self._take_rows(old, new, added, foreign, old.is_sssom and sssom.is_as_written(text))

    def _take_rows(
        self, old: _EditableTable, new: _EditableTable, added: list[Column], foreign: bool, as_written: bool
    ) -> None:
        known, waiting = new.lines(), []
        for row, key in zip(old.rows, old.keys, strict=True):
            if key is None:
                if [*row] == [*old.header][:1]:
                    row = dict(zip(new.header, row.values(), strict=False))
                if not foreign and frozenset(row.items()) not in known:
                    waiting.append(new.fill({}, row, old.header))
                continue
            cells = {column: row[column] for column in (*added, _COMMENT) if column in row}
            if _DECISION in row and row[_DECISION].casefold() in UNDECIDED:
                cells[_DECISION] = row[_DECISION]
            if key not in new.positions and (cells or old.is_sssom):
                key = self._terms().key(*key)
            at = new.positions.get(key)
            if old.is_sssom and at is None and not foreign and self._is_own_line(key, row):
                if frozenset(row.items()) not in known:
                    waiting.append(new.fill({}, row, old.header))
                continue
            if old.is_sssom and _COMMENT in cells:
                target = None if at is None else new.rows[at]
                note = _note(cells.pop(_COMMENT), self._evidence(key), as_written)
                if note and target is None:
                    cells[_COMMENT] = note
                elif note and target:
                    start, _, given = target[_COMMENT].partition(NOTE)
                    target[_COMMENT] = (
                        start + NOTE + "; ".join(dict.fromkeys(filter(None, f"{given}; {note}".split("; "))))
                    )
            if at is not None:
                new.fill(new.rows[at], cells, old.header)
                new.inserted.setdefault(at, []).extend(waiting)
                waiting = []
            elif cells and not foreign:
                self.opened[REVIEW].fill(self._in_review(key, row), cells, old.header)
        new.inserted.setdefault(None, []).extend(waiting)

    def _is_own_line(self, key: Key, row: Cells) -> bool:
        """Whether a person added this mapping, and it neither claims one of the run's matches nor was overruled."""
        if OUR_COMMENT.match(row.get(_COMMENT, "")):
            return False
        terms, review = self._terms(), self.opened[REVIEW]
        if key[0] not in terms.source.with_individuals or key[2] not in terms.target.with_individuals:
            return True
        places = (review.positions.get((key[0], relation, key[2])) for relation in MATCH_RELATIONS)
        return key[1] != EXACT and not any(
            at is not None and review.rows[at].get(("tier", 0)) == "person" for at in places
        )

    def _evidence(self, match: Key) -> str:
        """What the new tables say in its favour, whether or not it holds."""
        for name, column in ((SSSOM, _COMMENT), (REVIEW, ("evidence", 0))):
            if (at := self.opened[name].positions.get(match)) is not None:
                return OUR_COMMENT.sub("", self.opened[name].rows[at].get(column, "").partition(NOTE)[0], count=1)
        return ""

    def _in_review(self, key: Key, old: Cells) -> Cells:
        """The statement's row in the review table, which is added if it has none."""
        review = self.opened[REVIEW]
        if key not in review.positions:
            held = next((name for name, table in self.opened.items() if key in table.positions), None)
            row = {name: old.get((name, 0), "") for name in _STATEMENT}
            row |= {"subject_id": key[0][1:-1], "relation": key[1], "object_id": key[2][1:-1]}
            row["now"] = "matched" if held == SSSOM else "proposed" if held and row["object_id"] else "left out"
            review.positions[key] = len(review.rows)
            review.rows.append({(name, 0): cell for name, cell in row.items() if cell})
            review.keys.append(key)
        return review.rows[review.positions[key]]


def _note(comment: str, evidence: str, as_written: bool) -> str:
    """A person's part of an SSSOM comment. In an edited file, that is all that is not the evidence as it is now."""
    start, _, note = comment.partition(NOTE)
    if as_written:
        return note
    if tier := OUR_COMMENT.match(start):
        start = start[tier.end() :]
        for piece in evidence.split("; "):
            start = start.removeprefix(piece).lstrip(" ;,.|")
    return "; ".join(filter(None, (start, note)))


def _share_prefixes(old: _EditableTable, new: _EditableTable, added: list[Column], foreign: bool) -> None:
    """Declare the prefixes that a person's additions use. One that now stands for another namespace is renamed."""

    def declared(prefix: str) -> str:
        if prefix not in old.prefixes:
            return prefix
        names = (f"{prefix}{number if number > 1 else ''}" for number in count(1))
        return next(
            name for name in names if new.prefixes.setdefault(name, old.prefixes[prefix]) == old.prefixes[prefix]
        )

    def renamed(text: str) -> str:
        return _CURIE.sub(lambda found: f"{declared(found[1])}:", text)

    if new.preamble is old.preamble:
        new.preamble = [*map(renamed, old.preamble)]
    for row in old.rows:
        may_stay_whole = not foreign and not OUR_COMMENT.match(row.get(_COMMENT, ""))
        row |= {column: renamed(cell) for column, cell in row.items() if column in added or may_stay_whole}
