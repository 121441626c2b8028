import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from decimal import Decimal
from hashlib import sha1
from random import Random

import pytest

from owlsmith.core.errors import InputError
from owlsmith.core.generation.values import NodeValueWriter, Subject, ValueSpec
from owlsmith.core.generation.values.entity_name import identify
from owlsmith.core.generation.values.entity_profile import EntityProfile
from owlsmith.core.generation.values.locales import Locale
from owlsmith.core.generation.values.rules import all_rules, table
from owlsmith.core.generation.values.templates import FIELD
from owlsmith.core.rdf.literals import compare
from owlsmith.core.rdf.terms import language, literal, text
from owlsmith.core.rdf.vocabulary import GEO, RDF, RDFS, SKOS, XSD
from owlsmith.core.shapes.model import Limit

AUTHOR = NodeValueWriter(7)
ORDINALS = range(1, 26)


def node(*classes: str, ordinal: int = 1, **rest) -> Subject:
    return Subject(f"<http://example.org/{classes[0].replace(' ', '-')}-{ordinal}>", classes, ordinal, **rest)


def spec(name: str, datatype: str | None = XSD.string, **rest) -> ValueSpec:
    return ValueSpec(f"<http://example.org/{name.replace(' ', '_')}>", datatype=datatype, name=name, **rest)


def terms(subject: Subject, *specs: ValueSpec, writer: NodeValueWriter = AUTHOR, attempt: int = 0) -> list[str]:
    values = writer.describe(subject, specs, attempt)
    assert None not in values
    return [value for value in values if value]


def told(subject: Subject, *specs: ValueSpec | str, **options) -> list[str]:
    return [text(term) for term in terms(subject, *(spec(w) if isinstance(w, str) else w for w in specs), **options)]


def test_a_person_has_one_name_throughout():
    for ordinal in ORDINALS:
        person = node("graduate student", "person", ordinal=ordinal)
        label, given, family, email, page = told(
            person, ValueSpec(RDFS.label), "given name", "surname", "email", "homepage"
        )
        assert label == AUTHOR.name(person) == f"{given} {family}"
        assert re.fullmatch(rf"{given[0]}\w*\.?{family}@example\.org".lower(), email)
        assert page == f"https://example.org/people/{given}-{family}".lower()


def test_people_share_their_organisation_s_host():
    university = node("university")
    [site] = told(university, "homepage")
    [email] = told(node("person", links=(("works for", university),)), "email")
    assert site == f"https://{email.partition('@')[2]}/" != "https://example.org/"


@pytest.mark.parametrize(
    ("classes", "form"),
    [
        (("zone air temperature sensor", "sensor", "point"), "ZATS-002"),
        (("E12 production", "E7 activity"), "PRO-002"),
        (("CO2 sensor",), "SEN-002"),
        (("company topping", "pizza topping", "food"), "CT-002"),
        (("cleaning agent",), r"[A-Z][a-z]+ Cleaning Agent"),
        (("chair", "furniture"), "CHA-002"),
        (("workshop", "room"), r"[A-Z][a-z]+ Workshop"),
        (("fan status", "status", "point"), "FS-002"),
        (("order status", "concept"), "Active|Inactive|Under review"),
        (("person count",), r"[A-Z][a-z]+ Person Count"),
        (("chair", "professor"), r"[A-Z]\w+ [A-Z]\w+"),
        (("E21 person", "E39 actor"), r"[A-Z]\w+ [A-Z]\w+"),
        (("hair salon", "local business", "organization"), r"\w+ Hair Salon"),
        (("department", "organization"), "Department of .+"),
        (("dataset",), r"[\w ]+ in \w+, 20\d\d"),
    ],
)
def test_names_follow_head_nouns_and_ancestors(classes, form):
    assert re.fullmatch(form, AUTHOR.name(node(*classes, ordinal=2)))


@pytest.mark.parametrize("noun", ["dataset", "department", "city", "university", "course", "organization", "valve"])
def test_the_nodes_of_a_class_have_distinct_names(noun):
    assert len({AUTHOR.name(node(noun, ordinal=ordinal)) for ordinal in range(1, 801)}) == 800


def test_a_name_ignores_links_and_attempts_and_keeps_a_given_label():
    alone = node("project")
    linked = replace(alone, links=(("funder", node("company")),))
    assert told(linked, "title", attempt=4) == [NodeValueWriter(7).name(alone)]
    assert told(node("person", label="Ada Lovelace"), "name", "family name") == ["Ada Lovelace", "Lovelace"]


