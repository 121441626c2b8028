from random import Random

import pytest


def on_p(body):
    return f":S sh:targetClass :C ; sh:property [ sh:path :p ; {body} ] ."


STRING, DATE, INTEGER = (f"[ sh:datatype xsd:{name} ]" for name in ("string", "date", "integer"))
# The looser constraints, the stricter ones, and what is said of going from the first to the second.
TIGHTENINGS = [
    ("", "sh:minCount 1", ":p is now required."),
    ("sh:minCount 1", "sh:minCount 3", ":p now needs at least 3 values (was 1)."),
    ("sh:maxCount 5", "sh:maxCount 2", ":p now allows at most 2 values (was 5)."),
    ("", "sh:maxCount 1", ":p may no longer have more than one value."),
    ("", "sh:maxCount 0", ":p is no longer allowed."),
    ('sh:in ("a" "b" "c")', 'sh:in ("c" "a")', ':p no longer allows "b".'),
    ("sh:minInclusive 1", "sh:minExclusive 1", ":p must now be more than 1 (it had to be 1 or more)."),
    ("sh:maxLength 9", "sh:maxLength 8", ":p must now be 8 or fewer characters long (it had to be 9 or fewer"),
    ("sh:nodeKind sh:BlankNodeOrIRI", "sh:nodeKind sh:IRI", ":p must now be an IRI (it had to be an IRI or a blank"),
    ("sh:datatype xsd:string", 'sh:datatype xsd:string ; sh:pattern "^[A-Z]"', ":p must now match ^[A-Z]."),
    ('sh:languageIn ("en" "de")', 'sh:languageIn ("en")', ":p no longer allows the language de."),
    ("", "sh:uniqueLang true", ":p must now have at most one value in each language."),
    ("", "sh:class :D", ":p must now be an instance of :D."),
    ("", "sh:hasValue :v", ":p must now include :v."),
    ("sh:lessThanOrEquals :q", "sh:lessThan :q", ":p must now be less than :q (it had to be no more than :q)."),
    ("", "sh:disjoint :q", ":p must now share no value with :q."),
    ("", "sh:equals :q", ":p must now have the same values as :q."),
    ("", "sh:not [ sh:class :D ]", ":p may no longer be an instance of :D."),
    (f"sh:or ({STRING} {DATE} {INTEGER})", f"sh:or ({INTEGER} {STRING})", ":p may no longer be of type xsd:date."),
    (f"sh:or ({STRING} {DATE})", "sh:datatype xsd:date", ":p must now be of type xsd:date."),
    (
        "sh:node [ sh:property [ sh:path :q ] ]",
        "sh:property [ sh:path :q ; sh:minCount 1 ]",
        ":q of :p is now required.",
    ),
    (
        "sh:qualifiedValueShape [ sh:class :D ] ; sh:qualifiedMinCount 1",
        "sh:qualifiedValueShape [ sh:class :D ] ; sh:qualifiedMinCount 2",
        ":p must now have at least 2 values, each of which is an instance of :D",
    ),
    ("", "sh:qualifiedValueShape [ sh:class :D ] ; sh:qualifiedMaxCount 1", ":p must now have at most 1 value that is"),
]


@pytest.mark.parametrize(("loose", "strict", "words"), TIGHTENINGS)
def test_a_stricter_constraint_is_one_tightening_and_its_reverse_one_loosening(said, loose, strict, words):
    (forward,), (backward,) = said(on_p(loose), on_p(strict)), said(on_p(strict), on_p(loose))
    assert forward.startswith(f"+ {words}")
    assert backward.startswith("- ")


def test_another_datatype_is_both(said):
    lines = said(on_p("sh:minCount 1 ; sh:datatype xsd:date"), on_p("sh:minCount 1 ; sh:datatype xsd:dateTime"))
    assert [line[0] for line in lines] == ["+", "-"]


def test_a_witness_of_a_bound_is_just_past_it(compared):
    (change,) = compared(on_p("sh:datatype xsd:integer"), on_p("sh:datatype xsd:integer ; sh:maxInclusive 100")).changes
    assert ":p 101 ." in change.turtle


def test_a_witness_shows_only_its_own_change(compared):
    old = on_p("sh:in (1 2)") + ":S sh:property [ sh:path :r ; sh:minCount 1 ] ."
    found = compared(old, on_p("sh:in (1)") + ":S sh:property [ sh:path :q ; sh:minCount 1 ] .")
    assert [(change.kind, change.also_breaks) for change in found.changes] == [
        ("tightened", []),
        ("tightened", []),
        ("loosened", []),
    ]


