import gzip
import io
import json
import os
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from owlsmith.adapters.loading import pieces
from owlsmith.adapters.translation import translate
from owlsmith.app.cli.commands import app
from owlsmith.core.errors import InputError
from owlsmith.core.rdf import read_turtle
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.state.settings import Settings

SPACES = {name: f"https://{name}.example/" for name in "abcx"} | {"owl": "http://www.w3.org/2002/07/owl#"}
SPACES |= {"skos": "http://www.w3.org/2004/02/skos/core#", "xsd": "http://www.w3.org/2001/XMLSchema#"}
PREFIXES = "".join(f"@prefix {name}: <{space}> .\n" for name, space in SPACES.items())
CURIE_MAP = "#curie_map:\n" + "".join(f"#  {name}: {SPACES[name]}\n" for name in "abc")
HEADER = "subject_id predicate_id object_id confidence predicate_modifier subject_type object_type"
WORDS = {"=": "exactMatch", "<": "broadMatch", ">": "narrowMatch", "~": "closeMatch", "?": "relatedMatch"}
SETTINGS = Settings(offline=True)


def table(*rows):
    """Cells are separated by spaces, with - for an empty one and _ for a space."""
    cells = [[f"skos:{WORDS[c]}" if c in WORDS else c.strip("-").replace("_", " ") for c in r.split()] for r in rows]
    return "".join("\t".join(row) + "\n" for row in (HEADER.split(), *cells))


def quads(turtle):
    return set(parse_quads(PREFIXES + turtle, "data").quads)


def translated(turtle, *rows, sssom=None, prefixes=PREFIXES, **options):
    mappings, output = {"name": "m.tsv", "content": sssom or CURIE_MAP + table(*rows)}, io.BytesIO()
    report = translate({"name": "d", "content": prefixes + turtle}, mappings, output, settings=SETTINGS, **options)
    return quads(output.getvalue().decode()), report


@pytest.mark.parametrize(
    ("row", "forward", "backward"),
    [
        ("a:T = b:T", True, True),
        ("a:T owl:equivalentClass b:T", True, True),
        ("a:T < b:T", True, False),
        ("a:T rdfs:subClassOf b:T", True, False),
        ("a:T > b:T", False, True),
        ("a:T sssom:superClassOf b:T", False, True),
        ("a:T ~ b:T", False, False),
        ("a:T ? b:T", False, False),
        ("a:T oboInOwl:hasDbXref b:T", False, False),
        ("a:T owl:disjointWith b:T", False, False),
        ("a:T = b:T - Not", False, False),
        ("a:T = b:T 0.89", False, False),
        ("a:T = b:T 0.9", True, True),
    ],
)
@pytest.mark.parametrize("triple", ["x:i a {}:T .", "x:i {}:T 1 .", "x:i x:about {}:T ."])
def test_each_relation_is_used_only_in_its_sound_direction(row, forward, backward, triple):
    for own, other, is_sound in (("a", "b", forward), ("b", "a", backward)):
        found, report = translated(triple.format(own), row)
        assert found == quads(triple.format(other if is_sound else own))
        assert (f"https://{own}.example/T" in [kept.term for kept in report.untranslated]) != is_sound


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.frozensets(st.integers(0, 3), min_size=1), min_size=6, max_size=6), st.randoms(), st.sampled_from("ab")
)
def test_true_data_and_true_mappings_give_true_data(extents, random, side):
    members = {f"{'ab'[n // 3]}:C{n}": extent for n, extent in enumerate(extents)}
    pairs = [random.sample([a, b], 2) for a in [*members][:3] for b in [*members][3:]]

    def sign(one, other):
        return "=" if one == other else "<" if one < other else ">" if one > other else "~"

    def facts(*sides):
        return "".join(f"x:i{n} a {cls} ." for cls, extent in members.items() if cls[0] in sides for n in extent)

    found, report = translated(facts(side), *(f"{a} {sign(members[a], members[b])} {b}" for a, b in pairs))
    assert found <= quads(facts("a", "b"))
    assert len(quads(facts(side)) - found) == report.changed
    assert len(quads(facts(side)) & found) == sum(kept.uses for kept in report.untranslated)


