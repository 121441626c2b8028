"""Why a request is not served."""

from pathlib import Path

from ...state.settings import Settings


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def without_paths(message: str, settings: Settings) -> str:
    """A message is written for the operator, and may name their folders."""
    folders = {str(settings.home): "OWLSMITH_HOME", str(Path.cwd()): ".", str(Path.home()): "~"}
    for folder in sorted(folders, key=len, reverse=True):
        message = message.replace(f"{folder}/", f"{folders[folder]}/") if folder != "/" else message
    return message
