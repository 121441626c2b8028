from dataclasses import replace

import pytest

from owlsmith.adapters.loader import load
from owlsmith.core.alignment.entities import Entity, EntitySet, Name, read_ontology
from owlsmith.core.errors import InputError
from owlsmith.core.rdf.document import Loaded
from owlsmith.state.settings import Settings

OBO = "@prefix obo: <http://purl.obolibrary.org/obo/> . @prefix oio: <http://www.geneontology.org/formats/oboInOwl#> ."


def ex(*names):
    terms = tuple(f"<http://example.org/ns#{name}>" for name in names)
    return terms if len(terms) > 1 else terms[0]


@pytest.fixture
def read(inline):
    def read(root, *imports):
        documents = load([inline(OBO + text, f"{n}.ttl") for n, text in enumerate((root, *imports))], Settings()).roots
        return read_ontology(Loaded(documents[:1], documents[1:]))

    return read


def test_names_have_roles_and_the_english_label_is_shown(read):
    entity = read("""
        :X_0001 a owl:Class ; rdfs:label "Herz"@de, "heart"@en-GB ; oio:hasExactSynonym "cor" ;
            oio:hasRelatedSynonym [ rdfs:label "ticker" ] ; oio:hasDefinition :d1 ; oio:hasDbXref "FMA:7088" .
        :d1 rdfs:label "A  muscular pump." .
    """).entities[ex("X_0001")]
    assert entity.label == "heart"
    assert entity.names == (
        Name("heart", "en", "label"),
        Name("Herz", "de", "label"),
        Name("cor", None, "exact synonym"),
        Name("ticker", None, "other synonym"),
    )
    assert (entity.definitions, entity.xrefs) == (("A muscular pump.",), ("FMA:7088",))


def test_an_annotation_property_is_known_by_its_label(read):
    ontology = read(':p7 a owl:AnnotationProperty ; rdfs:label "alternative term" . :Car a owl:Class ; :p7 "auto" .')
    assert Name("auto", None, "exact synonym") in ontology.entities[ex("Car")].names


def test_kinds_come_from_declarations_or_use(read):
    ontology = read("""
        :A rdfs:subClassOf :B . :c skos:narrower :d . :p a owl:ObjectProperty ; rdfs:domain [ owl:unionOf (:A :B) ] .
        :q a rdf:Property ; rdfs:range xsd:int . :i a :A ; rdfs:label "Ida" .
    """)
    kinds = {entity.label: entity.kind for entity in ontology.entities.values()}
    assert [kinds[name] for name in "abcdpq"] == ["class"] * 2 + ["concept"] * 2 + ["object property", "data property"]
    assert len(kinds) == 6
    assert ontology.entities[ex("d")].parents == (ex("c"),)
    assert ontology.entities[ex("p")].domains == ex("A", "B")
    assert ontology.entities[ex("A")].instances == ("Ida",)


@pytest.mark.parametrize("name", ["obo:BFO_0000050", ":part_of", ":isPartOf", ":UNDEFINED_part_of", ":r9"])
def test_part_of_is_found_under_its_usual_names(read, name):
    ontology = read(f"""
        :r9 rdfs:label "part of" . :Heart a owl:Class . :Cusp a owl:Class .
        :Valve rdfs:subClassOf [ owl:onProperty {name} ; owl:someValuesFrom :Heart ],
            [ owl:onProperty :has_part ; owl:someValuesFrom :Cusp ] .
    """)
    assert ontology.entities[ex("Valve")].wholes == (ex("Heart"),)
    assert [e.iri for e in ontology.entities.values() if ex("Heart") in e.wholes] == [ex("Valve")]
    assert ontology.part_of.endswith(name.partition(":")[2] + ">")


def test_deprecated_terms_and_scaffolding_are_not_matched(read):
    ontology = read("""
        :A a owl:Class ; rdfs:subClassOf owl:Thing . :Old a owl:Class ; owl:deprecated true .
        :Older rdfs:subClassOf oio:ObsoleteClass . oio:Synonym a owl:Class . :note a owl:AnnotationProperty .
    """)
    assert list(ontology.entities) == [ex("A")]
    assert ontology.entities[ex("A")].parents == ()


