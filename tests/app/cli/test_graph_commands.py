import io
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from owlsmith.adapters.store_file import open_store
from owlsmith.app import cli
from owlsmith.core.rdf.parse import parse_quads

EXAMPLES = Path(__file__).parents[3] / "examples/graph"
SOURCE = ("--source", "https://example.org/hr")
EX = "@prefix ex: <https://example.org/company/> ."


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def graph(tmp_path, monkeypatch, capfd):
    """Runs `owlsmith graph ...` in a folder with the examples, and s.db made from company.ttl."""
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OWLSMITH_DEBUG", "1")
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)

    def graph(*arguments):
        monkeypatch.setattr(sys, "argv", ["owlsmith", "graph", *arguments])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return Ran(ended.value.code, *capfd.readouterr())

    assert graph("add", "s.db", "company.ttl", *SOURCE, "--offline").code == 0
    return graph


def quads(path):
    return set(parse_quads(Path(path).read_bytes(), path).quads)


def test_help_loads_no_heavy_library():
    script = (
        "import sys, owlsmith.app.cli; print({'pyoxigraph', 'pydantic', 'langchain_core', 'mcp'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("claim", "verdict", "code"),
    [
        (("<https://example.org/company/ada>", "rdf:type", "ex:Person"), "grounded", 0),
        (("ex:ada", "ex:age", '"37"^^<http://www.w3.org/2001/XMLSchema#integer>'), "contradicted", 1),
        (("ex:ada", "ex:hobby", '"golf"'), "unknown", 1),
    ],
)
def test_check_prints_the_verdict_and_its_proof(graph, claim, verdict, code):
    ran = graph("check", "s.db", *claim, "--json")
    assert (ran.code, ran.json["verdict"]) == (code, verdict)
    assert (SOURCE[1] in json.dumps(ran.json["proof"])) == (verdict != "unknown")
    assert graph("check", "s.db", *claim).out.startswith(verdict)


def test_why_shows_rules_and_who_asserted(graph):
    assert graph("assert", "s.db", "ex:cy", "ex:worksFor", "ex:globex", *SOURCE).code == 0
    ran = graph("why", "s.db", "ex:cy", "a", "ex:Employee")
    assert "RDFS-DOMAIN" in ran.out
    assert "ex:cy ex:worksFor ex:globex  (asserted by a person" in ran.out
    assert graph("why", "s.db", "ex:cy", "a", "ex:Contractor").code == 1


def test_a_refused_file_changes_nothing_and_validate_foresees_it(graph):
    Path("bad.ttl").write_text(f"{EX} ex:new a ex:Person . ex:ada ex:age 50 .")
    before = Path("s.db").read_bytes()
    refused, foreseen = graph("add", "s.db", "bad.ttl", *SOURCE), graph("validate", "s.db", "bad.ttl", "--json")
    assert (refused.code, foreseen.code, graph("validate", "s.db").code) == (1, 1, 0)
    assert foreseen.json["problems"][0] in refused.err
    assert Path("s.db").read_bytes() == before


def test_validate_finds_what_only_the_reasoner_sees(graph, monkeypatch):
    assert graph("assert", "s.db", "ex:likes", "a", "owl:IrreflexiveProperty", *SOURCE).code == 0
    assert graph("assert", "s.db", "ex:bo", "ex:likes", "ex:bo", *SOURCE).code == 0
    ran = graph("validate", "s.db")
    assert ran.code == 1 and "cannot all be true" in ran.out and "ex:bo ex:likes ex:bo" in ran.out
    monkeypatch.setenv("OWLSMITH_REASONER_TIMEOUT", "1e-9")
    ran = graph("validate", "s.db")
    assert ran.code == 1 and ran.out.startswith("Not fully checked")
    assert graph("validate", "s.db", "--allow-unchecked").code == 0


