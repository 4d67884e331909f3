"""What makepkg and pacman will do to the files that a package's commands put in place."""

import posixpath
from collections.abc import Iterator

from pkggen.bash.calls import Call
from pkggen.bash.values import PKGDIR, is_known, shown
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Severity
from pkggen.trace import arguments
from pkggen.trace.model import Package

NAME = "update"
# What lies in these is a part of the program, which an update must replace.
_NO_SETTINGS = (
    *("/etc/profile.d/", "/etc/bash_completion.d/", "/etc/ld.so.conf.d/", "/etc/xdg/autostart/"),
    *("/etc/OpenCL/vendors/", "/etc/skel/", "/etc/pacman.d/hooks/", "/etc/xdg/menus/"),
)
_RUINED_BY_STRIP: dict[str, tuple[Severity, str]] = {
    ".appimage": ("error", "cuts an AppImage's content off"),
    ".hsaco": ("warning", "may take away the symbols by which GPU code is loaded"),
}


def is_a_setting(path: str) -> bool:
    return path.startswith("/etc/") and not path.startswith(_NO_SETTINGS)


def check(case: Case) -> Iterator[Finding]:
    for package in case.build.packages:
        calls = [call for call in case.commands if call.phase == f"package_{package.name}"]
        folders: set[str] = set()
        for number, call in enumerate(calls):
            if arguments.makes_folders(call):
                folders.update(map(call.path, arguments.operands(call)[0]))
            for source, path in _placed_by(call, folders):
                is_in_the_package = path.startswith(f"{PKGDIR}/")
                if is_in_the_package and not any(map(_may_take_away, calls[number + 1 :])):
                    yield from _of_a_file(case, package, call, source, path.removeprefix(PKGDIR))


def _placed_by(call: Call, folders: set[str]) -> Iterator[tuple[str, str]]:
    """Each file that it copies or writes, with its new path. That ends in / if it is in doubt."""
    for name in call.written:
        yield "", call.path(name)
    copy = arguments.transfer(call) if call.program in ("install", "cp") else None
    if not copy or (options := arguments.options_of(call)) & {*"rRa", "--recursive"}:
        return
    destination = call.path(copy.destination)
    is_a_folder = any(f"{folder}/".startswith(f"{destination}/") for folder in folders)
    for source in copy.sources:
        if copy.is_into or is_a_folder or destination.endswith(".d") or "*" in shown(source):
            yield source, f"{destination}/{posixpath.basename(source)}"
        elif "D" in options or "." in posixpath.basename(destination):
            yield source, destination
        else:
            yield source, f"{destination}/"


def _may_take_away(call: Call) -> bool:
    return call.program in ("rm", "mv") and any(PKGDIR in call.path(w) for w in call.argv[1:])


def _of_a_file(
    case: Case, package: Package, call: Call, source: str, path: str
) -> Iterator[Finding]:
    origin = str(call.origin)
    if package.backup is not None and is_known(path) and not path.endswith("/"):
        if is_a_setting(path) and path[1:] not in package.backup:
            message = f"backup lacks {path[1:]}, so an update overwrites a user's edits of it"
            yield Finding(
                "warning", path[1:], message, case.advice.add("backup", path[1:]), origin=origin
            )
        if path.startswith("/.") and not call.conditions:
            message, fix = f"makepkg refuses {path}, a dotfile at the top", "put it in a folder"
            yield Finding("error", path, message, fix, check="makepkg", origin=origin)
    if package.options is not None and _is_stripped(package.options):
        name = posixpath.basename(shown(source))
        if ruin := _RUINED_BY_STRIP.get(posixpath.splitext(name)[1].lower()):
            message, fix = (
                f"makepkg strips {name}, which {ruin[1]}",
                case.advice.add("options", "!strip"),
            )
            yield Finding(ruin[0], name, message, fix, check="strip", origin=origin)


def _is_stripped(options: tuple[str, ...]) -> bool:
    said = [option for option in options if option.removeprefix("!") == "strip"]
    return said[-1:] != ["!strip"]
