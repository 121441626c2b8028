"""The one place where a user's bytes become text."""

import json

from ..errors import InputError


def decoded(content: bytes | str, name: str) -> str:
    """Text with Unix line ends, so that a checkout on Windows does not change multi-line literals."""
    if isinstance(content, bytes):
        try:
            content = content.decode(json.detect_encoding(content))
        except UnicodeDecodeError as error:
            raise not_unicode(error, name) from error
    return content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def not_unicode(error: UnicodeDecodeError, name: str) -> InputError:
    cause = f"is not {error.encoding.upper()} text (byte 0x{error.object[error.start]:02X}). Save it as UTF-8."
    return InputError(cause, name, error.object.count(b"\n", 0, error.start) + 1)
