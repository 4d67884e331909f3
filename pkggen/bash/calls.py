"""What following a script gives: the commands that would run, with what they would see."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pkggen.bash.script import Script
from pkggen.bash.shell import Value, join
from pkggen.bash.syntax import Redirections, Statement
from pkggen.bash.values import shown, spelled
from pkggen.plan.origin import Origin

TEST = "[["  # A call of this is a test that must hold. Its one argument is the test's bash.
_NO_FILES = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty")


class Argument(NamedTuple):
    word: str  # as it is written
    value: str
    folder: str  # where its command runs


@dataclass(frozen=True, eq=False)
class Block:
    """A command, or the whole pipeline or undecided branch that contains it.

    It is the smallest piece of a script that can be copied elsewhere and still do the same.
    """

    statement: Statement
    folder: str
    conditions: tuple[str, ...]  # those that an earlier `return` or `continue` has put it under
    variables: Mapping[str, Value]  # as they are when it starts
    # By a variable and a value of it that is computed: the block that gave it that value.
    setters: Mapping[tuple[str, Value], "Block"] = field(default_factory=dict)
    is_in_a_helper: bool = False  # whether a function that the script calls itself holds it
    calls: list["Call"] = field(default_factory=list)
    computes: dict[str, Value] = field(default_factory=dict)  # the computed values that it sets
    arguments: list[Argument] = field(default_factory=list)  # of all its commands


@dataclass(frozen=True, eq=False)
class Call:
    """A program that runs. A change to the environment is one too: `export NAME=VALUE`."""

    argv: tuple[str, ...]
    assignments: tuple[str, ...]  # those before the program's name, like "CC=gcc"
    redirections: Redirections
    env: Mapping[str, str]
    unset: frozenset[str]  # what makepkg's own environment may have had, and this one lacks
    folder: str
    phase: str  # It is prepare, build, check or package_NAME; it is empty outside functions.
    script: Script
    line: int
    comment: str
    block: Block
    conditions: tuple[str, ...]  # those that it runs under, and that the text does not decide
    may_fail: bool  # whether the build goes on if it fails
    is_optional: bool  # whether its failure has a fallback, or goes unnoticed
    is_piped: bool  # whether it reads what the call before it writes
    depth: int  # how many $( ) it is inside

    @property
    def program(self) -> str:
        return re.sub("^(/usr)?/bin/", "", self.argv[0])

    @property
    def origin(self) -> Origin:
        return self.script.origin(self.line)

    @property
    def stdin(self) -> str | None:
        return dict(self.redirections).get("<")

    @property
    def written(self) -> list[str]:
        """The files that its output goes to."""
        files = []
        for operator, target in self.redirections:
            is_to_a_file = operator.endswith((">", ">|")) and target not in _NO_FILES
            is_both_streams = operator.endswith(">&") and not re.fullmatch(r"\d+-?|-", target)
            if is_to_a_file or is_both_streams:
                files.append(target)
        return files

    @property
    def words(self) -> list[str]:
        """All that may name a file."""
        files = [target for operator, target in self.redirections if "<<" not in operator]
        return [*self.argv, *self.assignments, *files]

    def path(self, name: str) -> str:
        return join(self.folder, name)

    def __str__(self) -> str:
        """As bash, with its variables filled in."""
        if self.argv[0] == TEST and len(self.argv) == 2:
            return shown(self.argv[1])
        words = [*map(_spelled_assignment, self.assignments), *map(spelled, self.argv)]
        for operator, target in self.redirections:
            words.append(operator + spelled(target))
        return " ".join(words)


@dataclass(frozen=True)
class Unfollowed:
    """A statement whose calls and values do not tell all that it does. Only its text does."""

    statement: Statement
    phase: str
    folder: str
    conditions: tuple[str, ...]
    needs: tuple[str, ...]  # the variables and functions that it may use, as bash


def _spelled_assignment(assignment: str) -> str:
    name, _, value = assignment.partition("=")
    return f"{name}={spelled(value)}"


def joined(calls: Iterable[Call]) -> str:
    """As one line of bash."""
    text = ""
    for call in calls:
        if text:
            text += " | " if call.is_piped else "; "
        text += str(call)
    return text
