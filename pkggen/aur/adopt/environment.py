"""Which of a run's variables a key can hold, and which exports a step must repeat."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from pkggen.aur.adopt.draft import is_valid
from pkggen.bash.calls import Call
from pkggen.bash.values import computed, is_literal
from pkggen.pkgbuild import usage
from pkggen.pkgbuild.actions import Interpreter, exported_name


@dataclass(frozen=True)
class Environment:
    interpreter: Interpreter
    commands: Collection[Call]  # those of build() that go into steps

    @cached_property
    def plain(self) -> dict[str, str]:
        """Those that have one literal value for the whole compile, and for all that reads them."""
        unsteady = self.interpreter.unsteady()
        env = {
            export.name: export.value
            for export in self.interpreter.exports()
            if is_literal(export.value) and export.name not in unsteady
            if is_valid({"layer": [{"env": {export.name: export.value}}]})
        }
        while tied := self._tied([*self._exports(env, self._compile[-1:]), *self.commands], env):
            env = {name: value for name, value in env.items() if name not in tied}
        return env

    def exports(self, until: Call | None = None) -> list[Call]:
        """Those that give a command the rest of its environment; by default, Bazel."""
        return self._exports(self.plain, [until] if until else self._compile[-1:])

    @cached_property
    def _compile(self) -> list[Call]:
        return self.interpreter.compile

    def _exports(self, plain: Collection[str], until: list[Call]) -> list[Call]:
        # What a subshell has set has ended by then.
        seen = {name for call in (*until, *self._compile) for name in call.env}
        earlier = takewhile(lambda call: call not in until, self.interpreter.script.calls)
        return [
            call
            for call in (earlier if until else ())
            if usage.is_export(call) and not call.depth and exported_name(call) not in plain
            if call.argv[0] == "unset" or exported_name(call) in seen
            if not self._only_adds_bazel(call)
        ]

    def _tied(self, carried: Iterable[Call], env: dict[str, str]) -> set[str]:
        """A block that is carried may set more variables, or read an earlier value of one."""
        tied = set()
        for block in {call.block for call in carried}:
            tied |= {exported_name(call) for call in block.calls if usage.is_export(call)}
            read = (n for n in re.findall(r"\$\{?(\w+)", block.statement.text) if n in env)
            tied |= {name for name in read if block.variables.get(name) != (env[name],)}
        return tied & env.keys()

    def _only_adds_bazel(self, export: Call) -> bool:
        """The generated PKGBUILD puts the folder of its own Bazel on PATH."""
        before = export.block.variables.get("PATH", (computed("$PATH"),))
        paths = set(map(self.interpreter.without_bazel, (*before, export.env.get("PATH", ""))))
        return exported_name(export) == "PATH" and len(paths) == 1
