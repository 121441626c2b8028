import runpy
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from owlsmith.adapters.cache.query_cache import FILE_NAME, Replay, open_cache
from owlsmith.core.cache.eviction import register_eviction
from owlsmith.core.cache.typos import GraphWords
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings

WORDS = GraphWords({"margherita", "toppings"}, {"margherita", "toppings"})
CONCEPTS = ["<http://example.org/Margherita>", "<http://example.org/hasTopping>"]
QUESTION = "Which toppings does a Margherita have?"
ANSWER = {"answer": "Tomato", "share": 0.5}


@pytest.fixture
def opened(tmp_path):
    def open_(graph="graph", model="model", prompt="prompt", **chosen):
        return open_cache(Settings(cache={"folder": tmp_path / "cache", **chosen}), graph, model, prompt)

    return open_


@pytest.fixture
def cache(opened):
    cache = opened()
    cache.remember(QUESTION, CONCEPTS, {"hits": [1]}, ANSWER)
    return cache


@pytest.fixture
def evaluation(root):
    return runpy.run_path(str(root / "evals" / "cache.py"))


def test_no_near_miss_is_replayed(evaluation):
    assert len(set(evaluation["near_misses"]())) >= 200
    assert evaluation["wrong_replays"](Settings()) == []


def test_repeats_always_hit_and_typos_often(evaluation):
    outcomes = evaluation["hit_rates"](Settings())
    assert all(set(outcomes[kind]) == {"hit"} for kind in ("repeat", "case", "spacing", "courtesy"))
    assert not any(counts["wrong"] for counts in outcomes.values())
    assert all(
        outcomes[kind]["hit"] >= 0.8 * outcomes[kind].total()
        for kind in ("typo in a word", "typo in a capitalised word")
    )


def test_each_tier_names_itself(cache):
    assert cache.hot(QUESTION.upper()) == Replay("hot", ANSWER, QUESTION)
    assert cache.hot("Which topings does a Margherita have?") is None
    assert cache.similar("Which topings does a Margherita have?", WORDS) == Replay("shingle", ANSWER, QUESTION)
    paraphrase = "List the toppings of a Margherita"
    assert cache.similar(paraphrase, WORDS) is None
    assert cache.similar(paraphrase, WORDS, lambda _, earlier: earlier[0]) == Replay("harness", ANSWER, QUESTION)
    assert cache.similar(paraphrase, WORDS, lambda *_: "a question that was never asked") is None


def test_the_harness_is_not_called_without_a_hot_candidate(opened):
    cache = opened(hot_entries=0)
    cache.remember(QUESTION, CONCEPTS, None, ANSWER)
    assert cache.similar("List the toppings of a Margherita", WORDS, lambda *_: pytest.fail("called")) is None


def test_a_short_question_with_a_typo_is_replayed_and_promoted_at_the_third_sighting(cache):
    cache.remember("Define Margherita", CONCEPTS, None, ANSWER)
    assert cache.similar("Define Margerita", WORDS) is None
    assert cache.replay("Define Margerita", CONCEPTS[1:], WORDS) is None
    tiers = [cache.replay("Define Margerita", CONCEPTS[::-1], WORDS).tier for _ in range(3)]
    assert tiers == ["short-term", "short-term", "long-term"]


def test_a_second_typo_needs_the_same_concepts(cache):
    twice = "Whcih topings does a Margherita have?"
    assert cache.replay(twice, (), WORDS) is None
    assert cache.replay(twice, CONCEPTS, WORDS).question == QUESTION


def test_a_retrieval_is_reused_where_its_answer_is_not(cache):
    negated = "Which toppings does a Margherita not have?"
    assert cache.replay(negated, CONCEPTS, WORDS) is None
    cache.remember("List the toppings of a Margherita", CONCEPTS, None, ANSWER)
    assert cache.retrieval(negated, WORDS) == {"hits": [1]}
    assert cache.retrieval("Which toppings does a Marinara have?", WORDS) is None


def test_case_counts_where_it_picks_a_thing(cache):
    cache.remember("What is Event?", ["<http://example.org/Event>", "<http://example.org/event>"], None, ANSWER)
    cache.remember("What is Polish?", CONCEPTS, None, {"is": "a language"}, cased={"polish"})
    assert cache.hot("what is Event") and not cache.hot("What is event?") and not cache.hot("What is polish?")
    cache.remember("What is polish?", CONCEPTS, None, {"is": "a wax"}, cased={"polish"})
    assert [cache.hot(f"what is {name}").answer["is"] for name in ("Polish", "polish")] == ["a language", "a wax"]


def test_a_twin_may_be_shouted_or_mistyped_in_its_own_case(cache):
    cache.remember("List the toppings", CONCEPTS, None, ANSWER, cased={"toppings"})
    assert cache.hot("LIST THE TOPPINGS") and cache.replay("List the topings", (), WORDS)
    assert not cache.hot("List the Toppings") and not cache.replay("List the Topings", (), WORDS)


@pytest.mark.parametrize("changed", ["graph", "model", "prompt"])
def test_another_graph_model_or_prompt_gets_nothing(cache, opened, changed):
    other = opened(**{changed: "other"})
    assert opened().hot(QUESTION)
    assert not (other.hot(QUESTION) or other.similar(QUESTION, WORDS) or other.replay(QUESTION, CONCEPTS, WORDS))
    assert other.retrieval(QUESTION, WORDS) is None


