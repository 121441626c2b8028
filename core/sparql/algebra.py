"""SPARQL through rdflib, for shapes and rules: parsed with exact terms, kept to the data, and run in a time limit."""

import re
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import rdflib
from pyparsing import ParseException, ParseResults
from rdflib.plugins.sparql import parser, prepareQuery
from rdflib.plugins.sparql.algebra import translateQuery, traverse
from rdflib.plugins.sparql.evaluate import evalPart
from rdflib.plugins.sparql.operators import simplify
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.parserutils import CompValue, Expr
from rdflib.plugins.sparql.sparql import Prologue, Query, QueryContext

from ..rdf.patterns import PatternError, compile_pattern
from ..rdf.terms import Term, Triple, is_blank, literal
from ..rdf.vocabulary import STANDARD_PREFIXES
from .functions import corrected, is_cast
from .rdflib_bridge import RDFLIB_LOCK, RdflibGraph, TripleSource, rdflib_alone, to_node, to_term

Solution = dict[str, Term]

# By their names in rdflib's grammar.
_REFUSED = {
    "ServiceGraphPattern": "uses SERVICE, which would reach the network",
    "DatasetClause": "uses FROM, which would read other files",
    "GraphGraphPattern": "uses GRAPH, and the data is one graph",
}
_NOT_WITH_PRE_BINDING = {"Minus": "MINUS", "values": "VALUES"}
_THIS = rdflib.Variable("this")
_STEPS_PER_CLOCK_CHECK = 200


class QueryError(ValueError):
    """A query that cannot be used. The message completes the sentence "the query ..."."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class _Plan(NamedTuple):
    query: Query
    is_grouped: bool


def parse_tree(query: str) -> tuple[Any, Prologue]:
    """rdflib's parse tree, with IRIs in full, literals as written and functions that follow the standard; and its base.

    rdf, rdfs, owl, xsd and sh need no declaring. Raises QueryError for a query that does not parse, or that could look
    beyond the data. Call this inside ``rdflib_alone``.
    """
    prologue, namespaces = Prologue(), dict(STANDARD_PREFIXES)
    with _parsing():
        declarations, tree = parseQuery(query)
        # rdflib's own table forgets a prefix when a second one is declared for its namespace.
        for declaration in declarations:
            if declaration.name == "Base":
                prologue.base = declaration.iri
            else:
                namespaces[declaration.prefix or ""] = str(prologue.absolutize(declaration.iri))
        tree = traverse(tree, visitPost=lambda node: _exact(node, namespaces, prologue))
    if refusal := next((_REFUSED[part.name] for part in parts(tree) if part.name in _REFUSED), None):
        raise QueryError(refusal)
    return tree, prologue


@lru_cache(maxsize=2048)
def prepare(query: str) -> Query:
    """The algebra of a query, or QueryError. Call this, and run what it returns, inside ``rdflib_alone``."""
    tree, prologue = parse_tree(query)
    with _parsing():
        prepared = translateQuery([[], tree], base=prologue.base)  # pyright: ignore[reportArgumentType]
    if refusal := next(_never_true(prepared.algebra), None):
        raise QueryError(refusal)
    return prepared


@lru_cache(maxsize=2048)
def prepare_for_pyshacl(query: str) -> Query:
    """The algebra exactly as rdflib makes it, for a second opinion that shares none of our corrections."""
    with _negative_decimals():
        return prepareQuery(query)


@contextmanager
def _negative_decimals() -> Iterator[None]:
    """rdflib's grammar reads -1.5 by negating 1.5, which its literals can do with any number but a decimal."""

    def negated(literal: rdflib.Literal) -> rdflib.Literal:
        return rdflib.Literal(f"-{literal}", datatype=literal.datatype)

    with RDFLIB_LOCK:
        usual, parser.neg = parser.neg, negated
        try:
            yield
        finally:
            parser.neg = usual


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        with _negative_decimals():
            yield
    except QueryError:
        raise
    except ParseException as error:
        raise QueryError(f"does not parse near '{error.line.strip()[:60]}'", error.lineno) from error
    except RecursionError as error:
        raise QueryError("is too long or nested too deeply to parse. Split it") from error
    except Exception as error:  # rdflib's parse actions raise anything
        raise QueryError(f"does not parse ({error})") from error


