"""A shop's shapes and a zoo's ontology, and ways to read recipes against them."""

from functools import cache

from owlsmith.core.generation.recipes.document import parse_yaml
from owlsmith.core.generation.recipes.reader import read_recipe
from owlsmith.core.rdf.document import Loaded
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.vocabulary import XSD
from owlsmith.core.shapes.schema import Inputs, Schema

PREFIXES = """@prefix : <https://example.org/t#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
"""
SHOP = f"""{PREFIXES}
:Book rdfs:subClassOf :Product . :Toy rdfs:subClassOf :Product .
:CustomerShape a sh:NodeShape ; sh:targetClass :Customer ; sh:property
  [ sh:path :name ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ; sh:maxLength 40 ],
  [ sh:path :country ; sh:datatype xsd:string ; sh:pattern "^[A-Z]{{2}}$" ; sh:maxCount 1 ],
  [ sh:path :motto ; sh:datatype rdf:langString ], [ sh:path :page ; sh:nodeKind sh:IRI ],
  [ sh:path :vip ; sh:datatype xsd:boolean ; sh:maxCount 1 ] .
:OrderShape a sh:NodeShape ; sh:targetClass :Order ; sh:closed true ; sh:ignoredProperties (rdf:type) ; sh:property
  [ sh:path :customer ; sh:class :Customer ; sh:minCount 1 ; sh:maxCount 1 ],
  [ sh:path :orderDate ; sh:datatype xsd:date ; sh:minCount 1 ; sh:maxCount 1 ; sh:lessThan :shippedDate ],
  [ sh:path :shippedDate ; sh:datatype xsd:date ; sh:maxCount 1 ],
  [ sh:path :paidAt ; sh:datatype xsd:dateTime ; sh:maxCount 1 ],
  [ sh:path :status ; sh:in ("open" "shipped" "cancelled") ; sh:minCount 1 ; sh:maxCount 1 ],
  [ sh:path :line ; sh:class :OrderLine ; sh:minCount 1 ; sh:maxCount 5 ] .
:OrderLineShape a sh:NodeShape ; sh:targetClass :OrderLine ; sh:property
  [ sh:path :product ; sh:class :Product ; sh:minCount 1 ; sh:maxCount 1 ],
  [ sh:path [ sh:inversePath :line ] ; sh:maxCount 1 ],
  [ sh:path :quantity ; sh:datatype xsd:integer ; sh:minInclusive 1 ; sh:minCount 1 ; sh:maxCount 1 ],
  [ sh:path :unitPrice ; sh:datatype xsd:decimal ; sh:minExclusive 0 ; sh:minCount 1 ; sh:maxCount 1 ],
  [ sh:path :total ; sh:datatype xsd:decimal ; sh:maxCount 1 ] .
:ProductShape a sh:NodeShape ; sh:targetClass :Product ; sh:property
  [ sh:path :name ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ],
  [ sh:path :listPrice ; sh:datatype xsd:decimal ; sh:maxCount 1 ],
  [ sh:path :launched ; sh:datatype xsd:date ; sh:maxCount 1 ] .
"""
ZOO = f"""{PREFIXES}
:Animal a owl:Class ; rdfs:comment "A creature that lives in the zoo." ; owl:disjointWith :Keeper ;
  rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :keeper ; owl:someValuesFrom :Keeper ] .
:Bird a owl:Class ; rdfs:subClassOf :Animal . :Keeper a owl:Class ; rdfs:label "zoo keeper" . :Diet a owl:Class .
:plants a :Diet . :meat a :Diet .
:keeper a owl:ObjectProperty ; rdfs:domain :Animal ; rdfs:range :Keeper ; owl:inverseOf :keeps .
:keeps a owl:ObjectProperty .
:diet a owl:ObjectProperty, owl:FunctionalProperty ; rdfs:domain :Animal ; rdfs:range :Diet .
:weight a owl:DatatypeProperty ; rdfs:domain :Animal ; rdfs:range xsd:decimal .
:name a owl:DatatypeProperty ; rdfs:range xsd:string . :remark a owl:DatatypeProperty .
:badge a owl:DatatypeProperty ; rdfs:domain :Keeper ; rdfs:range xsd:string . :Keeper owl:hasKey (:badge) .
"""


def t(name):
    return f"<https://example.org/t#{name}>"


def typed(lexical, kind):
    return f'"{lexical}"^^{XSD[kind]}'


@cache
def schema_of(turtle):
    loaded = Loaded((parse(turtle, "input.ttl"),))
    return Schema(Inputs(Loaded(), loaded) if "sh:NodeShape" in turtle else Inputs(loaded, Loaded()))


def read(body, turtle=SHOP, **options):
    """The recipe that has these lines after its first."""
    return read_recipe(parse_yaml(f"format: 1\n{body}", "r.yaml"), schema_of(turtle), **options)


def rule(cls, name, keys, turtle=SHOP, others=""):
    """The resolved rule for one property, which is on line 5."""
    body = f"classes:\n  {cls}:\n    properties:\n      {name}: {keys}\n      {others}"
    return read(body, turtle).classes[t(cls)].properties[t(name)]
