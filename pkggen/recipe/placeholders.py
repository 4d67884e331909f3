"""`{name}` in a recipe's values."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from pkggen.errors import nearest, unknown

# "${name}" is the shell's, and stays as it is.
_PLACEHOLDER = re.compile(r"\{(\{[a-z][a-z0-9_]*\})\}|(?<!\$)\{([a-z][a-z0-9_]*)\}")
# These hold other people's text, where braces mean something else.
_VERBATIM = {"edits", "why", "check"}


def fill(
    value: Any, known: Mapping[str, str], where: Callable[..., object], *path: str | int
) -> Any:
    """`value` with the placeholders in all its strings filled. {{name}} gives {name}.

    For an error, `where` gives the origin of the string at a path.
    """
    if isinstance(value, str) and "{" in value:
        return _PLACEHOLDER.sub(lambda match: _filled(match, known, where(*path)), value)
    if isinstance(value, list):
        return [fill(item, known, where, *path, index) for index, item in enumerate(value)]
    if isinstance(value, dict):
        return {
            key: item if key in _VERBATIM else fill(item, known, where, *path, key)
            for key, item in value.items()
        }
    return value


def has_placeholder(value: Any, name: str) -> bool:
    if isinstance(value, str):
        return any(match[2] == name for match in _PLACEHOLDER.finditer(value))
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in _VERBATIM]
    return isinstance(value, list) and any(has_placeholder(item, name) for item in value)


def _filled(match: re.Match[str], known: Mapping[str, str], where: object) -> str:
    if match[1]:
        return match[1]
    if match[2] in known:
        return known[match[2]]
    if nearest(match[2], known, cutoff=0.8):
        raise unknown("placeholder", match[2], known, str(where))
    return match[0]
