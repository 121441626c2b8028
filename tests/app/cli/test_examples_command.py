import re
from pathlib import Path

from lxml import etree

CLASHING = ":A a owl:Class ; owl:disjointWith :B . :B a owl:Class . :C rdfs:subClassOf :A, :B ."


def test_the_folder_has_the_same_bytes_under_any_hash_seed(owlsmith, library, tmp_path):
    runs = [owlsmith("examples", library, "-o", seed, PYTHONHASHSEED=seed) for seed in "12"]
    assert [run.returncode for run in runs] == [0, 0] and "Wrote examples of 20 of 20 classes" in runs[0].stderr
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / seed).rglob("*.*")} for seed in "12")
    assert first == second and len(first) == 4 * 20 + 4


def test_a_class_with_no_example_fails_the_run_and_the_rest_is_written(owlsmith, inline, tmp_path):
    (tmp_path / "input.ttl").write_text(inline(CLASHING)["content"])
    run = owlsmith("examples", "input.ttl", "-o", "out", "--quiet")
    assert run.returncode == 1 and re.search(r":C cannot be satisfied.*:A DisjointWith :B", run.stderr)
    assert sorted(path.name for path in (tmp_path / "out").glob("*.ttl")) == ["A.ttl", "B.ttl"]


def test_generate_draws_a_small_scenario(owlsmith, root, tmp_path):
    run = owlsmith("generate", "--shapes", root / "examples/loan-shapes.ttl", "-o", "data.svg")
    assert run.returncode == 0, run.stderr
    assert "lib:borrower" in [text.text for text in etree.parse(tmp_path / "data.svg").iter("{*}text")]


def test_generate_says_when_a_scenario_is_too_large_to_draw_and_keeps_the_data(owlsmith, root, tmp_path):
    command = ("generate", "--shapes", root / "examples/loan-shapes.ttl", "-o", "data.svg")
    for option in (("--triples", 1000), ("--count", "Loan=500"), ("--count", "Loan=120")):
        run = owlsmith(*command, *option)
        assert run.returncode == 2 and re.search("too (many|large) to draw", run.stderr)
    assert "lib:Loan" in Path(run.stderr.partition("The data is in ")[2].strip()).read_text()
    assert not (tmp_path / "data.svg").exists()
