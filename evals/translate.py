"""Measure the memory of `owlsmith translate`, and its time against that of only parsing the data.

    python evals/translate.py [--triples 1000000] [INPUT:OUTPUT ...]

Each INPUT:OUTPUT is two extensions, such as nt.gz:ttl. The data is made here: people with blank nodes, typed literals
and links, with a mapping for seven triples in ten. Parsing is pyoxigraph's, with each quad read in Python. Times are
CPU seconds of the whole process. Exits 1 if a translation fails or takes over 300 MB.
"""

import argparse
import gzip
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyoxigraph as ox
from bulk import OWLSMITH, measured

PAIRS = ["nt:nt", "ttl:ttl", "nq.gz:nq.gz", "rdf:rdf", "jsonld:jsonld"]
A, XSD, TYPE = (
    "https://a.example/",
    "http://www.w3.org/2001/XMLSchema#",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type",
)
MAPPED = {"Person": "exact", "name": "exact", "born": "exact", "knows": "broad", "home": "exact", "street": "exact"}
MAPPED |= {f"topic{n}": "broad" for n in range(1000)}
PARSE = """import gzip, sys, pyoxigraph as ox
name = sys.argv[1]
file = gzip.open(name) if name.endswith(".gz") else open(name, "rb")
for quad in ox.parse(file, ox.RdfFormat.from_extension(name.split(".")[-1 - name.endswith(".gz")])): str(quad)
"""


def quads(triples: int) -> Iterator[ox.Quad]:
    for n in range(triples // 10):
        text = f"""@prefix : <{A}> . <https://data.example/{n}> <{TYPE}> :Person ; :name "Person {n}"@en ;
            :born "{1900 + n % 100}-01-02"^^<{XSD}date> ; :knows <https://data.example/{n // 2}> ;
            :interest :topic{n % 1000} ; :note "A line about person {n}" ; :score {n}.50 ;
            :home [ :street "{n} High Street" ; :floor {n % 9} ] ."""
        yield from ox.parse(text, ox.RdfFormat.TURTLE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pairs", nargs="*", default=PAIRS)
    parser.add_argument("--triples", type=int, default=1_000_000)
    args, met = parser.parse_args(), []
    print("| Input | Output | MB | Seconds | Seconds to parse | Ratio | Failure |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        scratch, rows = Path(folder), (f"{A}{t}\tskos:{r}Match\thttps://b.example/{t}\n" for t, r in MAPPED.items())
        (mappings := scratch / "mappings.tsv").write_text("subject_id\tpredicate_id\tobject_id\n" + "".join(rows))
        for given, wanted in (pair.split(":") for pair in args.pairs):
            data, output = scratch / f"data.{given}", scratch / f"output.{wanted}"
            with gzip.open(data, "wb", 1) if given.endswith(".gz") else data.open("wb") as file:
                syntax = ox.RdfFormat.from_extension(given.removesuffix(".gz"))
                ox.serialize(quads(args.triples), file, syntax, prefixes={"a": A})
            parsed = measured([sys.executable, "-c", PARSE, str(data)], scratch)
            done = measured([OWLSMITH, "translate", str(data), f"--mappings={mappings}", f"--output={output}"], scratch)
            figures = f"{done.megabytes:.0f}", f"{done.cpu:.1f}", f"{parsed.cpu:.1f}", f"{done.cpu / parsed.cpu:.1f}"
            print("|", " | ".join((given, wanted, *figures, done.failure or parsed.failure)), "|", flush=True)
            met.append(not done.failure and done.megabytes < 300)
            data.unlink()
            output.unlink(missing_ok=True)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
