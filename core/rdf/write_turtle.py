"""Turtle that a person would want to read."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from .document import Dataset, Quad
from .nesting import Nesting, graph_layouts, own_labels
from .prefixes import Prefixes
from .terms import Term, Triple, datatype, is_blank, is_iri
from .vocabulary import RDF, XSD

WIDTH = 100
_INDENT = "    "
# rdflib reads a bare number through int, Decimal or float. These are the forms that come out unchanged.
_BARE = {
    XSD.integer: re.compile(r"0|-?[1-9][0-9]{0,40}"),
    XSD.decimal: re.compile(r"(?!-?0\.0{6})-?(?:0|[1-9][0-9]{0,40})\.[0-9]+"),
    XSD.boolean: re.compile(r"true|false"),
}
# In a long string, a quote needs its backslash only before another quote or at the end.
_ESCAPE = re.compile(r'(\\n|\\"(?!\\"|$))|\\.')


# Stands around the comment on a term until the lines are laid out. No term has it, since N-Triples escapes it.
_MARK = "\r"
_LONGEST_COMMENT = 80


def write_turtle(
    triples: Iterable[Triple],
    prefixes: Prefixes,
    typed_strings: Collection[Term],
    comment_on: Callable[[Term], str] | None = None,
) -> str:
    return _Writer({None: Nesting(triples)}, prefixes, typed_strings, comment_on).document()


def write_trig(quads: Iterable[Quad], prefixes: Prefixes, typed_strings: Collection[Term]) -> str:
    return _Writer(graph_layouts(quads), prefixes, typed_strings).document()


def write_trig_pieces(pieces: Iterable[Dataset], prefixes: Prefixes) -> Iterator[str]:
    """Each piece declares the prefixes that it uses, as Turtle allows at any place."""
    for piece in pieces:
        yield _Writer(graph_layouts(piece.quads, own_labels(piece.quads)), prefixes, piece.typed_strings).document()
        yield "\n"


class _Writer:
    def __init__(
        self,
        graphs: Mapping[Term | None, Nesting],
        prefixes: Prefixes,
        typed_strings: Collection[Term],
        comment_on: Callable[[Term], str] | None = None,
    ) -> None:
        self._comment_on = comment_on
        self._graphs, self._prefixes, self._typed_strings = graphs, prefixes, typed_strings
        self._layout = graphs[None]  # that of the graph being written
        self._used: set[str] = set()
        self._spellings: dict[Term, str] = {}

    def document(self) -> str:
        blocks = []
        for name, layout in self._graphs.items():
            self._layout = layout
            inside = [self._block(subject, _INDENT if name else "") for subject in layout.subjects]
            blocks += [f"{self._term(name)} {{\n" + "\n".join(inside) + "}\n"] if name else inside
        header = "".join(f"@prefix {name}: <{self._prefixes.namespaces[name]}> .\n" for name in sorted(self._used))
        document = "\n".join([header, *blocks] if header else blocks)
        return _with_comments(document) if self._comment_on and _MARK in document else document

    def _block(self, subject: Term, margin: str) -> str:
        indent = margin + _INDENT
        start = "[]" if self._layout.is_anonymous(subject) else self._term(subject)
        statements = self._statements(subject, indent)
        gap = " " if statements[0].startswith("a ") else f"\n{indent}"
        return margin + start + gap + f" ;\n{indent}".join(statements) + " .\n"

    def _statements(self, subject: Term, indent: str) -> list[str]:
        statements = []
        for predicate, objects in self._layout.about(subject):
            verb = "a" if predicate == RDF.type else self._term(predicate)
            if len(objects) == 1 and not is_blank(objects[0]):
                statements.append(f"{verb} {self._term(objects[0])}")
                continue
            # Brackets open on the predicate's line and close under it. Other values hang below it.
            hug = len(objects) == 1 or all(o in self._layout.nested for o in objects)
            inner = indent if hug else indent + _INDENT
            values = [self._object(o, inner, len(verb), expand=hug and len(objects) > 1) for o in objects]
            if hug or _fits(values, len(indent) + len(verb)):
                statements.append(f"{verb} {', '.join(values)}")
            else:
                statements.append(f"{verb} " + f",\n{inner}".join(values))
        return statements

    def _object(self, term: Term, indent: str, taken: int = 0, *, expand: bool = False) -> str:
        inner = indent + _INDENT
        if term in self._layout.lists:
            parts = [self._object(member, inner) for member in self._layout.lists[term]]
            opener, separator, closer = "(", "", ")"
        elif term in self._layout.nested:
            parts = self._statements(term, inner)
            opener, separator, closer = "[", " ;", "]"
        else:
            return self._term(term)
        if not parts:
            return "[]"
        if not expand and _fits(parts, len(indent) + taken + 4):
            return f"{opener} {f'{separator} '.join(parts)} {closer}"
        return f"{opener}\n{inner}" + f"{separator}\n{inner}".join(parts) + f"\n{indent}{closer}"

    def _term(self, term: Term) -> str:
        if term not in self._spellings:
            said = _one_line(self._comment_on(term)) if self._comment_on and is_iri(term) else ""
            self._spellings[term] = self._spell(term) + (f"{_MARK}{said}{_MARK}" if said else "")
        return self._spellings[term]

    def _spell(self, term: Term) -> str:
        if is_blank(term):
            return f"_:{self._layout.label(term)}"
        if is_iri(term):
            parts = self._prefixes.split(term)
            if parts is None:
                return term
            self._used.add(parts[0])
            return ":".join(parts)
        end = term.rindex('"')
        body, tail, kind = term[1:end], term[end + 1 :], datatype(term)
        if kind in _BARE and _BARE[kind].fullmatch(body):
            return body
        if tail.startswith("^") or (not tail and term in self._typed_strings):
            tail = f"^^{self._spell(kind)}"
        # A comment at the end of the line would fall inside a string that runs on.
        if "\\n" in body and not self._comment_on:
            long = _ESCAPE.sub(lambda found: found[0] if not found[1] else "\n" if found[1] == "\\n" else '"', body)
            if "\n" in long:
                return f'"""{long}"""{tail}'
        return f'"{body}"{tail}'


def _one_line(comment: str) -> str:
    shown = " ".join("".join(char if char.isprintable() else " " for char in comment).split())
    return shown if len(shown) <= _LONGEST_COMMENT else shown[: _LONGEST_COMMENT - 1] + "…"


def _with_comments(document: str) -> str:
    """Move the comments of each line's terms to its end."""
    lines = (line.split(_MARK) for line in document.split("\n"))
    return "\n".join("".join(parts[::2]) + (f"  # {'; '.join(parts[1::2])}" if parts[1:] else "") for parts in lines)


def _fits(parts: list[str], taken: int) -> bool:
    return taken + sum(len(part) + 2 for part in parts) <= WIDTH and not any("\n" in part for part in parts)