def check_pre_binding(query: str, variables: Collection[str]) -> None:
    """Raise for what SHACL forbids in a constraint's query, where these variables are given (appendix A)."""
    algebra = prepare(query).algebra
    for part in parts(algebra):
        if keyword := _NOT_WITH_PRE_BINDING.get(part.name):
            raise QueryError(f"uses {keyword}, which SHACL forbids")
        if part.name == "Extend" and str(part.var) in variables and not str(part.expr).startswith("__agg_"):
            raise QueryError(f"assigns to ${part.var}, which is pre-bound")
        # A subquery that aggregates has one clear meaning without $this, and is common.
        is_plain = part.name == "ToMultiSet" and all(inner.name != "AggregateJoin" for inner in parts(part))
        projected = next((inner.PV for inner in parts(part) if inner.name == "Project"), None) if is_plain else None
        if projected is not None and (_THIS not in projected or _has_star_without_this(query)):
            raise QueryError("has a subquery that does not return $this, which is pre-bound")


def _has_star_without_this(query: str) -> bool:
    """SELECT * returns only what its patterns bind. In rdflib's algebra it returns every variable that is mentioned."""
    with _parsing():
        tree = parseQuery(query)
    starred = (part for part in parts(tree) if part.name == "SubSelect" and not part.projection)
    return any(
        not any(_THIS in list(run) for block in parts(select) if block.name == "TriplesBlock" for run in block.triples)
        for select in starred
    )


@lru_cache(maxsize=2048)
def is_pattern(query: str) -> bool:
    """Whether the query only matches triples from ?this and filters them, so that binding ?this just narrows it."""
    node = _plan(query).query.algebra.p
    while node.name in ("Distinct", "Reduced", "Project", "Filter"):
        node = node.p
    return node.name == "BGP" and any(_THIS in triple for triple in node.triples)


def has_chance(query: str, view: TripleSource) -> bool:
    """Whether the query can have a solution: False if the data lacks a predicate or an object that each one needs."""
    return all(view.uses(predicate, value) for predicate, value in _needs(query))


def solutions(query: str, view: TripleSource, given: Mapping[str, Term], seconds: float) -> list[Solution]:
    """The solutions of a query of any form. Raises TimeoutError, or QueryError if it cannot be evaluated."""
    if not has_chance(query, view):
        return []
    plan = _plan(query)
    with RDFLIB_LOCK:
        bound: Any = {rdflib.Variable(name): to_node(term) for name, term in given.items()}
        context = QueryContext(RdflibGraph(view, ticker(seconds)), initBindings=bound)
        context.prologue, found = plan.query.prologue, []
        try:
            for row in evalPart(context, plan.query.algebra.p):
                solution = {str(name): to_term(node) for name, node in row.items() if isinstance(node, rdflib.Node)}
                # rdflib makes one empty group where there is nothing to group.
                if solution or not plan.is_grouped:
                    found.append(solution)
                if found and plan.query.algebra.name == "AskQuery":
                    break
        except TimeoutError:
            raise
        except Exception as error:  # rdflib raises anything from within a query
            raise QueryError(str(error).partition("\n")[0] or type(error).__name__) from error
    return found


@lru_cache(maxsize=2048)
def construction(query: str) -> tuple[list[Triple], bool]:
    """The template of a CONSTRUCT, with variables as "?name", and whether it can make terms that the data lacks."""
    with rdflib_alone():
        algebra = prepare(query).algebra

    def term(node: Any) -> Term:
        return f"?{node}" if isinstance(node, rdflib.Variable) else to_term(node)

    # CONSTRUCT WHERE has no template but its pattern.
    written = algebra.template or next((part.triples for part in parts(algebra) if part.name == "BGP"), ())
    template = [(term(s), term(p), term(o)) for s, p, o in written]
    computed = {term(part.var) for part in parts(algebra) if part.name == "Extend"}
    return template, any(is_blank(place) or place in computed for triple in template for place in triple)


def simplified(tree: Any) -> Any:
    """A parse tree without the one-operand sums and products that the grammar wraps each expression in."""
    return traverse(tree, visitPre=lambda node: simplify(node) if isinstance(node, Expr) else None)


