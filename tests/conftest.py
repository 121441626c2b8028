import os
import subprocess
import sys
from pathlib import Path

import pyshacl
import pytest
import rdflib

ROOT = Path(__file__).parent.parent
PREFIXES = """
@prefix : <http://example.org/ns#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    for name in [name for name in os.environ if name.startswith("OWLSMITH_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OWLSMITH_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("OWLSMITH_RETRIEVAL__EMBEDDER", "none")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def library():
    return str(ROOT / "examples" / "library.ttl")


@pytest.fixture
def inline():
    """Turtle without its prefixes, as a file that a graph takes."""
    return lambda turtle, name="input.ttl": {"name": name, "content": PREFIXES + turtle}


@pytest.fixture
def plain_pyshacl(monkeypatch):
    """Whether pySHACL on its own accepts some Turtle, with its report."""

    def validate(data, shapes, **options):
        monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)
        graphs = [rdflib.Graph().parse(data=PREFIXES + turtle, format="turtle") for turtle in (data, shapes)]
        conforms, _, text = pyshacl.validate(graphs[0], shacl_graph=graphs[1], **options)
        return conforms, text

    return validate


@pytest.fixture
def owlsmith(tmp_path):
    """Runs the installed command in a temporary folder."""

    def run(*arguments, **environment):
        command = [Path(sys.executable).with_name("owlsmith"), *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True)

    return run
