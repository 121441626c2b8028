def constrained(where, properties=""):
    query = f"PREFIX : <http://example.org/ns#> SELECT $this WHERE {{ {where} }}"
    return f':S a sh:NodeShape; sh:targetClass :A; sh:sparql [ sh:select """{query}""" ] {properties} .\n'


def integer(name, least=1):
    return f"; sh:property [ sh:path :{name}; sh:minCount {least}; sh:maxCount 1; sh:datatype xsd:integer ]"


def test_what_a_query_says_must_exist_is_built_without_a_repair(made):
    where = "$this :country ?c . FILTER NOT EXISTS { ?c :inScheme :countries }"
    data = made(constrained(where, "; sh:property [ sh:path :country; sh:minCount 1 ]"))
    assert data.used("inScheme")
    assert data.report["rounds"] == 1


def test_an_unbound_optional_counts_as_a_requirement(made):
    data = made(constrained("OPTIONAL { $this :id ?id } FILTER (!BOUND(?id) || !isIRI(?id))"), richness="minimal")
    assert data.used("id")


def test_a_requirement_waits_for_its_condition(made):
    data = made(constrained("$this :flag true . FILTER NOT EXISTS { $this :why ?why }"), richness="minimal")
    assert not data.used("why")


def test_values_are_drawn_again_until_a_query_is_satisfied(made):
    where = "$this :first ?a; :second ?b . FILTER (?a <= ?b)"
    data = made(constrained(where, integer("first") + integer("second")), counts={"A": 12})
    assert len(data.of("A")) == 12
    assert data.report["rounds"] > 1


def test_a_link_is_pointed_elsewhere(made):
    choice = "; sh:property [ sh:path :kind; sh:minCount 1; sh:maxCount 1; sh:in (:x :y :z) ]"
    data = made(constrained("$this :kind ?k . FILTER (?k != :z)", choice), counts={"A": 8})
    assert {value.fragment for value in data.used("kind")} == {"z"}


def test_an_optional_value_that_can_never_pass_is_dropped(made):
    data = made(constrained("$this :age ?x . FILTER (?x = ?x)", integer("age", 0) + integer("height", 0)))
    assert data.used("height")
    assert not data.used("age")


def test_a_class_that_no_retry_can_mend_is_withdrawn_with_those_that_need_it(made):
    others = """:T a sh:NodeShape; sh:targetClass :B; sh:property [ sh:path :p; sh:class :A; sh:minCount 1 ] .
        :U a sh:NodeShape; sh:targetClass :C; sh:property [ sh:path :p; sh:class :A ] ."""
    data = made(constrained("$this :needed ?x . FILTER (?x = ?x)", integer("needed")) + others)
    assert data.of("C")
    assert not data.of("A") + data.of("B") + data.used("p")
    assert data.left_out[":A"]["reason"].startswith("could not be repaired")
    assert data.left_out[":B"]["reason"].startswith("could not be repaired")


def test_a_simple_test_of_a_value_is_met_without_a_repair(made):
    link = "; sh:property [ sh:path :url; sh:minCount 1; sh:nodeKind sh:IRI ]"
    shapes = constrained("$this :url ?u . FILTER (!STRSTARTS(STR(?u), 'https://docs.example.com/'))", link)
    data = made(shapes + constrained("$this :n ?n . FILTER (?n <= 70000)", integer("n")))
    assert data.used("url")
    assert data.report["rounds"] == 1
