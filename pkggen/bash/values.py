"""Values of which a part is known only once the PKGBUILD runs.

Such a part keeps the bash that would compute it, shifted into a private plane of Unicode. A value
thus stays a plain string, and no splitting, joining or matching can cut into the part.
"""

import hashlib
import re
import shlex
from collections.abc import Callable, Iterable
from itertools import islice

from pkggen.bash.writing import escape, quote

# makepkg's folders. They are absolute, so that paths can be joined to them.
SRCDIR, PKGDIR, STARTDIR = "/$srcdir", "/$pkgdir", "/$startdir"
STAGE = "/$STAGE"  # where a recipe's steps leave what its packages need
# These limits, well above real use, keep a text that doubles itself from filling the memory.
MAX_LENGTH = 4000
MAX_WORDS = 1000
_TOO_LONG = "…"

_PLANE, _OPENER = 0xF0000, "\U000ffffd"
_COMPUTED = re.compile(f"({_OPENER}[\U000f0000-\U000ffffc]*)")
_SPLIT = chr(_PLANE)  # This follows the opener of a part that was not in quotes.
_FOLDER = re.compile(r"/(\$(?:srcdir|pkgdir|startdir|STAGE))")


def computed(bash: str) -> str:
    """The value that this bash gives, like `$(nproc)` or `*`."""
    return _OPENER + "".join(chr(_PLANE + min(ord(char), 0xFFFC)) for char in bash)


def unquoted(value: str) -> str:
    """The value as an expansion outside quotes gives it: bash splits what it computes."""
    return value.replace(_OPENER + _SPLIT, _OPENER).replace(_OPENER, _OPENER + _SPLIT)


def is_known(*values: str) -> bool:
    return not any(_OPENER in value for value in values)


def is_literal(*values: str) -> bool:
    """Whether they are the same text on every machine, and so need no bash to give them."""
    return is_known(*values) and not any(map(_FOLDER.search, values))


def bounded(value: str) -> str:
    """A value past the limit is not known. Its checksum still tells it from any other."""
    if len(value) <= MAX_LENGTH:
        return value
    checksum = hashlib.sha256(value.encode(errors="surrogatepass")).hexdigest()
    return computed(f"{_TOO_LONG}{checksum[:32]}")


def is_cut_short(text: str) -> bool:
    """Whether the bash for a value has a part that was past a limit."""
    return _TOO_LONG in text


def at_most(values: Iterable[str]) -> list[str]:
    """Whatever is past the limit is not known."""
    some = list(islice(values, MAX_WORDS + 1))
    if len(some) > MAX_WORDS:
        return [*some[: MAX_WORDS - 1], computed(_TOO_LONG)]
    return some


def shown(value: str) -> str:
    """For a message: with no quotes."""
    return _FOLDER.sub(r"\1", _COMPUTED.sub(lambda part: _bash_of(part[0]), value))


def computed_parts(value: str) -> list[str]:
    """The bash of each."""
    return [_bash_of(part) for part in _COMPUTED.findall(value)]


def with_version(text: str, version: str, variable: str) -> str:
    """The text with the variable wherever the version stands. A short one may be any number."""
    if len(version) <= 2:
        return text
    alone = rf"(?<!\d)(?<!\d\.){re.escape(version)}(?!\.?\d)"
    return re.sub(alone, lambda _: variable, text)


def with_bash(value: str, change: Callable[[str], str]) -> str:
    """The value, with the bash of each computed part changed."""

    def changed(part: re.Match[str]) -> str:
        new = computed(change(_bash_of(part[0])))
        return unquoted(new) if _is_unquoted(part[0]) else new

    return _COMPUTED.sub(changed, value)


def spelled(value: str) -> str:
    """One bash word that gives the value."""
    if is_literal(value):
        is_readable_as_it_is = value.isprintable() and "'" not in value
        return shlex.quote(value) if is_readable_as_it_is else quote(value)
    word = ""
    pending = ""  # This goes between double quotes. A pattern must stay outside them.
    for part in _COMPUTED.split(_FOLDER.sub(_as_computed, value)):
        if is_known(part):
            pending = _followed_by(pending, part)
        elif _bash_of(part).startswith(("$", "`")) and not _is_unquoted(part):
            pending += _bash_of(part)
        else:
            word += _in_quotes(pending) + re.sub(r"^\$(\w+)$", r"${\1}", _bash_of(part))
            pending = ""
    return word + _in_quotes(pending)


def _followed_by(bash: str, text: str) -> str:
    """Between double quotes. A variable at the end gets braces, if the text would lengthen it."""
    if re.match(r"\w", text):
        bash = re.sub(r"(?<!\\)\$(\w+)$", r"${\1}", bash)
    return bash + escape(text)


def _in_quotes(bash: str) -> str:
    return bash if re.fullmatch(r"[\w./=+-]*", bash) else f'"{bash}"'


def in_braces(value: str) -> str:
    """The same for the default in ${NAME:-DEFAULT}, where single quotes may be plain text."""
    if not is_literal(value):
        return spelled(value)
    return value if re.fullmatch(r"[\w./,=+-]*", value) else f'"{escape(value)}"'


def _as_computed(folder: re.Match[str]) -> str:
    return computed(folder[1])


def _bash_of(part: str) -> str:
    return "".join(chr(ord(char) - _PLANE) for char in part[1:].removeprefix(_SPLIT))


def _is_unquoted(part: str) -> bool:
    return part.startswith(_OPENER + _SPLIT)
