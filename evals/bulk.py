"""Time bulk generation against two other generators, in one run.

    python evals/bulk.py FOLDER --peer PYTHON [--triples 1000000] [--times 10] [--patience SECONDS]

FOLDER holds shapes.ttl, and perhaps ontology.*. PYTHON is an interpreter that has pyrudof, rdf-graph-gen and a
setuptools old enough to have pkg_resources. The peers take a scale and not a number of triples, so a small run of each
finds the scale first. Times are for the whole process, with an empty cache. Ours includes validation. Memory is the
peak of the largest process. Exits 1 if a target is missed.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

OWLSMITH = str(Path(sys.executable).with_name("owlsmith"))
RUDOF = """
import sys, pyrudof
config = pyrudof.GeneratorConfig()
config.set_entity_count(int(sys.argv[3]))
config.set_output_path(sys.argv[2])
config.set_output_format(pyrudof.OutputFormat.NTriples)
config.set_schema_format(pyrudof.SchemaFormat.Shacl)
config.set_seed(0)
generator = pyrudof.DataGenerator(config)
generator.load_shacl_schema(sys.argv[1])
generator.generate()
"""
GRAPH_GEN = "from rdf_graph_gen.script import main; main()"
TRIAL_SCALES = {"pyrudof": 5000, "rdf-graph-gen": 50}


class Measure(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    failure: str


def measured(command: list[str], scratch: Path, patience: float | None = None) -> Measure:
    with tempfile.TemporaryDirectory(dir=scratch) as home, tempfile.TemporaryFile() as said:
        environment, start = os.environ | {"OWLSMITH_HOME": home}, time.perf_counter()
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=said, stderr=said, start_new_session=True)
        timer = threading.Timer(patience or threading.TIMEOUT_MAX, os.killpg, (process.pid, signal.SIGKILL))
        timer.daemon = True
        timer.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        seconds = time.perf_counter() - start
        timer.cancel()
        said.seek(0)
        last = said.read().decode(errors="replace").strip().rpartition("\n")[2][:120]
    failure = "" if not status else f"stopped after {patience:.0f} s" if patience and seconds >= patience else last
    return Measure(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, failure)


def counted(path: Path, scratch: Path) -> tuple[int, int]:
    """All triples and the distinct ones. Other processes count them, or their memory would be charged to the next."""
    if path.suffix == ".ttl":
        spell = "import sys, pyoxigraph as ox; ox.serialize(ox.parse(path=sys.argv[1], lenient=True), sys.argv[2])"
        subprocess.run([sys.executable, "-c", spell, path, path := path.with_suffix(".nt")], check=True)
    count = 'wc -l < "$0"; LC_ALL=C sort -u -T "$1" "$0" | wc -l'
    lines, distinct = map(int, subprocess.check_output(["sh", "-c", count, path, scratch]).split())
    path.unlink()
    return lines, distinct


def row(name: str, measure: Measure, lines: int, distinct: int) -> None:
    cells = (f"{lines:,}", f"{lines - distinct:,}", f"{measure.seconds:.1f}", f"{measure.cpu:.1f}")
    print("|", " | ".join((name, *cells, f"{measure.megabytes:.0f}", measure.failure)), "|", flush=True)


def ours(folder: Path, triples: int, scratch: Path) -> tuple[Measure, bool]:
    inputs = [*map(str, folder.glob("ontology.*")), "--shapes", str(folder / "shapes.ttl")]
    output = scratch / "ours.nt"
    measure = measured(
        [OWLSMITH, "generate", *inputs, "--offline", "--triples", str(triples), "-o", str(output)], scratch
    )
    lines, distinct = (0, 0) if measure.failure else counted(output, scratch)
    row("owlsmith", measure, lines, distinct)
    return measure, lines == distinct and abs(lines - triples) <= 0.02 * triples and measure.megabytes < 500


def peer(name: str, command: Callable[[Path, int], list[str]], output: Path, triples: int, patience: float) -> float:
    """Its seconds for the number of triples, or 0 if it did not get there."""
    scale, lines, distinct = TRIAL_SCALES[name], 0, 0
    for _ in ("trial", "run"):
        scale = scale * triples // lines if lines else scale
        output.unlink(missing_ok=True)
        measure = measured(command(output, scale), output.parent, patience)
        lines, distinct = (0, 0) if measure.failure or not output.exists() else counted(output, output.parent)
        if not lines:
            break
    row(name, measure, lines, distinct)
    return measure.seconds * triples / lines if lines else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=lambda name: Path(name).absolute())
    parser.add_argument("--peer", required=True, type=lambda name: str(Path(name).absolute()))
    parser.add_argument("--triples", type=int, default=1_000_000)
    parser.add_argument("--times", type=int, default=10, help="the size of a second run of ours; 0 for none")
    parser.add_argument("--patience", type=float, default=600, help="the seconds that a peer may take")
    args = parser.parse_args()
    shapes = str(args.folder / "shapes.ttl")

    def running(script: str) -> Callable[[Path, int], list[str]]:
        return lambda output, scale: [args.peer, "-c", script, shapes, str(output), str(scale)]

    print("| Generator | Triples | Duplicates | Seconds | CPU seconds | MB | Failure |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        first, sound = ours(args.folder, args.triples, scratch)
        rudof = peer("pyrudof", running(RUDOF), scratch / "rudof.nt", args.triples, args.patience)
        graph_gen = peer("rdf-graph-gen", running(GRAPH_GEN), scratch / "gen.ttl", args.triples, args.patience)
        second, also = ours(args.folder, args.triples * args.times, scratch) if args.times else (None, True)
    print()
    for name, seconds in (("pyrudof", rudof), ("rdf-graph-gen", graph_gen)):
        print(f"Our time over {name}'s, for each triple: {f'{first.seconds / seconds:.3f}' if seconds else 'unknown'}")
    growth = second.seconds / first.seconds if second else 0
    if second:
        print(f"{args.times} times the triples took {growth:.1f} times as long.")
    return 0 if sound and also and first.seconds <= rudof / 3 and growth <= 1.1 * args.times else 1


if __name__ == "__main__":
    sys.exit(main())
