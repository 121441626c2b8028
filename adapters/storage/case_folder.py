"""Bring a folder of generated files up to date, given the hashes that the last run recorded for them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ...core.errors import InputError
from .artifacts import digest
from .files import check_output, is_among
from .outputs import Outputs


def update_folder(
    folder: Path, files: Mapping[str, str], earlier: Mapping[str, str], inputs: Sequence[Path], outputs: Outputs
) -> tuple[list[str], list[str]]:
    """Write the files in order, and remove the earlier ones that are no longer needed.

    Returns the stale files that were kept because someone changed them, and a line for each backup.
    """
    for name in files:
        check_output(folder / name, inputs)
    stale = [name for name in earlier if name not in files and (folder / name).exists()]
    kept = [name for name in stale if file_hash(folder / name) != earlier[name] or is_among(folder / name, inputs)]
    # Removed first: where names ignore case, a stale file and a new one may be the same file.
    for name in stale:
        if name not in kept:
            (folder / name).unlink()
    set_aside = []
    for name, content in files.items():
        if (found := file_hash(folder / name)) != digest(content):
            set_aside += outputs.write(folder / name, content, unedited=found == earlier.get(name))
    return kept, set_aside


def file_hash(path: Path) -> str | None:
    """A file's hash, whatever its line endings, which Git may have changed."""
    if not path.exists():
        return None
    try:
        return digest(path.read_text(encoding="utf-8"))
    except (OSError, UnicodeDecodeError):
        return "unreadable"


def not_ours(path: Path) -> InputError:
    return InputError(
        "is not as owlsmith wrote it, and would be replaced. Move it, or choose another folder.", str(path)
    )


def too_new(path: Path) -> InputError:
    return InputError("was written by a newer owlsmith. Upgrade, or choose another folder.", str(path))
