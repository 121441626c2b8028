import pytest

BASE = """
:Agent a owl:Class . :Person a owl:Class ; rdfs:subClassOf :Agent . :Firm a owl:Class . :Book a owl:Class .
:author a owl:ObjectProperty ; rdfs:domain :Book ; rdfs:range :Agent .
:editor a owl:ObjectProperty . :wrote a owl:ObjectProperty . :title a owl:DatatypeProperty .
"""


def restricted(body):
    return f":Book rdfs:subClassOf [ a owl:Restriction ; {body} ] ."


@pytest.mark.parametrize(
    ("axiom", "words"),
    [
        (":title a owl:FunctionalProperty .", ":title may no longer have more than one value."),
        (":title rdfs:range xsd:string .", ":title must now be of type xsd:string."),
        (":title rdfs:domain :Book .", "The subject must now be an instance of :Book."),
        (":Agent owl:disjointWith :Book .", "Nothing may now be an instance of both :Agent and :Book."),
        ("[] a owl:AllDisjointClasses ; owl:members (:Person :Firm :Book) .", "Nothing may now be an instance of both"),
        (restricted("owl:onProperty :title ; owl:minCardinality 1"), ":title is now required."),
        (
            restricted("owl:onProperty :author ; owl:allValuesFrom :Person"),
            ":author must now be an instance of :Person",
        ),
        (
            restricted("owl:onProperty :editor ; owl:someValuesFrom :Agent"),
            ":editor must now have at least 1 value that",
        ),
        (":editor rdfs:subPropertyOf :author .", ":editor now implies :author."),
        (":author a owl:IrreflexiveProperty .", "The subject must now share no value with :author."),
    ],
)
def test_an_added_axiom_is_one_tightening_and_a_removed_one_a_loosening(said, axiom, words):
    (forward,), (backward,) = said(BASE, BASE + axiom), said(BASE + axiom, BASE)
    assert forward.startswith(f"+ {words}")
    assert backward.startswith("- ")


def test_a_narrower_range_is_only_a_tightening(compared):
    found = compared(BASE, BASE.replace("rdfs:range :Agent", "rdfs:range :Person"))
    assert [(change.kind, change.axiom) for change in found.changes] == [("tightened", ":author Range :Person")]
    assert not found.undecided


def test_a_new_superclass_is_reported_as_that_in_each_direction(said):
    old = BASE + ":Agent owl:disjointWith :Book ."
    lines = said(old, old + ":Firm rdfs:subClassOf :Agent .")
    assert [line.partition(".")[0] for line in lines] == [f"{sign} :Firm is now a subclass of :Agent" for sign in "+-"]


def test_each_new_part_of_one_axiom_is_a_change(said):
    parts = " ".join(f"[ owl:onProperty :{name} ; owl:minCardinality 1 ]" for name in ("title", "editor"))
    lines = said(BASE, BASE + f":Book rdfs:subClassOf [ owl:intersectionOf ({parts}) ] .")
    assert sorted(lines) == ["+ :editor is now required.", "+ :title is now required."]


def test_an_inverse_is_found(said):
    lines = said(BASE, BASE + ":wrote owl:inverseOf :author .")
    assert any(line.startswith("+ :wrote now implies the inverse of :author.") for line in lines)


def test_new_terms_with_their_axioms_tighten_nothing(compared):
    more = """:Novel a owl:Class ; rdfs:label "Long story" ; owl:disjointWith :Firm ; rdfs:subClassOf :Book,
        [ owl:onProperty :pages ; owl:cardinality 1 ] .
    :pages a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:domain :Book ; rdfs:range xsd:integer .
    :illustrator a owl:ObjectProperty ; rdfs:subPropertyOf :author . :homer a :Person ."""
    found = compared(BASE, BASE + more)
    assert not (found.changes or found.undecided)
    assert [(one.change, one.name, one.type, one.label) for one in found.terms] == [
        ("added", ":Novel", "class", "Long story"),
        ("added", ":homer", "individual", ""),
        ("added", ":illustrator", "property", ""),
        ("added", ":pages", "property", ""),
    ]


@pytest.mark.parametrize(
    ("term", "name"), [(":Poet rdfs:subClassOf :Person .", ":Poet"), (":homer a :Person .", ":homer")]
)
def test_data_that_uses_a_removed_term_may_become_invalid(compared, term, name):
    found = compared(BASE + term, BASE)
    assert [change.kind for change in found.changes] == ["tightened"]
    assert [(one.change, one.name) for one in found.terms] == [("removed", name)]


def test_retired_and_restored_terms_are_listed(compared):
    found = compared(BASE + ":editor owl:deprecated true .", BASE + ":Firm owl:deprecated true .")
    assert [(one.change, one.name) for one in found.terms] == [("retired", ":Firm"), ("restored", ":editor")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            ":editor rdfs:range [ owl:unionOf (:Person :Firm) ] .",
            ":editor rdfs:range [ owl:unionOf (:Firm :Person) ] .",
        ),
        (
            ":Person owl:disjointWith :Firm, :Book . :Book owl:disjointWith :Firm .",
            "[] a owl:AllDisjointClasses ; owl:members (:Book :Firm :Person) .",
        ),
        (
            restricted("owl:onProperty :title ; owl:cardinality 1"),
            restricted("owl:onProperty :title ; owl:minCardinality 1")
            + restricted("owl:onProperty :title ; owl:maxCardinality 1"),
        ),
        (
            restricted("owl:onProperty :author ; owl:someValuesFrom [ owl:intersectionOf (:Agent :Firm) ]"),
            restricted("owl:onProperty :author ; owl:someValuesFrom :Firm"),
        ),
        (":wrote owl:inverseOf :author .", ":author owl:inverseOf :wrote ."),
        ("", ':Book rdfs:comment "A book." .'),
    ],
)
def test_axioms_that_say_the_same_are_no_change(said, old, new):
    assert said(BASE + old, BASE + new) == []


@pytest.mark.parametrize(
    "axiom", [":editor owl:propertyChainAxiom (:author :wrote) .", ":editor a owl:TransitiveProperty ."]
)
def test_an_axiom_that_only_infers_is_undecided(said, axiom):
    assert [line[:8] for line in said(BASE, BASE + axiom)] == ["? Added:"]


def test_shapes_inside_an_ontology_are_compared_too(compared):
    shape = ":S sh:targetClass :Book ; sh:property [ sh:path :title ; sh:minCount 1 ] ."
    found = compared(BASE, BASE + shape + ":title rdfs:range xsd:string .")
    assert [change.checked_against for change in found.tightened] == ["axioms", "shapes"]
