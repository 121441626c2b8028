import json
import os
import subprocess
import sys

import pytest
from scripted_model import Call, Fail, ScriptedModel, in_turn
from typer.testing import CliRunner

from owlsmith.app.cli import app
from owlsmith.core.errors import InputError

ZOO = r"""
:Bird a owl:Class . :Owl a owl:Class ; rdfs:subClassOf :Bird ; rdfs:comment "Hoots\u001B[2J at\u202E night." .
:sam1 a :Keeper ; rdfs:label "Sam Reed" ; :phone "111" . :sam2 a :Vet ; rdfs:label "Sam Reed" ; :phone "222" .
"""
PARENTS, SAM = "What are the parents of Owl?", "What is the phone of Sam Reed?"


@pytest.fixture
def zoo(inline, tmp_path):
    (path := tmp_path / "zoo.ttl").write_text(inline(ZOO)["content"])
    return str(path)


@pytest.fixture
def ask(zoo):
    def run(*options, typed=None, **environment):
        return CliRunner().invoke(app, ["ask", zoo, "--offline", *options], typed, environment, catch_exceptions=False)

    return run


def test_the_plain_output_has_the_answer_its_evidence_and_its_tier(ask):
    run = ask("--question", "What is an Owl?", "--refine")

    assert run.exit_code == 0
    assert "Evidence:\n  " in run.stdout and "Owl is a kind of Bird." in run.stdout
    assert run.stdout.endswith("Answered from the graph; no model call.\n")
    assert "Hoots" in run.stdout and all(line.isprintable() for line in run.stdout.splitlines())


def test_not_knowing_is_no_error(ask):
    run = ask("--question", "Why does the owl dislike rain?")

    assert run.exit_code == 0
    assert "Closest facts, which are not an answer:" in run.stdout


def test_a_repeated_question_is_hot_and_imports_nothing_heavy(ask, zoo):
    options = ["--question", PARENTS, "--json", "--model", "openai:x"]
    first = json.loads(ask(*options).stdout)

    command = [sys.executable, "-X", "importtime", "-c", "from owlsmith.app.cli import main; main()"]
    run = subprocess.run([*command, "ask", zoo, "--offline", *options], capture_output=True, text=True)

    assert first["cache"] is None and "http://example.org/ns#Bird" in first["evidence"]
    assert json.loads(run.stdout) == first | {"cache": "hot"}
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "langgraph" in imported and not imported & {"chromadb", "onnxruntime", "langchain_openai"}
    assert json.loads(ask(*options, "--no-cache").stdout)["cache"] is None


@pytest.mark.parametrize("options", [["--question", PARENTS], []])
def test_a_bad_file_is_refused_before_any_question(ask, options):
    with pytest.raises(InputError, match=r"missing\.ttl: no such file"):
        ask("missing.ttl", *options)


def test_a_chat_follows_up_explains_and_clarifies(ask):
    run = ask(typed=f"\ufeffWhat is an Owl?\r\n\nWhat are its parents?\n/why\n{SAM}\nno\n/quit\n{PARENTS}\n")

    assert run.exit_code == 0
    assert ":Owl rdfs:subClassOf :Bird (asserted by a file" in run.stdout
    assert "Is it a Keeper?" in run.stderr and "222" in run.stdout and "111" not in run.stdout
    assert run.stdout.count("Answered from the graph") == 3


def test_a_piped_list_of_questions_gets_one_object_each(ask):
    questions = [SAM, PARENTS, "why " * 600 + "not", SAM]

    run = ask("--json", typed="\n".join(questions))

    replies = [json.loads(line) for line in run.stdout.splitlines()]
    assert [reply["question"] for reply in replies] == questions
    assert [reply.get("answered") for reply in replies] == [False, True, None, False]
    assert run.exit_code == 2


def test_one_budget_covers_a_whole_chat(ask):
    with ScriptedModel(in_turn(Call("final_answer", {"text": "", "known": False}))) as model:
        typed = "Why do owls hoot?\nWhy do birds sing?\nWhy do vets sigh?\n"
        run = ask("--model", "ollama:x", "--max-calls", "2", typed=typed, **model.env())

    assert len(model.requests) == 2 and "budget ran out" in run.stdout


def test_a_model_that_cannot_be_reached_is_an_error_beside_the_closest_facts(ask):
    with ScriptedModel(in_turn(Fail(401))) as model:
        run = ask("--model", "ollama:x", "--question", "Why do owls hoot?", **model.env())

    assert run.exit_code == 2 and run.stderr.startswith("error: ") and "Closest facts" in run.stdout


def test_a_question_that_is_not_utf_8_is_refused_and_not_shortened(owlsmith, library):
    done = owlsmith("ask", library, "--question", os.fsdecode(b"Who is Ren\xe9?"))
    assert (done.returncode, "not UTF-8" in done.stderr) == (2, True)
