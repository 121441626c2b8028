import asyncio
import shutil
from itertools import count

import pytest
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError

from owlsmith.core.errors import InputError
from owlsmith.core.generation.default_roles import Feedback, solve
from owlsmith.core.generation.rounds import Stall
from owlsmith.core.rdf.vocabulary import RDF
from owlsmith.graphs import build_generate, generate
from owlsmith.nodes.generate import finalise, rounds
from owlsmith.state.settings import load_settings

SHAPES = (
    """:S a sh:NodeShape; sh:targetClass :A; sh:property [ sh:path :n; sh:minCount 1; sh:datatype xsd:integer ] ."""
)


def steps(graph, request, **options):
    """The names of the steps that ran, and the result."""
    names, result = [], {}
    for mode, chunk in graph.stream(request, stream_mode=["updates", "values"], **options):
        names += list(chunk) if mode == "updates" else []
        result = chunk if mode == "values" else result
    return names, result


def only_a_type(node):
    return f"{node} {RDF.type} <http://example.org/ns#A> .\n"


def test_the_result_has_a_status_turtle_and_a_report(library):
    result = generate.invoke({"ontologies": [library]})
    assert set(result) == {"status", "data", "report"}
    assert result["status"] == result["report"]["status"] == "accepted"
    assert result["report"]["tokens"] == 0
    assert result["report"]["components"] == 1
    assert result["report"]["classes"]["missing"] == []


def test_workers_batches_and_the_way_of_calling_change_nothing(library):
    request = {"ontologies": [library], "seed": 5}
    expected = generate.invoke(request)["data"]
    for context in ({"workers": 1}, {"workers": 7, "batch_size": 1}, {"workers": 1, "batch_size": 2}):
        assert build_generate().invoke(request, context=context)["data"] == expected
    assert asyncio.run(build_generate().ainvoke(request))["data"] == expected
    assert (RunnableLambda(lambda _: request) | build_generate()).invoke(None)["data"] == expected
    assert generate.invoke(request | {"seed": 6})["data"] != expected


def test_repairs_do_not_depend_on_batching(inline):
    query = "SELECT $this WHERE { $this <http://example.org/ns#n> ?n FILTER (?n / 2 = FLOOR(?n / 2)) }"
    shapes = "".join(
        f':S{n} sh:targetClass :C{n}; sh:sparql [ sh:select "{query}" ];'
        " sh:property [ sh:path :n; sh:datatype xsd:int; sh:minCount 1 ] ."
        for n in range(9)
    )
    contexts = ({"workers": 1, "batch_size": 1}, {"workers": 4})
    slow, quick = (generate.invoke({"shapes": [inline(shapes)]}, context=context) for context in contexts)
    assert quick["report"]["rounds"] > 1
    assert (slow["status"], slow["data"]) == ("accepted", quick["data"])


def test_the_scope_grows_and_workers_fan_out(library):
    names, _ = steps(generate, {"ontologies": [library]}, context={"workers": 3, "batch_size": 2})
    assert names[:7] == ["prepare", "delegate", "work", "work", "work", "evaluate", "grow_scope"]
    assert names[-3:] == ["finalise", "review", "report"]


def test_one_worker_needs_no_finalising(library):
    assert "finalise" not in steps(generate, {"ontologies": [library]}, context={"workers": 1})[0]


@pytest.fixture
def generate_with(monkeypatch, inline):
    """Runs the graph with stand-ins for the functions that share out, do and judge the work."""

    def run(**stand_ins):
        for name, function in stand_ins.items():
            monkeypatch.setattr(finalise if name == "judge" else rounds, name, function)
        return steps(generate, {"shapes": [inline(SHAPES)]})

    return run


def test_a_supervisor_that_delegates_nothing_stalls_after_three_rounds(generate_with):
    names, result = generate_with(even_batches=lambda *_: [])
    assert (names.count("evaluate"), names[-2]) == (3, "stall_empty_delegation")
    assert (result["status"], result["report"]["reason"]) == ("stalled", Stall.EMPTY_DELEGATION)


def test_workers_that_deliver_nothing_stall_after_five_rounds(generate_with):
    names, result = generate_with(solve=lambda *_: {})
    assert (names.count("evaluate"), names[-2], result["status"]) == (5, "stall_no_progress", "stalled")


def test_the_same_violations_stall_after_four_rounds_and_the_data_is_kept(generate_with):
    names, result = generate_with(solve=lambda job, task, _: {n: only_a_type(n) for n in job.layout.units[task.unit]})
    assert (names.count("evaluate"), names.count("reopen"), names[-2]) == (4, 3, "stall_same_violations")
    assert result["report"]["violations"] > 0
    assert "a :A" in result["data"]


