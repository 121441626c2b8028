"""Background material for a model, as plain text."""

import io
import logging
import re
from collections.abc import Mapping

from ...core.errors import InputError
from ...core.rdf.content import extension, head, unpacked
from ...core.rdf.parse import parse
from ...core.rdf.write import serialise
from ...core.text.decoding import decoded
from ...state.settings import Settings
from ..http import HttpClient, is_url
from .import_resolver import EXTENSIONS
from .link_headers import RDF_TYPES
from .locations import Source, read_inline, read_local

MAX_CHARACTERS = 1_000_000
MAX_PAGES = 500
_ACCEPT = "text/markdown, text/plain, text/html;q=0.9, text/turtle;q=0.8, application/pdf;q=0.7, */*;q=0.5"
_RDF_START = re.compile(r"\A(?:\s*#.*\n)*\s*(?i:@?prefix\s+\S*:\s*<|@?base\s+<)")
_RDF_IN_DATA = re.compile(r'\A\s*(?:<.*?<(?:\w+:)?(?:RDF|Ontology)\s|[\[{].*?"@(?:context|id)")', re.S)
_HTML = re.compile(r"(?:\s+|<\?.*?\?>|<!--.*?-->)*+<(?:!doctype\s+html|html[\s>])", re.I | re.S)
_SPACE = re.compile(
    r"(?:[\s\x00-\x1f\ufffe\uffff]|&#0*(?:[12]?\d|3[01]);|&#x0*1?[\da-f];)+", re.I
)  # lxml refuses controls
_UNREAD = ("script", "style", "template", "noscript", "svg", "nav")
_BLOCKS = ("title", "p", "div", "br", "li", "dt", "dd", "tr", "pre", "caption", "blockquote", "section", "article")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

# pypdf reports each repair that it makes, and with no handler Python would print them all.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def load_context(source: Source, settings: Settings) -> tuple[str, str]:
    """The name and the text of a path, a URL or ``{name, content}``. Nothing that it refers to is fetched."""
    name, content, media_type = _open(source, settings)
    content = unpacked(content, name, settings.max_file_size)
    kind, start = extension(name), head(content)
    if start.lstrip().startswith("%PDF-"):
        text = _from_pdf(content, name)
    elif "\0" in start or start.startswith("PK\x03\x04"):
        raise InputError("is not text, Markdown, HTML, RDF or PDF. Export it as one of these.", name)
    elif "html" in media_type or kind in (".html", ".htm", ".xhtml") or _HTML.match(start):
        text = _from_html(declared_text(content, name, media_type, start))
    elif _is_rdf(kind, media_type, start):
        text = _from_rdf(content, name, settings)
    else:
        text = declared_text(content, name, media_type)
    text = text.strip().encode(errors="replace").decode()
    if not text:
        raise InputError("holds no text.", name)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"has more than {MAX_CHARACTERS:,} characters of text. Give the part that matters.", name)
    return name, text


def _open(source: Source, settings: Settings) -> tuple[str, bytes | str, str]:
    if isinstance(source, Mapping):
        return *read_inline(source), ""
    if isinstance(source, str) and is_url(source):
        response = HttpClient(settings).get(source, headers={"accept": _ACCEPT})
        # The name goes into prompts and reports, and a query can hold a key.
        return response.url.partition("?")[0], response.content, response.headers.get("content-type", "").lower()
    path, content = read_local(source, settings)
    return str(path), content, ""


def _is_rdf(kind: str, media_type: str, start: str) -> bool:
    if RDF_TYPES.search(media_type):
        return True
    if kind in (".json", ".xml"):  # which more often hold ordinary data
        return bool(_RDF_IN_DATA.match(start))
    return kind in EXTENSIONS or (not kind and bool(_RDF_START.match(start) or _RDF_IN_DATA.match(start)))


def declared_text(content: bytes | str, name: str, media_type: str, markup: str = "") -> str:
    """The text in the character set that its media type or its markup names, or else as Unicode."""
    declared = re.search(r"""charset=["']?([\w-]+)""", f"{media_type} {markup[:1024]}", re.I)
    return decoded(content, name, declared[1] if declared else None)


def _from_html(markup: str) -> str:
    from lxml import etree

    page = etree.fromstring(_SPACE.sub(" ", markup).encode(errors="replace"), etree.HTMLParser(encoding="utf-8"))
    if page is None:
        return ""
    etree.strip_elements(page, *_UNREAD, with_tail=False)
    for element in page.iter(*_BLOCKS, *_HEADINGS):
        mark = "#" * int(element.tag[1]) + " " if element.tag in _HEADINGS else "- " if element.tag == "li" else ""
        element.text, element.tail = f"\n{mark}{element.text or ''}", f"\n{element.tail or ''}"
    for cell in page.iter("td", "th"):
        cell.tail = " | "
    lines = etree.tostring(page, method="text", encoding="unicode").splitlines()
    return "\n".join(filter(None, (" ".join(line.split()).removesuffix(" |") for line in lines)))


def _from_rdf(content: bytes | str, name: str, settings: Settings) -> str:
    document = parse(content, name, name if is_url(name) else None, max_size=settings.max_file_size)
    turtle = serialise(document.graph, "turtle", document.prefixes) if len(document.graph) else ""
    # Long strings may span lines, and keep their own white space.
    return re.sub(r'("""(?:[^"\\]|\\.|"(?!""))*+"""|"(?:[^"\\]|\\.)*+")|\n +|(\n)\n+', _compacted, turtle)


def _compacted(found: re.Match[str]) -> str:
    return found[1] or found[2] or " "


def _from_pdf(content: bytes | str, name: str) -> str:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    if isinstance(content, str):
        raise InputError("is a PDF sent as text. Give its path, its URL or its bytes.", name)
    try:
        pages = PdfReader(io.BytesIO(content)).pages
        texts = [page.extract_text().strip() for page in pages] if len(pages) <= MAX_PAGES else None
    except FileNotDecryptedError as error:
        raise InputError("is a PDF with a password. Save a copy without one.", name) from error
    except Exception as error:  # on a damaged file, pypdf raises built-in exceptions too
        raise InputError(f"is a PDF that cannot be read ({error}).", name) from error
    if texts is None:
        raise InputError(f"has more than {MAX_PAGES} pages. Give the part that matters.", name)
    if not any(texts):
        raise InputError("is a PDF with no text, such as a scan. Run it through OCR first.", name)
    return "\n\n".join(filter(None, texts))
