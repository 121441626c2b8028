import gzip
import os
import stat

import pytest

from owlsmith.adapters.storage.files import check_output, write_atomically
from owlsmith.core.errors import InputError


@pytest.fixture
def existing(tmp_path):
    path = tmp_path / "old.ttl"
    path.write_text("old")
    return path


def test_an_input_is_never_an_output_under_any_name(existing, tmp_path):
    (tmp_path / "soft.ttl").symlink_to(existing)
    (tmp_path / "hard.ttl").hardlink_to(existing)
    for name in ("old.ttl", "soft.ttl", "hard.ttl", "new/../old.ttl"):
        with pytest.raises(InputError, match="would overwrite the input"):
            check_output(tmp_path / name, [tmp_path / "gone.ttl", existing])


def test_places_that_cannot_be_written_are_refused_beforehand(existing, tmp_path, monkeypatch):
    (tmp_path / "loop.ttl").symlink_to(tmp_path / "loop.ttl")
    for path, cause in (
        (tmp_path, "is a folder"),
        (existing / "a.ttl", "not a folder"),
        (tmp_path / "loop.ttl", "regular"),
    ):
        with pytest.raises(InputError, match=cause):
            check_output(path, [])
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write anywhere
    for path, cause in ((existing, "read-only"), (tmp_path / "new" / "a.ttl", "no permission")):
        with pytest.raises(InputError, match=cause):
            check_output(path, [])


def test_a_new_file_gets_its_folders_and_the_umask(tmp_path):
    path = tmp_path / "a" / "b" / "new.ttl"
    check_output(path, [])
    assert not path.parent.exists()
    before = os.umask(0o027)
    try:
        write_atomically(path, "é\n")
    finally:
        os.umask(before)
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == ("é\n".encode(), 0o640)


def test_writing_keeps_a_link_and_the_mode(existing, tmp_path):
    existing.chmod(0o604)
    link = tmp_path / "link.ttl"
    link.symlink_to(existing)
    write_atomically(link, b"new")
    assert link.is_symlink()
    assert (existing.read_text(), stat.S_IMODE(existing.stat().st_mode)) == ("new", 0o604)


def test_gzip_holds_neither_name_nor_time(tmp_path):
    for name in ("a.ttl.gz", "b.ttl.GZ"):
        write_atomically(tmp_path / name, "text")
    packed = (tmp_path / "a.ttl.gz").read_bytes()
    assert packed == (tmp_path / "b.ttl.GZ").read_bytes()
    assert (gzip.decompress(packed), packed[4:8]) == (b"text", bytes(4))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(existing, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    before = set(tmp_path.iterdir())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="no space left"):
        write_atomically(existing, "new")
    assert (existing.read_text(), set(tmp_path.iterdir())) == ("old", before)
