import json

import pytest

from owlsmith.adapters.diff import diff
from owlsmith.core.errors import InputError


@pytest.fixture
def write(inline, tmp_path):
    def run(body):
        diff(*(inline(f":S sh:targetClass :C ; sh:property [ sh:path :p ; {b} ] .") for b in ("", body)), tmp_path)
        return {path.name for path in tmp_path.iterdir()} - {"changes.json", "changes.md", "report.json"}

    return run


def test_a_rerun_removes_stale_witnesses_unless_they_were_edited(write, tmp_path):
    (tmp_path / "mine.ttl").write_text("# mine")
    assert len(write("sh:minCount 1 ; sh:maxCount 1")) == 3
    (tmp_path / "tightened-S-p-maxCount.ttl").write_text("# edited")
    assert write("") == {"mine.ttl", "tightened-S-p-maxCount.ttl"}
    assert json.loads((tmp_path / "changes.json").read_text()) == []


def test_a_file_of_the_user_is_not_lost(write, tmp_path):
    (tmp_path / "changes.md").write_text("mine")
    assert write("") == {"changes.md.bak"}
    (tmp_path / "report.json").write_text("[]")
    with pytest.raises(InputError, match="Move it"):
        write("")


def test_a_file_with_nothing_to_compare_is_refused(inline):
    with pytest.raises(InputError, match=r"new\.ttl: has no shapes, classes or properties"):
        diff(inline(":A a owl:Class ."), inline(":a :p 1 .", "new.ttl"))


def test_a_shared_ontology_gives_both_profiles_its_class_tree(inline):
    old, new = (inline(f":S sh:targetClass :C ; sh:property [ sh:path :p ; sh:class :{cls} ] .") for cls in "AB")
    assert len(diff(old, new).changes) == 2
    found = diff(old, new, ontologies=[inline(":A rdfs:subClassOf :B .", "tree.ttl")])
    assert [change.kind for change in found.changes] == ["loosened"]
