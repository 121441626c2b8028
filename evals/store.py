"""Benchmark the store. Every timing is judged as a ratio within one run, since machines differ.

python evals/store.py [--small 10000] [--large 1000000] [--writes 200]
"""

import argparse
import multiprocessing
import random
import resource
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


def peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def build(path: Path, size: int) -> tuple[float, int, float]:
    with open_store(path, create=True) as store:
        return timed(fill, store, size).processor, len(store.closure), peak_gigabytes()


def reopen(path: Path) -> tuple[float, float]:
    _, seconds, store = timed(open_store, path)
    store.close()
    return seconds, peak_gigabytes()


def alone(work: Callable[..., Any], *arguments: Any) -> Any:
    """In a new process, whose peak memory is that of this work only."""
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
    """Only the three of OWL RL's tables that hold the nine rules, which spares owlrl the work of the others."""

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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=10_000)
    parser.add_argument("--large", type=int, default=1_000_000)
    parser.add_argument("--writes", type=int, default=200, choices=range(1, 901), metavar="1..900")
    small, large, writes = vars(parser.parse_args()).values()
    met = []

    def report(line: str, is_met: bool) -> None:
        met.append(is_met)
        print(f"{'met   ' if is_met else 'MISSED'} {line}", flush=True)

    with tempfile.TemporaryDirectory() as folder, ExitStack() as opened:
        paths = {size: Path(folder, f"{size}.db") for size in (small, large)}
        build(paths[small], small)
        seconds, closed, peak = alone(build, paths[large], large)
        report(
            f"{large:,} triples as one validated write: {peak:.2f} GB, {seconds:.0f} s, closure {closed:,}", peak <= 1.5
        )
        seconds, peak = alone(reopen, paths[large])
        megabytes = paths[large].stat().st_size / 1e6
        report(f"reopening that file of {megabytes:.0f} MB: {peak:.2f} GB, {seconds:.0f} s", peak <= 1.5)
        for name, semantics in (("all of OWL RL", owlrl.OWLRL_Semantics), ("its nearest rules", NearestRules)):
            ours, theirs = closure_times(small, semantics)
            line = f"closure of {small:,} triples: {ours:.3f} s, owlrl with {name} {theirs:.1f} s"
            report(f"{line}, ratio {theirs / ours:.0f}", theirs / ours >= 20)
        times = write_times({size: opened.enter_context(open_store(path)) for size, path in paths.items()}, writes)
        for kind, average in product(("clock", "processor"), (median, mean)):
            low, high = (average(getattr(each, kind) for each in times[size]) * 1000 for size in (small, large))
            line = f"10-quad write, {average.__name__} {kind} time: {low:.1f} ms into {small:,}"
            report(f"{line}, {high:.1f} ms into {large:,}, ratio {high / low:.2f}", high / low <= 2)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
