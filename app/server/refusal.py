"""The error that becomes an HTTP error response, and messages without the operator's paths."""

import re
from pathlib import Path

from ...state.settings import Settings


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def without_paths(message: str, settings: Settings) -> str:
    """Replace the operator's folders in a message with placeholders, before a client sees it."""
    folders = {str(settings.home): "OWLSMITH_HOME", str(Path.cwd()): ".", str(Path.home()): "~"}
    folders |= {str(settings.artifacts): "OWLSMITH_ARTIFACTS"} if settings.artifacts else {}
    for folder in sorted(folders, key=len, reverse=True):
        message = re.sub(rf"(?<!\S){re.escape(folder)}(?=[/:])", folders[folder], message)
    return message
