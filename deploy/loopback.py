"""A cluster on this machine's loopback address: Postgres, Redis and some workers, until Ctrl-C.

    python deploy/loopback.py [--workers N]

It needs initdb, postgres and redis-server on PATH, and owlsmith's cluster extra in this Python. Everything is kept in a
temporary folder, which goes when the cluster stops. Each worker has its own home and working directory, so settings
come from OWLSMITH_* variables.
"""

import argparse
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import httpx

CONFIG = Path(__file__).absolute().with_name("aegra.json")
_PATIENCE = 180  # seconds


@dataclass
class Program:
    command: list[Any]
    folder: Path  # its working directory, which holds its log
    port: int
    ready: Callable[[int], bool]
    options: dict[str, Any]

    def start(self) -> None:
        with (self.folder / "log").open("a") as log:
            # In a session of its own, so that Ctrl-C does not stop Postgres before the workers.
            quiet: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(
                [*map(str, self.command)], cwd=self.folder, start_new_session=True, **quiet, **self.options
            )

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not self.ready(self.port):
            if self.process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"{self.folder.name} did not start:\n{(self.folder / 'log').read_text()[-3000:]}")
            time.sleep(0.2)

    def stop(self) -> None:
        self.process.send_signal(signal.SIGINT)  # on SIGTERM, Postgres would wait for its clients
        try:
            self.process.wait(45)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


@dataclass(frozen=True)
class Cluster:
    workers: list[Program]
    token: str
    artifacts: Path
    database_url: str
    redis_url: str


@contextmanager
def cluster(workers: int = 2, environment: Mapping[str, str] | None = None) -> Iterator[Cluster]:
    if missing := [name for name in ("initdb", "postgres", "redis-server") if not shutil.which(name)]:
        sys.exit(f"Not on PATH: {', '.join(missing)}. Debian keeps Postgres in /usr/lib/postgresql/VERSION/bin.")
    if not find_spec("aegra_api"):
        sys.exit('This needs Python 3.12 or later, and the extra: pip install ".[cluster]"')
    with ExitStack() as stack:

        def started(program: Program) -> Program:
            program.start()
            stack.callback(program.stop)
            return program

        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="owlsmith-cluster-")))
        root.chmod(0o711)  # Postgres may run as another user. Each folder inside is private.
        ports, password, token = _free_ports(workers + 2), secrets.token_hex(16), secrets.token_hex(32)
        postgres = started(_postgres(_folder(root, "postgres"), ports.pop(), password))
        redis = started(_redis(_folder(root, "redis"), ports.pop(), password))
        shared = {
            "DATABASE_URL": f"postgresql://owlsmith:{password}@127.0.0.1:{postgres.port}/postgres",
            "REDIS_URL": f"redis://:{password}@127.0.0.1:{redis.port}/0",
            "OWLSMITH_ARTIFACTS": str(_folder(root, "artifacts")),
            "OWLSMITH_TOKEN": token,
        }
        for program in (postgres, redis):
            program.wait_until_ready()
        variables = {**os.environ, **(environment or {}), **shared}
        crew = [started(_worker(_folder(root, f"worker-{n}"), port, variables)) for n, port in enumerate(ports, 1)]
        for program in crew:
            program.wait_until_ready()
        yield Cluster(crew, token, root / "artifacts", shared["DATABASE_URL"], shared["REDIS_URL"])


def _postgres(folder: Path, port: int, password: str) -> Program:
    (folder / "password").write_text(password)
    options: dict[str, Any] = {}
    if os.geteuid() == 0:  # which Postgres refuses
        nobody = pwd.getpwnam("nobody")
        options = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        for path in (folder, folder / "password"):
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
    initdb = ["initdb", "-D", "data", "-U", "owlsmith", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8"]
    made = subprocess.run([*initdb, "--no-locale", "--no-sync"], cwd=folder, capture_output=True, text=True, **options)
    if made.returncode:
        sys.exit(f"initdb failed:\n{made.stderr}")

    def ready(_: int) -> bool:
        """Postgres listens before it takes connections, and says in this file when it does."""
        with suppress(FileNotFoundError):
            return (folder / "data" / "postmaster.pid").read_text().rstrip().endswith("ready")
        return False

    return Program(["postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""], folder, port, ready, options)


def _redis(folder: Path, port: int, password: str) -> Program:
    (folder / "redis.conf").write_text(f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\n')

    def ready(_: int) -> bool:
        return "Ready to accept connections" in (folder / "log").read_text()

    return Program(["redis-server", "redis.conf"], folder, port, ready, {})


def _worker(folder: Path, port: int, variables: dict[str, str]) -> Program:
    def ready(port: int) -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        return False

    command = [sys.executable, "-c", "from owlsmith.app.cli import main; main()", "worker", CONFIG, "--port", port]
    return Program(command, folder, port, ready, {"env": variables | {"OWLSMITH_HOME": str(folder / "home")}})


def _folder(root: Path, name: str) -> Path:
    (root / name).mkdir(mode=0o700)
    return root / name


def _free_ports(number: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(number)]


def stop_on_signals() -> None:
    """So that the cluster is taken down when this process is told to end, or its terminal closes."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--workers", type=int, choices=range(1, 5), default=2)
    workers = parser.parse_args().workers
    stop_on_signals()
    with suppress(KeyboardInterrupt), cluster(workers) as running:
        for worker in running.workers:
            print(f"{worker.url}  process {worker.process.pid}, log in {worker.folder / 'log'}")
        print(f"export OWLSMITH_URL={running.workers[0].url} OWLSMITH_TOKEN={running.token}", flush=True)
        print("Ctrl-C stops the cluster and deletes its data.", flush=True)
        while True:
            time.sleep(2)
            for worker in running.workers:
                if worker.process.poll() is not None:
                    worker.start()
                    print(f"{worker.url}  restarted as process {worker.process.pid}", flush=True)


if __name__ == "__main__":
    main()
