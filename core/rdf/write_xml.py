"""RDF/XML with typed nodes, nesting and collections."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from xml.sax.saxutils import escape, quoteattr

from ..errors import InputError
from .document import Dataset
from .nesting import Nesting, own_labels
from .prefixes import Prefixes
from .terms import Term, Triple, datatype, is_blank, is_iri, language, text
from .vocabulary import RDF, XSD

_INDENT = "  "
_ADVICE = "Write Turtle (.ttl) instead."
_END = "\n</rdf:RDF>\n"
_TAG = re.compile(r" *<[^ />]+")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# The letters that both the fourth edition of XML (expat) and the fifth (libxml2) allow in names,
# for Latin, Greek, Cyrillic, kana, Chinese and Korean.
_LETTERS = (
    "A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\u0131\u0134-\u013e\u0141-\u0148\u014a-\u017e\u0391-\u03a1\u03a3-\u03ce"
    "\u0401-\u040c\u040e-\u044f\u0451-\u045c\u3041-\u3094\u30a1-\u30fa\u4e00-\u9fa5\uac00-\ud7a3"
)
_REVERSED_NAME = re.compile(f"[{_LETTERS}0-9.\u30fc-]*[{_LETTERS}]")
# RDF/XML, sections 7.2.2 to 7.2.6: names that the syntax keeps for itself.
_SYNTAX = "RDF Description ID about parseType resource nodeID datatype li aboutEach aboutEachPrefix bagID"
_RESERVED = {RDF[name] for name in _SYNTAX.split()}


def write_rdf_xml(triples: Iterable[Triple], prefixes: Prefixes, typed_strings: Collection[Term]) -> str:
    writer = _Writer(Nesting(triples, resource_lists=True), prefixes, typed_strings)
    body = writer.body()
    return _start(writer.declared) + body + _END


def write_rdf_xml_pieces(pieces: Iterable[Dataset], prefixes: Prefixes) -> Iterator[str]:
    """The root declares the namespaces of the first piece, and a later description any others."""
    at_root = None
    for piece in pieces:
        layout = Nesting((quad[:3] for quad in piece.quads), resource_lists=True, labels=own_labels(piece.quads))
        writer = _Writer(layout, prefixes, piece.typed_strings)
        body = writer.body(at_root)
        if at_root is None:
            yield _start(at_root := writer.declared)
        yield body
    yield _END


def _start(declared: Mapping[str, str]) -> str:
    return f'<?xml version="1.0" encoding="utf-8"?>\n<rdf:RDF{_declarations(declared.items())}>\n'


def _declarations(declared: Iterable[tuple[str, str]]) -> str:
    entries = sorted(declared, key=lambda entry: entry[1])
    return "".join(f"\n    xmlns{prefix and ':'}{prefix}={quoteattr(namespace)}" for namespace, prefix in entries)


class _Writer:
    def __init__(self, layout: Nesting, prefixes: Prefixes, typed_strings: Collection[Term]) -> None:
        self._layout, self._typed_strings = layout, typed_strings
        self._offered = {
            namespace: prefix
            for prefix, namespace in reversed(prefixes.namespaces.items())
            if prefix != "rdf" and not prefix.lower().startswith("xml")
        }
        self.declared = {str(RDF): "rdf"}
        self._names: dict[Term, str | None] = {}
        self._lines: list[str] = []

    def body(self, at_root: Mapping[str, str] | None = None) -> str:
        """The descriptions. If the root is already written, each declares the namespaces that it lacks."""
        starts = []
        for subject in self._layout.subjects:
            self._lines.append("")
            starts.append(len(self._lines))
            self._node(subject, _INDENT)
        if at_root and (lacking := _declarations(self.declared.items() - at_root.items())):
            for start in starts:
                self._lines[start] = _TAG.sub(lambda tag: tag[0] + lacking, self._lines[start], count=1)
        xml = "".join(f"{line}\n" for line in self._lines)
        if found := _NOT_XML.search(xml):
            before = xml[xml.rfind("\n", 0, found.start()) + 1 : found.start()].strip()[:80]
            raise InputError(f"RDF/XML cannot hold the character U+{ord(found[0]):04X}, after {before}. {_ADVICE}")
        return xml

    def _node(self, subject: Term, indent: str) -> None:
        pairs = [(p, o) for p, objects in self._layout.about(subject) for o in objects]
        tag = "rdf:Description"
        if pairs and pairs[0][0] == RDF.type and is_iri(pairs[0][1]) and (name := self._name(pairs[0][1])):
            tag, pairs = name, pairs[1:]
        unnamed = subject in self._layout.nested or self._layout.is_anonymous(subject)
        start = f"{indent}<{tag}{'' if unnamed else self._reference(subject, 'about')}"
        self._lines.append(f"{start}>" if pairs else f"{start}/>")
        for predicate, value in pairs:
            self._property(predicate, value, indent + _INDENT)
        if pairs:
            self._lines.append(f"{indent}</{tag}>")

    def _property(self, predicate: Term, value: Term, indent: str) -> None:
        tag = self._name(predicate)
        if tag is None:
            raise InputError(f"RDF/XML cannot hold the property {predicate}, which gives no XML name. {_ADVICE}")
        if value in self._layout.lists:
            self._lines.append(f'{indent}<{tag} rdf:parseType="Collection">')
            for member in self._layout.lists[value]:
                self._member(member, indent + _INDENT)
            self._lines.append(f"{indent}</{tag}>")
        elif value in self._layout.nested:
            self._lines.append(f"{indent}<{tag}>")
            self._node(value, indent + _INDENT)
            self._lines.append(f"{indent}</{tag}>")
        elif is_iri(value) or is_blank(value):
            self._lines.append(f"{indent}<{tag}{self._reference(value, 'resource')}/>")
        else:
            # An XML parser would turn a raw carriage return into a line feed.
            content = escape(text(value), {"\r": "&#13;"})
            self._lines.append(f"{indent}<{tag}{self._annotation(value)}>{content}</{tag}>")

    def _member(self, member: Term, indent: str) -> None:
        if member in self._layout.nested:
            self._node(member, indent)
        else:
            self._lines.append(f"{indent}<rdf:Description{self._reference(member, 'about')}/>")

    def _reference(self, node: Term, attribute: str) -> str:
        if is_blank(node):
            return f' rdf:nodeID="{self._layout.label(node)}"'
        return f" rdf:{attribute}={quoteattr(text(node))}"

    def _annotation(self, literal: Term) -> str:
        if tag := language(literal):
            return f' xml:lang="{tag}"'
        if datatype(literal) == XSD.string and literal not in self._typed_strings:
            return ""
        return self._reference(datatype(literal), "datatype")

    def _name(self, term: Term) -> str | None:
        """The qualified XML name of an IRI, if it has one."""
        if term not in self._names:
            address = text(term)
            local = _REVERSED_NAME.match(address[::-1])
            if local is None or term in _RESERVED:
                self._names[term] = None
            else:
                prefix = self._prefix(address[: -local.end()])
                self._names[term] = f"{prefix}{prefix and ':'}{address[-local.end() :]}"
        return self._names[term]

    def _prefix(self, namespace: str) -> str:
        if namespace not in self.declared:
            taken = {*self._offered.values(), *self.declared.values()}
            free = next(name for number in range(1, len(taken) + 2) if (name := f"ns{number}") not in taken)
            self.declared[namespace] = self._offered.get(namespace, free)
        return self.declared[namespace]
