"""Benchmark the store. Every timing is judged as a ratio within one run, since machines differ.

python evals/store.py [--only commands|loading|closure|writes] [--against PYTHON] [--small 10000] [--large 1000000]
"""

import argparse
import json
import multiprocessing
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

import owlrl
import rdflib

from owlsmith.adapters.store_file import open_store
from owlsmith.core.rdf.graph import to_lines
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import Triple, literal
from owlsmith.core.rdf.vocabulary import OWL, RDF, RDFS, XSD
from owlsmith.core.store import Fact, Rule, Store

EX = "http://example.org/"
HEAD = f"""PREFIX : <{EX}> PREFIX rdfs: <{RDFS}> PREFIX xsd: <{XSD}>
PREFIX owl: <{OWL}> PREFIX sh: <http://www.w3.org/ns/shacl#>"""
ONTOLOGY = """
:Engineer rdfs:subClassOf :Employee . :Employee rdfs:subClassOf :Person .
:memberOf rdfs:domain :Employee ; rdfs:range :Team ; owl:inverseOf :hasMember .
:knows a owl:SymmetricProperty . :mentor rdfs:subPropertyOf :knows .
:partOf a owl:TransitiveProperty . :badge a owl:FunctionalProperty .
:company a :Company ; :name "The company" .
"""
SHAPES = """
:PersonShape sh:targetClass :Person ;
    sh:property [ sh:path :name ; sh:minCount 1 ; sh:maxCount 1 ; sh:datatype xsd:string ],
        [ sh:path :email ; sh:pattern "@" ], [ sh:path :age ; sh:minInclusive 18 ],
        [ sh:path :knows ; sh:class :Person ], [ sh:path :worksFor ; sh:node :EmployerShape ],
        [ sh:path ( :memberOf :partOf ) ; sh:minCount 1 ] .
:EmployerShape sh:class :Company ; sh:property [ sh:path :name ; sh:minCount 1 ] .
:MentorShape sh:targetSubjectsOf :mentor ;
    sh:sparql [ sh:select "SELECT $this WHERE { $this :badge ?b . ?other :badge ?b FILTER (?other != $this) }" ] .
"""
RULE = Rule("guide", "1", f"{HEAD} CONSTRUCT {{ ?m :guides ?team }} WHERE {{ ?p :mentor ?m ; :memberOf ?team }}")
# A line of the report, and whether its target is met.
Outcome = tuple[str, bool]

