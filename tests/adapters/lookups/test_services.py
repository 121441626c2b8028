import json
import traceback

import pytest
from stand_ins import HTML, KEY, SERVICES

from owlsmith.adapters.lookups import Found, LookupFailed, normalised_google_distance
from owlsmith.core.errors import InputError
from owlsmith.tools.lookups import lookup_tools

every_service = pytest.mark.parametrize("name", SERVICES)
with_keys = pytest.mark.parametrize("name", ["bioportal", "github", "tavily", "google-cse"])


@every_service
def test_a_hit_is_plain_text_with_an_address(service, name):
    it = service(name)
    address = {
        "lov": "http://e/heart",
        "wikidata": "http://www.wikidata.org/entity/Q0",
        "wikipedia": f"{it.site.url}/index.php?curid=0",
        "mediawiki": f"{it.site.url}/index.php?curid=0",
    }.get(name, "http://e/0")
    found = it.client.search("heart")
    assert len(found) == 3
    assert found[0] == Found(
        name,
        address,
        "o/r/src/0.owl" if name == "github" else "heart",
        "A class of e." if name == "lov" else "A pump.",
        {"ols4": ("cor",), "bioportal": ("cor",), "wikidata": ("cor",), "lov": ("e:heart",)}.get(name, ()),
        "http://e/ui/0" if name == "bioportal" else address,
    )
    assert it.client.hosts == ("127.0.0.1",)


@every_service
def test_no_hit_is_an_empty_list(service, name):
    assert service(name).client.search("unicorn") == []


@pytest.mark.parametrize(
    ("name", "entries", "requests"),
    [
        ("ols4", 120, 3),
        ("bioportal", 120, 2),
        ("lov", 120, 2),
        ("github", 120, 3),
        ("wikidata", 120, 3),
        ("google-cse", 100, 10),
        ("wikipedia", 120, 1),
        ("mediawiki", 120, 1),
        ("dbpedia", 120, 1),
        ("tavily", 20, 1),
    ],
)
def test_pages_are_read_up_to_the_limit_or_the_most_that_the_service_gives(service, name, entries, requests):
    it = service(name, hearts=400)
    assert len({found.id for found in it.client.search("heart", 120)}) == entries
    assert len(it.stand_in.asked) == requests


@pytest.mark.parametrize(("name", "requests"), [("ols4", 3), ("bioportal", 2), ("lov", 2), ("wikidata", 3)])
def test_nothing_is_asked_after_the_last_page(service, name, requests):
    it = service(name, hearts=110)
    assert (len(it.client.search("heart", 200)), len(it.stand_in.asked)) == (110, requests)


@pytest.mark.parametrize("name", ["wikipedia", "mediawiki"])
def test_a_wiki_that_gives_a_short_page_is_asked_to_continue(service, name):
    it = service(name)
    onward = {"sroffset": 1, "continue": "-||"}
    it.stand_in.faults = [json.dumps({"query": {"search": [{"title": "first", "pageid": 0}]}, "continue": onward})]
    assert [found.label for found in it.client.search("heart")] == ["first", "heart 1", "heart 2"]
    assert it.stand_in.asked[1]["continue"] == "-||"


def test_pages_that_never_end_are_given_up(service):
    it = service("wikidata")
    it.stand_in.faults = [json.dumps({"search": [{"id": "Q1"}], "search-continue": 1})] * 50
    assert (len(it.client.search("heart")), len(it.stand_in.asked)) == (1, 10)


@every_service
def test_429_is_waited_out_and_then_explained(service, name, pauses):
    it = service(name)
    refusal = (429, {"RateLimit-Reset" if name == "bioportal" else "Retry-After": "2"}, "Slow down.")
    it.stand_in.faults = [refusal]
    assert (len(it.client.search("heart")), pauses) == (3, [2])
    it.stand_in.faults = [refusal] * 3
    with pytest.raises(LookupFailed, match=f"^{name}: .*429.*rate limit.*Slow down"):
        it.client.search("heart")


@every_service
def test_a_malformed_reply_is_an_error_and_never_no_hits(service, name):
    it = service(name)
    lists = ("collection", "results", "items", "search", "docs")
    totals = {"totalCount": 1, "total_results": 1, "total_count": 1, "searchInformation": {"totalResults": "1"}}

    def holding(value):
        nested = {"response": {"docs": value, "numFound": 1}, "query": {"search": value}}
        return json.dumps(dict.fromkeys(lists, value) | nested | totals)

    broken = ["", '{"results": [', "[]", "null", "{}", b"\xff\xfe", (200, HTML, "<p>Down for maintenance</p>")]
    for reply in [*broken, holding({}), holding([{}]), holding([3])]:
        it.stand_in.faults = [reply]
        with pytest.raises(LookupFailed, match=f"^{name}: the reply is not"):
            it.client.search("heart")


@every_service
def test_an_error_sent_as_200_is_quoted(service, name):
    it = service(name)
    it.stand_in.faults = [json.dumps({"error": {"code": "busy", "info": "Search is currently too busy."}})]
    with pytest.raises(LookupFailed, match="reported an error: Search is currently too busy"):
        it.client.search("heart")


def test_a_github_search_that_timed_out_is_not_taken_for_no_hits(service):
    it = service("github")
    it.stand_in.faults = [json.dumps({"total_count": 0, "incomplete_results": True, "items": []})]
    with pytest.raises(LookupFailed, match="ran out of time"):
        it.client.search("heart")


