"""The programs that units, desktop files, D-Bus services, udev's rules and pacman's hooks run."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

from pkggen.verify.layout import Layout
from pkggen.verify.references.reference import Reference, to_a_program
from pkggen.verify.root import Root

# By a pattern for a file's path: one for its command lines. In a unit, - means that it may fail.
_COMMANDS = {
    r"/systemd/(system|user)/.*\.(service|socket|conf)$": r"^Exec[A-Z]\w*=[@+!:]*([^-\s].*)",
    r"/(share/applications|xdg/autostart|share/\w*-?sessions)/[^/]*\.desktop$": r"^Exec *= *(.+)",
    r"/dbus-1/(system-)?services/[^/]*\.service$": r"^Exec *= *(.+)",
    r"/udev/rules\.d/[^/]*\.rules$": r'^[^#\n]*\bRUN\+?="(/[^"]+)"',
    r"/libalpm/hooks/[^/]*\.hook$": r"^Exec *= *(.+)",
}
_ANY = re.compile("|".join(_COMMANDS))
# With these, the file is passed over where its program is absent.
_IS_READY_FOR_THAT = re.compile(r"(?m)^(TryExec|Condition(PathExists|FileIsExecutable)) *=")


def read(root: Root, _layout: Layout) -> Iterator[Reference]:
    for path in filter(_ANY.search, root.files):
        text = root.text(path)
        pattern = next(lines for paths, lines in _COMMANDS.items() if re.search(paths, path))
        is_vital = not (_IS_READY_FOR_THAT.search(text) or path.endswith(".rules"))
        for command in re.findall(pattern, text, re.MULTILINE):
            if program := _program_of(command):
                yield to_a_program(path, "runs", program, is_vital=is_vital)


def _program_of(command: str) -> str:
    """Nothing if a variable or a specifier gives it."""
    with suppress(ValueError):
        words = shlex.split(command.rstrip("\\"))
        if words and words[0].rpartition("/")[2] == "env":
            words = [word for word in words[1:] if "=" not in word]
        if words and not re.search(r"[$%]|^-", words[0]):
            return words[0]
    return ""
