"""What a recipe's keys are declared with: their level, how they merge, and kinds of text.

Text that cannot be carried safely is refused here, once.
"""

from enum import Enum
from typing import Annotated

from msgspec import Meta

from pkggen.tomlfile import matching


class Level(Enum):
    """What a key has one value for. A key of a table has the table's level, unless it says."""

    OUTPUT = "output"
    VARIANT = "variant"
    RUN = "run"
    PACKAGE = "package"


class Merge(Enum):
    """What a later layer's value does. Unless a key says, that follows from its type."""

    REPLACE = "replace"  # for a single value
    APPEND = "append"  # for a list: each entry that is not there yet
    BY_KEY = "by key"  # for a table: each of its keys merges in its own way
    REPEAT = "repeat"  # a program's arguments, which may stand twice: -X a -X b
    AMEND = "amend"  # an entry that is named again changes the earlier one


CONTROL = r"\x00-\x1f\x7f-\x9f\u2028\u2029"
_PART = rf"(?!\.\.(?:/|$))[^/{CONTROL}]+"

Text = Annotated[str, matching(r"[^\x00]*", "text with no NUL character")]
Line = Annotated[str, matching(rf"[^{CONTROL}]*", "one line, with no control characters")]
Word = Annotated[
    str, matching(r"[a-z0-9][a-z0-9_.+-]{0,99}", "a name of lower-case letters, digits and _.+-")
]
Variable = Annotated[
    str, matching(r"[A-Za-z_][A-Za-z0-9_]*", "a variable's name: letters, digits and _")
]
FileName = Annotated[
    str,
    matching(
        rf"(?![.-])(?!.*::)[^/\\{CONTROL}]{{1,200}}",
        'a file name with no folder and no "::", that starts with neither . nor -',
    ),
]
# A path that cannot leave the folder that it starts in.
Inside = Annotated[
    str, matching(rf"(?!-){_PART}(?:/{_PART})*/?", 'a relative path with no ".." in it')
]
Url = Annotated[
    str,
    matching(
        rf"https?://[^/@\s{CONTROL}]+(?:/[^\s{CONTROL}]*)?|file:///[^\s{CONTROL}]*",
        "an http, https or file URL, with no spaces, user name or password",
    ),
]
Count = Annotated[int, Meta(ge=0)]
Lines = tuple[Line, ...]
Arguments = Annotated[Lines, Merge.REPEAT]
Words = tuple[Word, ...]


def doc(text: str) -> Meta:
    """What an editor shows for a key, through the JSON Schema."""
    return Meta(description=text)
