import os
import socket
import sys

import pytest
from starlette.testclient import TestClient

from owlsmith.app.server import guard
from owlsmith.app.server.api import create_app
from owlsmith.app.server.peers import peer_user
from owlsmith.state.settings import load_settings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux names a socket's owner")


def test_a_client_is_known_by_the_owner_of_its_socket():
    user = os.geteuid() or 65534  # root can hand a socket to someone else
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket() as client:
        os.fchown(client.fileno(), user, -1)
        client.connect(server.getsockname())
        assert peer_user(client.getsockname(), server.getsockname()) == user
        assert peer_user(("127.0.0.2", client.getsockname()[1]), server.getsockname()) is None


@pytest.mark.parametrize(("other", "token", "status"), [(0, None, 200), (1, None, 403), (1, "t" * 16, 200)])
def test_another_user_needs_a_token_to_see_the_runs(monkeypatch, other, token, status):
    monkeypatch.setattr(guard, "peer_user", lambda *_: os.geteuid() + other)
    app = create_app(load_settings(), token, adopt=False)
    with TestClient(app, "http://127.0.0.1:8000", client=("127.0.0.1", 50000)) as client:
        assert client.get("/runs", headers={"authorization": f"Bearer {token}"}).status_code == status
        assert client.get("/runs", headers={"x-forwarded-for": "127.0.0.1"}).status_code == (401 if token else 403)
        assert client.get("/health").status_code == 200
