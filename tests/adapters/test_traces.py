import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from owlsmith.adapters.traces import trace_store
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings

TRACE = {"question": "Größe?", "seconds": 0.1, "huge": 1e300, "empty": "", "events": [{"none": None}]}


def store_of(kind, **more):
    return trace_store(Settings(runtime={"traces": kind}, **more))


@pytest.fixture
def dynamodb(monkeypatch, tmp_path):
    """moto answers inside the process, and boto3 is kept from this machine's files and from instance metadata."""
    from moto import mock_aws

    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    nowhere = str(tmp_path / "no-such-file")
    fakes = {"ACCESS_KEY_ID": "fake", "SECRET_ACCESS_KEY": "fake", "DEFAULT_REGION": "eu-west-1"}
    fakes |= {"EC2_METADATA_DISABLED": "true", "CONFIG_FILE": nowhere, "SHARED_CREDENTIALS_FILE": nowhere}
    for name, value in fakes.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("BOTO_CONFIG", nowhere)
    with mock_aws():
        yield


@pytest.fixture(params=["json", "duckdb", "dynamodb"])
def store(request):
    if request.param == "dynamodb":
        request.getfixturevalue("dynamodb")
    return store_of(request.param)


def test_turns_come_back_in_order_and_saving_again_replaces(store):
    assert (store.conversations(), store.load("chat")) == ([], [])
    for turn in (10, 2, 2):
        store.save("chat", turn, TRACE | {"turn": turn})
    store.save("chat", 10, {"turn": "again"})
    assert store.load("chat") == [TRACE | {"turn": 2}, {"turn": "again"}]
    assert store.conversations() == ["chat"]


def test_any_text_is_a_conversation_of_its_own(store, tmp_path):
    names = ["", "../up", "Chat", "chat", "it's; --", "\0\ud800", "長" * 3000]
    for name in names:
        store.save(name, 1, {"name": name})
    assert store.conversations() == sorted(names)
    assert [store.load(name) for name in names] == [[{"name": name}] for name in names]


@pytest.mark.parametrize("kind", ["json", "duckdb"])
def test_threads_lose_no_turn(kind):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda turn: store_of(kind).save("chat", turn // 2, {"turn": turn // 2}), range(8)))
    assert store_of(kind).load("chat") == [{"turn": turn} for turn in range(4)]


def test_json_is_the_default_and_none_is_none():
    settings = Settings()
    trace_store(settings).save("../../chat", 1, TRACE)
    assert len(list(settings.home.glob("traces/*/1.json"))) == 1
    assert store_of("none") is None


@pytest.mark.parametrize(("text", "cause"), [('{"version": 2}', "version 2"), ('{"vers', "damaged")])
def test_a_trace_that_cannot_be_read_is_named(text, cause):
    store_of("json").save("chat", 1, TRACE)
    next(Settings().home.glob("traces/*/1.json")).write_text(text)
    with pytest.raises(InputError, match=rf"1\.json: .*{cause}"):
        store_of("json").load("chat")


@pytest.mark.parametrize(("kind", "module"), [("duckdb", "duckdb"), ("dynamodb", "boto3")])
def test_a_missing_extra_is_named(kind, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"pip install 'owlsmith\[{kind}\]'"):
        store_of(kind)


def test_duckdb_waits_for_another_process_but_not_for_ever(monkeypatch):
    store = store_of("duckdb")
    store.save("chat", 1, TRACE)
    hold = "import duckdb, sys, time; held = duckdb.connect(sys.argv[1]); print(flush=True); input(); time.sleep(0.2)"
    command = [sys.executable, "-c", hold, Settings().home / "traces" / "traces.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as holder:
        holder.stdout.readline()
        with monkeypatch.context() as patch, pytest.raises(InputError, match="held open by another program"):
            patch.setattr("owlsmith.adapters.traces.duckdb_file.LOCK_SECONDS", 0)
            store.save("chat", 2, TRACE)
        holder.stdin.write(b"\n")
        store.save("chat", 2, TRACE)
    assert store.load("chat") == [TRACE, TRACE]


def test_dynamodb_takes_traces_beyond_an_item_and_a_page(dynamodb):
    import boto3

    store, chance = store_of("dynamodb"), random.Random(0)
    traces = [{"noise": chance.randbytes(450_000).hex()} for _ in range(4)]
    for turn, trace in [*enumerate(traces), (0, traces[0])]:
        store.save("chat", turn, trace)
    store.save("later", 1, TRACE)
    assert "LastEvaluatedKey" in boto3.client("dynamodb").scan(TableName="owlsmith-traces")
    assert store.load("chat") == traces
    assert store.conversations() == ["chat", "later"]
    for turn in range(4):
        store.save("chat", turn, TRACE)
    assert boto3.client("dynamodb").scan(TableName="owlsmith-traces")["Count"] == 5


@pytest.mark.parametrize(
    ("policy", "cause"), [({"offline": True}, "offline"), ({"allowed_hosts": "example.org"}, "allowed hosts")]
)
def test_dynamodb_obeys_the_network_policy(dynamodb, policy, cause):
    with pytest.raises(InputError, match=cause):
        store_of("dynamodb", **policy)


@pytest.mark.parametrize(
    ("status", "code", "sent"),
    [(400, "ProvisionedThroughputExceededException", 3), (500, "InternalServerError", 3), (400, "AccessDenied", 1)],
)
def test_dynamodb_is_asked_again_only_after_a_transient_fault(dynamodb, site, monkeypatch, status, code, sent):
    monkeypatch.setattr("time.sleep", (pauses := []).append)
    site.pages["/"] = (status, {"Retry-After": "7"}, f'{{"__type": "{code}"}}')
    store = trace_store(Settings(runtime={"traces": "dynamodb", "dynamodb_url": site.url}))
    with pytest.raises(InputError, match=code):
        store.load("chat")
    assert (len(site.requests), pauses) == (sent, [7] * (sent - 1))


def test_dynamodb_without_a_region_says_so(dynamodb, monkeypatch):
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    with pytest.raises(InputError, match="region"):
        store_of("dynamodb")
