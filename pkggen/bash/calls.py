"""What following a PKGBUILD gives: the commands that would run, with what they would see."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from pkggen.bash.shell import Value, join
from pkggen.bash.syntax import Redirections, Statement
from pkggen.bash.values import spelled


@dataclass(frozen=True, eq=False)
class Passage:
    """The least text that can be moved elsewhere with a command in it.

    That is the command itself, or else all of the pipeline or undecided branch that holds it.
    """

    statement: Statement
    folder: str
    conditions: tuple[str, ...]  # those that an earlier `return` or `continue` has put it under
    variables: Mapping[str, Value]
    # By a variable and a value of it that is computed: the passage that gave it that value.
    setters: Mapping[tuple[str, Value], "Passage"] = field(default_factory=dict)
    calls: list["Call"] = field(default_factory=list)  # those that it runs
    computes: dict[str, Value] = field(default_factory=dict)  # the variables that it leaves so
    # Each word of its commands: as written, as expanded, and the folder that it was used in.
    words: list[tuple[str, str, str]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Call:
    """A program that runs. A change to the environment is one too: `export NAME=VALUE`."""

    argv: tuple[str, ...]
    assignments: tuple[str, ...]  # those before the program's name, like "CC=gcc"
    redirections: Redirections
    env: Mapping[str, str]
    folder: str
    phase: str  # It is prepare, build, check or package_NAME; it is empty outside functions.
    line: int
    comment: str
    passage: Passage
    conditions: tuple[str, ...]  # those that it runs under, and that the text does not decide
    may_fail: bool  # whether the build goes on if it fails
    is_piped: bool  # whether it reads what the call before it writes
    depth: int  # how many $( ) it is inside

    @property
    def program(self) -> str:
        return re.sub("^(/usr)?/bin/", "", self.argv[0])

    @property
    def stdin(self) -> str | None:
        return dict(self.redirections).get("<")

    @property
    def written(self) -> list[str]:
        """The files that its output goes to."""
        return [
            target
            for operator, target in self.redirections
            if operator.endswith((">", ">|")) and posixpath.dirname(target) != "/dev"
        ]

    @property
    def words(self) -> list[str]:
        """All that may name a file."""
        files = (target for operator, target in self.redirections if "<<" not in operator)
        return [*self.argv, *self.assignments, *files]

    def path(self, name: str) -> str:
        return join(self.folder, name)

    def __str__(self) -> str:
        """As bash, with its variables filled in."""
        words = [*map(spelled_assignment, self.assignments), *map(spelled, self.argv)]
        redirections = (
            operator + (target if operator == "<<" else spelled(target))
            for operator, target in self.redirections
        )
        return " ".join([*words, *redirections])


def spelled_assignment(assignment: str) -> str:
    name, _, value = assignment.partition("=")
    return f"{name}={spelled(value)}"


def joined(calls: Iterable[Call]) -> str:
    """As one line of bash."""
    return "".join(f"{' |' if call.is_piped else ';'} {call}" for call in calls).lstrip(";| ")
