import json

import pytest

from owlsmith.adapters.loader import load
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings

ANN = [("<urn:ann>", "<urn:name>", '"Ann"')]
PLAIN = {"@id": "urn:ann", "name": "Ann"}
CONTEXT = '<context.jsonld>; rel="http://www.w3.org/ns/json-ld#context"; type="application/ld+json"'


@pytest.fixture(params=["named", "imported"])
def fetched(request, site, tmp_path):
    """The triples about Ann in a page with this type and Link header."""
    site.pages["/context.jsonld"] = json.dumps({"@context": {"name": "urn:name"}})
    site.pages["/a.jsonld"] = json.dumps({"@context": {"name": "urn:name"}} | PLAIN)
    site.pages["/a,1.ttl"] = '<urn:ann> <urn:name> "Ann" .'

    def fetch(media_type, link, body):
        site.pages["/a"] = (200, {"Content-Type": media_type, "Link": link}, body)
        importer = tmp_path / "importer.ttl"
        importer.write_text(f"<urn:o> <http://www.w3.org/2002/07/owl#imports> <{site.url}/a> .")
        loaded = load([f"{site.url}/a" if request.param == "named" else str(importer)], Settings())
        if loaded.missing:
            raise InputError(loaded.missing[0].reason)
        return [triple for triple in loaded.merged() if triple[0] == "<urn:ann>"]

    return fetch


@pytest.mark.parametrize(
    "link",
    [
        '</a.jsonld>; rel="alternate"; type="application/ld+json"',
        '</fr>; rel=alternate; title="a, <b>"; type="text/html", <a,1.ttl>; TYPE=text/turtle; rel="meta Alternate"',
    ],
)
def test_a_web_page_leads_to_its_rdf(fetched, link):
    assert fetched("text/html; charset=utf-8", link, "<html></html>") == ANN


def test_rdf_is_taken_as_it_is_whatever_it_links_to(fetched, site):
    link = '</a.jsonld>; rel="alternate"; type="application/ld+json"'
    assert fetched("text/plain", link, site.pages["/a,1.ttl"]) == ANN
    assert site.paths == ["/a"]


@pytest.mark.parametrize("media_type", ["application/json", "application/geo+json"])
@pytest.mark.parametrize("body", [PLAIN, [PLAIN], {"@context": {"id": "@id"}, "id": "urn:ann", "name": "Ann"}])
def test_plain_json_gets_its_context_from_a_link(fetched, media_type, body):
    assert fetched(media_type, CONTEXT, json.dumps(body)) == ANN


def test_json_ld_ignores_a_linked_context(fetched, site):
    assert fetched("application/ld+json", CONTEXT, site.pages["/a.jsonld"]) == ANN
    assert site.paths == ["/a"]


def test_two_linked_contexts_are_an_error(fetched):
    with pytest.raises(InputError, match="more than one JSON-LD context"):
        fetched("application/json", f"{CONTEXT}, {CONTEXT.replace('context.', 'other.')}", json.dumps(PLAIN))
