import pyshacl
import pytest
import rdflib

from owlsmith.adapters.diff import diff


def read(turtle):
    return rdflib.Graph().parse(data=turtle, format="turtle")


@pytest.fixture
def compared(inline):
    """The comparison of two texts. A full run of pySHACL has accepted each witness under one version only."""

    def run(old, new):
        files = [inline(old, "old.ttl"), inline(new, "new.ttl")]
        found = diff(*files)
        for change in found.changes:
            texts = [file["content"] for file in files]
            valid = []
            for text in found.derived_shapes.values() if change.checked_against == "axioms" else texts:
                data = read(change.turtle) + (read(text) if "with-ontology" in change.conditions else rdflib.Graph())
                lenient = "allow-warnings" in change.conditions
                valid.append(pyshacl.validate(data, shacl_graph=read(text), allow_warnings=lenient)[0])
            assert valid == [change.kind == "tightened", change.kind == "loosened"], change.turtle
        return found

    return run


@pytest.fixture
def said(compared):
    """Each change as "+" or "-" for tightened or loosened, or "?" for undecided, and its words."""

    def run(old, new):
        found = compared(old, new)
        lines = [f"{'+' if change.kind == 'tightened' else '-'} {change.summary}" for change in found.changes]
        return [line.replace("`", "") for line in lines + [f"? {one.summary}" for one in found.undecided]]

    return run
