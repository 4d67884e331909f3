"""What a command takes from the compound commands and the function around it."""

from dataclasses import dataclass

from pkggen.bash.builtins import Frame
from pkggen.bash.calls import Block
from pkggen.bash.script import Script
from pkggen.bash.syntax import Redirections


@dataclass(frozen=True)
class Context:
    block: Block
    script: Script
    line: int = 0
    is_one_block: bool = False  # whether the commands inside belong to this block too
    conditions: tuple[str, ...] = ()
    redirections: Redirections = ()
    may_fail: bool = False  # whether something tests the outcome, so that the build goes on
    is_optional: bool = False  # whether a failure has a fallback, or goes unnoticed
    is_assignment: bool = False  # A plain one fails if its $( ) does, unlike any other command.
    depth: int = 0  # how many $( ) are around it
    frames: tuple[Frame, ...] = ()  # of the functions that it is in, with the innermost last
