import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.adapters.loader import load
from owlsmith.core.alignment.entities import Entity, EntitySet, Name, read_ontology
from owlsmith.core.alignment.matching import match
from owlsmith.core.alignment.relations import BROAD, EXACT, NARROW, VERY_LIKELY
from owlsmith.core.rdf.terms import local_name
from owlsmith.state.settings import Settings

OIO = "@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> ."


@pytest.fixture
def read(inline):
    def read(turtle, name):
        file = inline(f"@prefix : <http://example.org/{name}#> . {OIO} {turtle}", f"{name}.ttl")
        return read_ontology(load([file], Settings()))

    return read


@pytest.fixture
def found(read):
    def found(source, target, **options):
        candidates = match(read(source, "source"), read(target, "target"), **options).candidates
        return {f"{local_name(c.source)}={local_name(c.target)}": c for c in candidates}

    return found


def accepted(candidates):
    return {
        pair for pair, candidate in candidates.items() if candidate.probability > 0.5 and candidate.relation == EXACT
    }


def classes(*labels, language=""):
    return " ".join(f':c{n} a owl:Class ; rdfs:label "{label}"{language} .' for n, label in enumerate(labels))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Heart_Valves", "heart valve"),
        ("ColourCentre", "color center"),
        ("oesophagus", "Esophagus"),
        ("e-mail", "Email"),
        ("Café", "cafe"),
        ("Учёный", "учёный"),
        ("心脏瓣膜", "心脏瓣膜"),
        ("हृदय", "हृदय"),
    ],
)
def test_spellings_of_one_name_are_settled(found, one, other):
    candidate = found(classes(one), classes(other))["c0=c0"]
    assert candidate.exact
    assert candidate.probability > 0.9
    assert candidate.evidence[0].startswith("same name")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("lobe of the left lung", "left lung lobe"),
        ("larynx cartilage", "laryngeal cartilage"),
        ("type II collagen", "collagen type 2"),
        ("PC member", "program committee member"),
        ("automobile engine", "autombile engine"),
        ("musicartist", "musical artist"),
    ],
)
def test_reworded_names_match_without_being_settled(found, one, other):
    candidate = found(classes(one), classes(other))["c0=c0"]
    assert candidate.probability > 0.5
    assert not candidate.exact


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("hereditary spastic paraplegia type 11", "hereditary spastic paraplegia type 12"),
        ("non small cell lung cancer", "small cell lung cancer"),
        ("vitamin A", "vitamin D"),
        ("C++", "C"),
        ("section 1.2", "section 12"),
        ("zinc alloy", "zinc"),
        ("presenter", "presentation"),
        ("काल", "कील"),
    ],
)
def test_names_that_differ_in_what_matters_do_not_match(found, one, other):
    assert not accepted(found(classes(one), classes(other)))


def test_words_that_an_ontology_opposes_are_no_misspelling(found):
    assert accepted(found(classes("abductor tendon"), classes("adductor tendon"))) == {"c0=c0"}
    source = classes("abductor", "abductor muscle", "adductor muscle")
    assert not accepted(found(source, classes("adductor")))


def test_a_swap_is_learnt_from_synonyms_and_named(found):
    teacher = ':t a owl:Class ; rdfs:label "kidney artery" ; skos:altLabel "renal artery" .'
    source, target = classes("kidney capsule"), classes("renal capsule")
    assert not accepted(found(source, target))
    candidate = found(source + teacher, target)["c0=c0"]
    assert candidate.probability > 0.5
    assert "reading 'kidney' as 'renal'" in candidate.evidence[0]


def test_only_an_exact_synonym_settles(found):
    for predicate, exact in (("oio:hasExactSynonym", True), ("oio:hasRelatedSynonym", False)):
        candidate = found(f':a a owl:Class ; {predicate} "heart" .', classes("heart"))["a=c0"]
        assert (candidate.probability > 0.5, candidate.exact) == (True, exact)


