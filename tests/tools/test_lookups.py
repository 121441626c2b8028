import json

from owlsmith.state.settings import Settings
from owlsmith.tools.lookups import lookup_tools


def test_there_are_no_tools_by_default_or_for_the_network_when_offline():
    assert lookup_tools(Settings()) == []
    assert lookup_tools(Settings(offline=True, lookups={"enabled": "ols4", "search_provider": "mediawiki"})) == []


def test_the_configured_provider_is_web_search():
    documents = [{"title": "Heart", "text": "A pump.", "url": "http://e/1"}, "A lung."]
    (tool,) = lookup_tools(Settings(offline=True, lookups={"search_provider": "Static", "static_documents": documents}))
    assert tool.name == "web_search"
    assert json.loads(tool.invoke({"text": "pump"})) == {
        "outside": True,
        "service": "static",
        "results": [{"id": "http://e/1", "label": "Heart", "description": "A pump.", "synonyms": []}],
    }
    assert tool.invoke({"text": " "}).startswith("Error: the text")
    assert tool.invoke({"text": "pump", "limit": 0}).startswith("The arguments are not valid")
