"""The ask graph with the default embedder and vector index. Skipped where the embedder cannot be downloaded."""

import pytest

from owlsmith.adapters.embedding.embedders import open_embedder
from owlsmith.graphs import build_ask
from owlsmith.state.settings import Settings, load_settings

THINGS = """
:Physician a owl:Class . :Automobile a owl:Class . :Banana a owl:Class . :Violin a owl:Class . :Harbour a owl:Class .
:kim a :Physician ; rdfs:label "Kim Sato" . :herbie a :Automobile ; rdfs:label "Herbie" .
:messiah a :Violin ; rdfs:label "Messiah" .
"""
CLOSEST = {"Which doctors are there?": "Kim Sato is a Physician.", "List all cars": "Herbie is an Automobile."}


def test_a_question_in_other_words_finds_its_facts_by_meaning_and_offline(inline, monkeypatch):
    by_spelling = build_ask(load_settings(offline=True))
    monkeypatch.delenv("OWLSMITH_RETRIEVAL__EMBEDDER")
    if open_embedder(Settings(), notes=(notes := [])) is None:
        pytest.skip(notes[0])
    by_meaning = build_ask(load_settings(offline=True))

    for question, fact in CLOSEST.items():
        request = {"ontologies": [inline(THINGS)], "question": question, "use_cache": False}
        assert by_spelling.invoke(request)["facts"] == []
        found = by_meaning.invoke(request)
        assert (found["facts"][0]["text"], found["answered"], found["notes"]) == (fact, False, [])
