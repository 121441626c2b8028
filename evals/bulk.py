"""Time bulk generation on four inputs and against other generators, in one run.

    python evals/bulk.py FOLDER --peer PYTHON [--others FOLDER...] [--triples 1000000] [--times 10] [--graph-gen]

FOLDER holds shapes.ttl, and perhaps ontology.*. The library example, the shop recipe and the other folders are timed
beside it. PYTHON is an interpreter that has pyrudof, and for --graph-gen also rdf-graph-gen and a setuptools old enough
to have pkg_resources. The peers take a scale and not a number of triples, so a small run of each finds the scale first.
Times are for the whole process, with an empty cache, and with bytecode compiled as it is after an installation. Ours
includes validation. Memory is the peak of the largest process. Exits 1 if a target is missed.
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
from math import inf, nan
from pathlib import Path
from typing import NamedTuple

OWLSMITH = str(Path(sys.executable).with_name("owlsmith"))
EXAMPLES = Path(__file__).absolute().parents[1] / "examples"
LIBRARY = [str(EXAMPLES / "library.ttl")]
SHOP = ["--shapes", str(EXAMPLES / "shop-shapes.ttl"), "--recipe", str(EXAMPLES / "shop-recipe.yaml")]
_WARMING = 30_000  # triples, in the runs that compile the bytecode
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


def inputs_of(folder: Path) -> list[str]:
    return [*map(str, folder.glob("ontology.*")), "--shapes", str(folder / "shapes.ttl")]


def generating(inputs: list[str], triples: int, output: Path) -> list[str]:
    return [OWLSMITH, "generate", *inputs, "--offline", "--triples", str(triples), "-o", str(output)]


def ours(name: str, inputs: list[str], triples: int, scratch: Path, also_validate: bool = False) -> dict[str, Measure]:
    """A failure, a duplicate or a wrong number of triples is given as the measure's failure."""
    output = scratch / "ours.nt"
    found = {name: measured(generating(inputs, triples, output), scratch)}
    if also_validate and not found[name].failure:
        ontologies = [part for file in inputs[:-2] for part in ("--ontology", file)]
        command = [OWLSMITH, "validate", str(output), *ontologies, *inputs[-2:], "--offline", "--allow-unchecked"]
        found["validate"] = measured(command, scratch)
    lines, distinct = (0, 0) if found[name].failure else counted(output, scratch)
    if lines and (lines != distinct or abs(lines - triples) > 0.02 * triples):
        found[name] = found[name]._replace(failure="duplicates, or not within 2%")
    for title, measure in found.items():
        row(f"owlsmith, {title}", measure, lines, distinct)
    return found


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
    parser.add_argument("--others", nargs="*", default=[], type=lambda name: Path(name).absolute())
    parser.add_argument("--triples", type=int, default=1_000_000)
    parser.add_argument("--times", type=int, default=10, help="the size of a second run of each input; 0 for none")
    parser.add_argument("--graph-gen", action="store_true", help="also time rdf-graph-gen, which takes minutes")
    parser.add_argument("--patience", type=float, default=600, help="the seconds that a peer may take")
    args = parser.parse_args()
    first, shapes = args.folder.name, str(args.folder / "shapes.ttl")
    others = {"library": LIBRARY, "shop recipe": SHOP, **{folder.name: inputs_of(folder) for folder in args.others}}
    jobs = {first: inputs_of(args.folder), **others}

    def running(script: str) -> Callable[[Path, int], list[str]]:
        return lambda output, scale: [args.peer, "-c", script, shapes, str(output), str(scale)]

    print("| Generator | Triples | Duplicates | Seconds | CPU seconds | MB | Failure |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as name:
        scratch, small, large = Path(name), dict[str, Measure](), dict[str, Measure]()
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
        for inputs in (LIBRARY, SHOP):
            measured(generating(inputs, _WARMING, scratch / "ours.nt"), scratch)
        for title, inputs in jobs.items():
            small |= ours(title, inputs, args.triples, scratch, also_validate=title == first)
        peers = {"pyrudof": peer("pyrudof", running(RUDOF), scratch / "rudof.nt", args.triples, args.patience)}
        if args.graph_gen:
            output = scratch / "gen.ttl"
            peers["rdf-graph-gen"] = peer("rdf-graph-gen", running(GRAPH_GEN), output, args.triples, args.patience)
        for title, inputs in jobs.items() if args.times else ():
            large |= ours(title, inputs, args.triples * args.times, scratch)
    seconds, validated = small[first].seconds, small.pop("validate", Measure(inf, inf, inf, "not run"))
    targets = [
        (f"{first} over pyrudof, for each triple", seconds / (peers.pop("pyrudof") or nan), 0.2),
        *((f"{first} over {title}, for each triple", seconds / (took or nan), 1) for title, took in peers.items()),
        *((f"{title} over {first}", small[title].seconds / seconds, 4) for title in others),
        *(
            (f"{title}, {args.times} times the size", large[title].seconds / small[title].seconds, 1.1 * args.times)
            for title in large
        ),
        ("The most MB of any run", max(each.megabytes for each in (*small.values(), *large.values())), 500),
        (f"validate over generate, on {first}", validated.seconds / seconds, 2),
        ("MB of validate", validated.megabytes, 1000),
        ("Runs that failed", sum(bool(each.failure) for each in (*small.values(), *large.values(), validated)), 0),
    ]
    print("\n| Figure | Measured | At most | |\n" + "|---" * 4 + "|")
    for title, figure, most in targets:
        print(f"| {title} | {figure:.3g} | {most:g} | {'met' if figure <= most else 'missed'} |")
    return 0 if all(figure <= most for _, figure, most in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