def test_the_hierarchy_decides_between_namesakes(found):
    target = """:Building a owl:Class . :Bird a owl:Class .
        :w1 rdfs:label "wing" ; rdfs:subClassOf [ owl:onProperty :partOf ; owl:someValuesFrom :Building ] .
        :w2 rdfs:label "wing" ; rdfs:subClassOf [ owl:onProperty :partOf ; owl:someValuesFrom :Bird ] ."""
    source = ":Bird a owl:Class . :Wing rdfs:subClassOf [ owl:onProperty :part_of ; owl:someValuesFrom :Bird ] ."
    candidates = found(source, target)
    assert accepted(candidates) == {"Bird=Bird", "Wing=w2"}
    assert "wholes match: 'bird' = 'bird'" in candidates["Wing=w2"].evidence
    assert not candidates["Wing=w2"].exact
    assert candidates["Wing=w1"].probability > 0.03


def test_a_crowd_of_namesakes_is_matched_through_parents(found):
    parents = ["Fruit", "Tool", "Metal", "Bird", "Song", "River"]
    both = " ".join(f':other{p} rdfs:label "other" ; rdfs:subClassOf :{p} .' for p in parents)
    assert accepted(found(both, both)) == {f"{name}={name}" for p in parents for name in (p, f"other{p}")}


def test_a_property_needs_ends_that_agree(found):
    def with_domain(domain):
        return f":Paper a owl:Class . :Hotel a owl:Class . :hasRating a owl:DatatypeProperty ; rdfs:domain :{domain} ."

    assert found(with_domain("Paper"), with_domain("Paper"))["hasRating=hasRating"].exact
    doubted = found(with_domain("Paper"), with_domain("Hotel"))["hasRating=hasRating"]
    assert (doubted.exact, doubted.probability < 0.5) == (False, True)
    assert "domains differ: 'paper' and 'hotel'" in doubted.evidence


def test_a_class_matches_a_concept_but_no_property(found):
    target = ':c a skos:Concept ; skos:prefLabel "Reviews"@en . :review a owl:ObjectProperty .'
    assert set(found(":Review a owl:Class .", target)) == {"Review=c"}


@pytest.mark.parametrize(
    ("one", "other", "evidence"),
    [
        ('oio:hasDbXref "FMA:7088"', "skos:exactMatch <http://purl.org/obo/FMA_7088>", "both refer to FMA:7088"),
        ("skos:exactMatch <http://example.org/target#b>", "a owl:Class", "one refers to the other"),
        ('skos:definition "Pumps blood round the body."', 'rdfs:comment "pumps the blood round a body"', "definitions"),
        ("a owl:Class . :Alien a :a . :Heat a :a", "a owl:Class . :alien a :b . :heat a :b", "instances"),
    ],
)
def test_unlike_names_match_on_other_evidence(found, one, other, evidence):
    candidate = found(f":a a owl:Class ; {one} .", f":b a owl:Class ; {other} .")["a=b"]
    assert candidate.probability > 0.5
    assert candidate.evidence[0].startswith(evidence)


def test_a_reference_unsettles_a_name(found):
    source = ":Bank a owl:Class ; skos:exactMatch <http://example.org/target#Shore> ."
    candidates = found(source, ":Bank a owl:Class . :Shore a owl:Class .")
    assert set(candidates) == {"Bank=Bank", "Bank=Shore"}
    assert not any(candidate.exact for candidate in candidates.values())


def test_a_shared_iri_is_settled_whatever_its_names(found):
    source, target = (f'<http://example.org/shared#x1> a owl:Class ; rdfs:label "{n}" .' for n in ("car", "auto"))
    candidates = found(source, target + classes("car"))
    assert [(pair, c.exact, c.evidence[-1]) for pair, c in candidates.items()] == [("x1=x1", True, "same IRI")]


