"""Settings: the choices that a recipe offers, and the values that they end up with."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pkggen.schema import Line, Lines, doc
from pkggen.tomlfile import Table

Value = bool | int | Line | Lines


class Setting(Table, frozen=True):
    type: Annotated[Literal["bool", "int", "string", "list"], doc("What kind of value it takes")]
    default: Annotated[Value, doc("Its value until someone sets it")]
    help: Annotated[Line, doc("What `pkggen explain` says of it")]
    choices: Annotated[Lines, doc("If there are any, the only values that it takes")] = ()


@dataclass(frozen=True)
class Choice:
    setting: Setting
    value: Value
    origin: str
    is_default: bool = False  # whether nobody has set it

    @property
    def text(self) -> str:
        """What the setting's placeholder gives."""
        if isinstance(self.value, tuple):
            return ",".join(self.value)
        return str(self.value).lower() if isinstance(self.value, bool) else str(self.value)