@pytest.mark.parametrize(
    ("data", "rows", "options", "expected"),
    [
        ("x:i a a:T .", ["a:T = b:T", "a:T = c:T", "a:T < b:U"], {}, "x:i a b:T, c:T ."),
        ("x:i a a:T .", ["a:T = b:T", "c:T = a:T"], {"to": "c"}, "x:i a c:T ."),
        ("x:i a a:T .", ["a:T < b:T", "a:T < b:U", "a:T > b:V"], {}, "x:i a b:T, b:U ."),
        ("x:i a a:T .", ["a:T = b:T", "b:T = a:T - Not", "a:T < b:U"], {}, "x:i a b:U ."),
        ("x:i a a:T .", ["a:T = b:T 0.6"], {"min_confidence": 0.5}, "x:i a b:T ."),
        ("x:i a a:T, a:U .", ["a:T ~ b:T", "a:U ? b:U"], {"allow": ["close"]}, "x:i a b:T, a:U ."),
        ("x:i a a:T .", ["a:T < b:T"], {"keep_original": True}, "x:i a a:T, b:T ."),
        ("x:i a a:T .", ["a:T = sssom:NoTermFound", "a:U = b:U"], {}, None),
        ("x:i a a:T .", ["a:T = unknown:T", "a:U = b:U"], {}, None),
        ("x:i a a:T .", ["a:T = b:T", "b:T = c:T"], {}, "x:i a b:T ."),
        ("x:i a a:T, b:U .", ["a:T = b:T", "a:U = b:U"], {"to": "subject"}, "x:i a a:T, a:U ."),
        ("a:i x:p x:j . x:j x:p a:i .", ["a:i owl:sameAs b:i"], {}, "b:i x:p x:j . x:j x:p b:i ."),
        ("a:i owl:sameAs b:i .", ["a:i owl:sameAs b:i"], {"to": "b"}, None),
        ('a:K skos:prefLabel "k" . x:L skos:narrower a:K ; owl:disjointWith a:K .', ["a:K < b:K"], {}, None),
        ("x:i x:in a:town .", ["a:town < b:land - - owl_named_individual"], {}, None),
        ("x:i x:p (a:K) .", ["a:K = b:K", "a:K = b:L"], {}, "x:i x:p (b:K) ."),
        ("x:i a:by x:j, 'J' .", ["a:by = b:by - - - owl_data_property"], {}, "x:i a:by x:j ; b:by 'J' ."),
        ("x:i a a:T .", ["a:T = b:T - - owl_class skos_concept"], {}, None),
        ("a:g { x:i a:p '01'^^a:p }", ["a:p = b:p", "a:g = b:g"], {}, "a:g { x:i b:p '01'^^a:p }"),
    ],
)
def test_what_a_triple_becomes(data, rows, options, expected):
    assert translated(data, *rows, **options)[0] == quads(expected or data)


def test_the_report_counts_what_is_left_and_says_why():
    data = "a:i a a:T, a:U, b:V, owl:Thing ; a:p 1, 2 ; a:q a:j ; a:r 3 ; x:s c:K, c:L ."
    rows = ["a:T = b:T", "a:U > b:U", "a:r = b:r 0.7", "c:K < b:K"]
    _, report = translated(data, *rows)
    assert (report.read, report.changed, report.written, report.into) == (10, 2, 10, [SPACES["b"]])
    assert {(kept.term[-1], kept.role, kept.uses, kept.reason) for kept in report.untranslated} == {
        ("U", "class", 1, "only a narrower match"),
        ("p", "property", 2, "no mapping"),
        ("q", "property", 1, "no mapping"),
        ("r", "property", 1, "its match is below --min-confidence"),
        ("s", "property", 2, "no mapping"),
        ("L", "value", 1, "no mapping"),
    }
    assert [(one.term[-1], one.relation) for one in report.replaced] == [("T", "equivalent"), ("K", "broadMatch")]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\t\t\r\n").encode("utf-16"),
        lambda text: "\ufeff" + text.replace("\t", ";").replace("0.95", "0,95").replace("subject_id", "Subject_ID"),
        lambda text: gzip.compress(text.replace("\t", ",").replace("0.95", "95%").encode()),
        lambda text: text.removeprefix(CURIE_MAP).replace("a:", SPACES["a"]).replace("b:", SPACES["b"]),
    ],
)
def test_a_table_may_be_as_a_spreadsheet_saves_it(saved):
    sssom = saved(CURIE_MAP + table("a:T = b:T 0.95", "", "a:p = b:p 0.5"))
    found, _ = translated("<x:i> a a:T ; a:p 1 .", sssom=sssom, prefixes="@prefix a: <https://a.example/> .")
    assert found == quads("<x:i> a b:T ; a:p 1 .")


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.sssom.tsv").write_text(CURIE_MAP + table("a:T = b:T", "a:U = b:U", "a:p < b:p"))
    (tmp_path / "d.ttl").write_text("@prefix a: <https://a.example/> . a:i a a:T ; a:p 1 ; a:q 2 .")
    return tmp_path