@pytest.mark.parametrize(("locale", "country"), [("en_US", "US"), ("de", "DE"), ("nl-NL", "NL")])
def test_an_address_belongs_to_one_town(locale, country):
    writer, towns = NodeValueWriter(1, locale), {row[0]: row for row in table("places")[country]["towns"]}
    for ordinal in ORDINALS:
        specs = (
            "city",
            "region",
            "postal code",
            "country code",
            spec("latitude", XSD.double),
            spec("as WKT", GEO.wktLiteral),
        )
        city, region, postcode, code, latitude, point = told(node("site", ordinal=ordinal), *specs, writer=writer)
        assert (region, code) == (towns[city][1], country)
        assert postcode.startswith(towns[city][2].partition("{")[0])
        assert float(latitude) == pytest.approx(towns[city][4], abs=0.02)
        assert float(point.rstrip(")").split()[1]) == float(latitude)


@pytest.mark.parametrize("noun", ["meeting", "contract"])
@pytest.mark.parametrize("kind", [XSD.date, XSD.dateTime])
@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("start date", "end date"),
        ("created", "modified"),
        ("date of birth", "date of death"),
        ("valid from", "valid until"),
        ("planned start", "planned end"),
        ("date of admission", "date of discharge"),
    ],
)
def test_dates_are_in_their_natural_order(noun, kind, first, last):
    for ordinal in ORDINALS:
        later, earlier = terms(node(noun, ordinal=ordinal), spec(last, kind), spec(first, kind))
        assert compare(earlier, later) in ((-1,) if kind == XSD.dateTime else (-1, 0))


def test_a_bound_on_one_date_moves_the_others():
    end = spec("end date", XSD.date, high=Limit(literal("1950-01-01", XSD.date)))
    for ordinal in ORDINALS:
        start, finish = told(node("reign", ordinal=ordinal), spec("start date", XSD.date), end)
        assert start < finish <= "1950-01-01"


def test_age_suits_the_birth_date_and_its_own_bounds():
    minor = spec("age", XSD.integer, low=Limit(literal("6", XSD.integer)), high=Limit(literal("17", XSD.integer)))
    for ordinal in ORDINALS:
        age, born = told(node("person", ordinal=ordinal), minor, spec("birth date", XSD.date))
        assert int(age) == (date(2025, 1, 1) - date.fromisoformat(born)).days // 365.2425


@pytest.mark.parametrize(
    ("low", "high"),
    [
        ("min price", "max price"),
        ("minimum width", "maximum width"),
        ("begin range", "end range"),
        ("available seats", "capacity"),
    ],
)
def test_a_lower_number_stays_below_its_upper(low, high):
    for ordinal in ORDINALS:
        lower, upper = told(node("offer", ordinal=ordinal), spec(low, XSD.integer), spec(high, XSD.integer))
        assert 0 <= int(lower) <= int(upper)


def test_an_occupancy_rate_is_worked_out_from_the_counts():
    specs = (spec("occupancy rate", XSD.decimal), spec("available spaces", XSD.int), spec("total capacity", XSD.int))
    for ordinal in ORDINALS:
        rate, free, capacity = map(Decimal, told(node("garage", ordinal=ordinal), *specs))
        assert abs(rate - (1 - free / capacity)) <= Decimal("0.005")


@pytest.mark.parametrize(
    ("subject", "wanted", "low", "high"),
    [
        (node("person"), spec("height", XSD.decimal), 150, 200),
        (node("person"), spec("height", XSD.decimal, unit="M"), 1.5, 2),
        (node("person"), spec("height in metres", XSD.decimal), 1.5, 2),
        (node("room"), spec("temperature", XSD.decimal, description="Measured in degrees Fahrenheit."), 60, 82),
        (node("track"), spec("maximum speed empty", XSD.integer, unit="KiloM-PER-HR"), 40, 200),
        (node("reading", links=(("has unit", node("unit", label="hPa")),)), spec("value", XSD.double), 985, 1035),
        (node("air temperature observation"), spec("has simple result", None), 16, 27),
        (node("battery"), spec("charge percentage", XSD.decimal), 5, 100),
        (node("risk"), spec("probability", XSD.decimal), 0, 1),
        (node("risk"), spec("share", XSD.decimal, high=Limit(literal("100", XSD.integer))), 5, 100),
        (node("wine"), spec("year value", XSD.positiveInteger), 2010, 2025),
        (node("part"), spec("gizmos", XSD.integer, examples=(literal("4000"),)), 3000, 5000),
    ],
)
def test_numbers_suit_name_class_and_unit(subject, wanted, low, high):
    for attempt in range(3):
        assert low <= float(told(subject, wanted, attempt=attempt)[0]) <= high


