import gzip
import json

import pytest

from owlsmith.adapters.lookups import describe_provider, providers, register_search_provider, search_provider
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings

RECORDS = [{"title": "Café", "text": "A heart, and a valve."}, {"title": "Heart valves", "text": "They open."}]
CSV = 'title,text\nCafé,"A heart, and a valve."\nHeart valves,They open.\n'
LINES = "\n".join(map(json.dumps, RECORDS))


def dataset(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return search_provider("dataset", Settings(lookups={"dataset_file": folder / name}))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", '\ufeffTitle; Text \r\nCafé;A heart, and a valve.\r\n;\r\n"Heart valves";They open.;\r\n\r\n'),
        ("a.tsv", "title\ttext\r\nCafé\tA heart, and a valve.\r\nHeart valves\tThey open.".encode("utf-16")),
        ("a.csv", f"Title,Notes on hearts\n\n```csv\n{CSV}\n```\n"),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.json", json.dumps(RECORDS, indent=2)),
        ("a.json", LINES),
        ("a.jsonl", f"\ufeff{LINES}\n\n"),
    ],
    ids=range(8),
)
def test_a_corpus_reads_the_same_however_it_was_saved(tmp_path, name, content):
    corpus = dataset(tmp_path, name, content)
    assert [(it.id, it.label, it.description) for it in corpus.search("heart valve")] == [
        ("urn:dataset:2", "Heart valves", "They open."),
        ("urn:dataset:1", "Café", "A heart, and a valve."),
    ]
    assert corpus.size() == 2


def test_counts_are_of_documents_with_whole_phrases(tmp_path):
    corpus = dataset(tmp_path, "a.txt", "Heart valve, heart\r\n\r\nvalve of the HEART\r\nhearth café\r\n")
    asked = [("heart",), ("heart valve",), ("heart", "valve"), ("cafe",), ("heart", "café"), ("?",)]
    assert ([corpus.count(*phrases) for phrases in asked], corpus.size()) == ([2, 1, 2, 1, 0, 0], 3)
    assert corpus.search("unicorn") == corpus.search("?") == []


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "\n", r"a.txt: holds no documents"),
        ("a.txt", "ok\ncafé".encode("cp1252"), r"a.txt, line 2: is not UTF-8"),
        ("a.xlsx", b"PK\x03\x04\x14\0\0\0", "is not a text file"),
        ("a.csv", "who,what\na,b", "has no header with one of the columns text, "),
        ("a.csv", "title,text\na,b, and c", "line 2: .*more cells"),
        ("a.csv", 'title,text\na,"b\nc,d', "cannot be read"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2: is not valid JSON"),
        ("a.json", '[{"text": ["a"]}]', "document 1 has a list"),
    ],
)
def test_a_corpus_that_cannot_be_read_says_why(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        dataset(tmp_path, name, content)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bing", "There are: static, "),
        ("static", "static_documents"),
        ("dataset", "dataset_file"),
        ("MediaWiki", "offline"),
    ],
)
def test_a_provider_that_cannot_be_opened_says_why(name, cause):
    with pytest.raises(InputError, match=cause):
        search_provider(name, Settings(offline=True))


def test_a_registered_provider_is_described_checked_and_given_its_options(monkeypatch):
    monkeypatch.setattr(providers, "PROVIDERS", dict(providers.PROVIDERS))
    monkeypatch.setattr(providers, "_FACTORIES", dict(providers._FACTORIES))

    def factory(settings, word):
        return search_provider("static", settings, documents=[word])

    register_search_provider("Own", factory, network=False, variables=["OWN_INDEX"])
    assert (describe_provider("own").network, describe_provider("own").variables) == (False, ("OWN_INDEX",))
    with pytest.raises(InputError, match="needs OWN_INDEX"):
        search_provider("own", Settings(), word="heart")
    monkeypatch.setenv("OWN_INDEX", "1")
    assert search_provider("OWN", Settings(offline=True), word="heart").count("heart") == 1
    with pytest.raises(InputError, match="already"):
        register_search_provider("static", factory, network=False)
