"""Generate from each folder of a collection, and print a table of time, memory and an outside judge's verdict.

    python evals/generate.py FOLDER --judge "COMMAND" --sense "COMMAND" [--richness rich] [--only NAME ...]

Each subfolder holds ontology.* and/or shapes.*. The judge is called as COMMAND SUBFOLDER DATA, with --hermit added
where there are no shapes, and prints one line of JSON. The judge of sense is called the same way, and gives [found,
out of] for "filler" texts, nodes on "circles" and "mixed" nodes of two unrelated classes. Times are for the whole
process, with an empty cache, and are also given as a multiple of the time that importing the graph takes in that run.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

OWLSMITH = str(Path(sys.executable).with_name("owlsmith"))
SIGNS = ("filler", "circles", "mixed")
COLUMNS = [
    "Input",
    "Triples",
    "Classes",
    "Properties",
    "Largest part",
    "Distinct texts",
    "Filler",
    "On circles",
    "Mixed",
    "Seconds",
    "× import",
    "MB",
    "Faults",
]


def measured(command: list[str], home: Path) -> tuple[int, float, float]:
    """Exit code, seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | {"OWLSMITH_HOME": str(home)}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return (
        process.returncode,
        time.perf_counter() - start,
        usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
    )


def verdict_of(judge: list[str], folder: Path, data: Path, *options: str) -> dict:
    return json.loads(subprocess.run([*judge, str(folder), str(data), *options], capture_output=True, text=True).stdout)


def row(folder: Path, args: argparse.Namespace, scratch: Path, start_up: float) -> tuple[list[str], dict]:
    """The cells for one input, and both judges' figures."""
    data, shapes = scratch / f"{folder.name}.ttl", [f"--shapes={path}" for path in folder.glob("shapes.*")]
    command = [OWLSMITH, "generate", *map(str, folder.glob("ontology.*")), *shapes, "-o", str(data)]
    code, seconds, megabytes = measured(
        [*command, "--offline", "--quiet", "--richness", args.richness], scratch / folder.name
    )
    cost = [f"{seconds:.1f}", f"{seconds / start_up:.1f}", f"{megabytes:.0f}"]
    if code:
        return [folder.name, *[""] * 8, *cost, f"exit {code}"], {}
    verdict = verdict_of(args.judge, folder, data, *([] if shapes else ["--hermit"]))
    verdict |= verdict_of(args.sense, folder, data)
    faults = json.dumps(verdict["faults"]) if verdict["faults"] else "none"
    return [
        folder.name,
        f"{verdict['triples']:,}",
        *("{}/{}".format(*verdict[key]) for key in ("classes", "properties")),
        f"{verdict['largest_component'] / verdict['nodes']:.0%}",
        f"{verdict['distinct_texts'][0] / max(verdict['distinct_texts'][1], 1):.0%}",
        *("{}/{}".format(*verdict[sign]) for sign in SIGNS),
        *cost,
        faults + (" (HermiT gave no verdict)" if verdict["hermit"] == "unknown" else ""),
    ], verdict


def totals(verdicts: list[dict]) -> str:
    """Coverage as the mean over the inputs, and the signs of nonsense over all their data."""
    means = (fmean(v[key][0] / max(v[key][1], 1) for v in verdicts) for key in ("classes", "properties"))
    signs = (f"{sign} {sum(v[sign][0] for v in verdicts):,} of {sum(v[sign][1] for v in verdicts):,}" for sign in SIGNS)
    return "On average {:.0%} of classes and {:.0%} of properties. In all: {}.".format(*means, ", ".join(signs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--judge", required=True, type=shlex.split)
    parser.add_argument("--sense", required=True, type=shlex.split)
    parser.add_argument("--richness", default="balanced")
    parser.add_argument("--only", nargs="+")
    args = parser.parse_args()
    folders = [f for f in sorted(args.folder.iterdir()) if f.is_dir() and (not args.only or f.name in args.only)]
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        start_up = min(
            measured([sys.executable, "-c", "from owlsmith.graphs import generate"], scratch)[1] for _ in range(3)
        )
        print(f"Importing the graph: {start_up:.2f} s. --help: {measured([OWLSMITH, '--help'], scratch)[1]:.2f} s.\n")
        print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
        faulty, verdicts = 0, []
        for folder in folders:
            cells, verdict = row(folder, args, scratch, start_up)
            verdicts += [verdict] if verdict else []
            print("|", " | ".join(cells), "|", flush=True)
            faulty += not cells[-1].startswith("none")
    print(f"\n{totals(verdicts)}" if verdicts else "")
    return int(bool(faulty))


if __name__ == "__main__":
    sys.exit(main())
