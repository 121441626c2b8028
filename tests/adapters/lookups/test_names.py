import time

from stand_ins import KEY

from owlsmith.adapters.lookups import enabled_lookups, outside_names


def ids(found):
    return {label: [(entry.service, entry.id) for entry in entries] for label, entries in found.items()}


def test_only_entries_with_that_very_name_count_however_it_is_spelt(service):
    ols, bioportal = service("ols4"), service("bioportal")
    found, notes = outside_names([ols.client, bioportal.client], ["Heart_1", "heart  1", "heart wall", ""], 10)
    both = [("ols4", "http://e/1"), ("bioportal", "http://e/1")]
    assert (ids(found), notes) == ({"Heart_1": both, "heart  1": both}, [])
    assert [params["q"] for params in ols.stand_in.asked] == ["Heart 1", "heart wall"]


def test_a_synonym_counts(service):
    it = service("wikidata")
    it.stand_in.faults = ['{"search": [{"id": "Q1", "label": "heart", "aliases": ["Cor"]}, {"id": "Q2"}]}']
    assert [entry.label for entry in outside_names([it.client], ["cor"], 1)[0]["cor"]] == ["heart"]


def test_no_more_than_the_most_labels_are_sent(service):
    it = service("ols4")
    found, notes = outside_names([it.client], ["x" * 300, "heart", "heart 1", "heart 2"], 2)
    assert ([*found], notes) == (["heart", "heart 1"], ["Only 2 of 3 labels were looked up."])
    assert len(it.stand_in.asked) == 2


def test_hits_and_misses_are_kept_for_some_days_without_the_key(service, monkeypatch):
    it = service("bioportal")
    first = outside_names([it.client], ["heart", "unicorn"], 2)
    assert outside_names(enabled_lookups(it.settings), ["heart", "unicorn"], 2) == first
    assert len(it.stand_in.asked) == 2
    files = [file for file in it.settings.home.rglob("*") if file.is_file()]
    assert [KEY in file.read_text() for file in files] == [False, False]
    later = time.time() + 8 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert outside_names([it.client], ["heart", "unicorn"], 2) == first
    assert len(it.stand_in.asked) == 4


def test_a_damaged_cache_or_another_address_is_asked_again(service):
    it, other = service("ols4"), service("ols4", hearts=0)
    first = outside_names([it.client], ["heart"], 1)
    for file in it.settings.home.rglob("*"):
        if file.is_file():
            file.write_bytes(file.read_bytes()[:-5])
    assert (outside_names([it.client], ["heart"], 1), len(it.stand_in.asked)) == (first, 2)
    assert outside_names([other.client], ["heart"], 1) == ({}, [])


def test_a_service_that_keeps_failing_is_dropped_and_its_failures_are_not_kept(service):
    broken, sound = service("ols4", hearts=9), service("dbpedia", hearts=9)
    broken.stand_in.faults = ["Down"] * 3
    labels = [f"heart {n}" for n in range(1, 7)]
    found, (note,) = outside_names([broken.client, sound.client], labels, 10)
    assert ([*found], len(broken.stand_in.asked)) == (labels, 3)
    assert note.startswith(
        "ols4 was dropped after 3 failures in a row, and gave no answer for 6 of 6 labels: the reply"
    )
    broken.stand_in.faults = ["Down"]
    found, (note,) = outside_names([broken.client], labels, 10)
    assert ([*found], note[:38]) == (labels[1:], "ols4 gave no answer for 1 of 6 labels:")


def test_services_that_find_documents_are_not_asked(service):
    it = service("tavily")
    found, (note,) = outside_names([it.client], ["heart"], 1)
    assert (found, it.stand_in.asked, note[:20]) == ({}, [], "tavily was not asked")
