import json


def test_the_same_input_gives_the_same_bytes(owlsmith, root, tmp_path):
    shapes = root / "examples" / "loan-shapes.ttl"
    runs = [owlsmith("counterexamples", "--shapes", shapes, "-o", n, "--offline", PYTHONHASHSEED=n) for n in "12"]
    assert [run.returncode for run in runs] == [0, 0], runs[0].stderr
    first, second = (
        {path.relative_to(tmp_path / n).as_posix(): path.read_bytes() for path in (tmp_path / n).rglob("*.*")}
        for n in "12"
    )
    assert first == second
    manifest = json.loads(first["manifest.json"])
    indexes = {"manifest.json", "unbroken.json", "boundaries.json"}
    assert {name for name in first if "/" not in name} == {*indexes, "valid.ttl", *(one["file"] for one in manifest)}
    assert f"Wrote cases for {len(manifest)} of {len(manifest) + 1} constraints" in runs[0].stderr
    assert "sh:minCount 0 always holds" in runs[0].stderr


def test_a_file_is_refused_as_the_folder(owlsmith, library, tmp_path):
    (tmp_path / "cases").write_text("mine")
    run = owlsmith("counterexamples", library, "-o", "cases")
    assert (run.returncode, (tmp_path / "cases").read_text()) == (2, "mine")
    assert "is a file, not a folder" in run.stderr
