"""The `bottle` block, which belongs to the tap: `brew bottle --merge` writes it."""

import re

from pkggen.targets.homebrew.downloads import version_in

# Only the class's own lines are two spaces in: heredocs lie deeper.
_BOTTLE = re.compile(rb"\n+  bottle do\n((?:(?!  end\n).*\n)*)  end\n+")


def without_bottle(formula: bytes) -> bytes:
    return _BOTTLE.sub(b"\n\n", formula, count=1)


def bottle_lines(previous: bytes, version: str, revision: int) -> tuple[str, ...]:
    """The inside of the old formula's block, if its bottles are of this version and revision.

    The lines keep their indentation, since they are the tap's own.
    """
    previous = previous.replace(b"\r\n", b"\n")
    match, text = _BOTTLE.search(previous), previous.decode(errors="replace")
    old = _version(text), _field(r"  revision (\d+)", text) or "0"
    if not match or old != (version, str(revision)):
        return ()
    return tuple(match[1].decode(errors="replace").split("\n")[:-1])


def _version(formula: str) -> str | None:
    tag = _field(r'  url .*,\s+(?:using: .*\s+)?tag: +"(.*?)"', formula)
    address = tag or _field(r'  url "(.*?)"', formula)
    return _field(r'  version "(.*?)"', formula) or version_in(address)


def _field(pattern: str, formula: str) -> str:
    match = re.search(f"^{pattern}", formula, re.MULTILINE)
    return match[1] if match else ""