@pytest.mark.parametrize(
    ("wanted", "form"),
    [
        (spec("price", XSD.decimal), r"\d+\.\d\d"),
        (spec("price currency"), "USD"),
        (spec("version"), r"\d+\.\d+\.\d+"),
        (spec("mbox sha1sum"), "[0-9a-f]{40}"),
        (spec("checksum value", XSD.hexBinary), "[0-9a-f]{64}"),
        (spec("telephone"), r"\+1 \d{3} 555 01\d\d"),
        (spec("telephone", None, kind="iri"), r"tel:\+1-\d{3}-555-01\d\d"),
        (spec("DOI"), r"10\.5555/\d+"),
        (spec("license", None), r"https://(creativecommons|opendatacommons)\.org/.+"),
        (spec("language", XSD.language), "en"),
        (spec("P3 has breathing pattern"), r"[A-Z]\d\d"),
        (spec("asset code", examples=(literal("NL-0457-X"),)), r"NL-0\d{3}-X"),
        (
            spec("finish", examples=(literal("The finish of a table is matt."), literal("ex:a ex:finish ex:b ."))),
            r"[A-Z]\d\d",
        ),
        (spec("coating type", description="The coating, e.g. 'matt' or 'gloss'."), "matt|gloss"),
        (spec("coating", description="The coating (e.g., zinc, powder coat, etc.)."), "zinc|powder coat"),
        (spec("coating", description="What covers a part. Possible values are zinc, paint."), "zinc|paint"),
        (spec("coating", description="A layer that protects against harm, e.g. rust or frost."), r"[A-Z]\d\d"),
        (spec("note", description="Any remark, e.g. construction, decoration."), "See section .+"),
        (spec("time zone"), "America/.+"),
    ],
)
def test_texts_suit_name_and_hints(wanted, form):
    assert re.fullmatch(form, told(node("widget"), wanted)[0])


def test_check_digits_are_right():
    isbn, orcid, iban = told(node("book"), "ISBN", "ORCID", "IBAN")
    [short] = told(node("book"), "ISBN10")
    assert sum((10 - place) * "0123456789X".index(char) for place, char in enumerate(short)) % 11 == 0
    assert sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(isbn)) % 10 == 0
    digits = [10 if char == "X" else int(char) for char in orcid.replace("-", "")]
    assert sum(digit * 2**power for power, digit in enumerate(reversed(digits))) % 11 == 1
    assert int("".join(str(int(char, 36)) for char in iban[4:] + iban[:4])) % 97 == 1


def test_a_file_s_name_format_and_address_agree():
    for ordinal in ORDINALS:
        title, media, address = told(node("distribution", ordinal=ordinal), "title", "media type", "download URL")
        [row] = [row for row in table("words")["format"] if row["media"] == media]
        assert title.endswith(f"({row['name']})") and address.endswith("." + row["extension"])


@pytest.mark.parametrize(
    ("link", "sentence"),
    [
        ("is part of", "This valve is part of Acme."),
        ("feeds", "This valve feeds Acme."),
        ("has location", "This valve is located in Acme."),
        ("member of", "This valve is a member of Acme."),
        ("P55 installed in", "This valve is installed in Acme."),
        ("manufacturer", "This valve is made by Acme."),
    ],
)
def test_a_description_tells_of_links_whose_wording_is_known(link, sentence):
    assert told(node("valve", links=((link, node("plant", label="Acme")),)), "description") == [sentence]


def test_a_required_description_falls_back_on_the_definition_and_names_no_nameless_neighbour():
    links = (("feeds", node("air handler")), ("is part of", node("plant", label="plant_07")))
    defined = node("valve", definition="A valve is a device that controls a flow. It may leak.", links=links)
    assert told(defined, "comment") == ["A device that controls a flow."]


def test_english_is_tagged_as_english_unless_another_language_is_forced():
    specs = (
        spec("name", RDF.langString),
        spec("description", RDF.langString),
        spec("comment", None, languages=("de", "en")),
        spec("abstract", None, languages=("de",)),
    )
    assert list(map(language, terms(node("person"), *specs, writer=NodeValueWriter(1, "de")))) == [
        "de",
        "en",
        "en",
        "de",
    ]


