"""Comparing a download's pin with the one that is known."""

import re

from pkggen.errors import PkggenError
from pkggen.plan.source import Pin, Source
from pkggen.sources.network import redact

_GITHUB_PATCH = re.compile(r"https://github\.com/.+/commits?/[0-9a-f]+\.(patch|diff)(\?|$)")


class Mismatch(PkggenError):
    """A download is not what its pin says."""

    def __init__(self, message: str, fix: str, found: Pin) -> None:
        super().__init__(message, fix)
        self.found = found


def differences(known: Pin, found: Pin) -> list[tuple[str, str, str]]:
    """The name, known value and found value of each thing that both state, differently."""
    pairs = [(key, getattr(known, key), getattr(found, key)) for key in vars(known)]
    return [
        (key, str(old), str(new))
        for key, old, new in pairs
        if None not in (old, new) and str(old).lower() != str(new)
    ]


def require_match(source: Source, found: Pin, origin: str) -> None:
    """Refuse what came from `origin` unless it is what the source's pin says."""
    changed = differences(source.pin, found)
    if not changed:
        return
    lines = []
    for key, old, new in changed:
        lines += [f"pinned {key}: {old}", f"actual {key}: {new}"]
    if origin != source.url:
        lines.append(f"it came from the mirror {origin}")
    if source.pin.commit not in (None, found.commit):
        lines.append("the tag has been moved")
    if _GITHUB_PATCH.match(source.key):
        lines.append(
            "likely cause: GitHub writes longer `index` hashes in a patch as its repository grows"
        )
    lines.append("if you trust the change, only `pkggen bump VERSION --repin` accepts it")
    raise Mismatch(redact(f"{source.key} does not match its pin"), redact("\n".join(lines)), found)
