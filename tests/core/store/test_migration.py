import json

import pytest

from owlsmith.core.errors import InputError
from owlsmith.core.graph.results import Results
from owlsmith.core.graph.sparql import select
from owlsmith.core.store.migration import migrate, read_spec

DATA = """
:Staff rdfs:subClassOf :Person, [ owl:onProperty :boss ; owl:minCardinality 1 ],
    [ owl:onProperty :boss ; owl:maxCardinality 1 ] .
:Intern rdfs:subClassOf :Staff, :Person .
:hr { :ada a :Staff ; :boss :bo ; :fax "1" ; :code "07"^^:Code ; :note "boss" }
"""
SHAPES = """
:S sh:targetClass :Staff ; sh:property [ sh:path :boss ; sh:maxCount 1 ] ;
    sh:sparql [ sh:select "SELECT $this { $this :boss $this }" ] .
:Faxed sh:targetSubjectsOf :fax ; sh:property [ sh:path :fax ; sh:maxCount 1 ] .
"""
HEAD = 'from = "v3"\nto = "v4"\nsource = "https://example.org/v4"\n'
RENAMES = '[renames]\n":Staff" = ":Employee"\n":boss" = ":manager"\n":Code" = ":Id"\n'


@pytest.fixture
def old(ttl):
    store = ttl.store(DATA, SHAPES, [ttl.rule("CONSTRUCT { ?b a :Boss } { ?a :boss ?b }")])
    store.notes.put("queue", "1", "pending")
    return store


def run(store, text, answer=None, **options):
    def fixed(*_):
        return answer

    return migrate(store, read_spec(HEAD + text, "v4.toml", store.prefixes), fixed, **options)


def test_a_migration_rebuilds_the_store_and_leaves_the_old_one_untouched(old, ttl, everything):
    before = everything(old)
    spec = f"""added = ":Employee rdfs:subClassOf :Agent ."
removed = ":Staff rdfs:subClassOf :Person ."
{RENAMES}
[[battery]]
ask = "SELECT * {{ ?x a :Boss }}"
max_rows = 1
[[battery]]
ask = "ASK {{ GRAPH <urn:owlsmith:ontology:v4> {{ :Employee ?p :Agent }} }}"
when = "after"
[[battery]]
ask = "SELECT * {{ :ada a :Person }}"
max_rows = 0
when = "after"
"""
    report, new = migrate(old, read_spec(HEAD + spec, "v4.toml", old.prefixes), select)
    assert (report.status, report.added, report.removed, report.rewritten) == ("migrated", 1, 1, 8)
    assert ([outcome.rows for outcome in report.before], [outcome.rows for outcome in report.after]) == ([1], [1, 1, 0])
    assert {":ada rdf:type :Agent", ':ada :code "07"^^:Id', ':ada :note "boss"'} <= ttl.short(new.closure)
    assert new.why(*ttl.triple(":ada :manager :bo")).sources == old.why(*ttl.triple(":ada :boss :bo")).sources
    assert [fact.source for fact in new.match(graph=report.graph)] == ["<https://example.org/v4>"]
    assert new.notes.items("queue") == [("1", "pending")]
    assert json.loads(json.dumps(report.as_dict()))["after"][0]["passed"]
    assert everything(old) == before


def test_shapes_and_rules_follow_the_renames(old, ttl):
    report, new = run(old, RENAMES)
    assert len(new.validate(ttl.facts(":ada :manager :ada ."))) == 2
    assert new.why(*ttl.triple(":bo a :Boss")).rule == "r@1-v4"
    assert report.warnings == ["The rule r@1 uses a renamed term, and is now r@1-v4."]


def test_shapes_and_rules_can_be_replaced_and_dropped(old, ttl):
    _, new = run(
        old,
        '''drop_shapes = [":Faxed"]
shapes = ":S sh:targetClass :Staff ; sh:property [ sh:path :boss ; sh:maxCount 2 ] ."
rules = """RULE r VERSION 2\nCONSTRUCT { ?b a :Lead } { ?a :boss ?b }"""''',
    )
    assert len(new.shapes) == 4
    assert new.validate(ttl.facts(":ada :boss :cy ; :fax '2' .")) == []
    assert ttl.short(new.match(ttl.prefixes.expand(":bo"))) == {":bo rdf:type :Lead"}
    _, bare = run(old, 'drop_shapes = "all"\ndrop_rules = ["r"]')
    assert (len(bare.shapes), bare.rules) == (0, ())


