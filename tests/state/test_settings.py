import os

import pytest

from owlsmith.core.errors import InputError
from owlsmith.state.settings import load_settings


@pytest.fixture(autouse=True)
def clean_slate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("OWLSMITH_")]:
        monkeypatch.delenv(name)


def test_arguments_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    (tmp_path / "owlsmith.toml").write_text("workers = 2\nbatch_size = 2\nhttp_retries = 7", encoding="utf-8-sig")
    monkeypatch.setenv("OWLSMITH_WORKERS", "3")
    monkeypatch.setenv("OWLSMITH_BATCH_SIZE", "3")
    settings = load_settings(workers=5, batch_size=None)
    assert (settings.workers, settings.batch_size, settings.http_retries) == (5, 3, 7)


def test_the_environment_takes_lists_sizes_and_tables(tmp_path, monkeypatch):
    monkeypatch.setenv("OWLSMITH_ALLOWED_HOSTS", "W3.org, *.example.org")
    monkeypatch.setenv("OWLSMITH_MAX_FILE_SIZE", "2MB")
    monkeypatch.setenv("OWLSMITH_MIRRORS", '{"http://example.org/Onto/": "vendor"}')
    monkeypatch.setenv("OWLSMITH_HOME", "runs")
    monkeypatch.setenv("OWLSMITH_OFFLINE", "")
    settings = load_settings()
    assert settings.allowed_hosts == ("w3.org", "*.example.org")
    assert settings.max_file_size == 2_000_000
    assert settings.mirrors == {"http://example.org/Onto/": "vendor"}
    assert settings.home == tmp_path / "runs"
    assert not settings.offline


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("WORKERS", "0", "OWLSMITH_WORKERS"),
        ("MIRRORS", "a=b", "JSON"),
        ("ALLOWED_HOSTS", "https://w3.org", "no scheme"),
    ],
)
def test_a_bad_variable_is_named(name, value, cause, monkeypatch):
    monkeypatch.setenv(f"OWLSMITH_{name}", value)
    with pytest.raises(InputError, match=cause):
        load_settings()


@pytest.mark.parametrize(
    ("content", "cause"), [("\nworkers = two\n", "line 2"), ("ofline = true", "no setting ofline")]
)
def test_a_bad_file_is_named(content, cause, tmp_path):
    (tmp_path / "owlsmith.toml").write_text(content)
    with pytest.raises(InputError, match=f"owlsmith.toml: .*{cause}"):
        load_settings()
