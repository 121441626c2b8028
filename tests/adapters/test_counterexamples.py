import json

import pytest

from owlsmith.adapters.counterexamples import counterexamples
from owlsmith.core.errors import InputError

BOTH, ONE = "sh:minCount 1 ; sh:maxCount 1", "sh:minCount 1"


@pytest.fixture
def write(inline, tmp_path):
    def run(body):
        counterexamples(
            shapes=[inline(f":S sh:targetClass :C ; sh:property [ sh:path :p ; {body} ] .")], folder=tmp_path
        )
        return sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.*"))

    return run


def test_a_rerun_removes_stale_cases_and_nothing_else(write, tmp_path):
    (tmp_path / "mine.ttl").write_text("# mine")
    assert "S-p-maxCount.ttl" in write(BOTH)
    assert write(ONE) == [
        *("S-p-minCount.ttl", "boundaries.json", "boundaries/S-p-minCount-at.ttl", "boundaries/S-p-several.ttl"),
        *("manifest.json", "mine.ttl", "unbroken.json", "valid.ttl", "w3c/manifest.ttl", "w3c/shapes.ttl"),
    ]
    assert "boundaries/S-p-several.ttl" not in write(BOTH)


def test_a_folder_of_the_released_version_is_brought_up_to_date(write, tmp_path):
    files = write(BOTH)
    for name in files:
        if name.startswith(("boundaries", "w3c")):
            (tmp_path / name).unlink()
    assert write(BOTH) == files


def test_a_stale_case_that_was_edited_is_kept(write, tmp_path):
    write(BOTH)
    (tmp_path / "S-p-maxCount.ttl").write_text("# edited")
    assert "S-p-maxCount.ttl" in write(ONE)


def test_a_case_with_windows_line_endings_is_still_ours(write, tmp_path):
    write(BOTH)
    case = tmp_path / "S-p-maxCount.ttl"
    case.write_bytes(case.read_bytes().replace(b"\n", b"\r\n"))
    assert case.name not in write(ONE)


@pytest.mark.parametrize("name", ["valid.ttl", "manifest.json", "unbroken.json", "boundaries.json", "S-p-minCount.ttl"])
def test_a_file_of_the_user_is_never_replaced(write, tmp_path, name):
    (tmp_path / name).write_text('{"mine": true}')
    with pytest.raises(InputError, match="Move it"):
        write(ONE)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: '{"mine": true}'}


def test_an_input_is_never_replaced(inline, tmp_path):
    shapes = tmp_path / "valid.ttl"
    shapes.write_text(inline(":S sh:targetClass :C ; sh:class :D .")["content"])
    with pytest.raises(InputError, match="would overwrite the input"):
        counterexamples(shapes=[shapes], folder=tmp_path)


def test_a_newer_manifest_is_refused(write, tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps([{"format": 99}]))
    with pytest.raises(InputError, match="newer owlsmith"):
        write(ONE)
