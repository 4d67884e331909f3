"""What a piece of a script needs in order to run somewhere else."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from pkggen.bash.shell import Value
from pkggen.bash.syntax import Statement
from pkggen.bash.values import computed, spelled

# makepkg sets these for every PKGBUILD.
_GIVEN = ("srcdir", "pkgdir", "startdir", "CARCH")
_VARIABLE = re.compile(r"\$\{?[#!]?([A-Za-z_]\w*)", re.ASCII)
_ARITHMETIC = re.compile(r"\(\(.*?\)\)")
_BRANCH = re.compile(r"\b(if|case)\b|&&|\|\|")
_ARGUMENT = re.compile(r"\$\{?[1-9@*#]")
_NO_ARGUMENT = re.compile(r"'[^']*'|\$\{#\w")
_CALLED_BY_MAKEPKG = re.compile(r"prepare|build|check|pkgver|verify|package(_.*)?")


@dataclass(frozen=True)
class Needs:
    variables: Mapping[str, Value]  # "@" holds the arguments of the function that it was in.
    functions: tuple[str, ...]  # their definitions

    @classmethod
    def of(
        cls, text: str, variables: Mapping[str, Value], functions: Mapping[str, Statement]
    ) -> Self:
        definitions = _functions_called(text, functions)
        needed = {}
        for name in _variables_read(text, definitions):
            value = variables.get(name, ())
            is_inherited = value == (computed(f"${name}"),)
            if value and not is_inherited and name not in _GIVEN:
                needed[name] = value
        return cls(needed, tuple(definitions))

    def lines(self) -> list[str]:
        assignments = [assignment(name, value) for name, value in self.variables.items()]
        return [*assignments, *self.functions]


def assignment(name: str, value: Value) -> str:
    words = " ".join(map(spelled, value))
    if name == "@":
        return f"set -- {words}"
    if len(value) == 1:
        return f"{name}={words}"
    return f"{name}=({words})"


def is_called_by_makepkg(function: str) -> bool:
    return bool(_CALLED_BY_MAKEPKG.fullmatch(function))


def _functions_called(text: str, functions: Mapping[str, Statement]) -> list[str]:
    """The definitions of those that the text names, and of those that they name."""
    texts, found = [text], set()
    for each in texts:
        for name in re.findall(r"[\w.+@-]+", each):
            # In `make check`, the word is an argument and not makepkg's function.
            if name in functions and name not in found and not is_called_by_makepkg(name):
                found.add(name)
                texts.append(functions[name].text)
    return texts[1:]


def _variables_read(text: str, definitions: list[str]) -> list[str]:
    code = "\n".join([text, *definitions])
    names = _VARIABLE.findall(code)
    names += re.findall(r"\w+", " ".join(_ARITHMETIC.findall(code)))
    names += re.findall(r"(\w+)\+=", code)
    if _BRANCH.search(text):  # A branch that is not taken leaves a variable as it was.
        names += re.findall(r"(\w+)=", text)
    if _ARGUMENT.search(_NO_ARGUMENT.sub("", text)):
        names.append("@")
    return names