@pytest.mark.parametrize("name", ["title", "keyword", "email", "description", "gizmo", "homepage"])
def test_the_values_of_one_property_differ(name):
    assert len(set(told(node("dataset"), *(spec(name, index=index) for index in range(3))))) == 3


def test_label_name_and_title_agree_and_sentences_differ():
    name, title, label, *sentences = told(node("company"), "name", "title", ValueSpec(RDFS.label), "summary", "comment")
    assert label == name == title
    assert len(set(sentences)) == 2


def test_a_purpose_suits_the_name():
    for ordinal in ORDINALS:
        name, purpose = told(node("organizational unit", ordinal=ordinal), "name", "purpose")
        [row] = [row for row in table("words")["function"] if name.startswith(row["name"])]
        assert purpose == f"To {row['does']}."


def test_the_forms_of_one_value_agree():
    for ordinal in ORDINALS:
        wkt, gml = told(node("parcel", ordinal=ordinal), spec("as WKT", GEO.wktLiteral), spec("as GML", GEO.gmlLiteral))
        assert wkt.startswith("POLYGON") and re.findall(r"-?\d+\.\d{3,}", wkt) == re.findall(r"-?\d+\.\d{3,}", gml)
        year, day = told(node("widget", ordinal=ordinal), spec("year", XSD.integer), spec("date", XSD.date))
        assert day.startswith(year)
        dates = (spec("start date", XSD.date), spec("end date", XSD.date), spec("duration", XSD.dayTimeDuration))
        start, end, lasted = told(node("lease", ordinal=ordinal), *dates)
        assert lasted == f"P{(date.fromisoformat(end) - date.fromisoformat(start)).days}D"
    mailbox, digest = told(node("person"), spec("mbox", None), "mbox sha1sum")
    assert digest == sha1(mailbox.encode()).hexdigest()


def test_a_bound_on_one_coordinate_moves_the_whole_position():
    eastern = spec("longitude", XSD.decimal, low=Limit(literal("0", XSD.integer)))
    east, north, point = told(node("place"), eastern, spec("latitude", XSD.decimal), spec("geometry", GEO.wktLiteral))
    assert point == f"POINT({float(east)} {float(north)})"


def test_a_state_agrees_with_the_dates():
    flags = (spec("is active", XSD.boolean), spec("is cancelled", XSD.boolean), spec("cancellation reason"))
    for ordinal in ORDINALS:
        started = told(node("lease", ordinal=ordinal), "status", flags[0], spec("start date", XSD.date))
        ended = told(node("lease", ordinal=ordinal), "status", *flags, spec("end date", XSD.date))
        assert (started[:2], ended[:3]) == (["active", "true"], ["completed", "false", "true"])


def test_a_value_lies_between_its_limits_and_suits_its_unit():
    numbers = [spec(name, XSD.decimal) for name in ("lower value limit", "value", "upper value limit")]
    for ordinal in ORDINALS:
        *values, unit = told(node("humidity measurement", ordinal=ordinal), *numbers, "unit")
        assert unit == "percent" and 20 < float(values[0]) <= float(values[1]) <= float(values[2]) <= 100


@pytest.mark.parametrize(
    ("place", "town", "country"),
    [("Ghent", "Ghent", "BE"), ("bavaria", "München", "DE"), ("Italy", ".+", "IT"), ("Hobbiton", "Hobbiton", "US")],
)
def test_everything_is_set_in_the_place_that_is_asked_for(place, town, country):
    city, code, title = told(node("dataset"), "city", "country code", "title", writer=NodeValueWriter(1, place=place))
    assert re.fullmatch(town, city) and code == country and city in title


def test_skos_labels_differ():
    labels = [ValueSpec(predicate, name="label") for predicate in (SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel)]
    assert len(set(told(node("concept"), *labels))) == 3


def test_a_long_text_is_cut_between_words_and_a_hopeless_want_gets_none():
    subject = node("dataset")
    [short] = told(subject, spec("title", max_length=20))
    assert AUTHOR.name(subject).startswith(short + " ")
    assert AUTHOR.describe(subject, [spec("title", patterns=(("^Q{7}$", ""),))]) == [None]


