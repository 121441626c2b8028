def test_every_fact_is_said_without_a_blank_node_label(menu):
    said = {menu.say(triple) for triple in menu.store.closure}
    assert not [sentence for sentence in said if "_:" in sentence]
    assert "Every Caprese has filling only BrieFilling or TomatoFilling." in said
    assert "MeatFilling, CheeseFilling and PlantFilling are disjoint." in said


def test_a_local_name_is_shown_before_a_label_in_another_language(asking):
    assert asking(':Loaf a owl:Class ; rdfs:label "Laib"@de .').answer("Laib").text == "Loaf is a class."


def test_the_closest_facts_start_with_those_that_share_the_questions_words(staff):
    terms = ["<http://example.org/ada>", "<http://example.org/bea>"]
    facts = staff.closest("Is the age of Ada Stone above average?", terms)
    assert len(facts) == 12
    assert staff.say(facts[0]) == "Ada Stone has age 41."


def test_the_closest_facts_of_a_class_include_the_restrictions_that_point_to_it(menu):
    facts = menu.closest("Which sandwich has the most ham?", ["<http://example.org/HamFilling>"])
    assert any(menu.say(fact).endswith("has filling some HamFilling.") for fact in facts)


def test_a_count_with_no_class_still_counts_something(asking):
    loans = asking(
        ":Loan rdfs:subClassOf [ owl:onProperty :item ; owl:minCardinality 1 ; owl:maxCardinality 5 ],"
        " [ owl:onProperty :issuedBy ; owl:cardinality 1 ] . :Loan a owl:Class ."
    )

    said = loans.answer("What is a Loan?").text

    assert "has at least 1 and at most 5 item values" in said
    assert "is issued by exactly 1 thing" in said
