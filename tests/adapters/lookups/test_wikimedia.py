import re

import pytest

from owlsmith.adapters.lookups import connection
from owlsmith.core.errors import InputError
from owlsmith.state.settings import load_settings


@pytest.fixture(autouse=True)
def _stand_ins_are_wikimedia(monkeypatch):
    monkeypatch.setattr(connection, "_WIKIMEDIA", re.compile(r"http://127\.0\.0\.1"))
    connection._ask_for_contact.cache_clear()


def search_both(service, times, **settings):
    sites = [service(name, **settings) for name in ("wikidata", "wikipedia")]
    for number in range(times):
        sites[number % 2].client.search(f"heart {number}")
    return sites[0].site.requests[0].headers["user-agent"]


def test_without_a_contact_all_sites_together_get_ten_requests_a_minute(service, pauses, caplog):
    search_both(service, 12)
    assert len(pauses) == 2 and all(1 < pause <= 60 for pause in pauses)
    assert caplog.text.count("OWLSMITH_CONTACT") == 1


def test_a_contact_goes_in_the_user_agent_and_raises_the_rate(service, pauses):
    agent = search_both(service, 12, contact="ann@example.org")
    assert re.fullmatch(r"owlsmith/\S+ \(ann@example\.org\) \w+/\S+", agent)
    assert pauses == []


def test_a_429_says_how_to_get_the_higher_rate(service):
    wikidata = service("wikidata", http_retries=0)
    wikidata.stand_in.faults.append((429, {"Retry-After": "39"}, "You are making too many requests."))
    with pytest.raises(InputError, match="OWLSMITH_CONTACT"):
        wikidata.client.search("heart")


@pytest.mark.parametrize("contact", ["Ann", "a@b.org\r\nX-Other: 1", "a@b.org) Mozilla/5.0 (", "zoë@b.org"])
def test_a_contact_is_an_address_that_fits_its_place_in_the_header(contact):
    with pytest.raises(InputError, match="email address or a URL"):
        load_settings(contact=contact)
