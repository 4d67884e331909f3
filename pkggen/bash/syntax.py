"""The kinds of command that bash has, as the parser gives them."""

import re
from dataclasses import dataclass

from pkggen.bash.script import Script

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[[^]]*\])?(\+?)=(.*)", re.ASCII | re.DOTALL)

# Each has its operator and its word. A here-document becomes a here-string, with <<<.
Redirections = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Statement:
    """A command of any kind, with the text that it was read from."""

    node: "Node"
    text: str
    script: Script
    line: int
    comment: str = ""  # This comment stands above it.


@dataclass(frozen=True)
class Array:
    assignment: str  # like "depends+="
    items: tuple[str, ...]


@dataclass(frozen=True)
class Simple:
    words: tuple[str | Array, ...]
    redirections: Redirections


@dataclass(frozen=True)
class Group:
    """Commands that run one after the other."""

    body: tuple[Statement, ...]


@dataclass(frozen=True)
class Subshell:
    body: Group


@dataclass(frozen=True)
class Redirected:
    body: "Node"
    redirections: Redirections


@dataclass(frozen=True)
class Pipeline:
    commands: tuple[Statement, ...]


@dataclass(frozen=True)
class Not:
    command: Statement


@dataclass(frozen=True)
class AndOr:
    left: Statement
    operator: str
    right: Statement


@dataclass(frozen=True)
class If:
    test: Group
    then: Group
    otherwise: "Node"


@dataclass(frozen=True)
class For:
    variable: str
    words: tuple[str, ...]
    body: Group


@dataclass(frozen=True)
class While:
    """Also `until`, and a `for` that counts."""

    test: Group
    body: Group


@dataclass(frozen=True)
class Case:
    word: str
    branches: tuple[tuple[tuple[str, ...], Group], ...]  # Each has its patterns and its commands.


@dataclass(frozen=True)
class Function:
    name: str
    body: "Node"


@dataclass(frozen=True)
class Unmodelled:
    """Commands that run in a way that is not modelled, such as in the background."""

    body: "Node"


Node = (
    Simple
    | Group
    | Subshell
    | Redirected
    | Pipeline
    | Not
    | AndOr
    | If
    | For
    | While
    | Case
    | Function
    | Unmodelled
)

NOTHING = Group(())


def body_of(function: Statement) -> tuple[Statement, ...]:
    """The statements between the braces of a function's definition."""
    assert isinstance(function.node, Function)
    body = function.node.body
    if isinstance(body, Subshell):
        body = body.body
    return body.body if isinstance(body, Group) else ()