def test_background_lends_synonyms_and_links(found, read):
    background = """:t a owl:Class ; rdfs:label "talus" ; skos:altLabel "astragalus" .
        :f a owl:Class ; oio:hasDbXref "AA:0001", "BB:0002" ."""
    source = ':Talus a owl:Class . :AA_0001 a owl:Class ; rdfs:label "forebrain" .'
    target = ':Astragalus a owl:Class . :BB_0002 a owl:Class ; rdfs:label "prosencephalon" .'
    assert not found(source, target)
    candidates = found(source, target, background=[read(background, "atlas")])
    assert accepted(candidates) == {"Talus=Astragalus", "AA_0001=BB_0002"}
    assert all("atlas.ttl" in candidate.evidence[0] for candidate in candidates.values())


def test_a_set_of_codes_is_matched_to_the_names_under_the_same_parent(found):
    names = ["Alanine", "Cysteine", "Histidine", "Lysine", "Methionine", "Proline", "Serine", "Valine"]

    def under_one_parent(names):
        return " ".join(f":{name} rdfs:subClassOf :AminoAcid ." for name in names)

    codes = [name[:3] for name in names]
    assert accepted(found(under_one_parent(codes), under_one_parent(names))) > {f"{n[:3]}={n}" for n in names}
    assert accepted(found(under_one_parent(codes[:2]), under_one_parent(names))) == {"AminoAcid=AminoAcid"}


def test_any_shared_language_serves_and_a_false_friend_does_not(read):
    source = read(
        ':a a owl:Class ; rdfs:label "Brot"@de, "хлеб"@ru . :b a owl:Class ; rdfs:label "Gift"@de, "яд"@ru .', "s"
    )
    target = read(
        ':a a owl:Class ; rdfs:label "bread"@en, "Хлеб"@ru . :c a owl:Class ; rdfs:label "gift"@en, "дар"@ru .', "t"
    )
    result = match(source, target)
    assert [local_name(c.target) for c in result.candidates] == ["a"]
    assert not result.notes


def test_untagged_names_are_compared_with_the_language_that_fits_them(found):
    pairs = [("house", "maison"), ("tree", "arbre"), ("dog", "chien"), ("bread", "pain")]
    source = " ".join(f':c{n} a owl:Class ; rdfs:label "{en}"@en, "{fr}"@fr .' for n, (en, fr) in enumerate(pairs))
    assert accepted(found(source, classes("house", "tree", "dog", "pain"))) == {"c0=c0", "c1=c1", "c2=c2"}


GERMAN, ENGLISH = ["Tier", "Hund", "Vogel", "Amsel"], ["animal", "dog", "bird", "blackbird"]
TREE = ":c1 rdfs:subClassOf :c0 . :c2 rdfs:subClassOf :c0 . :c3 rdfs:subClassOf :c2 ."


def test_no_shared_language_gives_a_note_and_questions_but_no_match(read):
    result = match(read(classes(*GERMAN, language="@de") + TREE, "s"), read(classes(*ENGLISH) + TREE, "t"))
    assert "share no language" in result.notes[0]
    assert "--embedder" in result.notes[0]
    assert all(candidate.probability < 0.5 for candidate in result.candidates)
    assert sum(local_name(c.source) == local_name(c.target) for c in result.candidates) == 4


def test_vectors_match_across_languages(found):
    meanings = {word.lower(): n for words in (GERMAN, ENGLISH) for n, word in enumerate(words)}
    source, target = classes(*GERMAN, language="@de"), classes(*ENGLISH[::-1], language="@en")
    candidates = found(source, target, embed=lambda texts: np.eye(4)[[meanings[text.lower()] for text in texts]])
    assert accepted(candidates) == {"c0=c3", "c1=c2", "c2=c1", "c3=c0"}


def test_the_hash_seed_changes_nothing():
    script = """if True:
        from owlsmith.core.alignment.matching import match
        from owlsmith.core.alignment.entities import Entity, EntitySet, Name
        import random
        rng, words = random.Random(1), "left right lung lobe lobar upper vein venous wall tissue".split()
        def side(tag):
            names = [[Name(" ".join(rng.sample(words, rng.randint(2, 4)))) for _ in range(2)] for _ in range(80)]
            return EntitySet(tag, {
                f"{tag}{n}": Entity(f"{tag}{n}", "class", found[0].text, tuple(found), parents=(f"{tag}{n // 3}",)[:n])
                for n, found in enumerate(names)
            })
        print(match(side("a"), side("b")))
    """
    one, other = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert b"similar names" in one
    assert one == other


