"""`{name}` in a recipe's values."""

import re
from collections.abc import Mapping
from typing import Any

from pkggen.errors import nearest, unknown

# "${name}" is the shell's, and stays as it is.
_PLACEHOLDER = re.compile(r"\{(\{[a-z][a-z0-9_]*\})\}|(?<!\$)\{([a-z][a-z0-9_]*)\}")
# These hold other people's text, where braces mean something else.
_VERBATIM = {"edits", "why", "check"}


def fill(value: Any, known: Mapping[str, str], where: object) -> Any:
    """`value` with the placeholders in all its strings filled. {{name}} gives {name}."""
    if isinstance(value, str) and "{" in value:
        return _PLACEHOLDER.sub(lambda match: _filled(match, known, where), value)
    if isinstance(value, list):
        return [fill(item, known, where) for item in value]
    if isinstance(value, dict):
        return {k: v if k in _VERBATIM else fill(v, known, where) for k, v in value.items()}
    return value


def _filled(match: re.Match[str], known: Mapping[str, str], where: object) -> str:
    if match[1]:
        return match[1]
    if match[2] in known:
        return known[match[2]]
    if nearest(match[2], known, cutoff=0.8):
        raise unknown("placeholder", match[2], known, str(where))
    return match[0]
