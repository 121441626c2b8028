"""The checks that a store must pass before and after a migration."""

from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import Protocol

from ..errors import InputError
from ..rdf.prefixes import Prefixes
from ..text.english import counted
from .facts import Refused
from .migration_spec import MigrationCheck, When, merged
from .store import Store
from .write_validation import violations_in_words


class QueryAnswer(Protocol):
    """What a SPARQL engine gives. ``boolean`` is the answer of an ASK, which counts as one row or none."""

    @property
    def rows(self) -> Sized: ...
    @property
    def truncated(self) -> bool: ...
    @property
    def boolean(self) -> bool | None: ...


Select = Callable[[Store, str], QueryAnswer | int]


@dataclass(frozen=True)
class CheckOutcome:
    name: str
    passed: bool
    rows: int | None
    problems: list[str]
    reason: str  # the author's, for why the check matters


def run_checks(store: Store, checks: Sequence[MigrationCheck], when: When, select: Select) -> list[CheckOutcome]:
    return [_run(store, check, select) for check in checks if check.when in (when, "both")]


def _run(store: Store, check: MigrationCheck, select: Select) -> CheckOutcome:
    rows, problems = None, []
    if check.ask is not None:
        try:
            answer = select(store, check.ask)
        except InputError as error:
            problems.append(f"The query cannot be run: {error.cause}")
        else:
            rows = answer if isinstance(answer, int) else len(answer.rows) + bool(answer.boolean)
            problems += _count_problems(check, rows, not isinstance(answer, int) and answer.truncated)
    if check.shapes:
        problems += Refused(_shape_problems(store, check)).problems
    return CheckOutcome(check.name, not problems, rows, problems, check.reason)


def _count_problems(check: MigrationCheck, rows: int, is_cut: bool) -> Iterator[str]:
    gives = f"The query gives {'more than ' if is_cut else ''}{counted(rows, 'row')}"
    if check.max_rows is not None and rows + is_cut > check.max_rows:
        yield f"{gives}, and may give at most {check.max_rows:,}."
    elif is_cut and (check.max_rows is not None or rows + 1 < check.min_rows):
        yield f"{gives}, too many to count. Make it an ASK that compares a COUNT."
    elif rows + is_cut < check.min_rows:
        yield f"{gives}, and must give at least {check.min_rows:,}."


def _shape_problems(store: Store, check: MigrationCheck) -> Iterator[str]:
    from ..shapes.validator import Validator  # loads pySHACL

    shapes, declared = merged(check.shapes)
    prefixes = Prefixes({**store.prefixes.namespaces, **declared})
    validator = Validator(shapes, prefixes=prefixes)
    with store.reading() as closure:
        results = validator.by_shape(closure)
    # A check that was not made has not passed.
    yield from (f"{part.name}: {part.reason}." for part in validator.left_out)
    yield from (line for found in results.values() for line in violations_in_words(found, prefixes))