def ontologies(tag):
    words = st.sampled_from(["of", "the", "a", "left", "lung", "lungs", "2", "II", "has", "肺", "-", "{}"]) | st.text(
        max_size=4
    )
    names = st.builds(
        Name,
        st.lists(words, max_size=4).map(" ".join),
        st.sampled_from([None, "en", "de"]),
        st.sampled_from(["label", "exact synonym", "other synonym", "local name"]),
    )
    iris = [f"<urn:{tag}:{n}>" for n in range(4)]
    related = st.lists(st.sampled_from(iris), max_size=2, unique=True).map(tuple)
    kinds = st.sampled_from(["class", "class", "concept", "object property"])
    entities = [
        st.builds(
            Entity, st.just(iri), kinds, words, st.lists(names, max_size=3).map(tuple), parents=related, domains=related
        )
        for iri in iris
    ]
    return st.tuples(*entities).map(lambda found: EntitySet(tag, {entity.iri: entity for entity in found}))


@settings(max_examples=80, derandomize=True, deadline=None)
@given(ontologies("s"), ontologies("t"))
def test_any_names_give_probabilities_that_allow_for_rivals(source, target):
    candidates = match(source, target).candidates
    assert all(0 < c.probability < 1 and c.evidence for c in candidates)
    assert all(c.probability > 0.9 for c in candidates if c.exact)
    for iri in (*source.entities, *target.entities):
        rivals = [c for c in candidates if iri in (c.source, c.target) and c.relation == EXACT]
        assert sum(c.probability >= VERY_LIKELY for c in rivals) <= 1
        if not any("fit alike" in text for c in rivals for text in c.evidence):
            assert sum(c.probability for c in rivals) < 1.2
        assert len(rivals) == 1 or not any(c.exact for c in rivals)


def test_a_plain_property_matches_either_kind_of_property_but_no_class(found):
    typed = ":name a owl:DatatypeProperty . :knows a owl:ObjectProperty . :event a owl:Class ."
    plain = ":name a rdf:Property . :knows a rdf:Property . :event a rdf:Property ."
    assert accepted(found(typed, plain)) == accepted(found(plain, typed)) == {"name=name", "knows=knows"}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [("hadMember", "isMemberOf", False), ("sentTo", "sentBy", False), ("authorOf", "isTheAuthorOf", True)],
)
def test_a_preposition_can_turn_a_property_round(found, one, other, same):
    assert bool(accepted(found(f":{one} a owl:ObjectProperty .", f":{other} a owl:ObjectProperty ."))) == same


def test_a_sign_after_a_code_tells_names_apart(found):
    assert accepted(found(classes("CD4+ T cell"), classes("CD4- T cell"))) == set()


def test_a_term_that_is_only_mentioned_yields_to_the_ontologys_own(found):
    target = ':latitude a rdf:Property ; rdfs:label "latitude" ; rdfs:subPropertyOf <urn:geo#hasLatitude> .'
    candidates = found(":latitude a owl:DatatypeProperty .", target + " <urn:geo#hasLatitude> a rdf:Property .")
    assert accepted(candidates) == {"latitude=latitude"}
    assert candidates["latitude=latitude"].exact


def under(parent, *labels, says=""):
    return f"{classes(*labels)} :{parent} a owl:Class . " + " ".join(
        f":c{n} rdfs:subClassOf :{parent} {f'; skos:definition {says!r}' if says else ''} ." for n in range(len(labels))
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("8-year-old stage", "8-day-old stage"),
        ("prolonged seasonal dry weather dormancy stage", "prolonged seasonal wet weather dormancy stage"),
        ("Storey", "Storage"),
    ],
)
def test_a_word_that_differs_outweighs_one_parent_and_like_definitions(found, one, other):
    says = "The part of the life of an organism in which it is known as the {}."
    long = len(one) > 6
    source, target = (under("Top", name, says=says.format(name) * long) for name in (one, other))
    assert accepted(found(source, target)) == {"Top=Top"}
    if long:
        assert accepted(found(source, target, embed=lambda texts: np.ones((len(texts), 1)))) == {"Top=Top"}


