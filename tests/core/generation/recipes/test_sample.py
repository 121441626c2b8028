import random
import re

import pytest
from recipe_inputs import PREFIXES, SHOP, ZOO, schema_of, t

from owlsmith.core.errors import InputError
from owlsmith.core.generation.recipes.drawing import DRAWS, sampler
from owlsmith.core.generation.recipes.sample import learn_recipe
from owlsmith.core.generation.recipes.text_formats import formats
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import text
from owlsmith.core.rdf.vocabulary import RDFS


def learned(lines, turtle=ZOO):
    document = parse(PREFIXES + "\n".join(lines), "sample.ttl")
    return learn_recipe(document.graph, document.prefixes, schema_of(turtle))


def drawn(rule, size=512):
    return [term and text(term) for term in map(sampler(rule, None, "en_US"), range(0, DRAWS, DRAWS // size))]


def test_shares_fan_out_targets_and_categories_are_learned():
    lines = [f":k{n} a :Keeper ." for n in range(10)]
    lines += [f":a{n} a :Bird ; :keeper :k{n % 10} ; :diet {':meat' if n < 10 else ':plants'} ." for n in range(40)]
    lines += [f':a{n} :name "Red", "Blue" .' for n in range(10)]
    draft = learned(lines)
    birds = draft.recipe.classes[t("Bird")]
    assert (birds.count, draft.recipe.classes[t("Keeper")].count, birds.closed, draft.notes) == (40, 10, True, ())
    assert (birds.properties[t("keeper")].source.to, birds.properties[t("keeper")].source.skew) == ({t("Keeper"): 1}, 0)
    assert birds.properties[t("diet")].source.weights == {t("plants"): 30, t("meat"): 10}
    assert (birds.properties[t("name")].presence, birds.properties[t("name")].count[0][:2]) == (0.25, (2, 2))


def test_ownership_inverses_and_skew_are_learned():
    rng = random.Random(0)
    keepers = rng.choices(range(20), [1 / rank for rank in range(1, 21)], k=600)
    lines = [f":k{n} a :Keeper ." for n in range(20)]
    lines += [
        f":a{n} a :Bird ; :keeper :k{k} ; :ring [ :size 3 ] . :k{k} :keeps :a{n} ." for n, k in enumerate(keepers)
    ]
    classes = learned(lines).recipe.classes
    link, ring = (classes[t("Bird")].properties[t(name)].source for name in ("keeper", "ring"))
    assert (link.inverse, link.skew, classes[t("Keeper")].properties) == (t("keeps"), pytest.approx(1, abs=0.15), {})
    assert (ring.owned, [*ring.to]) == (True, ["ring value"])
    assert (classes["ring value"].cls, classes["ring value"].blank) == (RDFS.Resource, True)


def test_numbers_keep_their_distribution_and_no_outlier_is_written():
    weights = [round(1.03**n, 2) for n in range(199)] + [987654.32]
    draft = learned(f":a{n} a :Bird ; :weight {weight} ." for n, weight in enumerate(weights))
    made = [*map(float, drawn(draft.recipe.classes[t("Bird")].properties[t("weight")]))]
    assert all(abs(sum(v <= weights[n] for v in made) / len(made) - n / 200) < 0.03 for n in range(0, 200, 10))
    assert "987654" not in draft.text


def test_a_copy_and_a_later_date_are_learned():
    rng, day = random.Random(1), lambda n: f'"2024-{n // 28 + 1:02}-{n % 28 + 1:02}"^^xsd:date'
    lines = [
        f':a{n} a :Keeper ; :name "N {n} x" ; rdfs:label "N {n} x" ; '
        f":born {day(n)} ; :fed {day(n + rng.randint(1, 9))} ."
        for n in range(200)
    ]
    properties = learned(lines).recipe.classes[t("Keeper")].properties
    assert (properties[RDFS.label].needs, properties[t("fed")].needs) == ([t("name")], [t("born")])


def test_a_text_in_every_language_stays_so_and_others_keep_their_number():
    lines = [
        f':a{n} a :Keeper ; :title "T {n} x"@en, "T {n} y"@nl ; :alias "A {n} x"@nl, "B {n} x"@nl .' for n in range(4)
    ]
    recipe = learned(lines).recipe
    title, alias = (recipe.classes[t("Keeper")].properties[t(name)] for name in ("title", "alias"))
    assert (recipe.languages, title.count, title.language) == (("nl", "en"), None, None)
    assert (alias.count[0][:2], alias.language) == ((2, 2), "nl")


def test_a_format_is_learned_for_codes_and_not_for_names():
    codes = [(f"<n{n}>", f"AB-{n * 7919 % 100_000:05}/{'XYZ'[n % 3]}") for n in range(60)]
    (regex,) = formats(codes, {code for _, code in codes})
    assert re.fullmatch(r"AB-\[0-9\]\{\d\}\([0-9|]+\)/\(X\|Y\|Z\)", regex)
    assert formats([(f"<n{n}>", f"Ann {chr(97 + n) * 6}") for n in range(20)], set()) == {}


def test_what_the_shapes_rule_out_is_said_and_the_rest_conforms():
    lines = [
        f':c{n} a :Customer ; :name "Ann", "Bo" ; :country "Belgium" ; :page "https://example.org/p" ; :vip "true" .'
        for n in range(6)
    ]
    lines += [f':o{n} a :Order ; :customer :c{n} ; :note "x" ; :orderDate "2024-01-0{n + 1}" .' for n in range(5)]
    draft = learned([*lines, ":o9 a :Order ."], SHOP)
    for said in (
        ":name of :Customer: each gets at most 1, and 6 have more",
        ":country of :Customer: 6 of 6 values are not imitated",
        ":page of :Customer: 6 of 6 values are written in another form",
        ":customer of :Order: each gets at least 1, which 1 lack",
        ":Order: :note is left out",
        ":Order: each gets :status, which none has",
    ):
        assert any(note.startswith(said) and "Shape" in note for note in draft.notes), said
    assert not any(note.startswith("Left out") for note in draft.notes)
    assert [*draft.recipe.classes[t("Customer")].properties[t("page")].source.weights] == ["<https://example.org/p>"]


def test_disjoint_types_and_a_wrong_domain_are_said():
    draft = learned([":a a :Bird, :Keeper .", ":b a :Fish ; :weight 2.5 ."])
    assert [note.partition(" (")[0] for note in draft.notes[:2]] == [
        ":Bird: no node is made a :Keeper",
        ":Fish: each is also a :Animal",
    ]
    assert t("Fish") in draft.recipe.declared


def test_an_ontology_is_no_sample():
    with pytest.raises(InputError, match="no instances to learn from"):
        learned([":A a owl:Class ."])


def random_sample(rng):
    """Lines of Turtle, and the texts and IRIs in them with the nodes that have each."""
    words = ["".join(rng.choices("bcdfgaeiou", k=5)).title() for _ in range(rng.choice([3, 8, 60]))]
    forms = [
        lambda: rng.choice(words),
        lambda: f"{rng.choice(words)} {rng.choice(words)}",
        lambda: f"{rng.choice(words)}-{rng.randrange(30)}",
        lambda: f"K{rng.randrange(10 ** rng.randint(2, 4)):03}",
        lambda: f"{rng.randrange(1000):06}",
        lambda: f"{rng.choice(words).lower()}@clinic.example",
        lambda: f"{rng.choice('ABC')}{rng.choice('ABC')}{rng.choice('ABC')}-{rng.choice('XY')}",
    ]
    makers = [(rng.choice(forms), rng.choice(['"{}"', '"{}"@nl', "<urn:x:{}>"])) for _ in range(4)]
    lines, owners = [], {}
    for n in range(rng.choice([4, 30, 120])):
        node = f"urn:patient:{n:03}"
        owners.setdefault(node, set())
        lines.append(f"<{node}> a {rng.choice([':Keeper', ':Keeper', ':Vet'])} .")
        for at, (make, form) in enumerate(makers):
            for _ in range(rng.randint(0, 2)):
                value = form.format(make()).replace(" ", "_" if form[0] == "<" else " ")
                lines.append(f"<{node}> :p{at} {value} .")
                owners.setdefault(text(value), set()).add(node)
    return lines, owners


@pytest.mark.parametrize("seed", range(15))
def test_a_text_or_iri_that_fewer_than_5_nodes_have_is_neither_written_nor_drawn(seed):
    lines, owners = random_sample(random.Random(seed))
    draft = learned(lines)
    rare, written = {value for value, nodes in owners.items() if len(nodes) < 5}, draft.text
    for common in sorted(owners.keys() - rare, key=len, reverse=True):
        written = re.sub(rf"{re.escape(common)}(?![\w@-]| \w)", "", written)
    assert [value for value in rare if re.search(rf"(?<![\w]){re.escape(value)}(?!\w)", written)] == []
    rules = [rule for group in draft.recipe.classes.values() for rule in group.properties.values()]
    assert rare.isdisjoint(value for rule in rules for value in drawn(rule))
