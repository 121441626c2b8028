import time
from types import SimpleNamespace

import pytest
from stand_ins import KEY, StandIn

from owlsmith.adapters.lookups import connection, enabled_lookups, search_provider
from owlsmith.state.settings import Settings


@pytest.fixture(autouse=True)
def _own_keys(monkeypatch):
    for name in ("BIOPORTAL_API_KEY", "GITHUB_TOKEN", "TAVILY_API_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, KEY)
    for name in ("NEO4J_URI", "NEO4J_USER", "NEO4J_PASSWORD"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GOOGLE_CSE_CX", "engine")
    monkeypatch.setattr(connection, "_RATE_WINDOWS", {})


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(time, "sleep", taken.append)
    return taken


@pytest.fixture
def service(new_site, pauses):
    """Starts a stand-in, and opens the lookup or provider of that name on it."""

    def start(name, hearts=3, options=None, **general):
        site = new_site()
        site.pages = stand_in = StandIn(name, hearts)
        provider = name in ("mediawiki", "google-cse")
        own = {f"{name.replace('-', '_')}_url": f"{site.url}/base", "search_provider" if provider else "enabled": name}
        settings = Settings(lookups=own | (options or {}), **general)
        client = search_provider(name, settings) if provider else enabled_lookups(settings)[0]
        return SimpleNamespace(client=client, stand_in=stand_in, site=site, settings=settings)

    return start
