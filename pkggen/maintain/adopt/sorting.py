"""Sorting what one run of a PKGBUILD does: into what keys can say, and what must go in steps."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from pkggen.maintain.adopt import steps
from pkggen.maintain.adopt.draft import is_valid
from pkggen.maintain.adopt.steps import Block
from pkggen.pkgbuild import order, usage
from pkggen.pkgbuild.actions import Done, exported_name
from pkggen.pkgbuild.bash.calls import Call, Passage
from pkggen.pkgbuild.bash.values import computed, is_literal
from pkggen.pkgbuild.reading import Reading, Work
from pkggen.plan.actions import Bazel, Command, Patch
from pkggen.plan.variant import Run


@dataclass(frozen=True)
class Sorted:
    env: dict[str, str]  # the variables that a key can hold
    patches: list[Patch]
    bazel: Bazel | None  # None if a step must run it
    blocks: dict[str, list[Block]] = field(default_factory=dict)  # by phase


@dataclass(frozen=True)
class Sorter:
    reading: Reading
    run: Run
    work: Work
    unfit: Collection[Patch]  # patches that no entry of `patches` can express
    original: Reading | None  # the generated file, if the one that was read is an edit of it

    def sort(self, more_targets: Sequence[str]) -> Sorted:
        patches, early, late = self._preparation()
        built = next((done for done in self.work.done if isinstance(done.action, Bazel)), None)
        commands = {phase: self._commands(phase) for phase in ("configure", "build", "check")}
        bazel = built.action if built and isinstance(built.action, Bazel) else None
        if built and bazel and not (is_literal(*bazel.arguments) and _is_one_line(bazel.arguments)):
            commands["configure"].append(built.pipe[0])
        if built and any(call.passage is built.pipe[0].passage for call in commands["configure"]):
            bazel = None
        env = self._plain_env([*commands["configure"], *commands["build"]])
        compile = self.work.interpreter.compile
        exports = self._exports(env, until=compile[-1:])
        # A program other than a core utility may read the environment, and check() starts afresh.
        opaque = [call for call in (*early, *late) if usage.files_named(call) is None]
        before = self._exports(env, until=opaque[-1:]) if opaque else []
        carried = {
            "unpack": [*early, *(before if set(early) & set(opaque) else ())],
            "prepare": [*late, *(before if set(late) & set(opaque) else ())],
            "configure": [*exports, *commands["configure"]],
            "build": commands["build"],
            "check": commands["check"] and [*exports, *commands["check"]],
        }
        seen: set[Passage] = set()
        blocks = {}
        for phase, calls in carried.items():
            # An undecided branch may hold Bazel and what follows it. It runs once.
            calls = [call for call in calls if phase != "build" or call.passage not in seen]
            seen = {call.passage for call in calls}
            blocks[phase] = list(self._blocks(calls, phase, more_targets if not bazel else ()))
        return Sorted(env, patches, bazel, blocks)

    def _commands(self, phase: str) -> list[Call]:
        done = (
            d for d in self.work.done if isinstance(d.action, Command) and d.action.phase == phase
        )
        return [each.pipe[0] for each in done if not self._is_known(each.pipe)]

    def _is_known(self, calls: Iterable[Call]) -> bool:
        return bool(self.original and all(map(self.original.script.has, calls)))

    def _preparation(self) -> tuple[list[Patch], list[Call], list[Call]]:
        """The patches that keys can apply, and the commands before and after them."""
        todo = [d for d in self.work.done if d.pipe[0].phase == "prepare" and self._counts(d)]
        patches: list[Done] = []
        early: list[Done] = []
        late: list[Done] = []

        # One command may apply several patches, and one passage may hold more than a patch.
        whole = {d.pipe[0].passage for d in todo if not self._is_fit(d)}
        for each in todo:
            is_fit = each.pipe[0].passage not in whole
            if is_fit and not _commute([each], late) and _commute(late, patches):
                early, late = [*early, *late], []
            if is_fit and _commute([each], late):
                patches.append(each)
            else:
                late.append(each)
        found = [each.action for each in patches if isinstance(each.action, Patch)]
        return found, [d.pipe[0] for d in early], [d.pipe[0] for d in late]

    def _counts(self, done: Done) -> bool:
        is_new = isinstance(done.action, Command) and not self._is_known(done.pipe)
        return is_new or isinstance(done.action, Patch)

    def _is_fit(self, done: Done) -> bool:
        return isinstance(done.action, Patch) and done.action not in self.unfit

    def _plain_env(self, carried: Sequence[Call]) -> dict[str, str]:
        """Those that have one literal value for the whole compile, and for all that reads them."""
        unsteady = self.work.interpreter.unsteady()
        env = {
            name: value
            for name, value in self.run.env.items()
            if is_literal(value)
            and name not in unsteady
            and is_valid({"layer": [{"env": {name: value}}]})
        }
        compile = self.work.interpreter.compile
        while True:
            exports = self._exports(env, until=compile[-1:])
            # A passage that is carried for one variable may set another, or read an earlier value.
            passages = {call.passage for call in (*exports, *carried)}
            tied = {
                exported_name(c)
                for c in self._all_exports
                if c.passage in passages and c.phase != "check"
            }
            for passage in passages:
                read = re.findall(r"\$\{?(\w+)", passage.statement.text)
                tied |= {n for n in read if n in env and passage.variables.get(n) != (env[n],)}
            if tied.isdisjoint(env):
                return env
            env = {name: value for name, value in env.items() if name not in tied}

    @property
    def _all_exports(self) -> list[Call]:
        compile = self.work.interpreter.compile
        calls = takewhile(lambda call: call not in compile[-1:], self.reading.script.calls)
        return [call for call in calls if usage.is_export(call) and not call.depth]

    def _exports(self, env: Collection[str], until: Sequence[Call]) -> list[Call]:
        """Those that a step must repeat, in order to have the environment that `until` has."""
        seen = {name for call in (*until, *self.work.interpreter.compile) for name in call.env}
        earlier = takewhile(lambda call: call not in until, self.reading.script.calls)
        return [
            call
            for call in (earlier if until else ())
            if usage.is_export(call) and not call.depth and exported_name(call) not in env
            # What a subshell has set has ended by then.
            if call.argv[0] == "unset" or exported_name(call) in seen
            if not (self._is_known([call]) or self._only_adds_bazel(call))
        ]

    def _only_adds_bazel(self, export: Call) -> bool:
        """The generated PKGBUILD puts the folder of its own Bazel on PATH."""
        before = export.passage.variables.get("PATH", (computed("$PATH"),))
        paths = {
            self.work.interpreter.without_bazel(p) for p in (*before, export.env.get("PATH", ""))
        }
        return exported_name(export) == "PATH" and len(paths) == 1

    def _blocks(self, calls: Sequence[Call], phase: str, more: Sequence[str]) -> Iterator[Block]:
        every, tree = self.reading.script.calls, self.work.interpreter.tree
        wanted = {call.passage for call in calls}
        for passage in dict.fromkeys(call.passage for call in every if call.passage in wanted):
            own = [call for call in every if call.passage is passage]
            first = [call for call in own if not call.depth] + [call for call in own if call.depth]
            is_bazel = phase == "configure" and any(map(usage.is_bazel_build, own))
            # Before the build a core utility gets no environment, and so needs its variables.
            has_env = phase not in ("unpack", "prepare") or any(map(usage.is_export, own))
            exported = [*own[0].env, "PATH"] if has_env else ["PATH"]
            yield steps.block(
                first, tree, self.reading, exported=exported, more=more if is_bazel else ()
            )


def _commute(some: Sequence[Done], others: Sequence[Done]) -> bool:
    return all(order.commute(one.touched, other.touched) for one in some for other in others)


def _is_one_line(words: Iterable[str]) -> bool:
    return all(word.isprintable() for word in words)