def nodes(tree: Any) -> Iterator[Any]:
    """Everything in a parse tree or an algebra, terms and variables included."""
    yield tree
    if isinstance(tree, CompValue):
        # rdflib keeps the algebra of an EXISTS in an attribute, beside the parse tree.
        tree = [vars(tree)["graph"]] if "graph" in vars(tree) else list(tree.values())
    if isinstance(tree, list | ParseResults):
        for branch in tree:
            yield from nodes(branch)


def parts(tree: Any) -> Iterator[CompValue]:
    """Each operator or clause of a parse tree or an algebra."""
    return (node for node in nodes(tree) if isinstance(node, CompValue))


def _exact(node: Any, namespaces: Mapping[str, str], prologue: Prologue) -> Any:
    """What replaces a node of the parse tree, if anything. rdflib itself would rewrite 01 as 1."""
    if isinstance(node, CompValue) and node.name == "literal":
        return to_node(literal(str(node.string), node.datatype and to_term(node.datatype), node.lang))
    if isinstance(node, CompValue) and node.name == "pname":
        if (prefix := node.prefix or "") not in namespaces:
            raise QueryError(f'uses the prefix "{prefix}:" without declaring it. Add a PREFIX line')
        node = rdflib.URIRef(namespaces[prefix] + re.sub(r"\\(.)", r"\1", node.localname or ""))
    return prologue.absolutize(node) if isinstance(node, rdflib.URIRef) else corrected(node)


def _never_true(algebra: Any) -> Iterator[str]:
    """What would be an error for every solution, so that a filter would quietly find nothing."""
    for part in parts(algebra):
        if part.name == "Function" and not is_cast(to_term(part.iri)):
            yield f"calls {to_term(part.iri)}, which is not one of SPARQL's functions"
        elif part.name in ("Builtin_REGEX", "Builtin_REPLACE") and isinstance(part.pattern, rdflib.Literal):
            try:
                compile_pattern(str(part.pattern), str(part.flags) if isinstance(part.flags, rdflib.Literal) else "")
            except PatternError as error:
                yield f'has "{part.pattern}", which is not a regular expression ({error})'


@lru_cache(maxsize=2048)
def _plan(query: str) -> _Plan:
    with rdflib_alone():
        prepared = prepare(query)
        if any(part.name == "Join" and not part.lazy for part in parts(prepared.algebra)):
            # Such a join reads no triple while it pairs its rows, so it would never look at the clock.
            prepared = prepare.__wrapped__(query)
            for join in [part for part in parts(prepared.algebra) if part.name == "Join" and not part.lazy]:
                join["p1"] = CompValue("Filter", expr=Expr("Tick", _tick), p=join.p1)
    return _Plan(prepared, any(part.name == "Group" and part.expr for part in parts(prepared.algebra)))


@lru_cache(maxsize=2048)
def _needs(query: str) -> list[tuple[Term, Term | None]]:
    """The predicates, some with an object, without which there is no solution."""
    with rdflib_alone():
        return list(_needed(prepare(query).algebra.p))


def _needed(node: Any) -> Iterator[tuple[Term, Term | None]]:
    if node.name == "BGP":
        for _, p, o in node.triples:
            if isinstance(p, rdflib.URIRef):
                yield to_term(p), to_term(o) if isinstance(o, rdflib.URIRef) else None
    elif node.name in ("Join", "LeftJoin", "Minus"):
        yield from _needed(node.p1)
        yield from _needed(node.p2) if node.name == "Join" else ()
    elif node.name in ("Project", "Distinct", "Reduced", "Filter", "Extend", "OrderBy", "Slice"):
        yield from _needed(node.p)


def _tick(_: Any, row: Any) -> rdflib.Literal:
    row.ctx.graph.tick()
    return rdflib.Literal(True)


def ticker(seconds: float) -> Callable[[], None]:
    """A function to call at each step of some work. It raises TimeoutError once the work has had its time."""
    steps, deadline = 0, None

    def tick() -> None:
        nonlocal steps, deadline
        steps += 1
        if steps % _STEPS_PER_CLOCK_CHECK == 0:
            deadline = deadline or time.thread_time() + seconds
            if time.thread_time() > deadline:
                raise TimeoutError

    return tick
