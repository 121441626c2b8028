"""The regular expressions of sh:pattern, in Python's dialect."""

import re
from functools import lru_cache


def to_python(pattern: str, flags: str = "") -> str:
    inline = "".join(flag for flag in "ims" if flag in flags)
    return f"(?{inline}){pattern}" if inline else pattern


@lru_cache(maxsize=4096)
def compile_pattern(pattern: str, flags: str = "") -> re.Pattern[str]:
    """Raises re.error for a pattern that is not a regular expression."""
    return re.compile(to_python(pattern, flags))
