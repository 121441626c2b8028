"""Reading OWL/XML, functional syntax and Manchester syntax, through the `owl` extra."""

import re
from importlib.util import find_spec
from urllib.parse import urljoin

import pyoxigraph as ox
from lxml import etree

from ..errors import InputError
from ..processes.child import ChildProcess, ChildStopped, ChildTimedOut
from .content import MAX_NESTING, line_at, too_deep
from .document import Dataset
from .quads import ABSOLUTE, Collector, explained, legal_iri
from .read_xml import Element, line_of, line_reached
from .vocabulary import OWL, RDF, STANDARD_PREFIXES, XSD

OWL_XML_ROOT = f"{{{OWL}}}Ontology"
TIME_LIMIT = 120

_TITLES = {"owx": "OWL/XML", "ofn": "OWL functional syntax", "omn": "Manchester syntax"}
# OWL 2 predeclares these, and horned-owl does not.
_PREDECLARED = {prefix: STANDARD_PREFIXES[prefix] for prefix in ("rdf", "rdfs", "xsd", "owl")}
_DECLARATIONS = {"ofn": "Prefix({}:=<{}>) ", "omn": "Prefix: {}: <{}> "}
_TOKEN = re.compile(
    r'"(?:[^"\\]++|\\.)*+"?|<([^<>\s=][^<>"\n]*|)>|#[^\n]*|[()]'
    # Manchester syntax has these four as keywords, which horned-owl takes for the file's own names.
    r"|(?<![^\s(,^])(integer|decimal|float|string)(?![^\s),\[])",
    re.DOTALL,
)


def read_owl(text: str, syntax: str, name: str, base: str, scope: str) -> Dataset:
    # On the first line, so that line numbers stay the user's. The file's own declarations come later and win.
    declared = "".join(_DECLARATIONS[syntax].format(*entry) for entry in _PREDECLARED.items())
    text = declared + _with_full_iris(text, name, base)
    answer = _convert(text if text.endswith("\n") else text + "\n", syntax, name)
    if "error" in answer:
        line, cause = _line_and_cause(answer["error"], text)
        raise InputError(f"not valid {_TITLES[syntax]}: {cause}.", name, line)
    return _dataset(answer, dict(answer["prefixes"]), name, base, scope)


def read_owl_xml(root: Element, name: str, base: str, scope: str) -> Dataset:
    prefixes = {prefix.get("name", ""): prefix.get("IRI", "") for prefix in root.iterchildren(f"{{{OWL}}}Prefix")}
    _normalise(root, _PREDECLARED | prefixes, name, base)
    xml = etree.tostring(root, encoding="unicode")
    answer = _convert(xml, "owx", name)
    if "error" in answer:
        position = re.search(r"Byte\w+\((\d+)", answer["error"])
        line = line_reached(root, xml.encode()[: int(position[1])]) if position else None
        raise InputError(f"not valid OWL/XML: {_line_and_cause(answer['error'], xml)[1]}.", name, line)
    return _dataset(answer, prefixes, name, base, scope)


def _absolute(reference: str, base: str, name: str) -> str:
    reference = legal_iri(reference)
    if ABSOLUTE.match(reference):
        return reference
    if reference[:1] in ("", "#"):
        return base.partition("#")[0] + reference
    try:
        return urljoin(base, reference)
    except ValueError as error:
        raise InputError(f"<{reference}> is not an IRI.", name) from error


def _with_full_iris(text: str, name: str, base: str) -> str:
    """Resolve and repair IRIs, which horned-owl refuses to do, and check the nesting on the way."""
    depth = 0

    def visit(token: re.Match[str]) -> str:
        nonlocal depth
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth > MAX_NESTING:
            raise too_deep(name, line_at(text, token.start()))
        if token[2]:
            return XSD[token[2]]
        # In Manchester syntax, [<5, >1] is a pair of facets.
        is_iri = token[1] is not None and not re.match(r"[-+.\d][^,]*,", token[1])
        return f"<{_absolute(token[1], base, name)}>" if is_iri else token[0]

    return _TOKEN.sub(visit, text)