def test_violations_that_only_move_around_are_no_progress(generate_with):
    def work(job, task, _):
        broken = job.layout.units[task.unit][task.attempt % 2]
        return {**job.describe(task.unit), broken: only_a_type(broken)}

    names, _ = generate_with(solve=work)
    assert (names.count("evaluate"), names[-2]) == (6, "stall_no_progress")


def test_a_revision_goes_back_to_the_workers(generate_with):
    reviews, attempts = count(), []

    def review(job, *_):
        return (
            Feedback("ACCEPTED", "fine")
            if next(reviews)
            else Feedback("REVISION_REQUESTED", "dull", tuple(job.layout.working.nodes))
        )

    def work(job, task, draft):
        attempts.append(task.attempt)
        return solve(job, task, draft)

    _, result = generate_with(solve=work, judge=review)
    assert [review["decision"] for review in result["report"]["reviews"]] == ["REVISION_REQUESTED", "ACCEPTED"]
    assert attempts == [0, 1]


def test_the_third_review_is_terminal(generate_with):
    _, result = generate_with(judge=lambda *_: Feedback("REVISION_REQUESTED", "dull"))
    assert [review["decision"] for review in result["report"]["reviews"]] == ["REVISION_REQUESTED"] * 2 + ["REJECTED"]
    assert result["status"] == "rejected"


def test_an_empty_graph_is_rejected(inline):
    impossible = inline(SHAPES + ":S sh:property [ sh:path :n; sh:maxCount 0 ] .")
    assert generate.invoke({"shapes": [impossible]})["status"] == "rejected"


def test_a_count_that_cannot_be_met_is_rejected(inline):
    report = generate.invoke(
        {"ontologies": [inline(":A rdfs:subClassOf :B; owl:disjointWith :B . :B a owl:Class .")], "counts": {"A": 3}}
    )["report"]
    assert report["status"] == "rejected"
    assert "not the 3 asked for" in report["reason"]


def test_another_graph_resumes_from_the_checkpoint_after_the_input_is_gone(library, tmp_path):
    copy = tmp_path / "library.ttl"
    shutil.copy(library, copy)
    saver, config = InMemorySaver(), {"configurable": {"thread_id": "t"}}
    build_generate(checkpointer=saver).invoke({"ontologies": [copy]}, config, interrupt_after=["work"])
    copy.unlink()
    resumed = build_generate(checkpointer=saver).invoke(None, config)
    assert resumed["data"] == generate.invoke({"ontologies": [library]})["data"]


def test_a_second_run_on_one_thread_starts_afresh(library, inline):
    graph, config = build_generate(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "t"}}
    graph.invoke({"ontologies": [library]}, config)
    request = {"ontologies": [], "shapes": [inline(SHAPES)]}
    assert graph.invoke(request, config) == generate.invoke(request)


def test_the_operator_s_file_policy_holds_inside_the_graph(library):
    with pytest.raises(InputError, match="local"):
        build_generate(load_settings(allow_local_files=False)).invoke({"ontologies": [library]})


def test_a_prompt_is_refused_without_a_model(library):
    with pytest.raises(InputError, match="needs a model"):
        generate.invoke({"ontologies": [library], "prompt": "a village library"})


@pytest.mark.parametrize("bad", [{"richness": "full"}, {"counts": {"Book": -1}}, {"shapes": "one.ttl"}])
def test_a_bad_option_is_an_input_error(library, bad):
    with pytest.raises(InputError, match=f"{next(iter(bad))} cannot be"):
        generate.invoke({"ontologies": [library]} | bad)


def test_a_run_of_many_rounds_works_inside_a_chain(library):
    chain = RunnableLambda(lambda _: {"ontologies": [library]}) | build_generate(load_settings(workers=1, batch_size=1))
    assert chain.invoke(None)["report"]["rounds"] > 10
    assert asyncio.run(chain.ainvoke(None))["status"] == "accepted"
    with pytest.raises(GraphRecursionError):
        chain.invoke(None, {"recursion_limit": 5})


@pytest.mark.parametrize("size", [{}, {"triples": 200}])
def test_data_is_not_said_to_conform_while_an_import_is_missing(inline, size):
    ontology = inline("<urn:x:o> a owl:Ontology; owl:imports <https://example.org/absent> . :A a owl:Class .")
    report = generate.invoke({"ontologies": [ontology], **size}, context={"offline": True})["report"]
    assert report["status"] == "accepted"
    assert report["reason"] == "no violation was found, but not everything was checked"
