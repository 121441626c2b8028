"""Ask says whether data is valid and why not, with no model and with one."""

import pytest
from scripted_model import Call, ScriptedModel, in_turn

from owlsmith.graphs import build_ask
from owlsmith.state.settings import Settings

SHAPES = ":BoatShape sh:targetClass :Boat ; sh:property [ sh:path :masts ; sh:minCount 1 ; sh:maxInclusive 4 ] ."
ONTOLOGY = ":Boat a owl:Class ; owl:disjointWith :Car . :Car a owl:Class . :Ketch rdfs:subClassOf :Boat ."
GOOD, BAD = ':gull a :Ketch ; rdfs:label "Gull" ; :masts 2 .', ':tern a :Ketch ; rdfs:label "Tern" ; :masts 9 .'
QUESTION = "Can I publish this as it is?"


@pytest.fixture
def ask(inline):
    graph = build_ask(Settings(retrieval={"embedder": "none"}))

    def run(*texts, question="Is the data valid?", **context):
        files = [inline(text) | {"name": f"{at}.ttl"} for at, text in enumerate(texts)]
        return graph.invoke({"ontologies": files, "question": question}, context=context)

    return run


@pytest.mark.parametrize(
    ("files", "verdict", "why"),
    [
        ((ONTOLOGY, SHAPES, GOOD), "Valid: 1 node", ""),
        ((ONTOLOGY, SHAPES, GOOD + BAD), "Not valid: 2 nodes checked, 1 violation", 'at :tern: "9"'),
        ((ONTOLOGY + SHAPES + BAD,), "Not valid: 1 node", 'at :tern: "9"'),
        ((ONTOLOGY, ":duck a :Ketch, :Car ."), "Not valid", "cannot all be true"),
        ((GOOD,), "It cannot be said", "neither shapes nor an ontology"),
        ((SHAPES, GOOD), "It cannot be said", "no shape targets any node"),
        ((ONTOLOGY, SHAPES + ":BoatShape sh:minCont 1 .", GOOD), "It cannot be said", "Not fully checked"),
    ],
)
def test_with_no_model_the_answer_is_the_validator_s(ask, files, verdict, why):
    result = ask(*files)
    assert result["answer"].startswith(verdict) and why in "\n".join(result["notes"])
    assert result["answered"] == ("alid" in verdict)


CHAIN = ONTOLOGY + ":tows owl:propertyChainAxiom (:pulls :pulls) ; rdfs:range :Car . :gull a :Boat . :a :pulls :b ."


@pytest.mark.parametrize(
    ("text", "question", "answer", "value"),
    [
        (CHAIN + ":b :pulls :gull .", "Is the data valid?", "Not valid", "false"),
        (CHAIN + ":b :pulls :gull .", "Is the ontology consistent?", "The graph is inconsistent", "false"),
        (CHAIN, "Are there any contradictions in the data?", "The graph is consistent", "false"),
        (ONTOLOGY + SHAPES + BAD, "Is the data consistent?", "The graph is consistent", "true"),
        (ONTOLOGY + SHAPES + BAD, "Is anything wrong with the data?", "Not valid", "true"),
    ],
)
def test_facts_in_the_ontology_s_file_are_judged_as_data(ask, text, question, answer, value):
    result = ask(text, question=question)
    assert result["answer"].startswith(answer) and result["values"][0]["value"] == value


def test_each_reply_is_streamed_once(inline, monkeypatch):
    request = {"ontologies": [inline(ONTOLOGY + SHAPES + BAD)], "question": QUESTION}
    with ScriptedModel(in_turn(Call("shacl_validator"), final("It is not valid.", False))) as model:
        for name, value in model.env().items():
            monkeypatch.setenv(name, value)
        stream = build_ask().stream(request, context={"model": "openai:x"}, stream_mode="messages", subgraphs=True)
        calls = [call["name"] for _, (message, _) in stream for call in getattr(message, "tool_calls", ())]
    assert calls == ["shacl_validator", "final_answer"]


def final(text, valid):
    return Call("final_answer", {"text": text, "valid": valid})


@pytest.mark.parametrize(
    ("first", "complaint"),
    [
        (final("It is valid.", True), "finds the data not valid"),
        (final("It is valid.", False), "finds the data not valid"),
        (final("Tern has 9 masts.", False), '"valid" or "not valid"'),
        (final("It is not valid: Gull has 7 masts.", False), "nothing that you cite has 7, Gull"),
    ],
)
def test_a_model_explains_the_verdict_and_cannot_change_it(ask, monkeypatch, first, complaint):
    look = [Call("shacl_validator"), Call("triplestore_read", {"subject": ":tern"})]
    right = final("No, the data is not valid: Tern has 9 masts, and at most 4 are allowed.", False)
    with ScriptedModel(in_turn(look, first, right)) as model:
        for name, value in model.env().items():
            monkeypatch.setenv(name, value)
        result = ask(ONTOLOGY, SHAPES, GOOD + BAD, question=QUESTION, model="openai:x")
    verdict, triples, refusal = (m["content"] for m in model.requests[-1].messages if m["role"] == "tool")
    assert 'at :tern: "9"' in verdict and ":tern :masts" in triples and complaint in refusal
    assert (result["tier"], result["values"][0]["value"]) == ("model", "false")
    assert "http://example.org/ns#tern" in result["evidence"] and '    at :tern: "9"^^xsd:integer' in result["notes"]
