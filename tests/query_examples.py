"""A small shop, as an ontology and as shapes, and a query for each feature of SPARQL that data is made for."""

PREFIXES = """
@prefix : <https://shop.example/ns#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix sh: <http://www.w3.org/ns/shacl#> .
"""
TERMS = """
:Person a owl:Class . :Customer a owl:Class ; rdfs:subClassOf :Person .
:Employee a owl:Class ; rdfs:subClassOf :Person .
:Product a owl:Class . :Book a owl:Class ; rdfs:subClassOf :Product ; rdfs:label "book" .
:Order a owl:Class . :Department a owl:Class .
:Status a owl:Class ; owl:oneOf (:open :shipped :returned) .
:open a :Status ; rdfs:label "open" . :shipped a :Status ; rdfs:label "shipped" . :returned a :Status .
"""
# Each property with its class, its range, and its least and most number of values.
PROPERTIES = [
    ("name", "Person", "xsd:string", 1, 1),
    ("email", "Person", "xsd:string", 0, None),
    ("birthDate", "Person", "xsd:date", 0, 1),
    ("knows", "Person", ":Person", 0, None),
    ("salary", "Employee", "xsd:integer", 0, 1),
    ("worksIn", "Employee", ":Department", 0, 1),
    ("reportsTo", "Employee", ":Employee", 0, 1),
    ("city", "Department", "xsd:string", 0, 1),
    ("price", "Product", "xsd:decimal", 0, 1),
    ("weight", "Product", "xsd:double", 0, 1),
    ("inStock", "Product", "xsd:boolean", 0, 1),
    ("customer", "Order", ":Customer", 1, 1),
    ("item", "Order", ":Product", 0, None),
    ("quantity", "Order", "xsd:integer", 0, 1),
    ("placed", "Order", "xsd:dateTime", 0, 1),
    ("delivered", "Order", "xsd:dateTime", 0, 1),
    ("status", "Order", ":Status", 0, 1),
]


def _axioms(name: str, owner: str, kind: str, least: int, most: int | None) -> str:
    types = ("owl:DatatypeProperty" if "xsd" in kind else "owl:ObjectProperty") + (
        ", owl:FunctionalProperty" if most else ""
    )
    required = f":{owner} rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :{name} ; owl:minCardinality 1 ] ."
    return f":{name} a {types} ; rdfs:domain :{owner} ; rdfs:range {kind} . {required if least else ''}\n"


def _shape(name: str, owner: str, kind: str, least: int, most: int | None) -> str:
    value = f"sh:datatype {kind}" if "xsd" in kind else f"sh:class {kind}"
    counts = f"sh:minCount {least}" + (f" ; sh:maxCount {most}" if most else "")
    return f":{owner}Shape sh:targetClass :{owner} ; sh:property [ sh:path :{name} ; {value} ; {counts} ] .\n"


DISJOINT = ":Product owl:disjointWith :Person . :Customer owl:disjointWith :Employee .\n"
ONTOLOGY = PREFIXES + TERMS + DISJOINT + "".join(_axioms(*each) for each in PROPERTIES)
SHAPES = PREFIXES + "".join(_shape(*each) for each in PROPERTIES)
AS_ONTOLOGY = {"ontologies": [{"name": "shop.ttl", "content": ONTOLOGY}]}
AS_SHAPES = {
    "ontologies": [{"name": "terms.ttl", "content": PREFIXES + TERMS}],
    "shapes": [{"name": "shapes.ttl", "content": SHAPES}],
}

