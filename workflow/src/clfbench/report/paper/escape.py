"""Text that stays literal in Markdown, and names in the keys of numbers."""

import re
from functools import lru_cache

from clfbench.latex import one_line


@lru_cache(maxsize=2**14)
def markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|$#~^@]|-(?=-)", r"\\\g<0>", one_line(text))


@lru_cache(maxsize=2**12)
def key_part(name: str) -> str:
    """A name in the key of a number. What TeX would not pass on unchanged becomes `@XX`, and so does `/`."""
    unsafe = r"[\\{}%#~^/\x00-\x1f\x7f]|@(?=[0-9A-F]{2})| (?= )"
    return re.sub(unsafe, lambda match: f"@{ord(match[0]):02X}", name)