def test_a_definition_can_show_that_two_words_mean_the_same(found):
    says = "A railway station, or train station, where passengers board and alight."
    assert "c0=c0" in accepted(
        found(under("Top", "train station", says=says), under("Top", "railway station", says=says))
    )


def rating(domain):
    return (
        f":Paper a owl:Class . :Hotel a owl:Class . :c0 rdfs:label 'rating' ; a rdf:Property ; rdfs:domain :{domain} ."
    )


@pytest.mark.parametrize(
    ("source", "target", "doubt"),
    [
        (
            ':c0 a rdf:Property ; rdfs:label "title" ; rdfs:comment "Title (Mr, Mrs, Dr. etc)" .',
            ':c0 a rdf:Property ; rdfs:label "title" ; rdfs:comment "The title of the job." .',
            "the definitions have nothing in common",
        ),
        (under("Bird", "crane"), under("Machine", "crane"), "the parents differ"),
        (rating("Paper"), rating("Hotel"), "the domains or ranges differ"),
        (under("Person", "PC member"), under("Person", "program committee member"), "nothing confirms that 'pc'"),
        (under("Mineral", "chloride"), under("Mineral", "chlorite"), "only spelt alike"),
    ],
)
def test_a_match_in_doubt_is_left_to_review_with_the_reason(found, source, target, doubt):
    candidate = found(source, target)["c0=c0"]
    assert 0.35 < candidate.probability < VERY_LIKELY
    assert not candidate.exact
    assert doubt in candidate.evidence[-1]


def test_a_domain_that_is_only_an_example_is_no_clash_with_a_broader_one(found):
    source = ":Person rdfs:subClassOf :Agent . :gender a owl:DatatypeProperty ; rdfs:domain :Agent ."
    target = ":Person a rdfs:Class . :gender a rdf:Property ; <https://schema.org/domainIncludes> :Person ."
    assert accepted(found(source, target)) == {"Person=Person", "gender=gender"}


def test_a_bare_mention_of_the_others_term_does_not_take_its_match(found):
    target = ':Dataset a rdfs:Class ; rdfs:label "Dataset" . <http://example.org/source#Dataset> a rdfs:Class .'
    (candidate,) = found(':Dataset a owl:Class ; rdfs:label "dataset" .', target).values()
    assert candidate.target == "<http://example.org/target#Dataset>"


def test_a_term_that_is_defined_and_has_no_type_is_matched(found):
    source = ':Work a owl:Class . <http://purl.org/dc/terms/license> skos:definition "A legal document." .'
    assert accepted(found(source, ":license a rdf:Property . :License a owl:Class .")) == {"license=license"}


def test_a_code_is_sure_only_if_a_definition_gives_it(found):
    names = ["Krypton", "Helium", "Lithium", "Boron", "Neon", "Xenon", "Zinc", "Radon"]
    target = " ".join(f":{name} rdfs:subClassOf :Element ." for name in [*names, "Potassium"])
    source = " ".join(f":{code} rdfs:subClassOf :Element ." for code in ["K", *(name[:2] for name in names)])
    candidates = found(source, target)
    assert {"Kr=Krypton", "He=Helium"} < accepted(candidates)
    assert "K=Krypton" not in accepted(candidates)
    assert candidates["Kr=Krypton"].probability < VERY_LIKELY
    defined = found(source, target + ':Potassium skos:definition "An alkali metal with the symbol K." .')
    assert defined["K=Potassium"].probability >= VERY_LIKELY


def test_duplicates_share_a_counterpart_and_homonyms_do_not(found):
    source = ":Crane a owl:Class ."
    twice = found(source, under("Bird", "crane", "Crane"))
    assert accepted(twice) == {"Crane=c0", "Crane=c1"}
    assert all(candidate.probability < VERY_LIKELY for candidate in twice.values())
    homonyms = f"{classes('crane', 'crane')} :c0 rdfs:subClassOf :Bird . :c1 rdfs:subClassOf :Machine ."
    assert all(0.35 < candidate.probability < 0.65 for candidate in found(source, homonyms).values())


