import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.app.dashboard.neighbourhood import MOST_EDGES, MOST_NODES
from owlsmith.app.dashboard.run_data import PAGE_LINES, RunData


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
    [likes] = data.describe(data.around()["nodes"][0]["term"])["incoming"]
    assert len(likes["values"]) + likes["more"] == 5001


def test_owl_syntax_is_drawn_as_edges_and_blank_data_as_nodes(graph):
    view = graph("""
        :Owl rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :eats ; owl:someValuesFrom :Mouse ] .
        :Bird owl:disjointUnionOf ( :Owl :Wren ) . :hedwig a :Owl ; :nest [ a :Nest ] .
        :editor a owl:AnnotationProperty . :Owl :editor :Wren .""").around()
    names = {node["term"]: node["group"] if node["term"][0] == "_" else node["label"] for node in view["nodes"]}
    assert {(names[edge["source"]], edge["label"], names[edge["target"]]) for edge in view["edges"]} == {
        ("Owl", "eats", "Mouse"),
        ("Bird", "disjointUnionOf", "Owl"),
        ("Bird", "disjointUnionOf", "Wren"),
        ("hedwig", "nest", "Nest"),
    }


def test_search_prefers_a_short_english_label_to_an_iri(graph):
    data = graph(':owl1 rdfs:label "Hedwig" . :b rdfs:label "Barn OWL" . :c rdfs:label "Eule"@de, "Owl"@en .')
    assert [node["label"] for node in data.search("owl")] == ["Owl", "Barn OWL", "Hedwig"]


def test_find_turns_to_the_next_line_and_goes_round():
    data = RunData("".join(f"# {'Owl' if n in (3, 900) else n}\n" for n in range(1, 1001)))
    found = data.find("owl", after=3)
    assert (found["hit"], found["page"], found["lines"][900 - found["first"]]) == (900, 900 // PAGE_LINES, "# Owl")
    assert (data.find("owl", after=900)["hit"], data.find("wren", 0), data.page(99)["lines"][-1]) == (3, None, "# 1000")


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
