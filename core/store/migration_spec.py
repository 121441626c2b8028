"""What a migration is to do, and the TOML file that says so."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from ..errors import InputError
from ..rdf.document import Dataset
from ..rdf.graph import Graph
from ..rdf.parse import parse_quads
from ..rdf.prefixes import Prefixes, check_prefixes
from ..rdf.relative_iris import Location
from ..rdf.term_syntax import canonical
from ..rdf.terms import Term, iri
from ..sparql.query_text import prefix_lines, used_prefixes
from ..text.decoding import decoded
from .contents import COMMON_PREFIXES
from .rules import Rule, read_rules

FORMAT_VERSION = 1

When = Literal["before", "after", "both"]


class Deprecation(NamedTuple):
    term: Term
    replacement: Term | None = None  # without one, the term stays and the report warns of it
    reason: str = ""


@dataclass(frozen=True)
class MigrationCheck:
    """A query whose row count must lie in a range, shapes that the closure must meet, or both."""

    name: str
    ask: str | None = None
    min_rows: int = 1
    max_rows: int | None = None
    shapes: Sequence[Dataset] = ()
    reason: str = ""
    when: When = "both"


@dataclass(frozen=True)
class Spec:
    """What is removed or dropped goes by its old names, and what is added by its new ones."""

    from_version: str
    to_version: str
    source: Term | None = None  # of the added axioms
    graph: Term | None = None  # for the added axioms
    added: Sequence[Dataset] = ()
    removed: Sequence[Dataset] = ()
    renames: Mapping[Term, Term] = field(default_factory=dict)
    deprecations: Sequence[Deprecation] = ()
    shapes: Sequence[Dataset] = ()
    rules: Sequence[Rule] = ()
    drop_shapes: Sequence[Term] | Literal["all"] = ()
    drop_rules: Sequence[str] = ()
    battery: Sequence[MigrationCheck] = ()
    prefixes: Mapping[str, str] = field(default_factory=dict)


def merged(datasets: Sequence[Dataset]) -> tuple[Graph, dict[str, str]]:
    """The triples and prefixes of files that share no blank node."""
    prefixes = {name: space for dataset in reversed(datasets) for name, space in dataset.prefixes.items()}
    return Graph(quad[:3] for dataset in datasets for quad in dataset.quads), prefixes


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    @field_validator("added", "removed", "shapes", "rules", mode="before", check_fields=False)
    @classmethod
    def _as_list(cls, given: Any) -> Any:
        parts = given if isinstance(given, list) else [given]
        return [{"text": part} if isinstance(part, str) else part for part in parts]


class _Content(_Table):
    text: str | None = None
    file: str | None = None


class _Deprecation(_Table):
    term: str
    replacement: str | None = None
    reason: str = ""


class _Check(_Table):
    name: str = ""
    ask: str | None = None
    min_rows: int | None = Field(None, ge=0)
    max_rows: int | None = Field(None, ge=0)
    shapes: list[_Content] = []
    reason: str = ""
    when: When = "both"


class _File(_Table):
    format: Literal[1] = 1
    from_version: str = Field(alias="from", min_length=1)
    to: str = Field(min_length=1)
    source: str | None = None
    graph: str | bool = True
    prefixes: dict[str, str] = {}
    added: list[_Content] = []
    removed: list[_Content] = []
    renames: dict[str, str] = {}
    deprecations: list[_Deprecation] = []
    shapes: list[_Content] = []
    rules: list[_Content] = []
    drop_shapes: list[str] | Literal["all"] = []
    drop_rules: list[str] = []
    battery: list[_Check] = []

    @field_validator("from_version", "to", mode="before")
    @classmethod
    def _as_text(cls, given: Any) -> Any:
        return str(given) if type(given) is int else given

    @field_validator("drop_shapes", "drop_rules", mode="before")
    @classmethod
    def _one_name(cls, given: Any, field: ValidationInfo) -> Any:
        return [given] if isinstance(given, str) and (field.field_name, given) != ("drop_shapes", "all") else given


def read_spec(
    text: str,
    name: str,
    prefixes: Prefixes | None = None,
    read: Callable[[str], bytes] | None = None,
    locate: Callable[[str], Location] | None = None,
) -> Spec:
    """Read a migration spec from TOML.

    Args:
        text: The content of the spec.
        name: Its file name, for errors.
        prefixes: The store's, which the spec may use without declaring them.
        read: Gives the content of a file that the spec names. Without it, the spec may name none.
        locate: Gives the location of such a file, against which its relative IRIs resolve.

    Returns:
        The spec, for ``migrate``.

    Raises:
        InputError: The TOML, a key, a term, or the RDF or a rule in it is faulty.
    """
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"is not valid TOML: {error}.", name) from error
    if isinstance(version := tables.get("format"), int) and version > FORMAT_VERSION:
        raise InputError(f"has format {version}, and this owlsmith reads {FORMAT_VERSION}. Upgrade owlsmith.", name)
    try:
        file = _File.model_validate(tables)
    except ValidationError as error:
        raise InputError(" ".join(dict.fromkeys(map(_explained, error.errors()))), name) from error
    known = prefixes.namespaces if prefixes else COMMON_PREFIXES
    return _Reader(name, Prefixes({**known, **file.prefixes}), read, locate).spec(file)


def _explained(error: Mapping[str, Any]) -> str:
    *tables, last = place = error["loc"]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
    if error["type"] == "extra_forbidden":
        owner = next((part for part in reversed(tables) if isinstance(part, str)), "")
        model = {"": _File, "battery": _Check, "deprecations": _Deprecation}.get(owner, _Content)
        keys = ", ".join(entry.alias or known for known, entry in model.model_fields.items())
        hint = " In TOML, a key below a [heading] belongs to it." if tables and last in _File.model_fields else ""
        return f"{key} is not a known key. The keys there are {keys}.{hint}"
    if error["type"] == "list_type" and key in ("battery", "deprecations"):
        return f"{key} is a list. Start each entry with [[{key}]], in double brackets."
    return f"{key} is missing." if error["type"] == "missing" else f"{key}: {error['msg']}."


class _Reader:
    def __init__(
        self,
        name: str,
        prefixes: Prefixes,
        read: Callable[[str], bytes] | None,
        locate: Callable[[str], Location] | None,
    ) -> None:
        self._name, self._prefixes, self._read, self._locate = name, prefixes, read, locate
        self._parsed = 0

    def spec(self, file: _File) -> Spec:
        for table, keys in (("renames", file.renames), ("prefixes", file.prefixes)):
            # A prefix may well be called "source" or "graph", but then it has a namespace.
            for key in keys.keys() & _File.model_fields.keys():
                if table == "renames" or not canonical(iri(keys[key])):
                    raise InputError(f"{key} is below [{table}], and so belongs to it. Move it up.", self._name)
        check_prefixes(file.prefixes, f"{self._name} (prefixes)")
        if file.added and file.source is None:
            raise InputError("adds axioms, so it needs a source: the IRI of the release they come from.", self._name)
        deprecations = [
            Deprecation(self._term(old.term), self._term(old.replacement) if old.replacement else None, old.reason)
            for old in file.deprecations
        ]
        moved = [*map(self._term, file.renames), *(old.term for old in deprecations)]
        if twice := next((term for term in moved if moved.count(term) > 1), None):
            raise InputError(f"renames or deprecates {self._prefixes.shorten(twice)} twice.", self._name)
        default_graph = f"<urn:owlsmith:ontology:{quote(file.to)}>" if file.graph else None
        return Spec(
            file.from_version,
            file.to,
            source=None if file.source is None else self._term(file.source),
            graph=self._term(file.graph) if isinstance(file.graph, str) else default_graph,
            added=self._datasets(file.added, "added"),
            removed=self._datasets(file.removed, "removed"),
            renames={self._term(old): self._term(new) for old, new in file.renames.items()},
            deprecations=deprecations,
            shapes=self._datasets(file.shapes, "shapes"),
            rules=[rule for content in file.rules for rule in self._rules(content)],
            drop_shapes="all" if file.drop_shapes == "all" else [*map(self._term, file.drop_shapes)],
            drop_rules=file.drop_rules,
            battery=[self._check(check, f"battery[{number}]") for number, check in enumerate(file.battery, 1)],
            prefixes=file.prefixes,
        )

    def _term(self, written: str) -> Term:
        is_address = re.match(r"\w[\w+.-]*://|(?:urn|mailto|tag|doi):", written)
        term = written if written[:1] == "<" else iri(written) if is_address else self._prefixes.expand(written)
        if canonical(term) is None:
            raise InputError(f'"{written}" is neither an IRI nor a name with a known prefix.', self._name)
        return str(term)

    def _check(self, check: _Check, key: str) -> MigrationCheck:
        least = (0 if check.max_rows == 0 else 1) if check.min_rows is None else check.min_rows
        if check.ask is None and (not check.shapes or (check.min_rows, check.max_rows) != (None, None)):
            raise InputError(f"{key} needs a query under ask, or only shapes.", self._name)
        if check.max_rows is not None and check.max_rows < least:
            raise InputError(f"{key} can never pass: max_rows is below min_rows.", self._name)
        ask = check.ask and self._with_prefixes(check.ask)
        shapes = self._datasets(check.shapes, f"{key}.shapes")
        return MigrationCheck(check.name or key, ask, least, check.max_rows, shapes, check.reason, check.when)

    def _datasets(self, contents: Sequence[_Content], key: str) -> list[Dataset]:
        found = []
        for content in contents:
            self._parsed += 1
            body, name = self._content(content, key)
            body = self._with_prefixes(body) if isinstance(body, str) else body
            base = self._locate(content.file) if self._locate and content.file else None
            found.append(parse_quads(body, name, base, scope=f"m{self._parsed}b"))
        return found

    def _rules(self, content: _Content) -> list[Rule]:
        body, name = self._content(content, "rules")
        return read_rules(decoded(body, name), name, self._prefixes.namespaces)

    def _content(self, content: _Content, key: str) -> tuple[str | bytes, str]:
        if content.text is not None and content.file is None:
            if re.fullmatch(r"[\w./-]+\.\w+", content.text):
                raise InputError(f'{key} takes text. For a file, write {{ file = "{content.text}" }}.', self._name)
            return content.text, f"{self._name} ({key})"
        if content.file is None or content.text is not None:
            raise InputError(f'{key} takes text, or {{ file = "name" }}, or a list of these.', self._name)
        if self._read is None:
            raise InputError(f"{key} names a file, and no files can be read here. Give its text.", self._name)
        return self._read(content.file), str(PurePath(self._name).parent / content.file)

    def _with_prefixes(self, text: str) -> str:
        """Turtle reads PREFIX too."""
        return prefix_lines(used_prefixes(text, self._prefixes.namespaces)) + text