def test_the_curie_map_may_be_in_a_file_beside_the_table_and_is_never_guessed(files):
    (files / "m.sssom.tsv").write_text(table("a:T = b:T"))
    with pytest.raises(InputError, match="line 2: 'b:T' is not an IRI, and no curie_map"):
        translate("d.ttl", "m.sssom.tsv", "out.ttl")
    (files / "m.sssom.yml").write_text(CURIE_MAP.replace("#", ""))
    assert translate("d.ttl", "m.sssom.tsv", "out.ttl").into == [SPACES["b"]]


@pytest.mark.parametrize(
    ("data", "output", "options", "cause"),
    [
        ("x:i a a:T, b:U .", "out.ttl", {}, "the direction is not clear"),
        ("x:i a a:T .", "out.ttl", {"to": "c"}, "give subject, object, a, b or a namespace"),
        ("x:i a a:T .", "out.ttl", {"allow": ["narrow"]}, "never replaces"),
        ("x:g { x:i a a:T }", "out.ttl", {}, "cannot hold named graphs"),
        ("x:i a a:T .", "d.ttl", {}, "would overwrite"),
    ],
)
def test_a_refusal_leaves_no_file(files, data, output, options, cause):
    (files / "d.ttl").write_text(PREFIXES + data)
    with pytest.raises(InputError, match=cause):
        translate("d.ttl", "m.sssom.tsv", output, **options)
    assert sorted(path.name for path in files.iterdir()) == ["d.ttl", "m.sssom.tsv"]


def test_a_pipe_larger_than_the_size_limit_is_streamed_with_its_literals_as_they_are(files, monkeypatch):
    monkeypatch.setattr(pieces, "BLOCK", 200)
    monkeypatch.setattr(read_turtle, "_QUADS_IN_A_PIECE", 7)
    values = ['"01"^^xsd:int', '"1.0E0"^^xsd:double', '"x"^^xsd:string', '" é\\n"@fr']
    lines = [f"_:b_n <https://a.example/p> {value} .\n".replace("xsd:", f"<{SPACES['xsd']}") for value in values]
    text = "".join(f"<https://x.example/{n}> <https://x.example/q> _:b_n .\n" for n in range(50))
    text += "".join(line.replace(" .\n", "> .\n") if "^^" in line else line for line in lines)
    os.mkfifo(files / "pipe")
    threading.Thread(target=(files / "pipe").write_text, args=[text.replace("_:b_n", "_:n")], daemon=True).start()
    report = translate("pipe", "m.sssom.tsv", "out.nt.gz", settings=Settings(max_file_size=1000))
    assert gzip.decompress((files / "out.nt.gz").read_bytes()).decode() == text.replace("a.example", "b.example")
    assert (report.read, report.changed) == (54, 4)


def test_the_command_reports_and_fails_when_asked_to_or_when_nothing_applies(files):
    def run(*more):
        return CliRunner().invoke(app, ["translate", "d.ttl", "--mappings", "m.sssom.tsv", "-o", "out.ttl", *more])

    done = run("--report", "r.json")
    assert (done.exit_code, done.stderr.splitlines()) == (
        0,
        [
            "Replaced by a broader term, which says less:",
            "  a:p (property, 1 use): b:p",
            "Not translated, and kept as they were:",
            "  a:q (property, 1 use): no mapping",
            "Translated 2 of 3 triples into https://b.example/, and 1 term is left.",
            "Wrote 3 triples to out.ttl.",
        ],
    )
    assert json.loads((files / "r.json").read_text())["untranslated"][0]["term"] == "https://a.example/q"
    assert (run("-q").stderr, run("--strict").exit_code) == ("", 1)
    (files / "d.ttl").write_text(PREFIXES + "x:i a x:T .")
    assert run().exit_code == 1
