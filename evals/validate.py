"""Time `owlsmith validate` on bulk data against the time of making that data, in one run.

    python evals/validate.py INPUT... [--triples 1000000]

Each INPUT is an ontology, or a folder with ontology.* or shapes.* or both. Times are for the whole process, with an
empty cache, and include the consistency check. Memory is the peak of the largest process. Exits 1 if the data is not
accepted, or if validating it takes over twice the time of making it or over 1 GB.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from bulk import OWLSMITH, measured


def compared(source: Path, triples: int, scratch: Path) -> bool:
    ontologies = [*map(str, source.glob("ontology.*") if source.is_dir() else [source])]
    common = [*(f"--shapes={path}" for path in source.glob("shapes.*")), "--offline"]
    data = str(scratch / "data.nt")
    made = measured([OWLSMITH, "generate", *ontologies, *common, "--triples", str(triples), "-o", data], scratch)
    given = [f"--ontology={path}" for path in ontologies]
    checked = measured([OWLSMITH, "validate", data, *given, *common, "--allow-unchecked"], scratch)
    ratio, failure = checked.seconds / made.seconds, made.failure or checked.failure
    figures = (f"{made.seconds:.1f}", f"{checked.seconds:.1f}", f"{checked.cpu:.1f}", f"{checked.megabytes:.0f}")
    print("|", " | ".join((source.stem, *figures, f"{ratio:.2f}", failure)), "|", flush=True)
    return not failure and ratio <= 2 and checked.megabytes < 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inputs", nargs="+", type=lambda name: Path(name).absolute())
    parser.add_argument("--triples", type=int, default=1_000_000)
    args = parser.parse_args()
    print("| Input | Seconds to make | Seconds to validate | CPU seconds | MB | Ratio | Failure |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        met = [compared(source, args.triples, Path(scratch)) for source in args.inputs]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