PERSON = ":{0} sh:targetClass :C ; sh:property [ sh:path :knows ; sh:or ([ sh:nodeKind sh:Literal ] :{0}) ], {1} ."
NAMED = "[ sh:path :name ; sh:minCount 1 ]"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (on_p("sh:minCount 1 ; sh:class :D"), on_p("sh:class :D").replace(":S", ":A") + on_p("sh:minCount 1")),
        (on_p("sh:class :D"), ":T sh:targetClass :C ; sh:and (:U) . :U sh:property :P . :P sh:path :p ; sh:class :D ."),
        (on_p("sh:class :D"), on_p("sh:node :N") + ":N sh:class :D ."),
        (on_p("sh:class :D"), ":C a rdfs:Class, sh:NodeShape ; sh:property [ sh:path :p ; sh:class :D ] ."),
        (on_p("sh:class :D"), ":P sh:targetClass :C ; sh:path :p ; sh:class :D ."),
        (on_p(f"sh:xone ({STRING} {DATE})"), on_p(f"sh:xone ({DATE} {STRING})")),
        (on_p("sh:in (1 2)"), on_p('sh:in (2 1) ; sh:minCount 0 ; sh:name "P" ; sh:message "No"')),
        (on_p("sh:datatype xsd:integer ; sh:minExclusive 0"), on_p("sh:datatype xsd:integer ; sh:minInclusive 1")),
        (PERSON.format("S", NAMED), PERSON.format("Renamed", NAMED)),
        (
            ":S sh:targetClass :C ; sh:property [ sh:path [ sh:alternativePath (:a :b) ] ; sh:minCount 1 ] .",
            ":S sh:targetClass :C ; sh:property [ sh:path [ sh:alternativePath (:b :a) ] ; sh:minCount 1 ] .",
        ),
        (
            ':S sh:targetClass :C ; sh:sparql [ sh:select "SELECT $this { $this :p 1 }" ] .',
            ':T sh:targetClass :C ; sh:sparql [ sh:select "select $this {\\n $this :p 1 # why\\n}" ] .',
        ),
    ],
)
def test_a_renamed_or_rearranged_shape_is_no_change(said, old, new):
    assert said(old, new) == said(new, old) == []


def test_a_redundant_constraint_is_listed_as_having_no_effect(compared):
    found = compared(on_p("sh:datatype xsd:date"), on_p("sh:datatype xsd:date ; sh:nodeKind sh:Literal"))
    assert not found.changes and not found.undecided
    assert [one.summary for one in found.no_effect] == [
        "Added: `:p` must be a literal. That follows from other constraints."
    ]


def test_a_change_in_a_recursive_shape_is_reported_once(said):
    assert said(PERSON.format("S", NAMED), PERSON.format("S", "[ sh:path :name ]")) == ["- :name is now optional."]


def test_a_new_reference_is_one_change(said):
    address = ":A sh:property [ sh:path :street ; sh:minCount 1 ], [ sh:path :town ; sh:minCount 1 ] ."
    both = address + ":T sh:targetClass :D ; sh:node :A ."
    assert said(on_p("") + both, on_p("sh:node :A") + both) == ["+ :p must now conform to :A."]


def test_a_new_target_and_a_deactivated_shape_are_changes(compared):
    shape = on_p("sh:minCount 1")
    (change,) = compared(shape, shape + ":S sh:targetClass :D .").changes
    assert (change.kind, change.applies_to) == ("tightened", ["`:D`"])
    assert [change.kind for change in compared(shape, shape + ":S sh:deactivated true .").changes] == ["loosened"]


def test_a_closed_shape_names_the_property_that_it_lost(said):
    closed = on_p("") + ":S sh:closed true ; sh:ignoredProperties (rdf:type) ."
    assert said(closed + ":S sh:property [ sh:path :q ] .", closed) == [
        "+ An instance no longer allows the property :q."
    ]


def test_a_warning_that_becomes_a_violation_is_a_tightening(compared):
    (change,) = compared(on_p("sh:minCount 1 ; sh:severity sh:Warning"), on_p("sh:minCount 1")).changes
    assert (change.kind, change.conditions) == ("tightened", ["allow-warnings"])


