import time
from email.utils import formatdate

import pytest

from owlsmith.adapters.retries import Retries, retry_after


def test_pauses_double_up_to_the_longest_and_vary_by_a_quarter():
    for tries, usual in [(1, 0.25), (2, 0.5), (5, 4), (9, 30), (5000, 30)]:
        pauses = {Retries(5000).pause(tries) for _ in range(50)}
        assert len(pauses) > 1
        assert all(0.75 * usual <= pause <= 1.25 * usual for pause in pauses)


def test_no_pause_passes_the_deadline():
    retries = Retries(9, deadline=time.monotonic() + 600)
    assert (retries.pause(1, asked=60), retries.pause(1, asked=601)) == (60, None)


@pytest.mark.parametrize(("error", "tries"), [(ConnectionResetError, 3), (KeyError, 1)])
def test_only_a_transient_error_is_tried_again_and_the_last_is_raised(monkeypatch, error, tries):
    monkeypatch.setattr(time, "sleep", (pauses := []).append)

    def fail():
        raise error(len(pauses) + 1)

    with pytest.raises(error, match=str(tries)):
        Retries(2).run(fail, lambda error: isinstance(error, OSError))


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "2", "retry-after-ms": "1200"}, 1.2),
        ({"retry-after": "0", "ratelimit-reset": "30"}, 0),
        ({"retry-after": "soon", "ratelimit-reset": "30"}, 30),
        ({"retry-after": formatdate(0, usegmt=True)}, 0),
        ({"retry-after": "Fri, 01 Jan 99999 00:00:00 GMT"}, 0),
        ({"retry-after": "-5"}, 0),
    ],
)
def test_the_wait_that_a_server_asks_for(headers, seconds):
    assert retry_after(headers, throttled=True) == seconds