_MEASURE = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([code, used.ru_utime + used.ru_stime, used.ru_maxrss])
"""


def ex(name: str) -> str:
    return f"<{EX}{name}>"


def person(number: int, rng: random.Random, *, mentored: bool) -> list[Triple]:
    """Ten triples. Everyone points at one company, which is what makes a careless incremental validator slow."""
    about = [
        (RDF.type, ex("Engineer")),
        (ex("name"), literal(f"Person {number}")),
        (ex("email"), literal(f"person{number}@example.org")),
        (ex("badge"), literal(str(number), XSD.integer)),
        (ex("age"), literal(str(rng.randint(18, 70)), XSD.integer)),
        (ex("hired"), literal(f"20{rng.randint(10, 25)}-0{rng.randint(1, 9)}-{rng.randint(10, 28)}", XSD.date)),
        (RDFS.comment, literal(f"The entry of person {number} in the staff directory", language="en")),
        (ex("worksFor"), ex("company")),
        (ex("memberOf"), ex(f"team{number // 20}")),
        (ex("mentor" if mentored else "knows"), ex(f"person{rng.randrange(max(number, 1))}")),
    ]
    return [(ex(f"person{number}"), p, o) for p, o in about]


def world(size: int) -> Iterator[Triple]:
    """Just over this many triples, with one team to spare for each twenty people who are written later."""
    rng = random.Random(0)
    yield from parse(HEAD + ONTOLOGY, "ontology.ttl").graph
    for team in range(size // 200 + 50):
        yield ex(f"team{team}"), ex("partOf"), ex(f"unit{team // 10}")
        yield ex(f"unit{team // 10}"), ex("partOf"), ex("company")
    for number in range(size // 10):
        yield from person(number, rng, mentored=number % 50 == 0)


def facts(triples: Iterable[Triple]) -> Iterator[Fact]:
    return (Fact(*triple, ex("staff"), ex("directory"), "file") for triple in triples)


def fill(store: Store, size: int) -> Store:
    shapes = parse(HEAD + SHAPES, "shapes.ttl")
    store.adopt(shapes.graph, shapes.prefixes)
    store.add_rules([RULE])
    store.add(facts(world(size)))
    return store


class Timing(NamedTuple):
    clock: float
    processor: float  # leaves out the wait for the disk, and for other programs
    result: Any


def timed(work: Callable[..., Any], *arguments: Any) -> Timing:
    clock, processor = time.perf_counter(), time.process_time()
    result = work(*arguments)
    return Timing(time.perf_counter() - clock, time.process_time() - processor, result)


def build(path: Path, size: int) -> None:
    with open_store(path, create=True) as store:
        fill(store, size)


def alone(work: Callable[..., Any], *arguments: Any) -> Any:
    """In a new process, so that this one stays small."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def write_times(stores: dict[int, Store], writes: int) -> dict[int, list[Timing]]:
    """The stores take turns, so that a busy moment of the machine falls on both. The first write is a warm-up."""
    rng, times = random.Random(1), {size: [] for size in stores}
    for number in range(writes + 1):
        for size, store in stores.items():
            timing = timed(store.add, list(facts(person(size // 10 + number, rng, mentored=True))))
            assert timing.result.committed == 10 and timing.result.inferred
            times[size] += [timing] if number else []
    return times


class NearestRules(owlrl.OWLRL_Semantics):
    """Only the three of OWL RL's tables that hold the built-in rules, which spares owlrl the work of the others."""

    def rules(self, t: Any, cycle_num: int) -> None:
        self._properties(t, cycle_num)
        self._class_axioms(t, cycle_num)
        self._schema_vocabulary(t, cycle_num)

    def one_time_rules(self) -> None:
        return


def about_data(triples: Iterable[Triple]) -> set[Triple]:
    """Without what only OWL RL's other rules say: that all is the same as itself, and an owl:Thing."""
    people_and_teams = (triple for triple in triples if triple[0].startswith((f"<{EX}person", f"<{EX}team")))
    return {(s, p, o) for s, p, o in people_and_teams if p not in OWL and o not in OWL}


def closure_times(size: int, semantics: type) -> tuple[float, float]:
    """Those of the store, from unchecked facts, and of owlrl, from a parsed graph. Each is the best of three."""
    triples, ours, theirs = list(world(size)), [], []
    for _ in range(3):
        store, graph = Store(), rdflib.Graph().parse(data=to_lines(triples), format="nt")
        ours.append(timed(store.add, list(facts(triples))).processor)
        theirs.append(timed(owlrl.DeductiveClosure(semantics).expand, graph).processor)
        assert about_data(store.closure) == about_data((s.n3(), p.n3(), o.n3()) for s, p, o in graph)
    return min(ours), min(theirs)


def child_cost(*command: str | Path, exits: int = 0) -> tuple[float, float]:
    """The processor seconds and peak megabytes of a command, with its own children.

    A child's peak starts from that of the process that forked it, so a small one does that.
    """
    ran = subprocess.run([sys.executable, "-S", "-c", _MEASURE, *command], capture_output=True, text=True, check=True)
    code, seconds, peak = json.loads(ran.stdout)
    assert code == exits, ran.stderr
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def commands_on(path: Path, turn: int) -> dict[str, tuple[int, list[str | Path]]]:
    """Each with its exit code. Every turn asks about another person."""
    who, source = f":person{1000 + turn}", ["--source", "urn:benchmark"]
    new = path.with_name("new.nt")
    *details, (hired, member_of, _), (_, knows, _) = person(10**7 + turn, random.Random(turn), mentored=False)
    new.write_text(to_lines([*details, (hired, member_of, ex("team1")), (hired, knows, ex("person1"))]))
    return {
        "check, grounded": (0, ["check", path, who, "a", ":Person"]),
        "check, contradicted": (1, ["check", path, who, ":badge", "1"]),
        "check, unknown IRI": (1, ["check", path, ":nobody", "a", ":Persn"]),
        "assert": (0, ["assert", path, who, ":knows", ":person7", *source]),
        "add, 10 triples": (0, ["add", path, new, *source, "--offline"]),
        "assert --replace": (0, ["assert", path, who, ":age", "99", "--replace", *source]),
        "retract": (0, ["retract", path, who, ":knows", ":person7", *source]),
        "undo": (0, ["undo", path]),
        "query": (0, ["query", path, f"SELECT * {{ {who} :memberOf ?team ; :name ?name }}"]),
    }


def measure_commands(folder: Path, arguments: argparse.Namespace) -> Iterator[Outcome]:
    """The stores take turns, and the best of the turns counts."""
    small, large = sizes = arguments.command_sizes
    costs: dict[str, dict[int, list[tuple[float, float]]]] = {}
    for size in sizes:
        alone(build, folder / f"commands-{size}.db", size)
    for turn, size in product(range(arguments.turns), sizes):
        for name, (exits, words) in commands_on(folder / f"commands-{size}.db", turn).items():
            cost = child_cost(Path(sys.executable).with_name("owlsmith"), "graph", *words, exits=exits)
            costs.setdefault(name, {}).setdefault(size, []).append(cost)
    for name, found in costs.items():
        (low, _), (high, _), peak = min(found[small]), min(found[large]), max(peak for _, peak in found[large])
        line = f"graph {name}: {low:.2f} s at {small:,}, {high:.2f} s and {peak:.0f} MB at {large:,}"
        yield f"{line}, ratio {high / low:.2f}", high / low <= 1.5 and peak < 200


def measure_loading(folder: Path, arguments: argparse.Namespace) -> Iterator[Outcome]:
    """From Python with the shapes and the rule, and from the command line with neither."""
    size, data = arguments.large, folder / "data.nt"
    with data.open("w") as file:
        file.writelines(to_lines([triple]) for triple in world(size))
    ways: dict[str, Callable[[str, Path], list[Any]]] = {
        "one validated write": lambda python, path: [python, __file__, "--large", str(size), "--build", path],
        "graph add": lambda python, path: [
            *(Path(python).with_name("owlsmith"), "graph", "add", path, data),
            *("--source", "urn:benchmark", "--offline"),
        ],
    }
    for name, command in ways.items():
        costs = []
        for python in filter(None, (sys.executable, arguments.against)):
            costs.append((*child_cost(*command(python, path := folder / "load.db")), path.stat().st_size / 1e6))
            path.unlink()
        ours, *theirs = (f"{seconds:.1f} s, peak {peak:,.0f} MB, file {file:.0f} MB" for seconds, peak, file in costs)
        ratio = costs[0][0] / costs[-1][0]
        against = f"; the other owlsmith {theirs[0]}, ratio {ratio:.2f}" if theirs else ""
        yield f"{size:,} triples by {name}: {ours}{against}", ratio <= 1 and costs[0][1] <= 1500


def measure_closure(_: Path, arguments: argparse.Namespace) -> Iterator[Outcome]:
    for name, semantics in (("all of OWL RL", owlrl.OWLRL_Semantics), ("its nearest rules", NearestRules)):
        ours, theirs = closure_times(arguments.small, semantics)
        line = f"closure of {arguments.small:,} triples: {ours:.3f} s, owlrl with {name} {theirs:.1f} s"
        yield f"{line}, ratio {theirs / ours:.0f}", theirs / ours >= 20


def measure_writes(folder: Path, arguments: argparse.Namespace) -> Iterator[Outcome]:
    small, large = arguments.small, arguments.large
    paths = {size: folder / f"{size}.db" for size in (small, large)}
    for size, path in paths.items():
        alone(build, path, size)
    with ExitStack() as opened:
        stores = {size: opened.enter_context(open_store(path)) for size, path in paths.items()}
        times = write_times(stores, arguments.writes)
    for kind, average in product(("clock", "processor"), (median, mean)):
        low, high = (average(getattr(each, kind) for each in times[size]) * 1000 for size in (small, large))
        line = f"10-quad write, {average.__name__} {kind} time: {low:.1f} ms into {small:,}"
        yield f"{line}, {high:.1f} ms into {large:,}, ratio {high / low:.2f}", high / low <= 2


PARTS = {"commands": measure_commands, "loading": measure_loading, "closure": measure_closure, "writes": measure_writes}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--against", metavar="PYTHON", help="the interpreter of another owlsmith, to compare loading")
    parser.add_argument("--small", type=int, default=10_000)
    parser.add_argument("--large", type=int, default=1_000_000)
    parser.add_argument("--writes", type=int, default=200, choices=range(1, 901), metavar="1..900")
    parser.add_argument("--command-sizes", type=int, nargs=2, default=[50_000, 500_000])
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--build", type=Path, help="only write the large store to this file")
    arguments, met = parser.parse_args(), []
    if arguments.build:
        build(arguments.build, arguments.large)
        return 0
    with tempfile.TemporaryDirectory() as folder:
        for part in arguments.only or PARTS:
            for line, is_met in PARTS[part](Path(folder), arguments):
                met.append(is_met)
                print(f"{'met   ' if is_met else 'MISSED'} {line}", flush=True)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
