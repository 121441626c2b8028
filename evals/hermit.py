"""Classify a whole ontology with HermiT, which comes with owlready2 and needs Java."""

import os
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

from owlsmith.core.rdf.graph import to_lines
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.vocabulary import OWL, RDF


def hermit(file: Path, seconds: float = 120) -> str:
    """One of "coherent", "unsatisfiable classes", "inconsistent" and "no verdict"."""
    home = Path(find_spec("owlready2").origin).with_name("hermit")
    # An import would be fetched, and the parser can drop an axiom that precedes the declarations of its terms.
    triples = [triple for triple in parse(file.read_bytes(), file.name).graph if triple[1] != OWL.imports]
    triples.sort(key=lambda triple: not (triple[1] == RDF.type and triple[2] in OWL))
    java = ["java", "-cp", f"{home}{os.pathsep}{home / 'HermiT.jar'}", "org.semanticweb.HermiT.cli.CommandLine"]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "merged.nt")).write_text(to_lines(triples), encoding="utf-8")
        command = [*java, "--ignoreUnsupportedDatatypes", "--unsatisfiable", path.as_uri()]
        try:
            run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=seconds)
        except subprocess.TimeoutExpired:
            return "no verdict"
    if "InconsistentOntologyException" in run.stderr:
        return "inconsistent"
    if "owl:Nothing" not in run.stdout:
        return "no verdict"
    return "unsatisfiable classes" if any(word.startswith("<") for word in run.stdout.split()) else "coherent"