QUERIES = {
    "join": "SELECT ?n ?p { ?o :customer [ :name ?n ] ; :item ?i . ?i :price ?p }",
    "cycle": "SELECT * { ?a :reportsTo ?b ; :worksIn ?d . ?b :worksIn ?d }",
    "constant": "SELECT ?o { ?o :customer <https://shop.example/ann> . <https://shop.example/ann> :name 'Ann Lee' }",
    "number": "SELECT ?p { ?p :price ?x ; :weight ?w FILTER(?x >= 1250.5 && ?x < 1251 && ?w > -1.5) }",
    "arithmetic": "SELECT ?o { ?o :quantity ?q ; :item/:price ?p BIND(?q * ?p AS ?total) FILTER(?total > 50000) }",
    "date": "SELECT ?c { ?c :birthDate ?d FILTER(?d < '1931-05-02'^^xsd:date) }",
    "date-parts": "SELECT ?o { ?o :placed ?d FILTER(YEAR(?d) = 2011 && MONTH(?d) = 2) }",
    "two-dates": "SELECT ?o { ?o :placed ?a ; :delivered ?b FILTER(?b < ?a) }",
    "contains": "SELECT ?c { ?c a :Customer ; :name ?n FILTER(CONTAINS(LCASE(?n), 'okafor')) }",
    "regex": "SELECT ?c { ?c :email ?e FILTER REGEX(?e, '^[a-f]+[0-9]{3}@acme[.]org$', 'i') }",
    "text-ends": "SELECT ?d { ?d :city ?c FILTER(STRSTARTS(?c, 'New') && STRENDS(?c, 'ford') && STRLEN(?c) > 7) }",
    "language": "SELECT ?l { ?p a :Product ; rdfs:label ?l FILTER(LANG(?l) = 'fi') }",
    "boolean": "SELECT ?p { ?p :inStock ?s FILTER(!?s) }",
    "in": "SELECT ?o { ?o :status ?s FILTER(?s IN (:open, :returned)) }",
    "not-in": "SELECT ?o { ?o :status ?s FILTER(?s NOT IN (:open, :returned)) }",
    "or": "SELECT ?e { ?e :salary ?s FILTER(?s = 17 || ?s > 900000) }",
    "values": "SELECT * { VALUES ?c { 'Oslo' 'Lima' } ?d :city ?c }",
    "iri-text": "SELECT ?p { ?p a :Product FILTER(CONTAINS(STR(?p), 'clearance')) }",
    "different": "SELECT * { ?a :worksIn ?d . ?b :worksIn ?d FILTER(?a != ?b) }",
    "same-value": "SELECT * { ?a :birthDate ?d . ?b :birthDate ?d FILTER(STR(?a) < STR(?b)) }",
    "optional": "SELECT * { ?c a :Customer OPTIONAL { ?c :email ?e ; :birthDate ?b } }",
    "unbound": "SELECT ?e { ?e a :Employee OPTIONAL { ?e :reportsTo ?b } FILTER(!BOUND(?b)) }",
    "union": "SELECT ?x { { ?x :price 3.5 } UNION { ?x :salary 12 } }",
    "path": "SELECT ?b { ?a :name 'Bo Chen' ; :reportsTo+/:worksIn/:city ?b }",
    "inverse": "SELECT ?p { ?c :name 'Cy Diaz' ; ^:customer/(:item|:status) ?p }",
    "negated-set": "SELECT ?v { ?d a :Department ; !rdf:type ?v }",
    "subclasses": "SELECT ?x ?l { ?x a ?c . ?c rdfs:subClassOf+ :Product ; rdfs:label ?l }",
    "any-predicate": "SELECT * { ?d a :Department ; ?p ?v FILTER(CONTAINS(STR(?v), 'Zanzibar')) }",
    "code-label": "SELECT ?o { ?o :status/rdfs:label 'shipped' }",
    "not-exists": "SELECT ?c { ?c a :Customer ; :email ?e FILTER NOT EXISTS { ?o :customer ?c } }",
    "not-exists-filter": "SELECT ?o { ?o :item ?x FILTER NOT EXISTS { ?o :item/:price ?p FILTER(?p > 5) } }",
    "exists": "SELECT ?p { ?p a :Book FILTER EXISTS { ?o :item ?p ; :status :returned } }",
    "minus": "SELECT ?e { ?e :salary ?s MINUS { ?e :worksIn ?d } }",
    "having-count": "SELECT ?n (COUNT(?o) AS ?k) { ?o :customer ?c . ?c :name ?n } GROUP BY ?n HAVING(COUNT(?o) > 4)",
    "having-sum": "SELECT ?d { ?e :worksIn ?d ; :salary ?s } GROUP BY ?d HAVING(SUM(?s) > 2000000 && COUNT(*) = 3)",
    "having-distinct": "SELECT ?c { ?o :customer ?c ; :item ?i } GROUP BY ?c HAVING(COUNT(DISTINCT ?i) >= 3)",
    "having-zero": "SELECT ?p { ?p a :Book OPTIONAL { ?o :item ?p } } GROUP BY ?p HAVING(COUNT(?o) = 0)",
    "by-year": "SELECT ?y { ?o :placed ?d ; :quantity ?q } GROUP BY (YEAR(?d) AS ?y) HAVING(AVG(?q) > 70)",
    "maximum": "SELECT ?n { { SELECT (MAX(?s) AS ?m) { ?x :salary ?s } } ?e :salary ?m ; :knows/:name ?n }",
    "above-average": "SELECT ?p { ?p a :Book ; :price ?x { SELECT (AVG(?y) AS ?m) { ?q :price ?y } } FILTER(?x > ?m) }",
    "top": "SELECT ?c { { SELECT ?p { ?p :weight ?w } ORDER BY DESC(?w) LIMIT 1 } ?o :item ?p ; :customer ?c }",
    "counted": "SELECT ?d { { SELECT ?d (COUNT(?e) AS ?n) { ?e :worksIn ?d } GROUP BY ?d } FILTER(?n = 6) }",
    "cheapest": "SELECT ?p { ?p a :Book ; :price ?x ; :inStock true } ORDER BY ?x LIMIT 1",
    "offset": "SELECT ?d { ?d :city 'Quito' } ORDER BY ?d LIMIT 2 OFFSET 3",
    "ask": "ASK { ?e :salary 77 ; :knows ?e }",
}


def files(queries: dict[str, str]) -> list[dict[str, str]]:
    return [{"name": f"{name}.rq", "content": text} for name, text in queries.items()]
