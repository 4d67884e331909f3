import re
from dataclasses import dataclass
from typing import Literal

PROGRAM_FOLDERS = ("/usr/bin", "/usr/sbin")


@dataclass(frozen=True)
class Reference:
    file: str  # the one that has it
    says: str  # It follows that file's path in a sentence, like "runs python3".
    places: tuple[str, ...]  # any of which will do
    kind: Literal["link", "program", "module", "file"] = "file"
    name: str = ""  # of a program or a module; a dependency of that name is taken to have it
    is_own: bool = False  # whether the build that made the file should have made this one too
    is_vital: bool = True  # False if the packages may well work without it
    ending: str = ""  # a dependency's file whose path ends so will do as well, wherever it lies
    sibling: str = ""  # the given package that has it, and that is no dependency


def to_a_program(file: str, verb: str, program: str, *, is_vital: bool = True) -> Reference:
    """`program` is a path, or a name that is looked for on PATH."""
    places = (program,) if "/" in program else tuple(f"{f}/{program}" for f in PROGRAM_FOLDERS)
    is_on_path = re.fullmatch(r"((/usr)?/s?bin/)?[^/]+", program)
    name = program.rpartition("/")[2] if is_on_path else ""
    return Reference(file, f"{verb} {program}", places, "program", name, is_vital=is_vital)


def aliases(path: str) -> list[str]:
    """The path, and its other spellings on a system where /bin and /lib are those of /usr."""
    if not (found := re.fullmatch(r"(?:/usr)?/(s?bin|lib)(/.*)?", path)):
        return [path]
    folders = ("lib",) if found[1] == "lib" else ("bin", "sbin")
    return [f"{top}/{folder}{found[2] or ''}" for folder in folders for top in ("/usr", "")]
