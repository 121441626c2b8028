"""Small random ontologies with data, in Turtle, which use every construct of OWL 2 DL, keys and SWRL rules."""

from random import Random

HEADER = """
@prefix : <http://example.org/ns#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix swrl: <http://www.w3.org/2003/11/swrl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
CLASSES = (":A", ":B", ":C", ":D")
INDIVIDUALS = (":a", ":b", ":c", ":d")
# OWL 2 DL allows counts and the like only on simple properties, and chains only in a fixed order.
SIMPLE, COMPOSITE, VALUED = (":p", ":q"), (":t",), (":u", ":v")
LITERALS = ("1", "2", "7", "1.0", "2.5", '"1"', '"x"', '"x"@en', "true", '"1"^^xsd:float', '"02"^^xsd:byte')
# The HermiT of owlready2 takes any value for an xsd:float or an xsd:double, so no range here is one.
DATATYPES = ("xsd:integer", "xsd:decimal", "xsd:string", "xsd:boolean", "xsd:positiveInteger")
DECLARATIONS = "".join(
    f"{term} a {kind} .\n"
    for terms, kind in (
        (CLASSES, "owl:Class"),
        (INDIVIDUALS, "owl:NamedIndividual"),
        (SIMPLE + COMPOSITE, "owl:ObjectProperty"),
        (VALUED, "owl:DatatypeProperty"),
        ((":x", ":y", ":z"), "swrl:Variable"),
    )
    for term in terms
)


def random_ontology(seed: int, rules: bool = True) -> tuple[str, str]:
    """The axioms and the data."""
    draw = _Draw(seed, rules)
    axioms = "".join(f"{draw.axiom()} .\n" for _ in range(draw.randint(3, 10)))
    facts = "".join(f"{draw.fact()} .\n" for _ in range(draw.randint(3, 10)))
    return HEADER + DECLARATIONS + axioms, HEADER + facts


class _Draw(Random):
    def __init__(self, seed: int, rules: bool) -> None:
        super().__init__(seed)
        self._rules = rules

    def role(self, among: tuple[str, ...] = SIMPLE + COMPOSITE) -> str:
        return f"[owl:inverseOf {self.choice(among)}]" if self.random() < 0.2 else self.choice(among)

    def data_range(self) -> str:
        facet = self.choice(("minInclusive", "maxInclusive", "minExclusive", "maxExclusive"))
        limit = f"owl:withRestrictions ([xsd:{facet} {self.randint(0, 4)}])"
        restricted = f"[a rdfs:Datatype; owl:onDatatype {self.choice(DATATYPES[:2])}; {limit}]"
        listed = f"[a rdfs:Datatype; owl:oneOf ({' '.join(self.sample(LITERALS[:6], 2))})]"
        outside = f"[a rdfs:Datatype; owl:datatypeComplementOf {self.choice(DATATYPES)}]"
        return self.choice((*DATATYPES, restricted, restricted, restricted, listed, outside))

    def cls(self, depth: int = 0) -> str:
        if self.random() < 0.35 + 0.3 * depth:
            return self.choice(CLASSES)
        one, other = self.cls(depth + 1), self.cls(depth + 1)
        count = f'"{self.randint(0, 2)}"^^xsd:nonNegativeInteger'
        bound, quantifier = self.choice(("min", "max", "max")), self.choice(("some", "all"))
        simple, valued = self.role(SIMPLE), self.choice(VALUED)
        classes = (
            f"owl:intersectionOf ({one} {other})",
            f"owl:unionOf ({one} {other})",
            f"owl:complementOf {one}",
            f"owl:oneOf ({' '.join(self.sample(INDIVIDUALS, self.randint(1, 2)))})",
        )
        restrictions = (
            *[f"{self.role()}; owl:{quantifier}ValuesFrom {one}"] * 4,
            f"{self.role()}; owl:hasValue {self.choice(INDIVIDUALS)}",
            f"{simple}; owl:{bound}Cardinality {count}",
            f"{simple}; owl:{bound}QualifiedCardinality {count}; owl:onClass {one}",
            f"{simple}; owl:hasSelf true",
            f"{valued}; owl:{quantifier}ValuesFrom {self.data_range()}",
            f"{valued}; owl:hasValue {self.choice(LITERALS)}",
            f"{valued}; owl:{bound}Cardinality {count}",
        )
        chosen = self.choice(classes + restrictions)
        return f"[a owl:Class; {chosen}]" if chosen in classes else f"[a owl:Restriction; owl:onProperty {chosen}]"

    def axiom(self) -> str:
        (one, other), (p, q) = self.sample(CLASSES, 2), self.sample(SIMPLE, 2)
        kind = self.choice(("Functional", "InverseFunctional", "Symmetric", "Asymmetric", "Irreflexive", "Reflexive"))
        common = (
            *[f"{one} rdfs:subClassOf {self.cls()}"] * 6,
            *[f"{one} owl:equivalentClass {self.cls()}", f"{one} owl:disjointWith {other}"] * 3,
            f"{self.cls()} rdfs:subClassOf {self.cls()}",
            f"{self.choice(SIMPLE + COMPOSITE + VALUED)} rdfs:domain {self.cls()}",
            f"{self.choice(SIMPLE + COMPOSITE)} rdfs:range {self.cls()}",
            f"{self.choice(VALUED)} rdfs:range {self.data_range()}",
            *[f"{p} a owl:{kind}Property"] * 3,
            f"{self.choice(VALUED)} a owl:FunctionalProperty",
            f"{p} owl:{self.choice(('inverseOf', 'propertyDisjointWith'))} {q}",
            f"{p} rdfs:subPropertyOf {self.choice((q, ':t'))}",
            ":u rdfs:subPropertyOf :v",
            ":t a owl:TransitiveProperty",
            f":t owl:propertyChainAxiom ({' '.join(self.role(SIMPLE) for _ in range(self.randint(2, 3)))})",
        )
        key = f"{one} owl:hasKey ({self.choice(SIMPLE + VALUED)})"
        return self.choice((*common, key, self.rule(), self.rule()) if self._rules else common)

    def rule(self) -> str:
        def link(x: str, y: str) -> str:
            prop = f"swrl:propertyPredicate {self.choice(SIMPLE)}"
            return f"[a swrl:IndividualPropertyAtom; {prop}; swrl:argument1 {x}; swrl:argument2 {y}]"

        def typed(x: str) -> str:
            return f"[a swrl:ClassAtom; swrl:classPredicate {self.choice(CLASSES)}; swrl:argument1 {x}]"

        body = [link(":x", ":y"), *self.sample((typed(":x"), typed(":y"), link(":y", ":z")), self.randint(0, 2))]
        head = self.choice((typed(":x"), typed(":y"), link(":y", ":x")))
        return f"[a swrl:Imp; swrl:body ({' '.join(body)}); swrl:head ({head})]"

    def fact(self) -> str:
        x, y = self.sample(INDIVIDUALS, 2)
        denied = f"owl:sourceIndividual {x}; owl:assertionProperty {self.choice(SIMPLE)}; owl:targetIndividual {y}"
        return self.choice(
            (
                *[f"{x} a {self.choice(CLASSES)}", f"{x} {self.choice(SIMPLE + COMPOSITE)} {y}"] * 5,
                *[f"{x} {self.choice(VALUED)} {self.choice(LITERALS)}"] * 3,
                f"{x} owl:sameAs {y}",
                f"{x} owl:differentFrom {y}",
                f"[a owl:NegativePropertyAssertion; {denied}]",
            )
        )
