"""Integration with no model, as whole processes: quality on each task, speed against LogMap, and growth.

python evals/integrate.py DATA [--logmap logmap-matcher-4.0.jar] [--runs 3] [--out FOLDER]

DATA/TASK holds source.*, target.* and reference.rdf. DATA/conference holds ontologies/ and references/.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from matching import synthetic
from policies import as_file

from owlsmith.core.alignment.alignment_format import Reference, read_alignment, score

Files = tuple[Path, Path, Path]


def tasks(data: Path) -> Iterator[tuple[str, dict[str, Files]]]:
    for folder in sorted(path for path in data.iterdir() if path.is_dir()):
        if (folder / "references").is_dir():
            references, named = sorted((folder / "references").iterdir()), folder / "ontologies"
            yield folder.name, {r.stem: (*(named / f"{n}.owl" for n in r.stem.split("-")), r) for r in references}
        else:
            yield (
                folder.name,
                {folder.name: tuple(next(folder.glob(f"{n}.*")) for n in ("source", "target", "reference"))},
            )


def timed(*command: object, folder: Path | None = None) -> tuple[float, float]:
    """Seconds, and the most megabytes that one of its processes held."""
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        environment, quiet = os.environ | {"OWLSMITH_HOME": home}, subprocess.DEVNULL
        process = subprocess.Popen([*map(str, command)], env=environment, cwd=folder, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{' '.join(map(str, command))} failed.")
        return time.perf_counter() - start, usage.ru_maxrss / 1024


def integrate(source: Path, target: Path, out: Path) -> tuple[float, float]:
    return timed(Path(sys.executable).with_name("owlsmith"), "integrate", source, target, "-o", out, "--offline")


def quality(data: Path, out: Path) -> None:
    print("| Task | Precision | Recall | F1 | Removed in conflicts |\n|---|---|---|---|---|")
    for name, pairs in tasks(data):
        found, wanted, removed = [], Reference([], []), 0
        for pair, (source, target, reference) in pairs.items():
            integrate(source, target, out / pair)
            found += read_alignment((out / pair / "alignment.rdf").read_bytes(), pair).pairs
            for whole, part in zip(wanted, read_alignment(reference.read_bytes(), pair), strict=True):
                whole += part
            removed += len(json.loads((out / pair / "report.json").read_text())["conflicts"])
        print("| {} | {precision:.3f} | {recall:.3f} | {f1:.3f} | {} |".format(name, removed, **score(found, wanted)))


def speed(folder: Path, jar: Path, runs: int, out: Path) -> None:
    source, target = (next(folder.resolve().glob(f"{side}.*")) for side in ("source", "target"))
    java = ("java", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-jar", jar.resolve(), "MATCHER")
    ours, theirs = [], []
    for _ in range(runs):
        theirs.append(timed(*java, source.as_uri(), target.as_uri(), f"{out.resolve()}/", "false", folder=out))
        ours.append(integrate(source, target, out / "speed"))
    (mine, memory), (other, its_memory) = ((median(s for s, _ in m), max(mb for _, mb in m)) for m in (ours, theirs))
    print(f"\n{folder.name}, median of {runs}: owlsmith {mine:.1f} s and {memory:.0f} MB,", end=" ")
    print(f"LogMap {other:.1f} s and {its_memory:.0f} MB. Ratio {mine / other:.2f}.")


def growth(out: Path) -> None:
    seconds = []
    for classes in (3000, 30_000):
        files = [as_file(ontology, side) for ontology, side in zip(synthetic(classes), "st", strict=False)]
        for file in files:
            (out / file["name"]).write_text(file["content"])
        taken, memory = integrate(*(out / file["name"] for file in files), out / "growth")
        seconds.append(taken)
        print(f"{classes:,} synthetic classes a side: {taken:.1f} s, {memory:.0f} MB.")
    print(f"Ten times the classes take {seconds[1] / seconds[0]:.1f} times as long.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--logmap", type=Path, help="LogMap's jar, with its java-dependencies beside it")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=("quality", "speed", "growth"))
    parser.add_argument("--out", type=Path, help="keep the results here")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out = given.out or Path(scratch)
        out.mkdir(parents=True, exist_ok=True)
        if given.only in (None, "quality"):
            quality(given.data, out)
        if given.logmap and given.only in (None, "speed"):
            speed(given.data / "anatomy", given.logmap, given.runs, out)
        if given.only in (None, "growth"):
            growth(out)


if __name__ == "__main__":
    main()
