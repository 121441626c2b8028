import gzip
import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from owlsmith.adapters.loading.background_text import MAX_CHARACTERS, MAX_PAGES, load_context
from owlsmith.core.errors import InputError
from owlsmith.core.rdf.parse import parse
from owlsmith.state.settings import Settings

TURTLE = '@prefix : <http://example.org/> .\n\n:a a :Kiln ;\n    :note """hot\n\n   inside""" .\n\n:b a :Kiln .'


def text_of(content, name="inline"):
    return load_context({"name": name, "content": content}, Settings())[1]


def pdf(*texts, password=None):
    writer, file = PdfWriter(), io.BytesIO()
    font = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Courier")}
    )
    for text in texts:
        page, stream = writer.add_blank_page(200, 200), StreamObject()
        if text:
            stream.set_data(f"BT /F 12 Tf 10 10 Td ({text}) Tj ET".encode())
            page[NameObject("/Resources")][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
            page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(file)
    return file.getvalue()


def test_text_and_ordinary_data_stay_as_they_are(tmp_path):
    path = tmp_path / "notes.md.gz"
    path.write_bytes(gzip.compress("\ufeff# Öfen\r\n\r\n<b>hot</b>\r\n".encode()))
    assert load_context(path, Settings()) == (str(path), "# Öfen\n\n<b>hot</b>")
    assert text_of('{"kilns": 3}', "plant.json") == '{"kilns": 3}'


def test_html_keeps_its_headings_lists_and_rows():
    page = """<!doctype html><meta charset="iso-8859-1"><style>p {}</style><nav>Home</nav><h2>Öfen</h2><!-- no -->
    <p>Very
    <b>hot</b>&#1;<script>x()</script> &amp; dry<ul><li>one</ul><table><tr><th>Year<th>Tons<tr><td>2020<td>5</table>"""
    assert text_of(page.encode("latin-1")) == "## Öfen\nVery hot & dry\n- one\nYear | Tons\n2020 | 5"


@pytest.mark.parametrize("name", ["kilns.ttl", "inline"])
def test_rdf_becomes_compact_turtle_with_the_same_triples(name):
    text = text_of(TURTLE, name)
    assert ":a a :Kiln ; :note" in text
    assert set(parse(text, "a.ttl").graph) == set(parse(TURTLE, "a.ttl").graph)


def test_json_ld_is_told_from_other_json():
    assert "<urn:a> a <urn:Kiln>" in text_of('{"@id": "urn:a", "@type": "urn:Kiln"}', "kilns.json")


def test_a_pdf_gives_the_text_of_its_pages():
    assert text_of(pdf("Sand", "", "Soda")) == "Sand\n\nSoda"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: pdf(""), "such as a scan"),
        (lambda: pdf("Sand", password="secret"), "password"),
        (lambda: pdf("Sand")[:200], "cannot be read"),
        (lambda: pdf(*[""] * (MAX_PAGES + 1)), "500 pages"),
        (lambda: "%PDF-1.4", "sent as text"),
        (lambda: b"PK\x03\x04word", "Export it"),
        (lambda: b"caf\xe9 au lait", "UTF-8"),
        (lambda: " \n", "no text"),
        (lambda: "<html><script>x()</script></html>", "no text"),
        (lambda: "a" * (MAX_CHARACTERS + 1), "1,000,000 characters"),
        (lambda: None, "content"),
    ],
)
def test_what_cannot_be_used_is_a_clear_error(content, cause):
    with pytest.raises(InputError, match=f"^inline.*{cause}"):
        text_of(content())


def test_files_obey_the_policy(library):
    for policy, cause in (({"allow_local_files": False}, "may not be read"), ({"max_file_size": 10}, "larger")):
        with pytest.raises(InputError, match=cause):
            load_context(library, Settings(**policy))


def test_a_url_is_read_by_its_media_type_and_obeys_the_policy():
    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=ISO-8859-1")
            self.end_headers()
            self.wfile.write("<p>Öfen</p>".encode("latin-1"))

    with HTTPServer(("127.0.0.1", 0), Page) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/plant"
        for policy in ({"offline": True}, {"allowed_hosts": ["example.org"]}, {"allow_private_addresses": False}):
            with pytest.raises(InputError, match=r"offline|allowed hosts|private"):
                load_context(url, Settings(**policy))
        assert load_context(f"{url}?key=secret", Settings()) == (url, "Öfen")


def test_bytes_that_the_declared_encoding_lacks_are_refused_by_name():
    page = {"name": "a.html", "content": b'<html><meta charset="utf-8">\n<p>gepr\xfcft'}
    with pytest.raises(InputError, match="line 2: is not UTF-8 text"):
        load_context(page, Settings())
