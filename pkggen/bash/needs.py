"""What a piece of a PKGBUILD needs in order to run somewhere else."""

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


@dataclass(frozen=True)
class Needs:
    variables: Mapping[str, Value]  # "@" holds the arguments of the function that it was in.
    functions: tuple[str, ...]  # their definitions

    @classmethod
    def of(
        cls, text: str, variables: Mapping[str, Value], functions: Mapping[str, Statement]
    ) -> Self:
        texts, called = [text], []
        for each in texts:
            for name in re.findall(r"[\w.+@-]+", each):
                if name in functions and name not in called and _is_helper(name):
                    called.append(name)
                    texts.append(functions[name].text)
        code = "\n".join(texts)
        names = _VARIABLE.findall(code) + re.findall(r"\w+", " ".join(_ARITHMETIC.findall(code)))
        # A branch may leave a variable as it was, and += builds on it.
        names += re.findall(r"(\w+)\+=", code)
        names += re.findall(r"(\w+)=", text) if re.search(r"\b(if|case)\b|&&|\|\|", text) else ()
        if re.search(r"\$\{?[1-9@*#]", re.sub(r"'[^']*'|\$\{#\w", "", text)):
            names.append("@")
        needed = {
            name: variables[name]
            for name in names
            if name not in _GIVEN and variables.get(name, ()) not in ((), (computed(f"${name}"),))
        }
        return cls(needed, tuple(texts[1:]))

    def lines(self) -> list[str]:
        return [*(assignment(*pair) for pair in self.variables.items()), *self.functions]


def assignment(name: str, value: Value) -> str:
    words = " ".join(map(spelled, value))
    if name == "@":
        return f"set -- {words}"
    return f"{name}={words}" if len(value) == 1 else f"{name}=({words})"


def _is_helper(name: str) -> bool:
    """As a word, the name of one of makepkg's own functions is an argument, as in `make check`."""
    return not re.fullmatch(r"prepare|build|check|pkgver|verify|package(_.*)?", name)
