"""The real driver, against a stand-in that speaks Bolt 5.0. It cannot run Cypher, and answers from the parameters."""

import socketserver
import threading
from contextlib import suppress

import pytest
from neo4j._codec.packstream.v1 import PackableBuffer, Packer, UnpackableBuffer, Unpacker

from owlsmith.adapters.lookups import Found, LookupFailed, enabled_lookups
from owlsmith.state.settings import Settings

HELLO, GOODBYE, RUN, PULL, RESET = b"\x01", b"\x02", b"\x10", b"\x3f", b"\x0f"
SUCCESS, RECORD, IGNORED, FAILURE = b"\x70", b"\x71", b"\x7e", b"\x7f"
BUSY = (FAILURE, {"code": "Neo.TransientError.Request.NoThreadsAvailable", "message": "No threads are available."})
FIELDS = ["element", "iris", "names", "descriptions"]


class Bolt(socketserver.StreamRequestHandler):
    def handle(self):
        self.rfile.read(20)
        self.wfile.write(b"\0\0\0\5")
        rows, failed = [], False
        with suppress(ConnectionError):
            while (message := self.receive()) and message[0] != GOODBYE:
                tag, fields = message
                failed = failed and tag != RESET
                if failed:
                    self.send(IGNORED)
                elif tag == HELLO and fields[0].get("credentials") != "right-password":
                    self.send(FAILURE, {"code": "Neo.ClientError.Security.Unauthorized", "message": "Wrong login."})
                elif tag == RUN:
                    self.server.runs.append(fields)
                    answer = self.server.faults.pop(0) if self.server.faults else (SUCCESS, {"fields": FIELDS})
                    failed, rows = answer[0] == FAILURE, self.rows(fields[1])
                    self.send(*answer)
                else:
                    for row in rows if tag == PULL else ():
                        self.send(RECORD, row)
                    self.send(
                        SUCCESS, {"server": "Neo4j/5.26.0"} if tag == HELLO else {"type": "r"} if tag == PULL else {}
                    )

    def rows(self, given):
        hits = range(130 if given["text"] == "heart" else 0)[given["skip"] :][: given["size"]]
        return [
            [f"4:db:{n}", [None if n else "http://e/0", None], ["heart", None, ["cor", 7]], [None, "A pump."]]
            for n in hits
        ]

    def receive(self):
        data = b""
        while size := int.from_bytes(self.rfile.read(2)):
            data += self.rfile.read(size)
        message = data and Unpacker(UnpackableBuffer(data)).unpack()
        return message and (message.tag, message.fields)

    def send(self, tag, *fields):
        Packer(buffer := PackableBuffer()).pack_struct(tag, fields)
        self.wfile.write(len(buffer.data).to_bytes(2) + buffer.data + b"\0\0")


@pytest.fixture
def bolt(monkeypatch):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Bolt) as server:
        server.runs, server.faults, server.daemon_threads = [], [], True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("NEO4J_URI", f"neo4j://127.0.0.1:{server.server_address[1]}")
        monkeypatch.setenv("NEO4J_PASSWORD", "right-password")
        yield server
        server.shutdown()


def search(text, limit=5, **general):
    settings = Settings(lookups={"enabled": "neo4j", "neo4j_database": "organs"}, **general)
    return enabled_lookups(settings)[0].search(text, limit)


def test_a_hit_is_named_by_its_iri_or_else_its_element_id(bolt):
    first, second = search("heart", 2)
    assert first == Found("neo4j", "http://e/0", "heart", "A pump.", ("cor", "7"), "http://e/0")
    assert second.id == "urn:neo4j:4:db:1"


def test_the_text_is_a_parameter_of_one_fixed_query_in_read_mode(bolt):
    text = "x' }) DETACH DELETE node //"
    assert search(text) == search("unicorn") == []
    (query, parameters, extra), (same_query, _, _) = bolt.runs
    assert (query, parameters["text"]) == (same_query, text)
    assert (extra["mode"], extra["db"], extra["tx_timeout"]) == ("r", "organs", 60_000)


def test_pages_are_read_up_to_the_limit(bolt):
    assert [len({found.id for found in search("heart", limit)}) for limit in (60, 200)] == [60, 130]
    assert [run[1]["skip"] for run in bolt.runs] == [0, 50, 0, 50, 100]


def test_a_busy_server_is_asked_again_and_then_quoted(bolt, pauses):
    bolt.faults = [BUSY]
    assert (len(search("heart")), len(pauses)) == (5, 1)
    bolt.faults = [BUSY] * 3
    with pytest.raises(LookupFailed, match=r"^neo4j: .*No threads are available"):
        search("heart")


@pytest.mark.parametrize("answer", [(b"\x55", {}), (SUCCESS, {"fields": ["a", "b", "c", "d"]}), (SUCCESS, {})])
def test_a_malformed_reply_is_an_error(bolt, answer):
    bolt.faults = [answer]
    with pytest.raises(LookupFailed, match=r"connection failed|format"):
        search("heart")
    assert len(search("heart")) == 5


def test_a_wrong_password_is_explained(bolt, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "wrong-password")
    with pytest.raises(LookupFailed, match="Unauthorized: Wrong login"):
        search("heart")


def test_the_allow_list_holds(bolt):
    with pytest.raises(LookupFailed, match="not among the allowed hosts"):
        search("heart", allowed_hosts=["example.org"])
    assert bolt.runs == []