def test_a_restriction_is_removed_only_if_it_is_spelt_out_in_full(old, ttl):
    report, new = run(old, 'removed = ":Staff rdfs:subClassOf [ owl:onProperty :boss ; owl:minCardinality 1 ] ."')
    assert (report.removed, report.warnings) == (3, [])
    assert "owl:minCardinality" not in map(ttl.prefixes.shorten, new.closure.all_predicates())
    report, _ = run(old, 'removed = ":Staff rdfs:subClassOf [ owl:onProperty :boss ] ."')
    assert report.removed == 0
    assert report.warnings == [
        ":Staff rdfs:subClassOf [...] is to be removed, but the store has no such asserted fact."
    ]


def test_the_report_warns_of_deprecations_and_of_edits_without_effect(old, ttl):
    report, new = run(
        old,
        """removed = ":Intern rdfs:subClassOf :Person ."
renames = { ":Typo" = ":Other" }
deprecations = [{ term = ":fax", reason = "nobody has one" }, { term = ":note", replacement = "rdfs:comment" }]""",
    )
    assert report.warnings == [
        ":Typo is to be renamed, but no fact uses it.",
        ":fax is deprecated (nobody has one), and is still used in 1 fact.",
        ":note is deprecated, and was replaced by rdfs:comment in 1 fact.",
        ":Intern rdfs:subClassOf :Person was removed, but still follows by RDFS-SUB-TRANS.",
    ]
    assert {':ada :fax "1"', ':ada rdfs:comment "boss"'} <= ttl.short(new.closure)


def test_the_version_graph_can_be_named_or_left_out_and_earlier_ones_stay(old):
    _, first = run(old, 'added = ":A a owl:Class ."')
    _, second = run(first, 'added = ":B a owl:Class ."\ngraph = "urn:mine"')
    _, third = run(second, 'added = ":C a owl:Class ."\ngraph = false')
    assert third.graphs[1:] == ["<urn:owlsmith:ontology:v4>", "<urn:mine>"]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ('shapes = ":T sh:targetClass :Person ; sh:nodeKind sh:Literal ."', ":ada: "),
        ('added = ":fax a owl:FunctionalProperty ."\nrenames = { ":note" = ":fax" }', ":fax is functional"),
        ('drop_shapes = [":Nope"]', "no shape :Nope"),
        ('drop_rules = ["nope"]', "no rule nope"),
        ('rules = """RULE r VERSION 1\nCONSTRUCT WHERE { ?a :boss ?b }"""', "Give it a new one"),
    ],
)
def test_an_invalid_result_fails_and_gives_no_store(old, text, error):
    report, new = run(old, text, keep_failed=True)
    assert (report.status, new) == ("failed", None)
    assert error in "\n".join(report.lines())


def test_a_failing_battery_aborts_before_and_fails_after(old):
    check = '[[battery]]\nreason = "all have a boss"\nshapes = "[] sh:targetNode :ada ; sh:path :{} ; sh:minCount 1 ."'
    report, new = run(old, RENAMES + check.format("manager"), keep_failed=True)
    assert (report.status, report.rewritten, report.after, new) == ("aborted", 0, [], None)
    report, new = run(old, RENAMES + check.format("boss"))
    assert (report.status, report.before[0].passed, new) == ("failed", True, None)
    assert report.errors[0].startswith("battery[1] (all have a boss) fails after the migration. :ada: :boss needs")
    assert run(old, RENAMES + check.format("boss"), keep_failed=True).store is not None


