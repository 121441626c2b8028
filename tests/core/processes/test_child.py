import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from owlsmith.core.processes.child import ChildProcess, ChildStopped, ChildTimedOut

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="signals, forks and memory limits")

EVALUATOR = """
import os, re, subprocess, sys
from owlsmith.core.processes.serving import limited

def allocates(size, limit):
    with limited(limit):
        try:
            return len(bytes(size)) == size
        except MemoryError:
            return False

def serve(parent):
    for expression in parent:
        parent.send(eval(expression))
"""
# A regular expression holds the interpreter, so no thread of the child can end it.
ENDLESS = "(parent.send('busy'), re.match('(a+)+b', 'a' * 99))"
GRANDCHILD = "subprocess.Popen(['sleep', '600']).pid"


@pytest.fixture(autouse=True)
def evaluator(tmp_path, monkeypatch):
    (tmp_path / "evaluator.py").write_text(EVALUATOR)
    monkeypatch.syspath_prepend(tmp_path)


def ends(pid):
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        if not any(process.status() == psutil.STATUS_ZOMBIE or time.sleep(0.02) for _ in range(1500)):
            process.kill()
            return False
    return True


def script(tmp_path, body):
    start = f"import os, sys; sys.path.append({str(tmp_path)!r}); from {ChildProcess.__module__} import ChildProcess"
    return [sys.executable, "-c", f"{start}\n{body}"]


def test_printing_and_reading_do_not_disturb_the_messages(capfd):
    with ChildProcess("evaluator") as child:
        assert child.ask("print('noise') or os.write(1, b'more') and sys.stdin.read()") == ""
        assert child.ask("b'x' * 1_000_000") == b"x" * 1_000_000
    assert (child.alive, capfd.readouterr()) == (False, ("", "noise\nmore"))


def test_time_that_is_up_before_the_request_is_sent_wins_over_a_quick_reply(monkeypatch):
    run = threading.Timer.run
    monkeypatch.setattr(threading.Timer, "run", lambda timer: (time.sleep(0.3), run(timer)))
    with ChildProcess("evaluator") as child:
        assert child.ask("1") == 1
        with pytest.raises(ChildTimedOut):
            child.ask("1", 1e-9)


def test_a_child_is_killed_when_its_time_is_up():
    with ChildProcess("evaluator") as child:
        with pytest.raises(ChildTimedOut):
            child.ask("re.match('(a+)+b', 'a' * 99)", 0.2)
        assert not child.alive
        assert ends(child.pid)


@pytest.mark.parametrize("crash", ["os._exit(3)", "1 / 0"])
def test_a_crash_is_not_taken_for_a_timeout(crash):
    with ChildProcess("evaluator", quiet=True) as child:
        for request in (crash, "1"):
            with pytest.raises(ChildStopped) as raised:
                child.ask(request, 60)
            assert raised.type is ChildStopped


def test_an_interrupted_exchange_leaves_no_reply_for_the_next():
    with ChildProcess("evaluator") as child:
        with pytest.raises(KeyboardInterrupt), child.exchange(None):
            child.send("1")
            raise KeyboardInterrupt
        assert not child.alive


def test_another_thread_can_kill_a_busy_child():
    with ChildProcess("evaluator") as child, ThreadPoolExecutor(1) as pool:
        child.ask(ENDLESS)
        waiting = pool.submit(child.receive)
        child.kill()
        assert type(waiting.exception()) is ChildStopped


def test_memory_is_limited_only_within_the_block():
    with ChildProcess("evaluator") as child:
        assert [child.ask(f"allocates(300 << 20, {limit} << 20)") for limit in (200, 900)] == [False, True]


def test_ctrl_c_ends_a_child_in_silence_unless_it_is_to_survive(capfd):
    with ChildProcess("evaluator") as usual, ChildProcess("evaluator", survives_interrupt=True) as survivor:
        for child in (usual, survivor):
            os.kill(child.ask("os.getpid()"), signal.SIGINT)
        assert ends(usual.pid)
        assert survivor.ask("1 + 1") == 2
    assert capfd.readouterr().err == ""


def test_a_group_ends_with_its_child():
    with ChildProcess("evaluator", own_group=True) as child:
        grandchild = child.ask(GRANDCHILD)
    assert ends(grandchild)


@pytest.mark.parametrize(("own_group", "watched"), [(False, "os.getpid()"), (True, GRANDCHILD)])
def test_a_busy_child_ends_with_a_killed_parent(tmp_path, own_group, watched):
    body = f"""child = ChildProcess("evaluator", own_group={own_group})
print(child.ask({watched!r}), child.ask({ENDLESS!r}), flush=True)
child.receive()"""
    with subprocess.Popen(script(tmp_path, body), stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline().split()[0])
        parent.kill()
    assert ends(pid)


def test_a_fork_neither_uses_nor_ends_the_child(tmp_path):
    body = """child = ChildProcess("evaluator")
if os.fork() == 0:
    alive = child.alive
    child.close()
    sys.exit(alive)
print(os.wait()[1], child.ask("1 + 1"))"""
    assert subprocess.check_output(script(tmp_path, body), text=True) == "0 2\n"


def test_a_file_in_the_working_directory_does_not_stand_in_for_a_library(tmp_path, monkeypatch):
    (tmp_path / "queue.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    with ChildProcess("evaluator") as child:
        assert child.ask("1 + 1") == 2