def test_only_late_attempts_spread_numbers_and_dates():
    specs = (spec("price", XSD.decimal), spec("issued", XSD.date))
    early, late = ([told(node("offer"), *specs, attempt=at) for at in span] for span in (range(16), range(16, 28)))
    assert max(abs(float(price)) for price, _ in early) <= 500 < max(abs(float(price)) for price, _ in late)
    assert all("2021" < issued < "2025" for _, issued in early)
    assert any(not "2015" < issued < "2030" for _, issued in late)


def test_every_draw_keeps_a_due_date_some_weeks_after_the_start():
    specs = (spec("start date", XSD.date), spec("due date", XSD.date))
    for draw in range(12):
        start, due = (date.fromisoformat(text(value)) for value in AUTHOR.describe(node("loan"), specs, 0, draw))
        assert (due - start).days in (14, 21, 28)


def test_a_class_may_settle_a_person_s_gender():
    assert {told(node("mother", ordinal=ordinal), "gender")[0] for ordinal in ORDINALS} == {"female"}


def test_threads_and_order_change_nothing():
    specs = [spec(name) for name in ("name", "street", "publisher", "description")]
    people = [node("person", ordinal=ordinal, links=(("knows", node("person")),)) for ordinal in range(2, 200)]
    serial, threaded = NodeValueWriter(5, "fr"), NodeValueWriter(5, "fr")
    with ThreadPoolExecutor(4) as pool:
        backwards = list(pool.map(lambda person: threaded.describe(person, specs), people[::-1]))
    assert backwards[::-1] == [serial.describe(person, specs) for person in people]


EVERY_LOCALE = """
from faker.config import AVAILABLE_LOCALES
from owlsmith.core.generation.values import NodeValueWriter, Subject, ValueSpec
names = "name email street postcode phone city latitude publisher created description".split()
wants = [ValueSpec(f"<urn:x:{name}>") for name in names]
for locale in [code for code in AVAILABLE_LOCALES if "_" in code and code != "fr_QC"]:
    writer = NodeValueWriter(1, locale)
    for ordinal in range(1, 5):
        values = writer.describe(Subject(f"<urn:x:{ordinal}>", ("person",), ordinal), wants)
        assert all(values), (locale, values)
        print(locale, ascii(values))
"""


def test_every_locale_gives_the_same_values_under_any_hash_seed_and_time_zone():
    def run(seed: str, zone: str) -> list[str]:
        environment = os.environ | {"PYTHONHASHSEED": seed, "TZ": zone}
        return subprocess.check_output([sys.executable, "-c", EVERY_LOCALE], env=environment, text=True).splitlines()

    assert run("1", "UTC") == run("2", "Asia/Tokyo")


def test_locales_are_read_loosely_and_a_wrong_one_gets_suggestions():
    person = node("person")
    assert len({NodeValueWriter(1, name).name(person) for name in ("de", "de-DE", "DE_de")}) == 1
    assert NodeValueWriter(1, "pt-br").language == "pt"
    with pytest.raises(InputError, match="de_AT"):
        NodeValueWriter(1, "de_XX")


def test_every_template_can_be_filled():
    locale, company = Locale("en_US"), node("company", links=(("has site", node("site")),))
    facts = EntityProfile(company, [], lambda subject: identify(subject, 1, locale), locale, Random(1))
    templates = [template for rule in all_rules() for template in rule.say + rule.iri]
    templates += [
        template for kind in table("kinds").values() for template in (*kind.get("about", ()), *kind.get("purpose", ()))
    ]
    facts.strict = False
    filled = [facts.fill(template) for template in templates]
    assert all(filled)
    assert {field for value in filled for field in FIELD.findall(value)} == {"id"}  # from the URI template
    hosts = {host for value in filled for host in re.findall(r"(?://|@)([a-z][\w.-]+)", value)}
    assert {host for host in hosts if not re.search(r"(^|\.)example\.(org|com|net)$", host)} <= {
        *("creativecommons.org", "opendatacommons.org", "doi.org"),
        *("publications.europa.eu", "www.iana.org", "qudt.org", "spdx.org"),
    }


def test_every_template_for_a_name_can_be_filled():
    for row in table("kinds").values():
        below = row["below"] if isinstance(row.get("below"), list) else ()
        wordings = (wording.replace("{other}", "Acme") for _, wording in (*row.get("of", ()), *row.get("after", ())))
        for template in (*row.get("names", ()), *below, *wordings):
            assert re.fullmatch(r"[^{}|]+", AUTHOR.name(node("widget", wording=template)))
