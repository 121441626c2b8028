import gzip
import os
import shutil
import stat

import pytest

from owlsmith.adapters.storage.outputs import Outputs


@pytest.fixture
def outputs(tmp_path):
    return Outputs(tmp_path / "home")


@pytest.fixture
def data(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out" / "data.ttl"


def held(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_our_own_output_is_replaced_in_silence(outputs, data):
    assert [outputs.write(data, text) for text in ("one", "two", "three")] == [[], [], []]
    assert held(data.parent) == {"data.ttl": "three"}


def test_each_edit_is_kept_under_a_name_of_its_own(outputs, data):
    outputs.write(data, "one")
    data.write_text("first edit")
    assert outputs.write(data, "one") == [f"{data} was edited, or not written by owlsmith, so it is kept as {data}.bak"]
    data.write_text("second edit")
    assert outputs.write(data, "two")[0].endswith("data.ttl.2.bak")
    assert held(data.parent) == {"data.ttl": "two", "data.ttl.bak": "first edit", "data.ttl.2.bak": "second edit"}


@pytest.mark.parametrize("found", ["", "new"])
def test_an_empty_or_identical_file_is_not_worth_keeping(tmp_path, data, found):
    data.write_text(found)
    (tmp_path / "blocked").touch()
    assert Outputs(tmp_path / "blocked").write(data, "new") == []
    assert held(data.parent) == {"data.ttl": "new"}


def test_a_copy_of_our_output_is_ours(outputs, data):
    outputs.write(data, "one")
    shutil.copyfile(data, copy := data.with_name("copy.ttl"))
    assert outputs.write(copy, "two") == []


def test_our_output_is_known_from_another_home(outputs, data, tmp_path):
    try:
        data.touch()
        os.setxattr(data, "user.probe", b"")
    except (AttributeError, OSError):
        pytest.skip("this file system has no extended attributes")
    outputs.write(data, "one")
    assert Outputs(tmp_path / "second").write(data, "two") == []
    data.write_text("edited in place, so the attribute is still there")
    assert Outputs(tmp_path / "third").write(data, "three")


def test_a_link_stays_a_link_and_the_mode_is_kept(outputs, data, tmp_path):
    data.write_text("mine")
    data.chmod(0o640)
    (link := tmp_path / "link.ttl").symlink_to(data)
    assert outputs.write(link, "new")[0].endswith(f"{data}.bak")
    assert link.is_symlink()
    assert {stat.S_IMODE(path.stat().st_mode) for path in data.parent.iterdir()} == {0o640}


def test_a_compressed_output_is_recognised(outputs, data):
    packed = data.with_suffix(".ttl.gz")
    assert outputs.write(packed, "one") + outputs.write(packed, "two") == []
    assert gzip.decompress(packed.read_bytes()) == b"two"


def test_a_quiet_command_says_where_the_edit_is(owlsmith, library, tmp_path):
    command = ("generate", library, "-o", "data.ttl", "--report", "report.json", "--quiet")
    owlsmith(*command)
    with (tmp_path / "data.ttl").open("a") as file:
        file.write("# checked\n")
    done = owlsmith(*command, "--seed", 1)
    assert done.returncode == 0
    assert done.stderr == "data.ttl was edited, or not written by owlsmith, so it is kept as data.ttl.bak\n"
    assert (tmp_path / "data.ttl.bak").read_text().endswith("# checked\n")