def test_query_takes_text_a_file_or_the_input(graph, monkeypatch):
    query = "SELECT ?s ?age { ?s ex:age ?age } ORDER BY ?age"
    cut = graph("query", "s.db", query, "--max-rows", "1")
    assert (cut.out, "cut after 1" in cut.err) == ('?s\t?age\nex:bo\t"9"^^xsd:int\n', True)
    Path("q.rq").write_text(query)
    assert len(graph("query", "s.db", "--file", "q.rq", "--json").json["rows"]) == 2
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"ASK { ex:bo a ex:Person }")))
    assert graph("query", "s.db", "--file", "-").out == "true\n"


def test_lookup_link_and_review_print_text_or_json(graph):
    assert "ex:worksFor  functional property" in graph("lookup", "s.db", "employer").out
    assert graph("lookup", "s.db", "age", "--json").json[0]["kind"] == "property"
    assert "same as: ex:acmeCorp" in graph("link", "s.db", "acme").out
    assert graph("link", "s.db", "nobody", "--json").json == []
    assert "Unused:\n  ex:Contractor" in graph("review", "s.db").out
    assert graph("review", "s.db", "--json").json["undeclared"] == ["<https://example.org/company/hobby>"]


def test_induced_shapes_bind_only_once_adopted(graph):
    Path("nameless.ttl").write_text(f"{EX} ex:cy ex:worksFor ex:acme .")
    assert graph("induce", "s.db", "-o", "shapes.jsonld", "--class", "ex:Employee").code == 0
    assert graph("validate", "s.db", "nameless.ttl").code == 0
    assert graph("adopt", "s.db", "shapes.jsonld").code == 0
    assert graph("add", "s.db", "nameless.ttl", *SOURCE).code == 1
    assert "sh:targetClass ex:Employee" in graph("export", "s.db", "--shapes").out


def test_a_shape_that_the_data_fails_is_rejected(graph):
    graph("assert", "s.db", "ex:cy", "a", "ex:Employee", *SOURCE)
    ran = graph("adopt", "s.db", "company-shapes.ttl")
    assert (ran.code, "Rejected ex:EmployeeShape" in ran.out) == (1, True)


def test_rules_are_added_listed_and_cited(graph):
    assert graph("rules", "s.db", "colleagues.rq", "--json").json == {"rules": ["colleagues@1"], "inferred": 2}
    assert "RULE colleagues VERSION 1" in graph("rules", "s.db").out
    assert graph("why", "s.db", "ex:ada", "ex:colleague", "ex:bo", "--json").json["rule"] == "colleagues@1"


def test_a_queued_proposal_waits_for_a_decision(graph):
    graph("propose", "s.db", "GBX", "ex:globex", *SOURCE, "--queue", "--reason", "ticker")
    assert "reason: ticker" in graph("proposals", "s.db").out
    (item,) = graph("proposals", "s.db", "--json").json
    assert graph("link", "s.db", "GBX").out == ""
    assert graph("decide", "s.db", item["id"], "approve").code == 0
    assert "ex:globex" in graph("link", "s.db", "GBX").out
    assert (graph("proposals", "s.db").out, "approved" in graph("proposals", "s.db", "--all").out) == ("", True)


@pytest.mark.parametrize("name", ["out.jsonld", "out.nq", "out.trig.gz"])
def test_named_graphs_and_spellings_survive_a_round_trip(graph, name):
    Path("more.trig").write_text(f"{EX} ex:g {{ ex:bo ex:height 1.80 }} ex:bo ex:hobby 'go' .")
    graph("add", "s.db", "more.trig", *SOURCE)
    assert graph("export", "s.db", "-o", name).code == graph("add", "copy.db", name, *SOURCE).code == 0
    with open_store("copy.db") as copy:
        assert {fact.quad for fact in copy.facts()} == quads("company.ttl") | quads("more.trig")


def test_export_loses_graph_names_only_when_told_to(graph):
    graph("assert", "s.db", "ex:bo", "ex:hobby", "go", *SOURCE, "--graph", "ex:g")
    assert "--merge" in graph("export", "s.db", "-o", "out.ttl").err
    assert graph("export", "s.db", "-o", "out.ttl", "--merge", "--graph", "ex:g").code == 0
    assert [quad[2:] for quad in quads("out.ttl")] == [('"go"', None)]
    graph("export", "s.db", "-o", "all.nq", "--inferred")
    assert len(quads("all.nq")) == graph("review", "s.db", "--json").json["closure"]