def test_a_witness_is_not_about_the_inputs_own_individuals(said):
    shapes = """:T sh:targetClass :D ; sh:property [ sh:path :r ; sh:class :C ; sh:minCount 1 ] .
    :S sh:property [ sh:path :q ; sh:class :D ; sh:minCount 1 ] . :c a :C ; :p 1 ; :q :d . :d a :D ; :r :c ."""
    lines = said(on_p("sh:minCount 1") + shapes, on_p("sh:minCount 2") + shapes)
    assert lines == ["+ :p now needs at least 2 values (was 1)."]


def test_a_new_query_gets_a_witness(said):
    query = ':S sh:sparql [ sh:message "No q" ; sh:select "SELECT $this { $this <https://example.org/t#q> ?v }" ] .'
    assert said(on_p(""), on_p("") + query) == ["+ An instance must now pass the SPARQL check No q."]


def test_a_new_subclass_link_tightens_by_targets_and_loosens_by_class(compared):
    shapes = (
        on_p("sh:minCount 1") + ":T sh:targetClass :D ; sh:property [ sh:path :q ; sh:class :C ] . :B a rdfs:Class ."
    )
    found = compared(shapes, shapes + ":B rdfs:subClassOf :C .")
    assert [(change.kind, change.conditions) for change in found.changes] == [
        ("tightened", ["with-ontology"]),
        ("loosened", ["with-ontology"]),
    ]


def test_a_class_that_only_the_individuals_types_meet_is_a_tightening_for_a_plain_validator(compared):
    listed = ":a a :D . :b a :D ."
    (change,) = compared(on_p("sh:in (:a :b)") + listed, on_p("sh:in (:a :b) ; sh:class :D") + listed).changes
    assert (change.kind, change.conditions) == ("tightened", ["without-ontology"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (on_p('sh:pattern "^a+$"'), on_p('sh:pattern "^aa*$"')),
        (on_p("sh:maxCount 5000"), on_p("sh:maxCount 4000")),
        (on_p("sh:js [ sh:jsFunctionName 'a' ]"), on_p("sh:js [ sh:jsFunctionName 'b' ]")),
        (on_p("") + ":C sh:nodeKind sh:IRI .", on_p("") + ":C sh:nodeKind sh:BlankNode ."),
        (on_p("sh:minCont 1"), on_p("sh:minCont 2")),
        (on_p("") + ":U a sh:NodeShape ; sh:minLength 1 .", on_p("") + ":U a sh:NodeShape ; sh:minLength 2 ."),
        (on_p(""), on_p("") + ":S sh:rule [ a sh:TripleRule ; sh:subject sh:this ; sh:predicate :q ; sh:object 1 ] ."),
        (on_p("") + ":p rdfs:range :A .", on_p("") + ":p rdfs:range :B ."),
    ],
)
def test_a_change_with_no_witness_is_undecided(said, old, new):
    assert {line[0] for line in said(old, new)} == {"?"}


@pytest.mark.parametrize("seed", range(6))
def test_one_change_in_a_random_profile_is_found_and_a_shuffle_is_none(compared, seed):
    rng = Random(seed)
    slots = [(cls, f"p{n}", rng.choice(TIGHTENINGS)) for cls in "ABC" for n in range(3)]
    sides = [rng.randrange(2) for _ in slots]

    def written(chosen):
        name = rng.randrange(1000)
        lines = [f":{cls}{name} sh:targetClass :{cls} ." for cls in "ABC"]
        lines += [
            f":{a}{name} sh:property [ sh:path :next ; sh:class :{b} ; sh:minCount 1 ] ." for a, b in ("AB", "BC")
        ]
        for (cls, path, bodies), side in zip(slots, chosen, strict=True):
            lines.append(f":{cls}{name} sh:property [ sh:path :{path} ; {bodies[side].replace(':q', f':q{path}')} ] .")
        return "\n".join(rng.sample(lines, len(lines)))

    same = compared(written(sides), written(sides))
    assert not (same.changes or same.undecided or same.no_effect or same.terms)
    for place in rng.sample(range(len(slots)), 2):
        found = compared(written(sides), written([side ^ (n == place) for n, side in enumerate(sides)]))
        assert [(change.kind, change.applies_to) for change in found.changes] == [
            ("loosened" if sides[place] else "tightened", [f"`:{slots[place][0]}`"])
        ]
        assert not found.undecided