def test_stated_equivalents_are_no_rivals(found):
    source = ':Fjord a owl:Class ; skos:altLabel "fiord", "inlet" .'
    (candidate,) = found(source, ":Fiord owl:equivalentClass :Inlet ; a owl:Class . :Inlet a owl:Class .").values()
    assert candidate.probability > VERY_LIKELY


def test_a_modifier_makes_a_narrower_term_in_either_direction(found):
    narrow, broad = under("Vehicle", "truck", "electric truck"), under("Vehicle", "truck", "bus")
    assert "c1=c0" not in found(narrow, broad)
    narrow = under("Vehicle", "electric truck", "diesel truck", "tow truck")
    assert found(narrow, broad)["c0=c0"].relation == BROAD
    assert found(broad, narrow)["c0=c1"].relation == NARROW
    assert {c.relation for c in found(under("Vehicle", "non truck", "car or truck"), broad).values()} == {EXACT}


def test_a_broad_synonym_or_a_narrower_domain_gives_a_broad_match(found):
    assert (
        found(':a a owl:Class ; rdfs:label "sinkhole" ; oio:hasBroadSynonym "hole" .', classes("hole"))["a=c0"].relation
        == BROAD
    )
    both = ":Author rdfs:subClassOf :Person . :phone a owl:DatatypeProperty ; rdfs:domain :{} ."
    assert found(both.format("Author"), both.format("Person"))["phone=phone"].relation == BROAD


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("de", "Kirchen", "Kirche"),
        ("de", "Siedlungsgrube", "Grube der Siedlung"),
        ("de", "römische Gräber", "römisches Grab"),
        ("nl", "programmacommissie", "commissie van het programma"),
        ("fr", "comité de programme", "comité du programme"),
        ("fr", "chevaux sauvages", "cheval sauvage"),
        ("es", "ciudades romanas", "ciudad romana"),
        ("ru", "научные статьи", "научная статья"),
    ],
)
def test_names_are_read_in_their_own_language(found, language, one, other):
    source = classes(one, language=f"@{language}")
    assert accepted(found(source, classes(other, language=f"@{language}"))) == {"c0=c0"}


def test_only_the_terms_that_lack_the_shared_language_are_compared_by_meaning(read):
    meanings = {word.lower(): n for words in (GERMAN, ENGLISH) for n, word in enumerate(words)}
    german = read(classes(*GERMAN, language="@de") + classes(*ENGLISH[:2], language="@en") + TREE, "s")
    english = read(classes(*ENGLISH, language="@en") + TREE, "t")
    result = match(german, english, multilingual=lambda: lambda texts: np.eye(4)[[meanings[t.lower()] for t in texts]])
    matches = {local_name(c.source): c for c in result.candidates if c.probability > 0.5}
    assert {name: local_name(c.target) for name, c in matches.items()} == {f"c{n}": f"c{n}" for n in range(4)}
    assert (matches["c1"].exact, matches["c3"].probability < VERY_LIKELY) == (True, True)
    assert result.notes[0].startswith("2 terms of s.ttl have no name in a shared language (en)")
    assert not match(english, english, multilingual=pytest.fail).notes


def test_definitions_that_are_close_in_meaning_bring_up_a_pair(found):
    source = ':Film a owl:Class ; rdfs:comment "Moving pictures." . :Loaf a owl:Class ; rdfs:comment "Baked dough." .'
    target = ':Movie a owl:Class ; rdfs:comment "Shown at cinemas." . :Ship a owl:Class ; rdfs:comment "It floats." .'

    def embed(texts):
        return np.eye(16)[[0 if "pictures" in text or "cinemas" in text else n + 1 for n, text in enumerate(texts)]]

    assert "definitions are close in meaning" in found(source, target, embed=embed)["Film=Movie"].evidence[0]