def test_github_gets_ten_requests_a_minute(service, pauses):
    it = service("github")
    for _ in range(5):
        it.client.search("heart", 1)
    assert (len(it.stand_in.asked), pauses) == (10, [])
    it.client.search("heart", 1)
    assert pauses[0] > 10


@every_service
def test_the_allow_list_holds(service, name):
    it = service(name, allowed_hosts=["example.org"])
    with pytest.raises(LookupFailed, match="not among the allowed hosts"):
        it.client.search("heart")
    assert it.stand_in.asked == []


@with_keys
def test_a_wrong_key_is_named_and_not_shown(service, name, monkeypatch):
    wrong = "".join(reversed(KEY))
    for variable in ("BIOPORTAL_API_KEY", "GITHUB_TOKEN", "TAVILY_API_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(variable, wrong)
    client = service(name).client
    with pytest.raises(LookupFailed, match=f"Check {client.variables[0]}") as caught:
        client.search("heart")
    assert wrong not in "".join(traceback.format_exception(caught.value)) + repr(client)


def test_a_key_that_a_reply_repeats_is_not_in_the_results(service):
    it = service("tavily")
    it.stand_in.faults = [json.dumps({"results": [{"url": f"http://e/?k={KEY}", "content": KEY}]})]
    assert [(found.id, found.description) for found in it.client.search("heart")] == [("http://e/?k=***", "***")]


@with_keys
def test_a_key_does_not_follow_a_redirect_to_another_server(service, name):
    it, other = service(name), service(name)
    it.stand_in.answer = lambda request: (307, {"Location": other.site.url + request.path}, "")
    with pytest.raises(LookupFailed, match=r"40[13]"):
        it.client.search("heart")
    (request,) = other.site.requests
    assert KEY not in f"{request.path} {request.headers} {request.body}"


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("ols4", "C heart or repo x y not T-cell insource a"),
        ("wikipedia", "C heart or repo x y not T-cell insource a"),
        ("google-cse", "C heart or repo x y not T-cell insource a"),
        ("github", "C heart or repo x y not T-cell insource a extension:ttl"),
        ("bioportal", 'C# "heart" OR repo:x/y NOT -T-cell~ insource:/a/&'),
        ("wikidata", 'C# "heart" OR repo:x/y NOT -T-cell~ insource:/a/&*'),
    ],
)
def test_text_is_never_sent_as_operators(service, name, sent):
    it = service(name)
    it.client.search('C# "heart" OR repo:x/y\nNOT -T-cell~ insource:/a/&*')
    assert it.stand_in.asked[0][SERVICES[name][2]] == sent


@pytest.mark.parametrize("name", ["ols4", "bioportal", "github", "wikipedia", "google-cse"])
def test_a_lone_wildcard_finds_nothing(service, name):
    it = service(name)
    assert (it.client.search("*"), it.stand_in.asked) == ([], [])


def test_lov_is_sent_the_local_name(service):
    it = service("lov")
    it.client.search("skos:broader")
    assert it.stand_in.asked[0]["q"] == "broader"


@pytest.mark.parametrize(
    ("name", "field", "sent"), [("ols4", "ontology", "fma,go"), ("bioportal", "ontologies", "FMA,GO")]
)
def test_a_search_can_be_kept_to_some_ontologies(service, name, field, sent):
    it = service(name, options={f"{name}_ontologies": "Fma, Go"})
    it.client.search("heart")
    assert it.stand_in.asked[0][field] == sent


@pytest.mark.parametrize(("text", "limit"), [(" ", 5), ("x" * 257, 5), ("heart", 0), ("heart", 201)])
def test_what_is_past_the_limits_is_not_sent(service, text, limit):
    it = service("ols4")
    with pytest.raises(InputError, match="must"):
        it.client.search(text, limit)
    assert it.stand_in.asked == []


@pytest.mark.parametrize("name", ["mediawiki", "google-cse"])
def test_hit_counts_give_a_distance(service, name):
    it = service(name, hearts=200, options={"google_cse_size": 1000})
    assert (it.client.count("heart"), it.client.count("unicorn"), it.client.size()) == (200, 0, 1000)
    # log(200 / 100) / log(1000 / 100)
    assert normalised_google_distance("heart", 'heart "valve', it.client) == pytest.approx(0.30103)
    assert '"heart" "heart valve"' in [params.get(SERVICES[name][2]) for params in it.stand_in.asked]
    it.stand_in.faults = [json.dumps({"query": {"searchinfo": {}}, "searchInformation": {"totalResults": "many"}})]
    with pytest.raises(LookupFailed, match="format"):
        it.client.count("heart")


def test_a_tool_marks_results_as_outside_and_gives_a_failure_as_its_result(service):
    it = service("ols4")
    (tool,) = lookup_tools(it.settings)
    assert (tool.name, tool.metadata["remote"]) == ("lookup_ols4", True)
    assert json.loads(tool.invoke({"text": "heart", "limit": 1})) == {
        "outside": True,
        "service": "ols4",
        "results": [{"id": "http://e/0", "label": "heart", "description": "A pump.", "synonyms": ["cor"]}],
    }
    it.stand_in.faults = ["nonsense"]
    assert tool.invoke({"text": "heart"}) == "Error: ols4: the reply is not JSON: nonsense"
