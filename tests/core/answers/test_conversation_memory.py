from owlsmith.core.answers.conversation_memory import episode_of, thought_graph


def turn(number, about=(), values=(), follow_up=False, result="rows"):
    events = [
        {"kind": "question.asked", "message": "What?", "data": {}},
        {"kind": "concepts.retrieved", "message": "Retrieved", "data": {"terms": ["<seen>"]}},
        {"kind": "tool.called", "message": "Called", "data": {"result": result}},
        {
            "kind": "answer.given",
            "message": "That.",
            "data": {"about": about, "values": values, "follow_up": follow_up},
        },
    ]
    return episode_of(events) | {"turn": number}


def test_a_turn_is_a_chain_from_its_question_to_its_answer():
    graph = thought_graph([turn(1), turn(2, ["<a>"], follow_up=True)]).of_turn(2)

    assert [one["kind"] for one in graph["thoughts"]] == ["question", "concepts.retrieved", "tool.called", "answer"]
    links = {(link["source"], link["relation"], link["target"]) for link in graph["links"]}
    assert {("2.0", "follows up", "1.3"), ("2.2", "leads to", "2.3"), ("2.3", "is about", "<a>")} <= links


def test_the_focus_outlasts_a_turn_that_was_about_nothing():
    graph = thought_graph([turn(1, ["<a>"]), turn(2, ["<b>"], ["<c>"]), turn(3)])

    assert (graph.focus(), graph.focus("gives")) == (["<b>"], ["<c>"])


def test_recent_subjects_weigh_most():
    weights = thought_graph([turn(1, ["<old>"]), turn(2, ["<new>"])]).weights(["<never>", "<seen>", "<old>", "<new>"])

    assert weights["<never>"] < weights["<seen>"] < weights["<old>"] < weights["<new>"]


def test_the_memory_of_a_long_tool_result_is_short():
    assert len(str(turn(1, result="x" * 100_000))) < 3000
