"""Which of a run's variables a key can hold, and which exports a step must repeat."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from pkggen.aur.adopt.settings import is_valid_layer
from pkggen.bash.calls import Call
from pkggen.bash.values import computed, is_literal
from pkggen.pkgbuild.operations import Interpreter
from pkggen.trace.usage import exported_name, is_export


@dataclass(frozen=True)
class Environment:
    interpreter: Interpreter
    commands: Collection[Call]  # those of build() that go into steps
    is_new: Callable[[Call], bool]  # False for a command that the recipe gives already

    @cached_property
    def plain(self) -> dict[str, str]:
        """Those that have one literal value for the whole compile, and for all that reads them."""
        env = {}
        for export in self.interpreter.exports:
            is_steady = is_literal(export.value) and export.name not in self.interpreter.unsteady
            if is_steady and is_valid_layer({"env": {export.name: export.value}}):
                env[export.name] = export.value
        while tied := _tied(
            filter(self.is_new, [*self._exports(env, self._last), *self.commands]), env
        ):
            env = {name: value for name, value in env.items() if name not in tied}
        return env

    def exports(self, until: Call | None = None) -> list[Call]:
        """Those that give a command the rest of its environment; by default, Bazel."""
        return self._exports(self.plain, until or self._last)

    @property
    def _last(self) -> Call | None:
        return next(reversed(self.interpreter.compile), None)

    def _exports(self, plain: Collection[str], until: Call | None) -> list[Call]:
        if not until:
            return []
        # What a subshell has set has ended by then.
        seen = {name for call in (until, *self.interpreter.compile) for name in call.env}
        exports = []
        for call in self.interpreter.pkgbuild.calls:
            if call is until:
                break
            if not is_export(call) or call.depth or exported_name(call) in plain:
                continue
            is_seen = call.argv[0] == "unset" or exported_name(call) in seen
            if is_seen and not self._only_adds_bazel(call):
                exports.append(call)
        return exports

    def _only_adds_bazel(self, export: Call) -> bool:
        """The generated PKGBUILD puts the folder of its own Bazel on PATH."""
        if exported_name(export) != "PATH":
            return False
        before = export.block.variables.get("PATH", (computed("$PATH"),))
        paths = {self.interpreter.without_bazel(p) for p in (*before, export.env.get("PATH", ""))}
        return len(paths) == 1


def _tied(copied: Iterable[Call], env: Mapping[str, str]) -> set[str]:
    """A block that is copied may set more of the variables, or read an earlier value of one."""
    tied: set[str] = set()
    for block in {call.block for call in copied}:
        tied.update(exported_name(call) for call in block.calls if is_export(call))
        for name in re.findall(r"\$\{?(\w+)", block.statement.text):
            if name in env and block.variables.get(name) != (env[name],):
                tied.add(name)
    return tied & env.keys()
