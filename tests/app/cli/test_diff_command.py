import json

import pytest


@pytest.fixture
def versions(root, tmp_path):
    def edited(old, new):
        shapes = root / "examples" / "loan-shapes.ttl"
        (tmp_path / "new.ttl").write_text(shapes.read_text().replace(old, new))
        return shapes, "new.ttl"

    return edited


def test_a_tightening_exits_1_and_the_same_input_gives_the_same_bytes(owlsmith, versions, tmp_path):
    files = versions("sh:maxInclusive 3", "sh:maxInclusive 2 ; sh:maxCount 1")
    runs = [owlsmith("diff", *files, "-o", n, "--offline", "--markdown", PYTHONHASHSEED=n) for n in "12"]
    assert [run.returncode for run in runs] == [1, 1], runs[0].stderr
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / n).iterdir()} for n in "12")
    assert first == second
    assert runs[0].stdout == first["changes.md"].decode()
    assert [
        (change["kind"], change["path"], change["witness"] in first) for change in json.loads(first["changes.json"])
    ] == [("tightened", "https://example.org/library/renewals", True)] * 2


def test_an_undecided_change_fails_only_a_strict_run(owlsmith, versions):
    files = versions("[0-9]{6}", "[0-9]{3}[0-9]{3}")
    plain, strict = owlsmith("diff", *files), owlsmith("diff", *files, "--strict", "--json")
    assert (plain.returncode, plain.stdout.splitlines()[-1]) == (0, "2 undecided.")
    assert (strict.returncode, len(json.loads(strict.stdout)["undecided"])) == (1, 2)