def test_imports_lend_hierarchy_and_disjointness(read):
    imported = ':Up rdfs:subClassOf :Top ; rdfs:label "upper" ; owl:disjointWith :Down .'
    ontology = read(":A rdfs:subClassOf :Up . :Up a owl:Class . :Top rdfs:comment 'ours too' .", imported)
    assert tuple(ontology.entities) == ex("A", "Top")
    assert ontology.entities[ex("A")].parents == (ex("Top"),)
    assert ex("A", "Up") in ontology.links
    assert ontology.disjoint == (ex("Down", "Up"),)
    assert ontology.label(ex("Up")) == "upper"


def test_a_shell_is_matched_by_its_imports(read):
    assert list(read(":o a owl:Ontology .", ":A a owl:Class .").entities) == [ex("A")]


@pytest.mark.parametrize(
    "axiom",
    [
        ":A owl:disjointWith :B .",
        "[] a owl:AllDisjointClasses ; owl:members (:A :B) .",
        ":C owl:disjointUnionOf (:A :B) .",
        ":A owl:complementOf :B .",
        ":A rdfs:subClassOf [ owl:complementOf :B ] .",
        ":A owl:equivalentClass [ owl:intersectionOf (:C [ owl:complementOf :B ]) ] .",
        ":A owl:disjointWith [ owl:unionOf (:B) ] .",
    ],
)
def test_disjointness_is_read_in_each_form(read, axiom):
    assert read(f":A a owl:Class . :B a owl:Class . :C a owl:Class . {axiom}").disjoint == (ex("A", "B"),)


def test_definitions_give_parents_and_links(read):
    ontology = read("""
        :A owl:equivalentClass [ owl:intersectionOf (:B [ owl:onProperty :p ; owl:hasValue 1 ]) ], :Same .
        :B a owl:Class . :U owl:equivalentClass [ owl:unionOf (:B) ] .
    """)
    assert ontology.entities[ex("A")].parents == (ex("B"),)
    assert set(ontology.links) == {ex("A", "Same"), ex("Same", "A"), ex("B", "U")}


def test_nothing_to_match_names_the_file(read):
    with pytest.raises(InputError, match=r"0\.ttl: there is nothing to match"):
        read(":ida :knows :bo .")


def test_ancestors_cope_with_a_long_cycle_and_follow_a_changed_copy():
    size = 3000
    ring = EntitySet("ring", {str(n): Entity(str(n), "class", "", parents=(str((n + 1) % size),)) for n in range(size)})
    assert len(ring.ancestors("0")) == size - 1
    cut = replace(ring, entities=ring.entities | {"1": Entity("1", "class", "")})
    assert cut.ancestors("0") == {"1"}
    assert not cut.children("2")


def test_a_foreign_term_named_as_equivalent_is_only_a_cross_reference(read):
    ontology = read(
        ":Person owl:equivalentClass <http://example.com/Person> . <http://example.com/Person> a owl:Class ."
    )
    assert list(ontology.entities) == [ex("Person")]
    assert ontology.entities[ex("Person")].xrefs == ("http://example.com/Person",)


def test_a_declared_property_is_no_class_and_may_leave_its_kind_open(read):
    entities = read(
        ":price a rdf:Property ; owl:equivalentClass :Amount . :by a rdf:Property ; rdfs:range :A ."
    ).entities
    assert (entities[ex("price")].kind, entities[ex("by")].kind) == ("property", "object property")


def test_superseded_and_archaic_terms_are_deprecated(read):
    status = "<http://www.w3.org/2003/06/sw-vocab-status/ns#term_status>"
    ontology = read(f"""
        :members a rdf:Property ; <https://schema.org/supersededBy> :member .
        :member a rdf:Property ; {status} "stable" . :fellow a rdf:Property ; {status} "archaic" .
    """)
    assert list(ontology.entities) == [ex("member")]
