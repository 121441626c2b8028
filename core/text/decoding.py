"""The one place where a user's or a server's bytes become text."""

import codecs
import io
import json
from collections.abc import Iterator
from itertools import chain

from ..errors import InputError


def decoded(content: bytes | str, name: str, encoding: str | None = None) -> str:
    r"""The text of a file, in the `encoding` that it declares, or else in UTF-8, UTF-16 or UTF-32.

    It has no BOM and Unix line ends, so that a checkout on Windows does not change multi-line literals. Bytes that are
    not in the encoding raise InputError, with `name` and the line.

    >>> decoded(b"caf\xe9\r\n", "menu.txt", "latin-1")
    'café\n'
    """
    if isinstance(content, bytes):
        try:
            content = content.decode(encoding or json.detect_encoding(content))
        except UnicodeDecodeError as error:
            raise _not_text(error, name, encoding) from error
        except (LookupError, UnicodeError) as error:
            raise InputError(f"declares the unknown encoding {encoding}. Save it as UTF-8.", name) from error
    return content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decoded_blocks(blocks: Iterator[bytes], name: str) -> Iterator[str]:
    r"""As `decoded`, for a file that is read a block at a time.

    >>> "".join(decoded_blocks(iter([b"caf\xc3", b"\xa9\r", b"\n"]), "menu.txt"))
    'café\n'
    """
    first, lines = next(blocks, b""), 0
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(json.detect_encoding(first))(), translate=True)
    for block in chain([first], blocks, [b""]):
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            raise _not_text(error, name, None, lines) from error
        lines += text.count("\n")
        yield text


def _not_text(error: UnicodeDecodeError, name: str, encoding: str | None, lines_before: int = 0) -> InputError:
    kind, byte = (encoding or error.encoding).upper(), error.object[error.start]
    line = lines_before + error.object.count(b"\n", 0, error.start) + 1
    return InputError(f"is not {kind} text (byte 0x{byte:02X}). Save it as UTF-8.", name, line)


def excerpt(content: bytes | str, size: int) -> str:
    r"""The first `size` bytes or characters of what may not be text, to recognise or quote it by. It never raises.

    >>> excerpt(b"%PDF-\xff and more", 6)
    '%PDF-�'
    """
    start = content[:size]
    text = start if isinstance(start, str) else start.decode(json.detect_encoding(start), "replace")
    return text.removeprefix("\ufeff")
