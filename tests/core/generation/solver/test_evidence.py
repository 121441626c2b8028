import pytest

from owlsmith.adapters.loading.schemas import load_inputs, open_schema
from owlsmith.core.generation.job import Job, Options
from owlsmith.core.generation.plan import Plan, PlannedLink, Thing
from owlsmith.core.generation.solver.evidence import Strength
from owlsmith.core.rdf.paths import Step
from owlsmith.state.settings import load_settings

HOME = """
:Appliance a owl:Class . :Fuel a owl:Class . :Room a owl:Class . :Maker a owl:Class .
:Boiler rdfs:subClassOf :Appliance . :Lamp rdfs:subClassOf :Appliance . :GasStove rdfs:subClassOf :Appliance .
:Gas rdfs:subClassOf :Fuel . :Oil rdfs:subClassOf :Fuel . :Wood rdfs:subClassOf :Fuel .
:burns a owl:ObjectProperty; rdfs:domain :Appliance; rdfs:range :Fuel .
:standsIn a owl:ObjectProperty; rdfs:domain :Appliance; rdfs:range :Room .
:relatedTo a owl:ObjectProperty .
"""


def term(name):
    return f"<http://example.org/ns#{name}>"


@pytest.fixture
def layout(inline):
    def lay_out(ontology, plan=None, **options):
        settings = load_settings()
        schema = open_schema(load_inputs([inline(ontology)], [], settings), "owl", settings)
        return Job(schema, Options(**options), plan=plan).layout

    return lay_out


@pytest.mark.parametrize(
    ("more", "link", "strength"),
    [
        ("", "Appliance burns Fuel", Strength.DECLARED),
        ("", "Lamp standsIn Room", Strength.DECLARED),
        ("", "Appliance burns Oil", Strength.DECLARED),
        ("", "Lamp burns Oil", Strength.ALLOWED),
        ("", "Lamp relatedTo Room", Strength.ALLOWED),
        ("", "GasStove burns Gas", Strength.NAMED),
        ("", "GasStove burns Wood", Strength.AGAINST),
        (':Boiler rdfs:comment "Heats water with oil." .', "Boiler burns Oil", Strength.NAMED),
        (':Boiler rdfs:comment "It does not use wood." .', "Boiler burns Wood", Strength.ALLOWED),
        (
            ":Lamp rdfs:subClassOf [ owl:onProperty :burns; owl:allValuesFrom :Oil ] .",
            "Lamp burns Oil",
            Strength.STATED,
        ),
        (":mine a :Lamp; :relatedTo [ a :Room ] .", "Lamp relatedTo Room", Strength.STATED),
        (':Lamp skos:example "ex:l a :Lamp ; :relatedTo [ a :Maker ] ." .', "Lamp relatedTo Maker", Strength.STATED),
        (":Person rdfs:subClassOf :Appliance .", "Person standsIn Room", Strength.AGAINST),
    ],
)
def test_a_link_is_graded_by_what_the_input_says(layout, more, link, strength):
    cls, predicate, target = map(term, link.split())
    assert layout(HOME + more, richness="minimal").evidence.of(cls, Step(predicate), target).strength == strength


def test_a_reason_names_its_source(layout):
    evidence = layout(f'{HOME} :Boiler rdfs:comment "Heats water with oil." .', richness="minimal").evidence
    assert evidence.targets(term("Boiler"), Step(term("burns")))[term("Oil")].why == (
        'the definition of "boiler" names "oil"'
    )


def test_the_layout_knows_why_each_link_is_there(layout):
    ontology = f"{HOME} :Room rdfs:subClassOf [ owl:onProperty :builtBy; owl:someValuesFrom :Maker ] ."
    things = [
        Thing(id=name, cls=term(cls), label=name) for name, cls in (("a", "Lamp"), ("b", "Room"), ("c", "Boiler"))
    ]
    plan = Plan(things=things, links=[PlannedLink(subject="a", predicate=term("standsIn"), object="b")])
    laid = layout(ontology, plan)
    origins = {p: {laid.origin(triple) for triple in laid.working.uses[term(p)]} for p in ("standsIn", "builtBy")}
    assert origins == {"standsIn": {"planned", "added"}, "builtBy": {"required"}}
    assert not laid.working.values(laid.planned["c"], Step(term("standsIn")))


def test_a_planned_thing_has_its_own_iri_or_the_one_that_its_label_names(layout):
    given = (("Frisian", "https://example.net/fy"), ("Nederlands", ""), ("Shop talk", ""))
    things = [Thing(id=label, cls=term("Language"), label=label, iri=iri) for label, iri in given]
    nodes = layout(":Language a owl:Class .", Plan(things=things)).planned
    assert nodes["Frisian"] == "<https://example.net/fy>"
    assert nodes["Nederlands"].endswith("/NLD>")
    assert nodes["Shop talk"].startswith("<https://example.org/data/")


def test_a_story_gets_no_instance_for_coverage(layout):
    plan = Plan(things=[Thing(id="a", cls=term("Lamp"), label="Desk lamp")], covers_all=False)
    laid = layout(HOME, plan)
    assert laid.working.own_nodes() == [laid.planned["a"]]