def test_a_cache_that_is_off_writes_nothing(opened, tmp_path):
    cache = opened(enabled=False)
    cache.remember(QUESTION, CONCEPTS, None, ANSWER)
    assert cache.hot(QUESTION) is None
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(("policy", "dropped"), [("lru", "c"), ("lfu", "c"), ("2q", "c"), ("newest", "a")])
def test_a_full_tier_drops_by_its_policy(opened, policy, dropped):
    register_eviction("newest", lambda use: -use.touched)
    assert _dropped(opened(eviction=policy, hot_entries=3), "abcba") == dropped


@pytest.mark.parametrize(
    ("policy", "asked", "dropped"),
    [("lru", "aabc", "a"), ("2q", "aabc", "b"), ("2q", "aaabbcc", "a"), ("lfu", "aaabbcc", "b")],
)
def test_the_policies_differ(opened, policy, asked, dropped):
    assert _dropped(opened(eviction=policy, hot_entries=3), asked) == dropped


def _dropped(cache, asked):
    for question in f"{asked}d":
        if not cache.hot(question):
            cache.remember(question, CONCEPTS, None, ANSWER)
    return "".join(question for question in "abcd" if not cache.hot(question))


def test_an_unknown_policy_is_named(opened):
    with pytest.raises(InputError, match=r"cache\.eviction cannot be 'fifo'.*lfu, lru, 2q"):
        opened(eviction="fifo")


def test_tiers_and_old_graphs_stay_within_their_caps(opened, tmp_path):
    for graph in "abcd":
        cache = opened(graph, hot_entries=1, short_term_entries=2, long_term_entries=3, graphs=2)
        for number in range(20):
            cache.remember(f"item {number}", CONCEPTS, None, ANSWER)
            for _ in range(2 * (number < 10)):
                cache.hot(f"item {number}")
    assert [bool(opened(graph).hot("item 19")) for graph in "abcd"] == [False, False, True, True]
    with closing(sqlite3.connect(tmp_path / "cache" / FILE_NAME)) as db:
        assert db.execute("SELECT (SELECT count(*) FROM captures), (SELECT count(*) FROM uses)").fetchone() == (10, 10)


def test_a_damaged_file_is_replaced(opened, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / FILE_NAME).write_bytes(b"not a database" * 100)
    cache = opened()
    assert cache.hot(QUESTION) is None
    cache.remember(QUESTION, CONCEPTS, None, ANSWER)
    assert cache.hot(QUESTION)


def test_a_damaged_answer_is_not_given(cache, tmp_path):
    with closing(sqlite3.connect(tmp_path / "cache" / FILE_NAME)) as db, db:
        db.execute("UPDATE captures SET answer = replace(answer, 'Tomato', 'Potato')")
    assert cache.hot(QUESTION) is None


def test_a_folder_that_cannot_be_written_fails_no_question(opened, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    cache = opened()
    cache.remember(QUESTION, CONCEPTS, None, ANSWER)
    assert cache.hot(QUESTION) is None


def test_a_read_only_file_still_answers(cache):
    cache._file.run(lambda db: db.execute("PRAGMA query_only = ON"))
    cache.remember("Define Margherita", CONCEPTS, None, ANSWER)
    assert cache.hot(QUESTION) and not cache.hot("Define Margherita")


def test_deleting_the_folder_empties_an_open_cache(cache, tmp_path):
    shutil.rmtree(tmp_path / "cache")
    assert cache.hot(QUESTION) is None


@pytest.mark.parametrize("question", ["", " ?", "lone \ud800 surrogate", "word " * 1000])
def test_a_question_that_cannot_be_kept_is_a_miss(cache, question, caplog):
    cache.remember(question, CONCEPTS, None, ANSWER)
    assert cache.hot(question) is None
    assert cache.hot(QUESTION) and not caplog.text


def test_threads_lose_nothing(opened):
    def ask(number):
        opened().remember(f"item {number}", CONCEPTS, None, {"number": number})
        return opened().hot(f"item {number}").answer["number"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(80))) == list(range(80))


def test_an_answer_is_kept_though_another_process_is_setting_the_file_up(opened, tmp_path, monkeypatch):
    """While another connection is about to write, SQLite refuses the switch to WAL mode without waiting."""
    (tmp_path / "cache").mkdir()
    with closing(sqlite3.connect(tmp_path / "cache" / FILE_NAME)) as other:
        other.execute("BEGIN IMMEDIATE")
        monkeypatch.setattr("time.sleep", lambda _: other.rollback())
        opened().remember(QUESTION, CONCEPTS, None, ANSWER)
    assert opened().hot(QUESTION).answer == ANSWER


WRITER = """
import sys
from owlsmith.adapters.cache.query_cache import open_cache
from owlsmith.state.settings import Settings
cache = open_cache(Settings(cache={"folder": sys.argv[1]}), "graph", "model", "prompt")
print(flush=True)
sys.stdin.read()
for number in range(100):
    question = f"{sys.argv[2]} {number}"
    cache.remember(question, ["c"], None, {"to": question})
    assert cache.hot(question).answer == {"to": question}
"""


def test_two_processes_that_start_a_cache_together_lose_nothing(opened, tmp_path):
    commands = [[sys.executable, "-c", WRITER, tmp_path / "cache", name] for name in "ab"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(commands[0], **pipes) as one, subprocess.Popen(commands[1], **pipes) as other:
        for process in (one, other):
            process.stdout.readline()
        for process in (one, other):
            process.stdin.close()
    assert (one.returncode, other.returncode) == (0, 0)
    cache, questions = opened(), [f"{name} {number}" for name in "ab" for number in range(100)]
    assert [cache.hot(question).answer["to"] for question in questions] == questions
