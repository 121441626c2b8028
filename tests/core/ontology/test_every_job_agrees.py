import json
import re

import pytest

from owlsmith.app.dashboard.neighbourhood import Neighbourhoods
from owlsmith.core.alignment.entities import read_ontology
from owlsmith.core.generation.vocabulary_hints import VocabularyHints
from owlsmith.core.ontology import Ontology
from owlsmith.core.ontology.class_hierarchy import Taxonomy
from owlsmith.core.rdf.document import Loaded
from owlsmith.core.rdf.parse import parse, parse_quads
from owlsmith.core.store import Store
from owlsmith.graphs import ask, generate
from owlsmith.tools.graph import ontology_lookup_tool

NS = "http://example.org/ns#"
ONTOLOGY = """
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix vs: <http://www.w3.org/2003/06/sw-vocab-status/ns#> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
:C0001 a owl:Class ; rdfs:label "Automobile", "Auto"@de ; skos:prefLabel "Car" ;
    rdfs:comment "See the wiki." ; skos:definition "A road vehicle with a motor." .
:C0002 a owl:Class ; xl:prefLabel :label2 ; oio:hasDefinition [ rdfs:label "A vehicle with pedals." ] .
:label2 xl:literalForm "Bicycle"@en .
:C0003 a owl:Class ; rdfs:label "Cart" ; vs:term_status "deprecated" .
:C0004 a owl:Class ; rdfs:label "Sledge" ; rdfs:subClassOf oio:ObsoleteClass .
"""
TERMS = [
    ("C0001", "Car", "A road vehicle with a motor.", False),
    ("C0002", "Bicycle", "A vehicle with pedals.", False),
    ("C0003", "Cart", "", True),
    ("C0004", "Sledge", "", True),
]


@pytest.mark.parametrize(("name", "label", "definition", "retired"), TERMS)
def test_a_term_has_one_label_definition_and_retirement_everywhere(inline, name, label, definition, retired):
    term, file = f"<{NS}{name}>", inline(ONTOLOGY)
    document = parse(file["content"], file["name"])

    glossary, data = VocabularyHints(document.graph, Taxonomy()), generate.invoke({"ontologies": [file]})["data"]
    assert (glossary.label(term), glossary.definition(term), f":{name}" not in data) == (label, definition, retired)

    entities = read_ontology(Loaded((document,)))
    assert (entities.label(term), term not in entities.entities) == (label, retired)
    assert retired or entities.entities[term].definitions[0] == definition

    answer = ask.invoke({"ontologies": [file], "question": f"What is a {label}?"})["answer"]
    assert answer.startswith(label) and definition in answer and ("deprecated" in answer) == retired

    store = Store()
    store.add_dataset(parse_quads(file["content"], file["name"]), "<urn:source>")
    entry = json.loads(ontology_lookup_tool(store).invoke({"term": label}))["matches"][0]
    assert (entry["label"], entry.get("definition", ""), entry.get("retired", False)) == (label, definition, retired)

    shown = Neighbourhoods(document).describe(term)
    assert (shown["label"], shown["definition"], shown["retired"]) == (label, definition, retired)


def test_a_list_says_which_of_its_terms_are_retired(inline):
    file = inline(
        ONTOLOGY + ":C0001 rdfs:subClassOf :Vehicle . :C0003 rdfs:subClassOf :Vehicle . :Vehicle a owl:Class ."
    )
    answer = ask.invoke({"ontologies": [file], "question": "What kinds of vehicle are there?"})["answer"]
    assert "Car and Cart." in answer and "Deprecated: Cart." in answer


def test_a_label_is_in_the_wanted_language_or_else_in_english(inline):
    turtle = """:a rdfs:label "Auto"@de-AT, "Car"@en-GB, "Voiture"@fr . :C0002 rdfs:label "Fiets"@nl .
        :Pizza rdfs:label "Piza"@pt . :ada <http://xmlns.com/foaf/0.1/title> "Dr" ."""
    ontology = Ontology(parse(inline(turtle)["content"], "o.ttl").graph)
    assert [ontology.label(f"<{NS}a>", tag) for tag in ("de", "en", "nl")] == ["Auto", "Car", "Car"]
    assert ontology.label(f"<{NS}C0002>", any_language=False) == ""
    assert [ontology.display_name(f"<{NS}{name}>") for name in ("C0002", "Pizza", "ada")] == ["Fiets", "pizza", "ada"]


# These write the predicates, into generated data, shapes or a parsed OBO file, or only put them into words.
WRITERS = re.compile(r"core/(ontology/|rdf/(obo|read_obo))|/values/")
ANNOTATION = r"(RDFS\.(label|comment)|SKOS\.(\w+Label|definition|example)|DCT\.(title|description))"
READ = re.compile(rf"\.(objects|subjects|pairs|value|get)\([^()]*{ANNOTATION}|OWL\.[dD]eprecated|term_status|IAO_0")


def test_only_the_ontology_model_reads_the_annotation_properties(root):
    sources = [path for top in ("adapters", "app", "core", "nodes", "tools") for path in (root / top).rglob("*.py")]
    readers = {path.relative_to(root).as_posix() for path in sources if READ.search(path.read_text())}
    assert "core/ontology/annotation_properties.py" in readers
    assert [path for path in sorted(readers) if not WRITERS.search(path)] == []
