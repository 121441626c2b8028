"""Generated data is consistent with its ontology, and the summary says what was not checked."""

from pathlib import Path

import pytest

from owlsmith.adapters.processes.reasoner import check_consistency
from owlsmith.adapters.storage.runs import Destinations
from owlsmith.app.cli.generate import start
from owlsmith.core.errors import InputError
from owlsmith.core.generation.bulk.views import Viewer
from owlsmith.core.rdf.graph import Graph, from_lines, to_lines
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.rdf.terms import text
from owlsmith.core.rdf.vocabulary import RDF
from owlsmith.graphs import build_generate, generate
from owlsmith.nodes.generate import finalise
from owlsmith.state.settings import load_settings

CHAIN = """
:Person a owl:Class . :Firm a owl:Class . :Team a owl:Class; rdfs:subClassOf
    [ a owl:Restriction; owl:onProperty :unitOf; owl:someValuesFrom :Firm ] .
:memberOf a owl:ObjectProperty; rdfs:domain :Person; rdfs:range :Team .
:unitOf a owl:ObjectProperty; rdfs:domain :Team; rdfs:range :Firm .
:worksFor a owl:ObjectProperty; rdfs:domain :Person; rdfs:range :Firm; owl:propertyChainAxiom ( :memberOf :unitOf ) .
:Agency a owl:Class; rdfs:subClassOf :Firm . :Bank a owl:Class; rdfs:subClassOf :Firm; owl:disjointWith :Agency .
:Freelancer a owl:Class; rdfs:subClassOf :Person,
    [ a owl:Restriction; owl:onProperty :worksFor; owl:allValuesFrom :Agency ].
"""
MEMBER = "[ a owl:Restriction; owl:onProperty :memberOf; owl:someValuesFrom :Team ]"
REQUIRED_CHAIN = f"""{CHAIN} :Person rdfs:subClassOf {MEMBER} .
:Teller a owl:Class; rdfs:subClassOf :Person,
    [ a owl:Restriction; owl:onProperty :worksFor; owl:allValuesFrom :Bank ] ."""
REFLEXIVE = """:near a owl:ObjectProperty, owl:ReflexiveProperty; rdfs:domain :Site .
:Site a owl:Class . :Deed a owl:Class; owl:disjointWith :Site ."""
RULE = """@prefix swrl: <http://www.w3.org/2003/11/swrl#> . :x a swrl:Variable . :y a swrl:Variable .
:Small a owl:Class . :Giant a owl:Class; owl:disjointWith :Small;
    rdfs:subClassOf [ a owl:Restriction; owl:onProperty :size; owl:cardinality 1 ] .
:size a owl:DatatypeProperty; rdfs:range xsd:integer .
[ a swrl:Imp; swrl:head ( [ swrl:classPredicate :Small; swrl:argument1 :x ] ); swrl:body (
    [ swrl:propertyPredicate :size; swrl:argument1 :x; swrl:argument2 :y ]
    [ swrl:builtin <http://www.w3.org/2003/11/swrlb#lessThan>; swrl:arguments ( :y 7000000 ) ] ) ] ."""


def term(name):
    return f"<http://example.org/ns#{name}>"


@pytest.fixture
def run(inline):
    """The report and the data of a run, which must be accepted and consistent."""

    def invoke(ontology, shapes=None, graph=generate, **request):
        files = {"ontologies": [inline(ontology)], "shapes": [inline(shapes, "shapes.ttl")] if shapes else []}
        result = graph.invoke(files | request)
        assert result["status"] == "accepted", result["report"]["reason"]
        bulk = "triples" in request
        data = Graph(from_lines(Path(result["data"]).read_text())) if bulk else parse(result["data"], "data.ttl").graph
        found = check_consistency(parse(inline(ontology)["content"], "o.ttl").graph, data, Prefixes(), 60)
        assert found.conflicts == ()
        return result["report"], data

    return invoke


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("ontology", "richness"), [(CHAIN, "rich"), (REQUIRED_CHAIN, "minimal"), (RULE, "balanced")])
def test_repair_keeps_every_class(run, ontology, richness, seed):
    report, _ = run(ontology, seed=seed, richness=richness)
    assert (report["classes"]["missing"], report["unchecked"], report["consistency"]["consistent"]) == ([], [], True)
    assert richness != "rich" or report["properties"]["missing"] == []


