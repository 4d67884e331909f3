"""Settings: the choices that a recipe offers, and the values that they end up with."""

from dataclasses import dataclass
from typing import Literal

from pkggen.schema import Line, Lines
from pkggen.tomlfile import Table

Value = bool | int | Line | Lines


class Setting(Table, frozen=True):
    type: Literal["bool", "int", "string", "list"]
    default: Value
    help: Line
    choices: Lines = ()


@dataclass(frozen=True)
class Choice:
    setting: Setting
    value: Value
    origin: str

    @property
    def text(self) -> str:
        """What the setting's placeholder gives."""
        if isinstance(self.value, tuple):
            return ",".join(self.value)
        return str(self.value).lower() if isinstance(self.value, bool) else str(self.value)
