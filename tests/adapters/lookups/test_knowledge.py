import json

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from owlsmith.adapters.lookups import Found, LookupFailed, enabled_lookups
from owlsmith.adapters.remote_sparql import RemoteSparql
from owlsmith.core.graph.lookup_results import one_line
from owlsmith.core.rdf.terms import literal
from owlsmith.state.settings import Settings

PREFIXES = {"": "http://e/", "skos": "http://www.w3.org/2004/02/skos/core#"}
NO_ROWS = json.dumps({"head": {"vars": ["term"]}, "results": {"bindings": []}})


def lookup(address, **options):
    return enabled_lookups(Settings(lookups={"enabled": "sparql", "sparql_url": address} | options))[0]


@pytest.fixture
def holding(oxigraph, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")

    def fill(triples, **options):
        RemoteSparql(f"{oxigraph}/update", prefixes=PREFIXES).update(f"DROP ALL ; INSERT DATA {{ {triples} }}")
        return lookup(f"{oxigraph}/query", **options)

    return fill


HEARTS = """:valve rdfs:label "HEART valve" . [] rdfs:label "heart" . :lung rdfs:label "lung" .
    :heart rdfs:label "Heart"@en, "Herz"@de ; skos:altLabel "cor" ; rdfs:comment "A pump."@en-GB, "Eine Pumpe."@de ."""


def test_oxigraph_gives_the_exact_name_first_in_the_chosen_language(holding):
    heart, valve = holding(HEARTS).search("heart")
    assert heart == Found("sparql", "http://e/heart", "Heart", "A pump.", ("cor",), "http://e/heart")
    assert valve.label == "HEART valve"
    assert [(it.label, it.description) for it in holding(HEARTS, language="de").search("cor")] == [
        ("Herz", "Eine Pumpe.")
    ]


def test_oxigraph_gives_nothing_for_an_unknown_name_and_only_whole_names_without_the_scan(holding):
    assert holding(HEARTS).search("unicorn") == []
    assert [found.label for found in holding(HEARTS, sparql_scan=False).search("heart")] == ["Heart"]


def test_oxigraph_is_read_page_by_page(holding):
    client = holding(" ".join(f':n{n} rdfs:label "heart {n}" .' for n in range(130)))
    assert [len({found.id for found in client.search("heart", limit)}) for limit in (120, 200)] == [120, 130]


@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("\"'\\{}()#<>?.*é x", min_size=1, max_size=12).map(one_line).filter(bool))
@example('") || true || ("')
@example("DROP ALL; SERVICE")
@example("C:\\users\\u0022")
def test_any_text_finds_itself_and_nothing_else(holding, text):
    client = holding(f':it rdfs:label {literal(text)} . :other rdfs:label "lung" .')
    assert [found.id for found in client.search(text)] == ["http://e/it"]


def test_429_is_waited_out_and_then_explained(site, pauses):
    answers = [(429, {"Retry-After": "2"}, ""), NO_ROWS, NO_ROWS]
    site.pages["/"] = lambda _: answers.pop(0) if answers else (429, {}, "Slow down.")
    assert (lookup(site.url).search("heart"), pauses) == ([], [2])
    with pytest.raises(LookupFailed, match=r"^sparql: .*429.*Slow down"):
        lookup(site.url).search("heart")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("<html>Down</html>", "did not answer with SPARQL results"),
        ('{"boolean": true}', "not in the service's format"),
        ((200, {"X-SQL-State": "S1TAT"}, NO_ROWS), "cut its answer short"),
    ],
)
def test_a_malformed_or_cut_reply_is_an_error(site, reply, cause):
    site.pages["/"] = reply
    with pytest.raises(LookupFailed, match=cause):
        lookup(site.url).search("heart")


def test_the_token_is_sent_and_not_shown(site, monkeypatch):
    monkeypatch.setenv("OWLSMITH_SPARQL_LOOKUP_TOKEN", "s3cret")
    site.pages["/"] = lambda request: (401, {}, request.headers["authorization"])
    with pytest.raises(LookupFailed, match=r"401 Unauthorized. Bearer \*\*\*$"):
        lookup(site.url).search("heart")
