"""Errors that are the user's to fix."""


class InputError(ValueError):
    """Bad input or usage. The message names the file, the place and the way out."""

    def __init__(self, cause: str, source: str | None = None, line: int | None = None) -> None:
        self.cause, self.source, self.line = cause, source, line
        place = f"{source}, line {line}" if source and line else source
        super().__init__(f"{place}: {cause}" if place else cause)
