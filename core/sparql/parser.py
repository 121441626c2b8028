"""A parser for SPARQL 1.1 queries (section 19.8) that writes the query out again as it goes.

The engine only ever sees the text made here, so nothing reaches it that this grammar did not recognise.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..errors import InputError
from ..rdf.terms import Term, text
from ..rdf.vocabulary import RDF
from .exact_literals import OWN, seal, unseal
from .expression_parser import ExpressionReader

_UPDATES = ("INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH")
_NOT_TRIPLES = ("{", "}", "OPTIONAL", "MINUS", "GRAPH", "SERVICE", "FILTER", "BIND", "VALUES")
_CODE_POINT = re.compile(r"\\(?:u|U0000)(00[0-7][0-9A-Fa-f])")
_ANY_TRIPLE = (None, None, None)


@dataclass(frozen=True)
class ParsedQuery:
    text: str
    # In the order of their first mention, which is the order that SELECT * should give them.
    variables: tuple[str, ...]
    selects_all: bool
    pattern_terms: tuple[Term, ...]
    form: str  # SELECT, ASK, CONSTRUCT or DESCRIBE. The text of a DESCRIBE selects the values of its variables.
    described: tuple[Term, ...]  # the IRIs that a DESCRIBE names
    # The answer depends only on the triples that match one of these, where None matches any term.
    reads: frozenset[tuple[Term | None, Term | None, Term | None]]


def for_mirror(query: str, prefixes: Mapping[str, str], *, has_long_numbers: bool = False) -> ParsedQuery:
    """The query as the mirror must run it. What could look beyond the store is refused."""
    reader = QueryReader(query, prefixes, local=True, is_exact=has_long_numbers)
    parsed = reader.read()
    return (
        for_mirror(query, prefixes, has_long_numbers=True)
        if reader.needs_exactness and not has_long_numbers
        else parsed
    )


def check_reads_only(query: str) -> None:
    """Refuse all but one SELECT or ASK. An endpoint may have its own prefixes, datasets and services."""
    QueryReader(query, {}, local=False).read()
    # Some servers decode \u0022 before parsing, and it then ends a string.
    QueryReader(_CODE_POINT.sub(lambda found: chr(int(found[1], 16)), query), {}, local=False).read()


class QueryReader(ExpressionReader):
    def read(self) -> ParsedQuery:
        tokens = self.tokens
        self._reads: set[tuple[Term | None, Term | None, Term | None]] = set()
        self.prologue()
        if tokens.at(*_UPDATES):
            raise tokens.error(f"{tokens.next.key} is an update, and only queries run here.")
        described: list[Term] = []
        try:
            form = tokens.expect("SELECT", "ASK", *(("CONSTRUCT", "DESCRIBE") if self.local else ()))
            head = self._projection() if form == "SELECT" else ""
            if form == "CONSTRUCT" and tokens.at("{"):
                head = self._template()
            elif form == "DESCRIBE":
                head = self._described(described)
            self._dataset()
            body = self._body(is_optional=form == "DESCRIBE")
        except RecursionError:
            raise InputError("is nested too deeply.", "query") from None
        tokens.expect_kind("end", "the end of the query")
        base = f"BASE <{self.base}> " if self.base else ""
        written = f"{base}{'SELECT DISTINCT' if form == 'DESCRIBE' else form} {head} {body}"
        terms = tuple(self.pattern_terms)
        return ParsedQuery(
            written, tuple(self.variables), head.endswith("*"), terms, form, tuple(described), frozenset(self._reads)
        )

    def _template(self) -> str:
        """It has the grammar of triple patterns, and matches nothing."""
        triples = []
        self.tokens.expect("{")
        while not self.tokens.accept("}"):
            triples.append(self._triples())
            if not self.tokens.accept(".") and not self.tokens.at("}"):
                raise self.tokens.expected("'.', ';', ',' or '}'")
        self._reads.clear()
        self.pattern_terms.clear()
        return f"{{ {' . '.join(triples)} }}"

    def _described(self, iris: list[Term]) -> str:
        if self.tokens.accept("*"):
            return "*"
        names = []
        while not (names or iris) or self.tokens.next.kind in ("variable", "iri", "name"):
            if self.tokens.next.kind == "variable":
                names.append(self.variable())
            else:
                iris.append(self._noted(self.iri()))
        return " ".join(dict.fromkeys(names)) or "(1 AS ?nothing)"

    def prologue(self) -> None:
        tokens = self.tokens
        while keyword := tokens.accept("BASE", "PREFIX"):
            if keyword == "BASE":
                self.base = text(self.iri())
                continue
            prefix, colon, rest = tokens.next.text.partition(":")
            if tokens.next.kind != "name" or not colon or rest:
                raise tokens.expected("a prefix such as ex:")
            tokens.take()
            if tokens.next.kind != "iri":
                raise tokens.expected("a namespace in angle brackets")
            self.declared[prefix] = text(self.iri())

    def _dataset(self) -> None:
        while self.tokens.at("FROM"):
            if self.local:
                raise self.tokens.error("FROM names other data than the store's. Use GRAPH for its named graphs.")
            self.tokens.take()
            self.tokens.accept("NAMED")
            self.iri()

    def _projection(self) -> str:
        tokens = self.tokens
        modifier = tokens.accept("DISTINCT", "REDUCED")
        if tokens.accept("*"):
            return f"{modifier} *"
        columns = []
        while tokens.next.kind == "variable" or tokens.at("("):
            columns.append(self._assignment() if tokens.at("(") else self.variable())
        if not columns or self.at_constraint():
            raise tokens.expected("a variable, * or (expression AS ?variable)")
        return " ".join([modifier, *columns])

    def _assignment(self) -> str:
        self.tokens.expect("(")
        expression = self.expression()
        self.tokens.expect("AS")
        variable = self.variable()
        self.tokens.expect(")")
        return f"({expression.term} AS {variable})"

    def _body(self, *, is_optional: bool = False) -> str:
        tokens = self.tokens
        has_pattern = tokens.accept("WHERE") or tokens.at("{") or not is_optional
        parts = ["WHERE", self.group() if has_pattern else "{}"]
        if tokens.accept("GROUP"):
            parts += ["GROUP", tokens.expect("BY"), *self._conditions(self._grouping)]
        if tokens.accept("HAVING"):
            parts += ["HAVING", *self._conditions(self._constraint)]
        if tokens.accept("ORDER"):
            parts += ["ORDER", tokens.expect("BY"), *self._conditions(self._ordering)]
        remaining = {"LIMIT", "OFFSET"}
        while keyword := tokens.accept(*remaining):
            remaining.remove(keyword)
            if not re.fullmatch("[0-9]{1,18}", tokens.next.text):
                raise tokens.expected("a number of rows")
            parts += [keyword, tokens.take().text]
        return " ".join([*parts, self._values() if tokens.accept("VALUES") else ""])

    def _conditions(self, condition: Callable[[], str]) -> list[str]:
        conditions = [condition()]
        while self.at_constraint() or self.tokens.next.kind == "variable" or self.tokens.at("ASC", "DESC"):
            conditions.append(condition())
        return conditions

    def _grouping(self) -> str:
        if self.tokens.next.kind == "variable":
            return self.variable()
        if not self.tokens.accept("("):
            return f"({self.primary().term})"
        term = self.expression().term
        if self.tokens.accept("AS"):  # pyoxigraph loses the new name of a bare variable
            term = f"COALESCE({term}) AS {self.variable()}"
        self.tokens.expect(")")
        return f"({term})"

    def _constraint(self) -> str:
        if not self.at_constraint():
            raise self.tokens.expected("a condition in round brackets")
        return f"({self.truth(self.primary())})"

    def _ordering(self) -> str:
        direction, key = self.tokens.accept("ASC", "DESC") or "ASC", self.primary()
        return f"{direction}({f'{OWN.order}({key.value})' if self.is_exact and key.may_be_number else key.value})"

    def _values(self) -> str:
        tokens = self.tokens
        single = tokens.next.kind == "variable"
        names = [self.variable()] if single else self._listed(self.variable)
        tokens.expect("{")
        rows = []
        while not tokens.accept("}"):
            row = [self._datum()] if single else self._listed(self._datum)
            if len(row) != len(names):
                raise tokens.error(f"each row of these VALUES needs {len(names)} terms.")
            rows.append(f"({' '.join(row)})")
        return f"VALUES ({' '.join(names)}) {{ {' '.join(rows)} }}"

    def _datum(self) -> str:
        return self.tokens.accept("UNDEF") or seal(self.constant("an IRI, a literal or UNDEF"))

    def _listed(self, member: Callable[[], str]) -> list[str]:
        self.tokens.expect("(")
        members = []
        while not self.tokens.accept(")"):
            members.append(member())
        return members

    def group(self) -> str:
        tokens = self.tokens
        tokens.expect("{")
        if tokens.accept("SELECT"):
            return f"{{ SELECT {self._projection()} {self._body()} {tokens.expect('}')}"
        parts = []
        while not tokens.accept("}"):
            if tokens.at(*_NOT_TRIPLES):
                parts.append(self._pattern())
            else:
                parts.append(f"{self._triples()} .")
                if not tokens.at(".", *_NOT_TRIPLES):
                    raise tokens.expected("'.', ';', ',' or '}'")
            tokens.accept(".")
        return f"{{ {' '.join(parts)} }}"

    def _pattern(self) -> str:
        tokens = self.tokens
        if tokens.at("{"):
            branches = [self.group()]
            while tokens.accept("UNION"):
                branches.append(self.group())
            return " UNION ".join(branches)
        if tokens.at("SERVICE") and self.local:
            raise tokens.error("SERVICE would reach the network, and a query reads only the store.")
        match keyword := tokens.take().key:
            case "FILTER":
                return f"FILTER {self._constraint()}"
            case "BIND":
                return f"BIND {self._assignment()}"
            case "VALUES":
                return self._values()
            case "GRAPH" | "SERVICE":
                self._reads.add(_ANY_TRIPLE)
                silent = tokens.accept("SILENT") if keyword == "SERVICE" else ""
                name = self.variable() if tokens.next.kind == "variable" else self.iri()
                return f"{keyword} {silent} {name} {self.group()}"
        return f"{keyword} {self.group()}"

    def _triples(self) -> str:
        stands_alone = self.tokens.at("[", "(")
        subject = self._node("a triple pattern or '}'")
        return subject if stands_alone and not self._at_verb() else f"{subject} {self._properties(subject)}"

    def _at_verb(self) -> bool:
        return self.tokens.next.kind in ("variable", "iri", "name") or self.tokens.at("a", "^", "!", "(")

    def _properties(self, subject: str = "[]") -> str:
        tokens, properties = self.tokens, []
        while not properties or self._at_verb():
            self._steps: list[str] = []
            verb = self.variable() if tokens.next.kind == "variable" else self._path()
            steps = self._steps
            objects = [self._node("an object")]
            while tokens.accept(","):
                objects.append(self._node("an object"))
            for value in objects:
                self._note_reads(subject, verb, steps, value)
            properties.append(f"{verb} {' , '.join(objects)}")
            if not tokens.at(";"):
                break
            while tokens.at(";"):
                tokens.take()
        return " ; ".join(properties)

    def _note_reads(self, subject: str, verb: str, steps: list[str], value: str) -> None:
        """`steps` are the predicates and the operators of a path."""
        s, o = (unseal(node) if node[0] in '<"' else None for node in (subject, value))
        if steps in ([], [verb]):
            self._reads.add((s, RDF.type if verb == "a" else verb if steps else None, o))
            return
        self._reads.update((None, RDF.type if p == "a" else p, None) for p in steps if p[0] in "<a")
        # A path of no steps matches a node for being in the graph at all.
        may_stay = "*" in steps or "?" in steps
        if "!" in steps or (may_stay and not (s or o)):
            self._reads.add(_ANY_TRIPLE)
        for end in filter(None, (s, o) if may_stay else ()):
            self._reads.update(((end, None, None), (None, None, end)))

    def _node(self, what: str) -> str:
        tokens = self.tokens
        if tokens.next.kind == "variable":
            return self.variable()
        if tokens.next.kind == "blank":
            return tokens.take().text
        if tokens.accept("["):
            return f"[ {'' if tokens.at(']') else self._properties()} {tokens.expect(']')}"
        if tokens.at("("):
            self._reads.update(((None, RDF.first, None), (None, RDF.rest, None)))
            return f"( {' '.join(self._listed(lambda: self._node('a member of the list')))} )"
        return seal(self._noted(self.constant(what)))

    def _noted(self, term: Term) -> Term:
        self.pattern_terms.append(term)
        return term

    def _path(self) -> str:
        parts = [self._step()]
        while operator := self.tokens.accept("/", "|"):
            parts += [operator, self._step()]
        return " ".join(parts)

    def _step(self) -> str:
        tokens = self.tokens
        start = tokens.accept("^") + tokens.accept("!")
        if start.endswith("!"):
            start += tokens.accept("^")
        if tokens.accept("("):
            step = f"({self._path()}{tokens.expect(')')}"
        elif tokens.next.kind in ("iri", "name") or tokens.at("a"):
            step = tokens.accept("a") or self._noted(self.iri())
            self._steps.append(step)
        else:
            raise tokens.expected("a predicate")
        repeat = tokens.accept("?", "*", "+")
        self._steps += start + repeat
        return f"{start}{step}{repeat}"
