import pytest

from owlsmith.adapters.lookups import enabled_lookups
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings, load_settings

# Nothing here searches, so no address is contacted.
NOWHERE = "http://lookup.invalid"


def test_a_key_in_the_environment_enables_nothing():
    assert enabled_lookups(Settings()) == []


@pytest.mark.parametrize("names", ["Wikidata,OLS4", "wikidata, ols4, WIKIDATA,", '["wikidata", "ols4"]'])
def test_names_come_from_the_environment_in_any_case(monkeypatch, names):
    monkeypatch.setenv("OWLSMITH_LOOKUPS__ENABLED", names)
    assert [lookup.name for lookup in enabled_lookups(load_settings())] == ["wikidata", "ols4"]
    assert enabled_lookups(load_settings(offline=True)) == []


def test_the_file_and_the_environment_combine(monkeypatch, tmp_path):
    (tmp_path / "owlsmith.toml").write_text('[lookups]\nenabled = ["BioPortal"]\n')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OWLSMITH_LOOKUPS__BIOPORTAL_URL", NOWHERE)
    (lookup,) = enabled_lookups(load_settings())
    assert (lookup.hosts, lookup.variables) == (("lookup.invalid",), ("BIOPORTAL_API_KEY",))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"enabled": "ols"}, "'ols', which is no lookup. There are: ols4, "),
        ({"enabled": "sparql"}, "OWLSMITH_LOOKUPS__SPARQL_URL"),
        ({"enabled": "neo4j"}, "NEO4J_URI"),
        ({"enabled": "lov", "lov_url": "lookup.invalid/api"}, "starts with https://"),
        ({"enabled": "lov", "lov_url": "http://[oops"}, "starts with https://"),
        ({"enabled": "lov", "lov_url": "http://me:hunter2@lookup.invalid"}, "no login"),
    ],
)
def test_a_bad_setting_is_explained(options, cause):
    with pytest.raises(InputError, match=cause) as caught:
        enabled_lookups(Settings(lookups=options))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(("key", "cause"), [(" ", "needs TAVILY_API_KEY"), ("“tvly-1”", "Copy it again")])
def test_a_missing_or_garbled_key_is_refused_at_once(monkeypatch, key, cause):
    monkeypatch.setenv("TAVILY_API_KEY", key)
    with pytest.raises(InputError, match=cause):
        enabled_lookups(Settings(lookups={"enabled": "tavily", "tavily_url": NOWHERE}))
