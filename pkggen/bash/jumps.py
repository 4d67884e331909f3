"""`return`, `break`, `continue` and `exit`, where the text may not decide whether one is taken."""

from dataclasses import dataclass
from typing import Literal

from pkggen.bash.shell import Shell

Kind = Literal["return", "break", "continue", "exit"]


class Jump(Exception):
    """Raised where the jump is taken, and caught where it lands."""

    def __init__(self, kind: Kind, loops: int = 1, succeeds: bool | None = None) -> None:
        self.kind = kind
        self.loops = loops  # how many it leaves, as with `break 2`
        self.succeeds = succeeds  # for a `return` whose status is known


@dataclass(frozen=True)
class PossibleJump:
    """One that is taken on a condition. Until it lands, commands run only if it was not."""

    kind: Kind
    loops: int
    condition: str
    shell: Shell  # as it is if the jump is taken