@pytest.mark.parametrize(
    ("limits", "answer", "passes"),
    [
        ("", 0, False),
        ("", 7, True),
        ("max_rows = 0", 0, True),
        ("max_rows = 0", Results(boolean=True), False),
        ("min_rows = 2\nmax_rows = 3", 4, False),
        ("min_rows = 3", Results(rows=({}, {}), truncated=True), True),
        ("min_rows = 4", Results(rows=({}, {}), truncated=True), False),
        ("max_rows = 9", Results(rows=({}, {}), truncated=True), False),
    ],
)
def test_row_counts_must_be_known_to_lie_in_range(old, limits, answer, passes):
    report, _ = run(old, f'[[battery]]\nask = "a query"\n{limits}', answer)
    assert report.before[0].passed == passes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "rename = {}", "rename is not a known key. The keys there are format, from, to"),
        (HEAD + "[[battery]]\nask = 'q'\nadded = ''", r"battery\[1\].added is not a known key.*belongs to it"),
        ('from = "a"', "to is missing"),
        ("from = ", "not valid TOML"),
        (HEAD + "format = 2", "Upgrade owlsmith"),
        ('from = 1\nto = 2\nadded = "<urn:a> a <urn:B> ."', "needs a source"),
        (HEAD + 'added = """\n<urn:a> a <urn:B> .\n<urn:a> a ."""', r"\(added\), line 2"),
        (HEAD + 'added = { file = "a.ttl" }', "no files can be read here"),
        (HEAD + 'renames = { "no:a" = "urn:b" }', "known prefix"),
        (HEAD + 'renames = { "urn:a" = "urn:b" }\ndeprecations = [{ term = "<urn:a>" }]', "twice"),
        (HEAD + "[[battery]]\nreason = 'r'", "needs a query"),
        (HEAD + "[[battery]]\nask = 'q'\nmin_rows = 2\nmax_rows = 1", "can never pass"),
        (HEAD + "[prefixes]\nex = 'not an IRI'", "'ex' cannot be a prefix for"),
    ],
)
def test_a_faulty_spec_is_refused(text, message):
    with pytest.raises(InputError, match=f"^v4.toml.*({message})"):
        read_spec(text, "v4.toml")


def test_a_spec_names_files_to_read(old, ttl):
    files = {"new.ttl": ":A rdfs:subClassOf [] .", "mutual.rq": "CONSTRUCT { ?b :knows ?a } { ?a :boss ?b }"}
    lines = 'added = [{ file = "new.ttl" }, "ex:B rdfs:subClassOf [] ."]\nrules = { file = "mutual.rq" }'
    text = f'{HEAD}{lines}\n[prefixes]\nex = "urn:ex:"'
    spec = read_spec(text, "v4.toml", read=lambda name: (ttl.head + files[name]).encode())
    report, new = migrate(old, spec, select)
    assert len({fact.object for fact in new.match(graph=report.graph)}) == 2
    assert new.why(*ttl.triple(":bo :knows :ada")).rule == "mutual@1"
    assert new.prefixes.expand("ex:B") == "<urn:ex:B>"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'{RENAMES}added = ":a :b :c ."', r"added is below \[renames\]"),
        ('[prefixes]\nremoved = ":a :b :c ."', r"removed is below \[prefixes\]"),
        ('[battery]\nask = "ASK {}"', r"\[\[battery\]\]"),
        ('added = "new.ttl"', 'write { file = "new.ttl" }'),
    ],
)
def test_a_typo_in_the_toml_is_explained(old, text, message):
    with pytest.raises(InputError, match=message):
        run(old, text)


def test_one_shape_to_drop_needs_no_list(old):
    assert read_spec(f'{HEAD}drop_shapes = ":S"', "v4.toml", old.prefixes).drop_shapes == [old.prefixes.expand(":S")]


def test_a_rules_file_may_use_the_prefixes_of_the_store(old):
    rule = b"CONSTRUCT { ?a a :Faxer } WHERE { ?a :fax ?b }"
    spec = read_spec(HEAD + 'rules = { file = "faxer.rq" }', "v4.toml", old.prefixes, lambda _: rule)
    assert "faxer@1" in [rule.tag for rule in migrate(old, spec, select).store.rules]


@pytest.mark.parametrize(("path", "warned"), [(":boss", True), (":boss|:manager", False)])
def test_a_check_that_a_rename_makes_vacuous_is_warned_of(old, path, warned):
    report, _ = run(old, f'{RENAMES}[[battery]]\nask = "ASK {{ ?a {path} ?a }}"\nmax_rows = 0', 0)
    assert report.status == "migrated"
    assert any("still asks for :boss, which is now :manager" in line for line in report.warnings) == warned
