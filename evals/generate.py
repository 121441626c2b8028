"""Generate from each folder of a collection, and print a table of time, memory and an outside judge's verdict.

    python evals/generate.py FOLDER --judge "COMMAND" [--richness rich] [--only NAME ...]

Each subfolder holds ontology.* and/or shapes.*. The judge is called as COMMAND SUBFOLDER DATA, with --hermit added
where there are no shapes, and prints one line of JSON. Times are for the whole process, with an empty cache, and
are also given as a multiple of the time that importing the graph takes in the same run.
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

OWLSMITH = str(Path(sys.executable).with_name("owlsmith"))
COLUMNS = [
    "Input",
    "Triples",
    "Classes",
    "Properties",
    "Largest part",
    "Distinct texts",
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


def row(folder: Path, judge: list[str], richness: str, scratch: Path, start_up: float) -> list[str]:
    data, shapes = scratch / f"{folder.name}.ttl", [f"--shapes={path}" for path in folder.glob("shapes.*")]
    command = [OWLSMITH, "generate", *map(str, folder.glob("ontology.*")), *shapes, "-o", str(data)]
    code, seconds, megabytes = measured(
        [*command, "--offline", "--quiet", "--richness", richness], scratch / folder.name
    )
    cost = [f"{seconds:.1f}", f"{seconds / start_up:.1f}", f"{megabytes:.0f}"]
    if code:
        return [folder.name, *[""] * 5, *cost, f"exit {code}"]
    judged = subprocess.run(
        [*judge, str(folder), str(data), *([] if shapes else ["--hermit"])], capture_output=True, text=True
    )
    verdict = json.loads(judged.stdout)
    faults = json.dumps(verdict["faults"]) if verdict["faults"] else "none"
    return [
        folder.name,
        f"{verdict['triples']:,}",
        *("{}/{}".format(*verdict[key]) for key in ("classes", "properties")),
        f"{verdict['largest_component'] / verdict['nodes']:.0%}",
        f"{verdict['distinct_texts'][0] / max(verdict['distinct_texts'][1], 1):.0%}",
        *cost,
        faults + (" (HermiT gave no verdict)" if verdict["hermit"] == "unknown" else ""),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--judge", required=True, type=shlex.split)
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
        faulty = 0
        for folder in folders:
            cells = row(folder, args.judge, args.richness, scratch, start_up)
            print("|", " | ".join(cells), "|", flush=True)
            faulty += not cells[-1].startswith("none")
    return int(bool(faulty))


if __name__ == "__main__":
    sys.exit(main())