def _normalise(root: Element, prefixes: dict[str, str], name: str, base: str) -> None:
    """Rewrite what horned-owl misreads. It resolves against the empty prefix, not xml:base, so it gets full IRIs."""
    declared = root.get("{http://www.w3.org/XML/1998/namespace}base") or root.get("ontologyIRI") or ""
    base = _absolute(declared, base, name)

    def expanded(abbreviated: str, element: Element) -> str:
        prefix, _, local = abbreviated.strip().partition(":") if ":" in abbreviated else ("", "", abbreviated)
        if prefix not in prefixes:
            raise InputError(f"not valid OWL/XML: the prefix {prefix}: is not declared.", name, line_of(element))
        return _absolute(prefixes[prefix] + local, base, name)

    def full(reference: str, element: Element) -> str:
        # horned-owl's own writer puts prefixed names where full IRIs belong.
        prefix, colon, local = reference.partition(":")
        if colon and prefix in prefixes and not local.startswith("//"):
            return expanded(reference, element)
        return _absolute(reference, base, name)

    for element in root.iter():
        tag = element.tag.rpartition("}")[2]
        if tag in ("IRI", "AbbreviatedIRI", "Import"):
            element.text = (expanded if tag == "AbbreviatedIRI" else full)(element.text or "", element)
            element.tag = element.tag.replace("AbbreviatedIRI", "IRI")
        if (abbreviated := element.get("abbreviatedIRI")) is not None:
            del element.attrib["abbreviatedIRI"]
            element.set("IRI", expanded(abbreviated, element))
        for attribute in ("IRI", "datatypeIRI"):
            if (reference := element.get(attribute)) is not None:
                element.set(attribute, full(reference, element))
        if tag == "Literal" and not element.text:
            element.text = ""  # horned-owl never returns from <Literal/>, but reads <Literal></Literal>
        if tag == "AnonymousIndividual":  # without the _:, a name can collide with those that horned-owl makes up
            element.set("nodeID", "_:n" + element.get("nodeID", "").encode().hex())
        if element.get("datatypeIRI") == f"{RDF}PlainLiteral":  # how Protégé 4 and 5.0 write every label
            del element.attrib["datatypeIRI"]


def _convert(text: str, syntax: str, name: str) -> dict:
    """Run horned-owl in a process of its own: its parsers recurse, and can overflow the stack or not finish."""
    if find_spec("pyhornedowl") is None:
        raise InputError(
            f"is in {_TITLES[syntax]}. To read it, install owlsmith's `owl` extra, or save it as Turtle or RDF/XML.",
            name,
        )
    try:
        with ChildProcess(f"{__package__}.owl_to_rdf", quiet=True) as child:
            return child.ask((text, syntax), TIME_LIMIT)
    except ChildTimedOut as error:
        raise InputError(f"took over {TIME_LIMIT} s to read as {_TITLES[syntax]}. Save it as Turtle.", name) from error
    except ChildStopped as error:
        cause = f"crashed the reader for {_TITLES[syntax]}, as very deep nesting does. Save it as Turtle or RDF/XML."
        raise InputError(cause, name) from error


def _line_and_cause(error: str, text: str) -> tuple[int | None, str]:
    """The line and the cause in one of horned-owl's errors, which are dumps of Rust values."""
    if place := re.search(r"line_col: \w+\(\((\d+), (\d+)", error):
        line, column = int(place[1]), int(place[2])
        rest = "".join(text.split("\n")[line - 1 : line])[column - 1 :].strip()
        return min(
            line, line_at(text, len(text.rstrip()))
        ), f'unexpected "{rest[:40]}"' if rest else "it ends too early"
    message = re.search(r'"((?:[^"\\]|\\.)*)"', error)
    cause = message[1] if message else error[:200]
    if span := re.search(r"Byte\w+\((\d+)(?:\.\.(\d+))?", error):
        source, start = text.encode(), int(span[1])
        culprit = source[start : int(span[2] or start)].decode(errors="replace")[:60]
        return source.count(b"\n", 0, start) + 1, f"{cause} in {culprit}" if culprit else cause
    return None, cause


def _dataset(answer: dict, prefixes: dict[str, str], name: str, base: str, scope: str) -> Dataset:
    collector = Collector(name, base, scope)
    try:
        collector.add(ox.parse(answer["triples"], ox.RdfFormat.N_TRIPLES, lenient=True))
    except SyntaxError as error:
        raise InputError(f"cannot be turned into RDF: {explained(error)}.", name) from error
    return collector.dataset(prefixes)