def test_a_json_ld_context_beside_the_file_is_read(graph):
    Path("terms.jsonld").write_text('{"@context": {"@vocab": "https://example.org/company/"}}')
    Path("data.jsonld").write_text(
        '{"@context": "terms.jsonld", "@id": "https://example.org/company/bo", "hobby": "go"}'
    )
    graph("add", "s.db", "data.jsonld", *SOURCE, "--offline")
    assert graph("check", "s.db", "ex:bo", "ex:hobby", "go").code == 0


def test_migration_makes_a_new_store_and_leaves_the_old(graph):
    before = Path("s.db").read_bytes()
    assert graph("migrate", "s.db", "company-v2.toml", "-o", "new.db", "--report", "report.json").code == 0
    assert json.loads(Path("report.json").read_text())["status"] == "migrated"
    assert graph("check", "new.db", "ex:ada", "ex:employedBy", "ex:acme").code == 0
    assert Path("s.db").read_bytes() == before
    graph("assert", "s.db", "ex:cy", "a", "ex:Employee", *SOURCE)
    aborted = graph("migrate", "s.db", "company-v2.toml", "-o", "other.db", "--json")
    assert (aborted.code, aborted.json["status"], Path("other.db").exists()) == (1, "aborted", False)


@pytest.mark.parametrize(
    "line",
    [
        "check typo.db ex:a ex:b ex:c",
        "why typo.db ex:a ex:b ex:c",
        "assert typo.db urn:a urn:b c --source urn:s",
        "query typo.db ASK{}",
        "review typo.db",
        "rules typo.db colleagues.rq",
        "propose typo.db a urn:a --source urn:s",
        "decide typo.db 1 approve",
        "export typo.db -o out.ttl",
        "migrate typo.db company-v2.toml -o new.db",
        "add new.db missing.ttl --source urn:s",
        "add new.db colleagues.rq --source urn:s",
        "add new.db company.ttl --source nonsense",
        "add new.db company.ttl",
        "add company-shapes.ttl company.ttl --source urn:s",
        "adopt new.db company.ttl",
        "export store.ttl -o store.ttl",
        "induce store.ttl -o ./store.ttl",
        "export s.db -o out.txt",
        "export s.db --graph ex:none",
        "migrate s.db company-v2.toml -o s.db",
        "migrate s.db company-v2.toml -o new.db --report company-v2.toml",
        "migrate s.db company-v2.toml -o new.db --report new.db",
        "check s.db ada ex:b ex:c",
        "query s.db",
        "query s.db SELECT",
        "query s.db ASK{} --timeout 0",
        "decide s.db 1 approve",
        "remote not-a-url ASK{}",
    ],
)
def test_bad_input_exits_with_2_and_touches_no_file(graph, line):
    shutil.copy("s.db", "store.ttl")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    ran = graph(*line.split())
    assert (ran.code, "error" in ran.err.lower()) == (2, True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_report_never_replaces_another_store(graph):
    shutil.copy("s.db", "other.db")
    ran = graph("migrate", "s.db", "company-v2.toml", "-o", "new.db", "--report", "other.db")
    assert (ran.code, Path("new.db").exists()) == (2, False)
    assert Path("other.db").read_bytes() == Path("s.db").read_bytes()


@pytest.mark.parametrize(
    ("command", "note"),
    [
        (("check", "s.db", "ex:ada", "a", "ex:Persn"), "ex:Persn is not in the graph. Did you mean ex:Person?"),
        (("why", "s.db", "ex:Ada", "a", "ex:Person"), "ex:Ada is not in the graph. Did you mean ex:ada?"),
        (("query", "s.db", "ASK { ?s ^schema:age ?o }"), "schema:age is not in the graph. Did you mean ex:age?"),
        (("assert", "s.db", "ex:bo", "ex:worksfor", "ex:globex", *SOURCE), "which already has ex:worksFor"),
        (("add", "company.ttl", "s.db", *SOURCE), "s.db: is a store. Give the store first"),
        (("adopt", "company-shapes.ttl", "s.db"), "s.db: is a store. Give the store first"),
        (("query", "s.db", "colleagues.rq"), "Put --file before it"),
        (("add", "s.db", "company-shapes.ttl", *SOURCE), "use `graph adopt`"),
        (("validate", "s.db", "company-shapes.ttl"), "use `graph adopt`"),
        (("add", "s.db", "company.ttl", *SOURCE, "--prefix", "o=<urn:o:>"), "without brackets"),
    ],
)
def test_a_likely_mistake_is_pointed_out(graph, command, note):
    assert note in graph(*command).err


@pytest.mark.parametrize(
    "command",
    [
        ("check", "s.db", "ex:globex", "ex:hobby", "golf"),
        ("query", "s.db", 'ASK { ?s ex:age "1"^^xsd:byte FILTER(xsd:long(?s)) }'),
        ("assert", "s.db", "ex:cy", "ex:motto", "Onward", *SOURCE),
        ("add", "s.db", "company.ttl", *SOURCE),
    ],
)
def test_what_is_only_new_or_missing_gets_no_note(graph, command):
    assert graph(*command).err == ""


def test_a_namespace_whose_prefix_is_taken_can_be_given_another(graph):
    Path("other.ttl").write_text("@prefix ex: <urn:other:> . ex:a ex:b ex:c .")
    assert "ex: stays <https://example.org/company/>" in graph("add", "s.db", "other.ttl", *SOURCE).err
    assert graph("add", "s.db", "other.ttl", *SOURCE, "--prefix", "o=urn:other:").err == ""
    assert graph("check", "s.db", "o:a", "o:b", "o:c").code == 0


def test_rules_use_the_prefixes_of_the_store_and_stay_the_same_as_it_gains_more(graph):
    Path("adult.rq").write_text("CONSTRUCT { ?a a ex:Adult } WHERE { ?a ex:age ?n FILTER(?n >= 18) }")
    assert graph("rules", "s.db", "adult.rq", "--json").json["inferred"] == 1
    graph("rules", "s.db", "colleagues.rq")
    graph("add", "s.db", "company.ttl", *SOURCE, "--prefix", "x=urn:x:", "--prefix", "=urn:y:")
    Path("listed.rq").write_text(graph("rules", "s.db").out)
    assert [graph("rules", "s.db", file).code for file in ("adult.rq", "colleagues.rq", "listed.rq")] == [0, 0, 0]


def test_rules_are_not_fetched_offline(graph, monkeypatch):
    offline = []
    monkeypatch.delenv("OWLSMITH_OFFLINE", raising=False)
    monkeypatch.setattr(
        "owlsmith.app.cli.graph.changes.load_rules", lambda _, settings, __: offline.append(settings.offline) or []
    )
    graph("rules", "s.db", "colleagues.rq", "--offline")
    graph("rules", "s.db", "colleagues.rq")
    assert offline == [True, False]


def test_a_refusal_shows_the_commands_that_correct_the_old_fact(graph):
    refused = graph("assert", "s.db", "ex:ada", "ex:age", "37", *SOURCE)
    assert refused.code == 1 and "repeat this with --replace" in refused.err
    command = shlex.split(refused.err.splitlines()[-1].replace("--source IRI", "--source urn:fix"))
    assert graph(*command[command.index("retract") :]).out.startswith("Committed: 0. Retracted: 1.")
    assert "retracted in revision 2" in graph("check", "s.db", "ex:ada", "ex:age", "036").err
    assert graph("assert", "s.db", "ex:ada", "ex:age", "37", *SOURCE).code == 0


def test_corrections_show_in_the_history_and_can_be_undone(graph):
    before = Path("s.db").read_bytes()
    replace = ("assert", "s.db", "ex:ada", "ex:age", "37", "--replace", "--source", "urn:fix", "--reason", "A birthday")
    assert "dry run" in graph(*replace, "--dry-run").err and Path("s.db").read_bytes() == before
    assert graph(*replace).code == graph("undo", "s.db").code == 0
    assert graph("history", "s.db", "ex:ada", "ex:age", "37").out.splitlines() == [
        "3: retracted 1 fact (undo of 2 by a person, source <urn:owlsmith:command-line>)",
        '    - ex:ada ex:age "37"^^xsd:int  (by a person, source <urn:fix>)',
        "2: asserted 1 fact (replace by a person, source <urn:fix>: A birthday), undone by 3",
        '    + ex:ada ex:age "37"^^xsd:int  (by a person, source <urn:fix>)',
    ]
    assert [entry["asserted_count"] for entry in graph("history", "s.db", "--json").json] == [1, 1, 31]
    assert (graph("undo", "s.db", "2").code, graph("undo", "s.db", "9").code) == (1, 2)
    Path("company.ttl").write_text(Path("company.ttl").read_text().replace("036", "38"))
    assert "--replace" in graph("add", "s.db", "company.ttl", *SOURCE).err
    assert graph("add", "s.db", "company.ttl", *SOURCE, "--replace").out.startswith("Committed: 1. Retracted: 1.")


@pytest.mark.parametrize("chosen", [["ex:EmployeeShape"], ["--shapes", "company-shapes.ttl"], ["--all-shapes"]])
def test_adopted_shapes_can_be_withdrawn(graph, chosen):
    hire = ("assert", "s.db", "ex:cy", "ex:worksFor", "ex:acme", *SOURCE)
    graph("adopt", "s.db", "company-shapes.ttl")
    assert graph(*hire).code == 1
    assert "withdrew ex:EmployeeShape" in graph("withdraw", "s.db", *chosen).out
    assert graph(*hire).code == 0 and "sh:" not in graph("export", "s.db", "--shapes").out


@pytest.mark.parametrize("file", ["all.json", "all.trig", "all.nq", "all.jsonld"])
def test_an_export_with_sources_and_shapes_imports_back_the_same(graph, file):
    odd = '"a"^^<http://www.w3.org/2001/XMLSchema#string>, 01, <urn:owlsmith:blank:x>'
    Path("more.trig").write_text(f"{EX} ex:g {{ ex:ada ex:desk [ ex:note {odd} ] }} _:g {{ ex:bo ex:hobby 'chess' }}")
    graph("add", "s.db", "more.trig", "--source", "urn:more")
    graph("adopt", "s.db", "company-shapes.ttl")
    graph("rules", "s.db", "colleagues.rq")
    graph("propose", "s.db", "GBX", "ex:globex", "--queue", *SOURCE)
    graph("assert", "s.db", "ex:ada", "ex:age", "37", "--replace", "--source", "urn:fix")
    assert graph("export", "s.db", "--all", "-o", file).code == graph("import", "new.db", file).code == 0
    with open_store("s.db") as old, open_store("new.db") as new:
        for part in ("facts", "shapes", "rules", "prefixes", "typed_strings", "notes"):
            assert sorted(map(str, new.export_state()[part])) == sorted(map(str, old.export_state()[part]))
        assert set(new.closure) == set(old.closure)
        assert (new.history() == old.history()) == (file == "all.json")
    assert "already exists" in graph("import", "new.db", file).err
    assert graph("import", "other.db", "company.ttl").code == 2 and not Path("other.db").exists()


def test_construct_prints_turtle(graph):
    made = graph("query", "s.db", "CONSTRUCT { ?firm ex:employs ?who } { ?who ex:worksFor ?firm }")
    assert len(parse_quads(made.out, "out.ttl").quads) == 2
    assert len(graph("query", "s.db", "DESCRIBE ex:globex", "--json").json["triples"]) == 2


def test_a_proof_shows_a_restriction_in_words(graph):
    owl = "@prefix owl: <http://www.w3.org/2002/07/owl#> . _:r owl:equivalentClass ex:Staff, ex:Employee ."
    Path("staff.ttl").write_text(
        f"{EX} {owl} _:r a owl:Restriction ; owl:onProperty ex:worksFor ; owl:hasValue ex:acme ."
    )
    graph("add", "s.db", "staff.ttl", *SOURCE)
    for command in ("why", "check"):
        proof = graph(command, "s.db", "ex:ada", "a", "ex:Staff").out
        assert "OWL-EQUIV-CLASS" in proof and "_:" not in proof
