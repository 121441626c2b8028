import pytest

from owlsmith.adapters.loading.query_files import load_queries
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings

PREFIXES = {"ex": "urn:ex:"}
CLEAN = 'SELECT ?s { ?s ex:name "Zoë" }'


def load(*sources, **settings):
    return load_queries(sources, PREFIXES, Settings(**settings))


def inline(content, name="q.rq"):
    return {"name": name, "content": content}


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("q.rq", CLEAN.encode("utf-8-sig")),
        ("q.rq", CLEAN.replace(" {", "\r\n{").encode("utf-16")),
        ("q.rq", CLEAN.replace(" ?s {", "\xa0?s\xa0{").encode()),
        ("q.sparql", f"# Who is Zoë? SELECT\nPREFIX ex: <urn:ex:>\n{CLEAN} ;\n".encode()),
        ("q.rq", CLEAN.replace(" {", " FROM <file:///data.ttl> FROM NAMED ex:g WHERE {").encode()),
        ("q.txt", CLEAN.encode()),
        ("q.md", f"# Questions\n\nWho is Zoë?\n\n```sparql\n{CLEAN}\n```\n".encode()),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name, saved):
    (tmp_path / name).write_bytes(saved)
    (query,) = load(tmp_path / name).queries
    assert (query.name, query.tree) == ("q", load(inline(CLEAN)).queries[0].tree)


def test_the_queries_of_one_file_share_its_prefixes():
    content = "PREFIX a: <urn:a:>\nSELECT * { { SELECT ?s { ?s a:p 1 } } } LIMIT 2\n-----\n# next\nASK { ?s a:q 1 }"
    first, second = load(inline(content)).queries
    assert (first.name, first.tree.limit, second.name, second.prefixes) == ("q-1", 2, "q-2", {"a": "urn:a:"})


def test_a_folder_is_read_in_depth_and_each_name_is_its_own(tmp_path):
    for name in ("a.rq", "A.sparql", "sub/a.rq", ".git/b.rq", "._a.rq"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(CLEAN, encoding="utf-8")
    (tmp_path / "README.md").write_text("What are these?")
    loaded = load(tmp_path, tmp_path / "a.rq", inline(CLEAN, "../../a.rq"))
    assert [query.name for query in loaded.queries] == ["A", "a-2", "sub-a", "a-3"]
    assert loaded.skipped == [str(tmp_path / "README.md")]


def test_questions_lose_their_numbers_and_bullets():
    content = "# Shop\n\nThese are for the review.\n\n1. Who buys?\n- List the orders\nCQ3: Which sell?\nSelect what?\n"
    questions = [query.question for query in load(inline(content, "cq.md")).queries]
    assert questions == ["Who buys?", "List the orders", "Which sell?", "Select what?"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ASK {}\n\nSELECT ?s {\n ?s ex:p }", "q.rq, line 4: expected an object"),
        ("SELECT * { ?s no:p ?o }", "the prefix no: is not declared"),
        ("SELECT * {\nSERVICE <urn:ex:elsewhere> { ?s ?p ?o } }", "line 2: SERVICE would reach the network"),
        ("CONSTRUCT WHERE { ?s ?p ?o }", "Give SELECT or ASK"),
        ("DELETE WHERE { ?s ?p ?o }", "is an update"),
        ("# to do\n", "holds no query"),
        ("ASK { FILTER(" + "(" * 2000 + "1" + ")" * 2000 + ") }", "nested too deeply"),
        ("ASK { FILTER(" + "+".join("1" * 3000) + ") }", "nested too deeply"),
        ("ASK {" + " ?s ex:p ?o ." * 5000 + "}", "more than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_query_is_refused_with_its_place(content, message):
    with pytest.raises(InputError, match=message):
        load(inline(content))


def test_a_folder_needs_queries_and_the_right_to_read_local_files(tmp_path):
    with pytest.raises(InputError, match=r"has no \.rq"):
        load(tmp_path)
    with pytest.raises(InputError, match="local files may not be read"):
        load(tmp_path, allow_local_files=False)
