"""How well each mode of retrieval finds what a question needs, and what a second opening costs.

    python evals/retrieval.py DATA [--misses MODE]

DATA holds ask/ck25, generate/{foaf,org,schemaorg,pizza,wine} and match/anatomy. Term recall is the mean share of a
question's gold terms among the top 10, and individuals are counted in the top 5. Terms of RDF, RDFS and OWL are not
retrieved, and are not gold. The questions in retrieval_questions.toml, and their gold terms, were written by a model.
"""

import argparse
import tempfile
import time
import tomllib
from pathlib import Path
from statistics import mean
from typing import NamedTuple, get_args

import yaml

from owlsmith.adapters.loader import load
from owlsmith.adapters.workspace import Workspace, open_workspace
from owlsmith.core.rdf.document import Loaded
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.rdf.terms import Term, local_name
from owlsmith.core.rdf.vocabulary import is_built_in
from owlsmith.core.sparql.query_text import iris
from owlsmith.state.sections.retrieval import Mode
from owlsmith.state.settings import load_settings


class Question(NamedTuple):
    text: str
    terms: set[Term]
    listed: set[Term]
    individuals: set[Term]


def read(*paths: Path) -> Loaded:
    return load(paths, load_settings(offline=True))


def opened(loaded: Loaded, **retrieval: str) -> Workspace:
    return open_workspace(loaded, load_settings(retrieval=retrieval))


def ck25(folder: Path, workspace: Workspace) -> list[Question]:
    benchmark, questions = yaml.safe_load((folder / "questions.yml").read_text()), []
    default = Prefixes(workspace.prefixes.namespaces | {"": benchmark["dataset"]["defaultNamespace"]})
    for entry in benchmark["questions"]:
        used = set(iris(entry["query"]["sparql"]))
        listed = {default.expand(name) or name for name in entry.get("classes", []) + entry.get("properties", [])}
        individuals = {
            one for one in used & workspace.catalogue.individuals.keys() if workspace.catalogue.ontology.label(one)
        }
        terms = used & workspace.catalogue.terms.keys()
        questions.append(
            Question(entry["question"]["en"], terms, {t for t in listed if not is_built_in(t)}, individuals)
        )
    return questions


def own(name: str, workspace: Workspace) -> list[Question]:
    by_name = {local_name(term): term for term in workspace.catalogue.terms}
    written = tomllib.loads(Path(__file__).with_name("retrieval_questions.toml").read_text())[name]
    return [Question(text, {by_name[n] for n in gold.split()}, set(), set()) for text, gold in written.items()]


def scores(workspace: Workspace, questions: list[Question], misses: bool) -> list[str]:
    in_query, listed, ranked = [], [], []
    for question in questions:
        retrieval = workspace.retrieve(question.text, 10)
        terms, individuals = {hit.iri for hit in retrieval.terms}, {hit.iri for hit in retrieval.individuals[:5]}
        for shares, gold in ((in_query, question.terms), (listed, question.listed)):
            shares += [len(gold & terms) / len(gold)] if gold else []
        ranked += [one in individuals for one in question.individuals]
        if misses and (missed := (question.terms | question.listed | question.individuals) - terms - individuals):
            print(f"{question.text}\n  missed: {' '.join(sorted(map(workspace.prefixes.shorten, missed)))}")
            print(f"  found: {' '.join(workspace.prefixes.shorten(hit.iri) for hit in retrieval.terms)}")
    recalls = [f"{mean(shares):.1%}" for shares in (in_query, listed) if shares]
    return [*recalls, f"{sum(ranked)} of {len(ranked)}"] if ranked else recalls


def ablation(data: Path, misses: str | None) -> None:
    def ontology(name: str) -> Path:
        return next((data / "generate" / name).glob("ontology.*"))

    company = read(*sorted((data / "ask/ck25/graphs").glob("*.ttl")), *map(ontology, ("foaf", "org", "schemaorg")))
    others = {name: read(ontology(name)) for name in ("pizza", "wine")}
    others["anatomy"] = read(data / "match/anatomy/source.owl")
    print("| Mode | CK25, terms in the query | CK25, terms listed | CK25, individuals | Pizza | Wine | Anatomy |")
    print("|---" * 7 + "|")
    for mode in [misses] if misses else get_args(Mode):
        workspace = opened(company, mode=mode)
        row = scores(workspace, ck25(data / "ask/ck25", workspace), bool(misses))
        if mode != "lexical" and workspace.embedder is None:
            raise SystemExit(workspace.notes[0])
        for name, loaded in others.items():
            workspace = opened(loaded, mode=mode)
            row += scores(workspace, own(name, workspace), bool(misses))
        print(f"| {mode} | {' | '.join(row)} |", flush=True)


def reopening(data: Path) -> None:
    loaded = read(data / "match/anatomy/source.owl", data / "match/anatomy/target.owl")
    with tempfile.TemporaryDirectory() as home:
        for turn in ("first", "second"):
            workspace, start = open_workspace(loaded, load_settings(home=home)), time.process_time()
            workspace.retrieve("What is the hippocampus part of?")
            assert workspace.embedder
            count, seconds = workspace.embedder.embedded, time.process_time() - start
            print(f"Anatomy, {turn} opening: {count:,} texts embedded, {seconds:.1f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--misses", choices=get_args(Mode), help="run one mode, and show what it misses")
    arguments = parser.parse_args()
    ablation(arguments.data, arguments.misses)
    if not arguments.misses:
        reopening(arguments.data)
