import asyncio
from random import Random

import rdflib
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from owlsmith.adapters.counterexamples import counterexamples
from owlsmith.graphs import build_ask, build_generate, build_integrate, generate, integrate
from owlsmith.state.generate import GenerateInput

THREAD = {"configurable": {"thread_id": "1"}}


def relabelled(graph, seed):
    """The same graph, with new blank nodes and in another order."""
    blanks, copy, triples = {}, rdflib.Graph(), sorted(graph)
    Random(seed).shuffle(triples)
    for triple in triples:
        copy.add(tuple(blanks.setdefault(t, rdflib.BNode()) if isinstance(t, rdflib.BNode) else t for t in triple))
    for name, space in graph.namespaces():
        copy.bind(name, space)
    return copy


def test_the_same_graph_gives_the_same_bytes_with_its_prefixes(library):
    graph = rdflib.Graph().parse(library)
    first = generate.invoke({"ontologies": [relabelled(graph, 1)]})
    second = generate.invoke(GenerateInput(ontologies=[relabelled(graph, 2)]))
    assert first["status"] == "accepted" and "a lib:Loan" in first["data"]
    assert first["data"] == second["data"]


def test_a_checkpointer_holds_graphs_with_their_exact_literals(inline, monkeypatch):
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)
    shapes, mine = (
        rdflib.Graph().parse(data=inline(turtle)["content"])
        for turtle in (
            ':S sh:targetClass :Boat ; sh:property [ sh:path :masts ; sh:hasValue "02"^^xsd:int ] .',
            ':pearl a :Boat ; :motto "ahoi"@de ; :length "1.0E1"^^xsd:double .',
        )
    )
    graph = build_generate(checkpointer=InMemorySaver())
    asyncio.run(graph.ainvoke({"shapes": [shapes], "from_data": [mine], "review": "human"}, THREAD))
    data = graph.invoke(Command(resume="approve"), THREAD)["data"]
    assert all(spelt in data for spelt in ('"02"^^xsd:int', '"ahoi"@de', '"1.0E1"^^xsd:double'))
    assert counterexamples(shapes=[shapes]).cases


def test_integrate_and_ask_take_graphs(root, library):
    shop, lending = (rdflib.Graph().parse(path) for path in (root / "examples" / "bookshop.ttl", library))
    merged = build_integrate(checkpointer=InMemorySaver()).invoke({"source": shop, "target": lending}, THREAD)
    reference = rdflib.Graph().parse(data=merged["files"]["alignment.rdf"], format="xml")
    scored = integrate.invoke({"source": shop, "target": lending, "reference": reference})["report"]
    assert merged["matches"] and (scored["score"]["f1"], scored["score"]["reference"]) == (1, len(merged["matches"]))

    chat = build_ask(checkpointer=InMemorySaver())
    chat.invoke({"ontologies": [lending], "question": "What is a Magazine?"}, THREAD)
    assert "Work" in chat.invoke({"question": "What are its parents?"}, THREAD)["answer"]
