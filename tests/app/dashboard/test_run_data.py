import math
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.app.dashboard.class_tree import class_tree, instance_table
from owlsmith.app.dashboard.layout import arrange
from owlsmith.app.dashboard.neighbourhood import MOST_EDGES, MOST_NODES
from owlsmith.app.dashboard.run_data import PAGE_LINES, RunData
from owlsmith.core.errors import InputError


@pytest.fixture
def graph(inline):
    return lambda turtle: RunData(inline(turtle)["content"]).graph


def test_a_hub_does_not_fill_the_picture(graph):
    fans = "".join(f":fan{n} :likes :star . " for n in range(5000))
    data = graph(fans + ":me :likes :star ; :knows :friend . :friend :knows :cousin .")
    view = data.around("<http://example.org/ns#me>")
    labels = [node["label"] for node in view["nodes"]]
    assert (labels[0], len(labels), view["total"]) == ("me", MOST_NODES, 5004)
    assert "cousin" in labels
    [likes] = data.describe("<http://example.org/ns#star>")["incoming"]
    assert len(likes["values"]) + likes["more"] == 5001


def test_owl_syntax_is_drawn_as_edges_and_blank_data_as_nodes(graph):
    view = graph("""
        :Owl rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :eats ; owl:someValuesFrom :Mouse ] .
        :Bird owl:disjointUnionOf ( :Owl :Wren ) . :hedwig a :Owl ; :nest [ a :Nest ] .
        :editor a owl:AnnotationProperty . :Owl :editor :Wren .""").around()
    names = {node["term"]: node["group"] if node["term"][0] == "_" else node["label"] for node in view["nodes"]}
    assert {(names[edge["source"]], edge["label"], names[edge["target"]]) for edge in view["edges"]} == {
        ("Owl", "eats", "Mouse"),
        ("Bird", "disjoint union of", "Owl"),
        ("Bird", "disjoint union of", "Wren"),
        ("hedwig", "nest", "Nest"),
    }


def test_search_prefers_a_short_english_label_to_an_iri(graph):
    data = graph(':owl1 rdfs:label "Hedwig" . :b rdfs:label "Barn OWL" . :c rdfs:label "Eule"@de, "Owl"@en .')
    assert [node["label"] for node in data.search("owl")["nodes"]] == ["Owl", "Barn OWL", "Hedwig"]


def test_find_turns_to_the_next_line_and_goes_round():
    data = RunData("".join(f"# {'Owl' if n in (3, 900) else n}\n" for n in range(1, 1001)))
    found = data.find("owl", after=3)
    assert (found["hit"], found["page"], found["lines"][900 - found["first"]]) == (
        900,
        900 // PAGE_LINES,
        [{"text": "# Owl"}],
    )
    assert (data.find("owl", after=900)["hit"], data.find("wren", 0), data.page(99)["page"]) == (3, None, 2)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sets(st.tuples(st.integers(0, 90), st.integers(0, 2), st.integers(0, 90)), min_size=1, max_size=150))
def test_a_picture_is_bounded_and_shows_every_edge_between_its_nodes(links):
    triples = {tuple(f"<urn:n/{part}>" for part in link) for link in links}
    view = RunData("".join(f"{' '.join(triple)} .\n" for triple in triples)).graph.around()
    shown = {node["term"] for node in view["nodes"]}
    assert len(shown) == len(view["nodes"]) == min(MOST_NODES, len({end for s, _, o in triples for end in (s, o)}))
    edges = {(edge["source"], f"<urn:n/{edge['label']}>", edge["target"]) for edge in view["edges"]}
    assert len(edges) <= MOST_EDGES
    assert edges == {(s, p, o) for s, p, o in triples if {s, o} <= shown}


@settings(derandomize=True, max_examples=30, deadline=None)
@given(*[st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=12)] * 2)
def test_the_tree_reaches_every_class_and_counts_each_instance_once(hierarchy, typing):
    below = "http://www.w3.org/2000/01/rdf-schema#subClassOf"
    lines = [
        *(f"<urn:c{a}> <{below}> <urn:c{b}> ." for a, b in hierarchy),
        *(f"<urn:n{n}> a <urn:c{c}> ." for n, c in typing),
    ]
    tree = class_tree(RunData("\n".join(lines)).graph)

    def under(classes):
        more = {*classes, *(one for cls in classes for one in tree["classes"][cls]["below"])}
        return more if more == {*classes} else under(more)

    assert under(tree["roots"]) == tree["classes"].keys()
    for cls, entry in tree["classes"].items():
        assert entry["count"] == len({n for n, c in typing if f"<urn:c{c}>" in under([cls])})


def test_instances_are_sorted_by_value_with_those_that_have_none_last(graph):
    data = graph(':o9 a :Owl ; :age 10 . :o10 a :Owl ; :age 9 . :o1 a :Owl . :o2 a :Owl ; :age "old" .')

    def names(words="", by="", descending=False):
        table = instance_table(data, "<http://example.org/ns#Owl>", words, by, descending, 0)
        return [row["node"]["label"] for row in table["rows"]]

    assert (names(), names("OLD")) == (["o1", "o2", "o9", "o10"], ["o2"])
    assert names(by="<http://example.org/ns#age>", descending=True) == ["o9", "o10", "o2", "o1"]


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(1, 16), st.lists(st.tuples(st.sampled_from("0123456789"), st.sampled_from("0123456789"))))
def test_nodes_get_places_apart_and_keep_them_when_more_come(count, links):
    letters = {str(n): 8 for n in range(count)}
    first = arrange(letters, links, {}, (500, 400))
    more = arrange(letters | {"new": 8}, [*links, ("0", "new")], first, (500, 400))
    assert first == arrange(letters, links, {}, (500, 400)) == {name: more[name] for name in letters}
    assert all(math.dist(one, other) > 18 for one, other in combinations(more.values(), 2))


def test_only_a_node_in_the_turtle_is_a_link(inline):
    data = RunData(inline(':a :knows :b ; :says "ask :b" .\n:b :knows :a.b .')["content"])
    found = data.locate("<http://example.org/ns#b>")
    linked = [[piece["text"] for piece in line if "term" in piece] for line in found["lines"][-2:]]
    assert (linked, found["hit"]) == ([[":a", ":b"], [":b", ":a.b"]], found["total"])


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { SERVICE <urn:other> { ?s ?p ?o } }",
        "SELECT * FROM <urn:other> { ?s ?p ?o }",
        "DROP ALL",
        "DESCRIBE :a",
    ],
)
def test_a_query_may_only_read_the_data(inline, query):
    with pytest.raises(InputError, match=r"SERVICE|FROM|an update|DESCRIBE"):
        RunData(inline(":a :knows :b .")["content"]).query(query, True)
