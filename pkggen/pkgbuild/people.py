"""The people that a PKGBUILD's comments name."""

import re

# Like "Maintainer:", "Co-Maintainers (gpu):" and "Previous maintainer:".
_ROLE = re.compile(
    r"#+\s*(?P<before>[\w -]{0,20}?)\s*(?P<role>maintainer|contributor)(?:s|\(s\))?\s*"
    r"(?P<note>\([^)]*\)|[\w ]{0,20}?)\s*:(?P<name>.*)",
    re.IGNORECASE,
)
# A line that goes on with the list is indented, is an item, or has an address.
_MORE = re.compile(r"#(?:\s{2,}|\t|\s*[-*&]\s+|\s*(?=[^:]*<[^<>]+>\s*,?\s*$))(?P<name>\w[^:]*)")


def people(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The maintainers, and the contributors."""
    maintainers: list[str] = []
    contributors: list[str] = []
    current: list[str] | None = None  # the list that the line above added to
    note = ""
    for line in map(str.strip, text.split("\n")):
        if found := _ROLE.fullmatch(line):
            current = maintainers if _is_maintainer(found) else contributors
            note = found["note"] if found["note"].startswith("(") else ""
        else:
            found = _MORE.fullmatch(line)
        if not found or current is None:
            current = None
        elif name := one_line(found["name"]).rstrip(","):
            current.append(one_line(f"{name} {note}"))
    return tuple(dict.fromkeys(maintainers)), tuple(dict.fromkeys(contributors))


def _is_maintainer(role: re.Match[str]) -> bool:
    """An earlier maintainer counts as a contributor."""
    is_acting = role["before"].lower().strip(" -") in ("", "co", "current")
    return is_acting and role["role"].lower() == "maintainer"


def one_line(text: str) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())
