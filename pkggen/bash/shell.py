"""What a shell holds between two commands: its variables and its folder."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from pkggen.bash.values import SRCDIR, at_most, bounded, computed, spelled

# The environment has these already, so an assignment changes them for programs without `export`.
INHERITED = frozenset(
    "PATH HOME LANG CHOST CPPFLAGS CFLAGS CXXFLAGS LDFLAGS RUSTFLAGS MAKEFLAGS".split()  # noqa: SIM905
)
BLANKS = " \t\n"  # what IFS holds, unless a script sets it

Value = tuple[str, ...]  # A plain variable is an array of one. One that is unset has no items.


@dataclass
class Shell:
    variables: dict[str, Value]
    exported: frozenset[str] = INHERITED
    folders: tuple[str, ...] = (SRCDIR,)  # This is pushd's stack, which ends with the current one.
    previous_folder: str = SRCDIR
    is_open: bool = False  # whether `source` or `eval` may have set any variable
    read: set[str] = field(default_factory=set)  # Copies share this.
    # The associative arrays that are still as they were declared. As variables they are not known.
    tables: dict[str, Mapping[str, str]] = field(default_factory=dict)
    arrays: frozenset[str] = frozenset()  # the variables that bash holds as arrays
    sparse: frozenset[str] = frozenset()  # those that are known to have a gap

    def copy(self) -> Self:
        return replace(self, variables=dict(self.variables), tables=dict(self.tables))

    @property
    def folder(self) -> str:
        return self.folders[-1]

    @property
    def env(self) -> dict[str, str]:
        """What the PKGBUILD has put in the environment. None of makepkg's own is known."""
        env = {}
        for name, value in self.variables.items():
            if value and name in self.exported:
                env[name] = value[0]
        return env

    @property
    def unset(self) -> frozenset[str]:
        """The variables that may have come from the environment, and have been unset."""
        return frozenset(n for n, value in self.variables.items() if not value and n.isupper())

    @property
    def separators(self) -> str:
        """The characters at which an expansion is split."""
        return (self.variables.get("IFS") or (BLANKS,))[0]

    def get(self, name: str) -> Value | None:
        """None for a variable that may come from the environment, as capitals do."""
        self.read.add(name)
        if name == "PWD":
            return (self.folder,)
        if name in self.variables:
            return self.variables[name]
        if self.is_open or name.isupper():
            return None
        return ()

    def set(self, name: str, value: Sequence[str]) -> None:
        if name == "PATH":  # A folder that stands on it twice counts once.
            value = [":".join(dict.fromkeys(each.split(":"))) for each in value]
        self.variables[name] = tuple(map(bounded, at_most(value)))
        self.tables.pop(name, None)
        if name in self.sparse:
            self.sparse -= {name}

    def forget(self, name: str) -> None:
        """It has been set in a way that cannot be followed."""
        self.set(name, [computed(f"${name}")])

    def change_folder(self, verb: str, target: str) -> None:
        here = self.folder
        if verb == "popd":
            self.folders = self.folders[:-1] or self.folders
        elif target == verb:  # With no argument, it goes to a folder that the text does not give.
            self.folders = (*self.folders[:-1], f"/{computed('$PWD')}")
        else:
            new = self.previous_folder if target == "-" else join(here, target)
            kept = self.folders if verb == "pushd" else self.folders[:-1]
            self.folders = (*kept, new)
        self.previous_folder = here


def join(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


def after_branch(condition: str, then: Shell, otherwise: Shell) -> Shell:
    """The shell after a branch that the text does not decide."""
    if re.fullmatch(r"! [^&|;]*", condition):
        return after_branch(condition.removeprefix("! "), otherwise, then)
    shell = replace(then.copy(), exported=then.exported | otherwise.exported)
    shell.is_open |= otherwise.is_open
    shell.arrays |= otherwise.arrays
    shell.sparse &= otherwise.sparse
    shell.tables = {k: v for k, v in then.tables.items() if otherwise.tables.get(k) == v}
    for name in {**then.variables, **otherwise.variables}:
        if then.variables.get(name) != otherwise.variables.get(name):
            first, second = _echo(name, then), _echo(name, otherwise)
            shell.set(name, [computed(f"$(if {condition}; then {first}; else {second}; fi)")])
    if then.folders != otherwise.folders:
        shell.folders = (*then.folders[:-1], f"/{computed('$PWD')}")
    return shell


def _echo(name: str, shell: Shell) -> str:
    return " ".join(["echo", *map(spelled, shell.variables.get(name, [computed(f"${name}")]))])
