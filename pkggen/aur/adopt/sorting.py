"""Sorting what one run of a PKGBUILD does: into what keys can say, and what must go in steps."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pkggen.aur.adopt.environment import Environment
from pkggen.aur.adopt.snippets import Copier, Snippet
from pkggen.bash.calls import Call
from pkggen.bash.values import is_literal
from pkggen.pkgbuild import order
from pkggen.pkgbuild.operations import Command, Operation
from pkggen.pkgbuild.reading import Reading, Work
from pkggen.plan.actions import Bazel, Patch, Phase
from pkggen.trace import arguments, usage


@dataclass(frozen=True)
class Sorted:
    env: dict[str, str]  # the variables that a key can hold
    patches: list[Patch]
    bazel: Bazel | None  # None if a step must run it
    snippets: dict[str, list[Snippet]]  # by phase


class _Preparation(NamedTuple):
    early: list[Call]  # the commands that must come before the patches
    patches: list[Patch]  # those that keys can apply
    late: list[Call]


@dataclass(frozen=True)
class Sorter:
    reading: Reading
    work: Work
    unfit: Collection[Patch]  # patches that no entry of `patches` can express
    original: Reading | None  # the generated file, if the one that was read is an edit of it

    def sort(self, more_targets: Sequence[str]) -> Sorted:
        """`more_targets` go to a Bazel that a step must run."""
        early, patches, late = self._preparation()
        before, after = self._commands("configure"), self._commands("build")
        bazel = None
        for each in self.work.operations:
            if not isinstance(each.action, Bazel):
                continue
            if _fits_keys(each.action) and all(
                call.block is not each.call.block for call in before
            ):
                bazel = each.action
            else:
                # An undecided branch may hold Bazel and what follows it, and must run only once.
                before.append(each.call)
                after = [call for call in after if call.block is not each.call.block]
        env = Environment(self.work.interpreter, [*before, *after], self._is_new)
        tests = self._commands("check")
        by_phase = {
            "unpack": [*_exports_for(early, env), *early],
            "prepare": [*_exports_for(late, env), *late],
            "configure": [*env.exports(), *before],
            "build": after,
            "check": [*env.exports(), *tests] if tests else [],  # It has a shell of its own.
        }
        snippets = {}
        for phase, calls in by_phase.items():
            snippets[phase] = self._snippets(calls, phase, more_targets)
        return Sorted(env.plain, patches, bazel, snippets)

    def _commands(self, phase: Phase) -> list[Call]:
        calls = [each.call for each in self.work.operations if each.action == Command(phase)]
        return [call for call in calls if self._is_new(call)]

    def _is_new(self, call: Call) -> bool:
        return not (self.original and self.original.pkgbuild.has(call))

    def _preparation(self) -> _Preparation:
        commands = set(self._commands("prepare"))
        operations = [
            each
            for each in self.work.operations
            if isinstance(each.action, Patch) or each.call in commands
        ]
        # One command may apply several patches, and then goes into a step whole or not at all.
        in_steps = {
            e.call.block for e in operations if e.call in commands or e.action in self.unfit
        }
        early: list[Operation] = []
        patches: list[Operation] = []
        late: list[Operation] = []
        for each in operations:
            if each.call.block in in_steps:
                late.append(each)
                continue
            if not _commute([each], late) and _commute(late, patches):
                early, late = [*early, *late], []
            if _commute([each], late):
                patches.append(each)
            else:
                late.append(each)
        return _Preparation(
            [each.call for each in early],
            [each.action for each in patches if isinstance(each.action, Patch)],
            [each.call for each in late],
        )

    def _snippets(self, calls: Sequence[Call], phase: str, targets: Sequence[str]) -> list[Snippet]:
        copier = Copier(self.reading, self.work.tree)
        wanted = {call.block for call in calls if self._is_new(call)}
        in_order = [call.block for call in self.reading.pkgbuild.calls if call.block in wanted]
        snippets = []
        for block in dict.fromkeys(in_order):
            exported = ["PATH"]
            # Before the build a core utility is given no environment, and so needs its variables.
            has_env = phase not in ("unpack", "prepare") or any(map(usage.is_export, block.calls))
            if has_env and block.calls:
                exported += block.calls[0].env
            snippets.append(
                copier.snippet(block, exported, targets if phase == "configure" else ())
            )
        return snippets


def _fits_keys(bazel: Bazel) -> bool:
    return all(is_literal(word) and word.isprintable() for word in bazel.arguments)


def _exports_for(commands: Sequence[Call], env: Environment) -> list[Call]:
    """A program other than a core utility may read the environment."""
    programs = [call for call in commands if arguments.files_named(call) is None]
    return env.exports(until=programs[-1]) if programs else []


def _commute(some: Sequence[Operation], others: Sequence[Operation]) -> bool:
    return all(order.commute(one.touched, other.touched) for one in some for other in others)
