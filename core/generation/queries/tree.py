"""A SELECT or ASK query as a tree that can be changed and written out again. A variable is a term such as "?name"."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any, TypeVar, cast

from ...rdf.paths import Alternative, Chain, Path, Repeat, Step
from ...rdf.terms import Term, literal
from ...rdf.vocabulary import XSD

T = TypeVar("T")
TRUE, FALSE = literal("true", XSD.boolean), literal("false", XSD.boolean)
AGGREGATES = ("COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT")
COMPARISONS = ("=", "!=", "<", ">", "<=", ">=")
ARITHMETIC = ("+", "-", "*", "/")
UNDEF = "UNDEF"


@dataclass(frozen=True)
class Operation:
    """An operator, a function or an aggregate. COUNT(*) has no argument."""

    name: str
    arguments: tuple["Operand", ...]
    distinct: bool = False
    separator: Term = '" "'


@dataclass(frozen=True)
class Exists:
    group: "Group"


@dataclass(frozen=True)
class QueryTriple:
    """A step's predicate is an IRI, a variable, or a negated set written as "!(<a>|<b>)"."""

    subject: Term
    path: Path
    object: Term


@dataclass(frozen=True)
class OptionalPattern:
    group: "Group"


@dataclass(frozen=True)
class Minus:
    group: "Group"


@dataclass(frozen=True)
class UnionPattern:
    """With one branch, this is a group in braces."""

    branches: tuple["Group", ...]


@dataclass(frozen=True)
class Filter:
    test: "Operand"


@dataclass(frozen=True)
class Bind:
    """Also a column or a grouping key, where a plain variable is bound to itself."""

    value: "Operand"
    variable: Term


@dataclass(frozen=True)
class ValuesBlock:
    variables: tuple[Term, ...]
    rows: tuple[tuple[Term, ...], ...]


@dataclass(frozen=True)
class Select:
    columns: tuple[Bind, ...]
    where: "Group"
    distinct: bool = False
    keys: tuple[Bind, ...] = ()
    having: tuple["Operand", ...] = ()
    order: tuple[tuple["Operand", int], ...] = ()  # 1 is descending, and -1 ascending
    limit: int | None = None
    offset: int = 0
    is_ask: bool = False

    @property
    def aggregates(self) -> list[Operation]:
        found = (node for node in walk((self.columns, self.having, self.order)) if isinstance(node, Operation))
        return [call for call in found if call.name in AGGREGATES]


Operand = Term | Operation | Exists
GraphPattern = QueryTriple | OptionalPattern | Minus | UnionPattern | Filter | Bind | ValuesBlock | Select
Group = tuple[GraphPattern, ...]


def is_variable(node: object) -> bool:
    return isinstance(node, str) and node.startswith("?")


def call(name: str, *arguments: Operand) -> Operation:
    return Operation(name, arguments)


def integer(number: int) -> Term:
    return literal(str(number), XSD.integer)


def walk(node: Any) -> Iterator[Any]:
    """A tree and everything in it."""
    yield node
    if isinstance(node, Operation):
        yield from walk(node.arguments)
    elif isinstance(node, tuple | list) or is_dataclass(node):
        for part in node if isinstance(node, tuple | list) else vars(node).values():
            yield from walk(part)


def variables(node: Any) -> list[Term]:
    return list(dict.fromkeys(filter(is_variable, walk(node))))


def in_scope(group: Group) -> list[Term]:
    """The variables that a group can bind (SPARQL 1.1, 18.2.1)."""
    found: list[Term] = []
    for part in group:
        match part:
            case QueryTriple() | ValuesBlock():
                found += variables(part)
            case OptionalPattern(inner):
                found += in_scope(inner)
            case UnionPattern(branches):
                found += (name for branch in branches for name in in_scope(branch))
            case Bind(_, name):
                found.append(name)
            case Select(columns):
                found += (column.variable for column in columns)
    return list(dict.fromkeys(found))


def substituted(node: T, values: Mapping[Term, Any]) -> T:
    """A tree with other terms or expressions in place of some variables."""
    tree: Any = node
    if isinstance(tree, str):
        tree = values.get(tree, tree)
    elif isinstance(tree, Step):
        tree = tree._replace(predicate=values.get(tree.predicate, tree.predicate))
    elif isinstance(tree, tuple | list):
        tree = type(tree)(substituted(part, values) for part in tree)
    elif is_dataclass(tree):
        tree = type(tree)(**{name: substituted(part, values) for name, part in vars(tree).items()})
    return cast(T, tree)


def written(node: Operand | GraphPattern | Group) -> str:
    """A part of a query in SPARQL."""
    match node:
        case str():
            return node
        case tuple():
            return f"{{ {' '.join(map(written, node))} }}"
        case Operation():
            return _call_text(node)
        case Exists(group):
            return f"EXISTS {written(group)}"
        case QueryTriple(subject, path, value):
            return f"{subject} {_path_text(path)} {value} ."
        case OptionalPattern(group):
            return f"OPTIONAL {written(group)}"
        case Minus(group):
            return f"MINUS {written(group)}"
        case UnionPattern(branches):
            return " UNION ".join(map(written, branches))
        case Filter(test):
            return f"FILTER({written(test)})"
        case Bind(value, name):
            return f"BIND({written(value)} AS {name})"
        case ValuesBlock(names, rows):
            listed = " ".join(f"({' '.join(row)})" for row in rows)
            return f"VALUES ({' '.join(names)}) {{ {listed} }}"
        case Select():
            return f"{{ {query_text(node)} }}"


def query_text(query: Select) -> str:
    def listed(binds: tuple[Bind, ...]) -> str:
        return " ".join(b.variable if b.value == b.variable else f"({written(b.value)} AS {b.variable})" for b in binds)

    head = "ASK" if query.is_ask else f"SELECT {'DISTINCT ' if query.distinct else ''}{listed(query.columns) or '*'}"
    clauses = {
        "GROUP BY": listed(query.keys),
        "HAVING": " ".join(f"({written(test)})" for test in query.having),
        "ORDER BY": " ".join(f"{'DESC' if sign > 0 else 'ASC'}({written(key)})" for key, sign in query.order),
        "LIMIT": "" if query.limit is None else str(query.limit),
        "OFFSET": str(query.offset or ""),
    }
    return " ".join([head, written(query.where), *(f"{word} {rest}" for word, rest in clauses.items() if rest)])


def _call_text(node: Operation) -> str:
    name, texts = node.name, [written(argument) for argument in node.arguments]
    if name == "IN":
        return f"({texts[0]} IN ({', '.join(texts[1:])}))"
    if name in (*COMPARISONS, *ARITHMETIC, "&&", "||") and len(texts) > 1:
        return f"({f' {name} '.join(texts)})"
    if name in AGGREGATES:
        separator = f"; SEPARATOR={node.separator}" if name == "GROUP_CONCAT" else ""
        return f"{name}({'DISTINCT ' if node.distinct else ''}{texts[0] if texts else '*'}{separator})"
    return f"({name}({texts[0]}))" if name in ("!", "+", "-") else f"{name}({', '.join(texts)})"


def _path_text(path: Path) -> str:
    match path:
        case Step(predicate, inverse):
            return f"^{predicate}" if inverse else predicate
        case Chain(parts):
            return f"({'/'.join(map(_path_text, parts))})"
        case Alternative(parts):
            return f"({'|'.join(map(_path_text, parts))})"
        case Repeat(inner, optional, many):
            return f"({_path_text(inner)}){'?' if not many else '*' if optional else '+'}"