def test_a_value_is_moved_past_the_bound_that_a_rule_names(run):
    report, data = run(RULE, richness="minimal")
    assert (
        min(int(text(data.value(node, term("size")))) for node in data.subjects(RDF.type, term("Giant"))) >= 7_000_000
    )
    assert "rule :size(?x, ?y) ^ lessThan(?y, " in report["consistency"]["repaired"][0][-1]


def test_a_class_that_can_have_no_instance_is_listed_with_its_axioms(run):
    (entry,) = run(REFLEXIVE)[0]["left_out"]
    assert (entry["name"], entry["reason"]) == (":Deed", "can have no instance, by these axioms:")
    assert entry["axioms"] == [":near a owl:ReflexiveProperty", ":near domain :Site", ":Deed disjointWith :Site"]
    with pytest.raises(InputError, match="cannot count :Deed: it can have no instance"):
        run(REFLEXIVE, counts={"Deed": 2})


def test_published_shapes_do_not_overrule_their_ontology(run):
    shapes = """:S sh:targetClass :Site . :D sh:targetClass :Deed .
        :F sh:targetClass :File; sh:property [ sh:path :holds; sh:class :Deed; sh:minCount 1 ] ."""
    report, _ = run(REFLEXIVE, shapes)
    assert {entry["name"]: entry["reason"] for entry in report["left_out"]} == {
        ":Deed": "can have no instance, by these axioms:",
        ":File": "needs an instance of a class that can have none",
    }


def test_an_edit_that_conforms_and_is_inconsistent_is_repaired(run, monkeypatch):
    def edit(resources, state, agent):
        child, team, bank = (f"<https://example.org/data/{name}-1>" for name in ("freelancer", "team", "bank"))
        links = [(child, term("memberOf"), team), (team, term("unitOf"), bank)]
        patch = {link[0]: state["draft"][link[0]] + to_lines([link]) for link in links}
        return {"draft": patch, "edits": [True]}

    monkeypatch.setattr(finalise, "finalise", edit)
    report, _ = run(CHAIN, graph=build_generate(), richness="minimal")
    assert (report["finalised"], report["consistency"]["repairs"]) == (True, 1)


def test_a_reasoner_that_runs_out_of_time_is_reported(run):
    graph = build_generate(load_settings(reasoner_timeout=1e-6))
    report, _ = run(CHAIN, graph=graph, richness="minimal")
    assert report["consistency"]["consistent"] is None
    assert "ran out of time" in report["unchecked"][0]


@pytest.mark.parametrize("ontology", [REQUIRED_CHAIN, RULE, REFLEXIVE], ids=["chain", "rule", "reflexive"])
def test_bulk_data_is_consistent_as_a_whole(run, ontology):
    report, data = run(ontology, triples=8500, format="nt")
    assert len(data) == pytest.approx(8500, rel=0.02)
    assert report["consistency"]["consistent"]


@pytest.mark.parametrize("bulk", [{}, {"triples": 50}])
@pytest.mark.parametrize("quiet", [False, True])
def test_the_first_line_says_what_was_not_checked(inline, tmp_path, capsys, quiet, bulk):
    source = tmp_path / "ontology.ttl"
    source.write_text(inline(":A a owl:Class . : a owl:Ontology; owl:imports <http://example.org/gone> .")["content"])
    (output := tmp_path / "data.nt").write_text("# a person's notes\n")
    request = {"ontologies": [str(source)], "shapes": [], "rules": [], "documents": []} | bulk
    assert start(request, Destinations(str(output)), {"offline": True}, quiet=quiet, web_ui=False) == 0
    said = capsys.readouterr().err
    assert said.startswith("Not fully checked: the import http://example.org/gone could not be loaded.\n")
    assert "Conforms" not in said
    assert "Consistent" not in said
    assert (tmp_path / "data.nt.bak").read_text() == "# a person's notes\n"


def test_links_that_clash_by_chance_are_found_outside_the_sample(run, monkeypatch):
    of_chunk = Viewer.of_chunk

    def with_a_mutual_link(viewer, number, attempts):
        view = of_chunk(viewer, number, attempts)
        if number == 1 and not attempts:
            a, b = list(view.copies)[:2]
            view.triples += [(a, term("answers"), b), (b, term("cites"), a)]
        return view

    monkeypatch.setattr(Viewer, "of_chunk", with_a_mutual_link)
    ontology = ":answers rdfs:subPropertyOf :cites . :cites a owl:AsymmetricProperty ."
    report, _ = run(ontology, ":S sh:targetClass :Note .", triples=8500, format="nt")
    assert (report["chunks"]["total"], report["consistency"]["chunks"]) == (4, 2)
    assert "inconsistent with the ontology" in report["restrained"]["note"]
