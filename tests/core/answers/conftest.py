import pytest

from owlsmith.core.answers import Answer, Answerer
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.rdf.terms import is_literal, local_name, text
from owlsmith.core.store import Store

PREFIXES = """
@prefix : <http://example.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""

MENU = """
:Sandwich a owl:Class ; rdfs:subClassOf :Food, [ owl:onProperty :hasBread ; owl:someValuesFrom :Bread ] ;
    rdfs:comment "Bread with something in it." ; rdfs:label "Sandwich"@en, "Butterbrot"@de ; skos:altLabel "sarnie" .
:Filling rdfs:subClassOf :Food ; owl:disjointWith :Sandwich .
:MeatFilling rdfs:subClassOf :Filling . :CheeseFilling rdfs:subClassOf :Filling .
:PlantFilling rdfs:subClassOf :Filling .
[] a owl:AllDisjointClasses ; owl:members ( :MeatFilling :CheeseFilling :PlantFilling ) .
:HamFilling rdfs:subClassOf :MeatFilling . :BrieFilling rdfs:subClassOf :CheeseFilling .
:TomatoFilling rdfs:subClassOf :PlantFilling .
:hasIngredient a owl:ObjectProperty .
:hasFilling a owl:ObjectProperty ; rdfs:subPropertyOf :hasIngredient ; rdfs:domain :Sandwich ; rdfs:range :Filling .
:isFillingOf owl:inverseOf :hasFilling .
:hasBread a owl:ObjectProperty ; rdfs:subPropertyOf :hasIngredient ; rdfs:range :Bread .
:Caprese rdfs:subClassOf :Sandwich, [ owl:onProperty :hasFilling ; owl:someValuesFrom :BrieFilling ],
    [ owl:onProperty :hasFilling ; owl:someValuesFrom :TomatoFilling ],
    [ owl:onProperty :hasFilling ; owl:allValuesFrom [ owl:unionOf ( :BrieFilling :TomatoFilling ) ] ] .
:Parisien rdfs:subClassOf :Sandwich, [ owl:onProperty :hasFilling ; owl:someValuesFrom :HamFilling ] .
:Croque rdfs:subClassOf :Parisien, [ owl:onProperty :hasFilling ; owl:someValuesFrom :BrieFilling ] .
:Tomato rdfs:subClassOf :Sandwich, [ owl:onProperty :hasFilling ; owl:someValuesFrom :TomatoFilling ] .
:Reuben rdfs:subClassOf :Sandwich, [ owl:onProperty :hasBread ; owl:allValuesFrom :Rye ] . :Rye rdfs:subClassOf :Bread .
:MeatySandwich owl:equivalentClass
    [ owl:intersectionOf ( :Sandwich [ owl:onProperty :hasFilling ; owl:someValuesFrom :MeatFilling ] ) ] .
:VegetarianSandwich owl:equivalentClass [ owl:intersectionOf
    ( :Sandwich [ owl:complementOf [ owl:onProperty :hasFilling ; owl:someValuesFrom :MeatFilling ] ] ) ] .
:LavishSandwich owl:equivalentClass
    [ owl:intersectionOf ( :Sandwich [ owl:onProperty :hasFilling ; owl:minCardinality 3 ] ) ] .
:partOf a owl:TransitiveProperty .
:Crust rdfs:subClassOf [ owl:onProperty :partOf ; owl:someValuesFrom :Slice ] .
:Slice rdfs:subClassOf [ owl:onProperty :partOf ; owl:someValuesFrom :Loaf ] .
:cooking a skos:Concept ; skos:narrower :baking . :proofing a skos:Concept ; skos:broader :baking .
"""

STAFF = """
:Person a owl:Class . :Employee rdfs:subClassOf :Person . :Manager rdfs:subClassOf :Employee .
:Supplier a owl:Class . :Department a owl:Class ; owl:disjointWith :Person .
:hasManager a owl:FunctionalProperty ; rdfs:domain :Employee ; rdfs:range :Manager .
:memberOf rdfs:domain :Person ; rdfs:range :Department .
:phone rdfs:label "phone number" ; rdfs:domain :Person . :age a owl:FunctionalProperty ; rdfs:domain :Person .
:sales rdfs:label "Sales" . :lab rdfs:label "Research" .
:ada rdfs:label "Ada Stone" ; :hasManager :bea ; :memberOf :sales ; :phone "555 01" ; :age 41 ; :children 3 ;
    :parent :cy ; :active false ; :knows :bea .
:bea rdfs:label "Bea Wells" ; :hasManager :cy ; :memberOf :sales ; :phone "555 02" ; owl:sameAs :beatrice .
:beatrice :email "bea@example.org" .
:cy rdfs:label "Cyril Moss" ; :memberOf :lab ; :age 70.0 .
:jo1 a :Employee ; rdfs:label "Jo Park" ; :memberOf :sales ; :phone "555 03" .
:jo2 a :Employee ; rdfs:label "Jo Park" ; :memberOf :lab .
:jo3 a :Supplier ; rdfs:label "Jo Park" ; :city "Lyon" .
:c a :Language ; rdfs:label "C" . :cpp a :Language ; rdfs:label "C++" .
"""


class Asking(Answerer):
    def __init__(self, turtle, **reasoning):
        self.store = Store()
        self.load(turtle)
        super().__init__(self.store, **reasoning)

    def load(self, turtle):
        self.store.add_dataset(parse_quads((PREFIXES + turtle).encode(), "input.ttl"), "<urn:test:input>")

    def values(self, question, **turn):
        """The values by their local names, once the store has proved every fact of the answer."""
        answer = self.answer(question, **turn)
        assert isinstance(answer, Answer), answer
        assert all(self.store.why(*fact) for fact in answer.facts)
        assert "_:" not in answer.text
        return " ".join(sorted(text(value) if is_literal(value) else local_name(value) for value in answer.values))


@pytest.fixture(scope="session")
def asking():
    return Asking


@pytest.fixture(scope="session")
def menu():
    return Asking(MENU)


@pytest.fixture(scope="session")
def staff():
    return Asking(STAFF)
