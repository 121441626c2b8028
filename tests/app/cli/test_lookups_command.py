import json

import pytest
import typer
from typer.testing import CliRunner

from owlsmith.app.cli.commands.lookups import lookups
from owlsmith.core.errors import InputError


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setenv("OWLSMITH_ALLOWED_HOSTS", "nowhere.invalid")
    monkeypatch.setenv("OWLSMITH_LOOKUPS__OLS4_URL", "http://ols.invalid")
    monkeypatch.setenv("OWLSMITH_LOOKUPS__STATIC_DOCUMENTS", '["heart valve", "heart", "lung", "skin"]')
    app = typer.Typer()
    app.command()(lookups)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_the_list_says_what_is_on_and_needs_no_key(run, monkeypatch):
    monkeypatch.delenv("TAVILY_API_KEY", raising=False)
    monkeypatch.setenv("OWLSMITH_LOOKUPS__ENABLED", "OLS4,tavily")
    rows = {row["name"]: row for row in json.loads(run("--json"))}
    assert [name for name, row in rows.items() if row["enabled"]] == ["ols4", "tavily"]
    assert (len(rows), rows["ols4"]["hosts"], rows["tavily"]["variables"]) == (14, ["ols.invalid"], ["TAVILY_API_KEY"])
    assert "closing" in rows["google-cse"]["summary"] and not rows["dataset"]["network"]
    assert run().split()[:4] == ["ols4", "lookup", "on", "ols.invalid"]
    assert run("--offline").split()[2] == "off"


def test_a_search_shows_its_results(run):
    assert run("Static", "heart", "valve").splitlines()[:2] == ["heart valve", "  urn:static:1"]
    assert len(json.loads(run("static", "heart", "--json", "--limit", "1"))["results"]) == 1


@pytest.mark.parametrize(
    ("other", "shown", "value"), [("valve", "0.5000", 0.5), ("lung", "infinite", "infinite"), ("x", "undefined", None)]
)
def test_a_distance_is_a_number_or_says_why_not(run, other, shown, value):
    assert run("static", "heart", "--distance-to", other).startswith(shown)
    assert json.loads(run("static", "heart", "--distance-to", other, "--json"))["distance"] == value


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("ols4", "heart"), "is off.*OWLSMITH_LOOKUPS__ENABLED=ols4"),
        (("ols4", "heart", "--offline"), "offline"),
        (("ols4", "heart", "--distance-to", "lung"), "no hit counts"),
        (("ols4",), "give the text"),
        (("bing", "heart"), "There are: ols4"),
    ],
)
def test_what_cannot_be_run_says_why(run, arguments, cause):
    with pytest.raises(InputError, match=cause):
        run(*arguments)
