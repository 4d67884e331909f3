"""Sorting what one run of a PKGBUILD does: into what keys can say, and what must go in steps."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from pkggen.aur.adopt.environment import Environment
from pkggen.aur.adopt.steps import Carrier, Snippet
from pkggen.bash.calls import Call
from pkggen.bash.values import is_literal
from pkggen.pkgbuild import order, usage
from pkggen.pkgbuild.actions import Done
from pkggen.pkgbuild.reading import Reading, Work
from pkggen.plan.actions import Bazel, Command, Patch


@dataclass(frozen=True)
class Sorted:
    env: dict[str, str]  # the variables that a key can hold
    patches: list[Patch]
    bazel: Bazel | None  # None if a step must run it
    snippets: dict[str, list[Snippet]]  # by phase


@dataclass(frozen=True)
class Sorter:
    reading: Reading
    work: Work
    unfit: Collection[Patch]  # patches that no entry of `patches` can express
    original: Reading | None  # the generated file, if the one that was read is an edit of it

    def sort(self, more_targets: Sequence[str]) -> Sorted:
        """`more_targets` go to a Bazel that a step must run."""
        patches, early, late = self._preparation()
        before, after, tests = map(self._commands, ("configure", "build", "check"))
        bazel = None
        for pipe, action, _ in (done for done in self.work.done if isinstance(done.action, Bazel)):
            assert isinstance(action, Bazel)
            is_plain = all(is_literal(word) and word.isprintable() for word in action.arguments)
            if is_plain and all(call.block is not pipe[0].block for call in before):
                bazel = action
            else:
                # An undecided branch may hold Bazel and what follows it, and must run only once.
                before.append(pipe[0])
                after = [call for call in after if call.block is not pipe[0].block]
        env = Environment(self.work.interpreter, [*before, *after])
        carried = {
            "unpack": [*_exports_for(early, env), *early],
            "prepare": [*_exports_for(late, env), *late],
            "configure": [*env.exports(), *before],
            "build": after,
            "check": [*env.exports(), *tests] if tests else [],  # It has a shell of its own.
        }
        snippets = {p: list(self._snippets(calls, p, more_targets)) for p, calls in carried.items()}
        return Sorted(env.plain, patches, bazel, snippets)

    def _commands(self, phase: str) -> list[Call]:
        return [
            pipe[0]
            for pipe, action, _ in self.work.done
            if isinstance(action, Command) and action.phase == phase and self._is_new(pipe[0])
        ]

    def _is_new(self, call: Call) -> bool:
        return not (self.original and self.original.script.has(call))

    def _preparation(self) -> tuple[list[Patch], list[Call], list[Call]]:
        """The patches that keys can apply, and the commands before and after them."""
        commands = self._commands("prepare")
        todo = [d for d in self.work.done if isinstance(d.action, Patch) or d.pipe[0] in commands]
        # One command may apply several patches, and then goes into a step whole or not at all.
        whole = {d.pipe[0].block for d in todo if d.pipe[0] in commands or d.action in self.unfit}
        patches: list[Done] = []
        early: list[Done] = []
        late: list[Done] = []
        for each in todo:
            is_fit = each.pipe[0].block not in whole
            if is_fit and not _commute([each], late) and _commute(late, patches):
                early, late = [*early, *late], []
            (patches if is_fit and _commute([each], late) else late).append(each)
        found = [each.action for each in patches if isinstance(each.action, Patch)]
        return found, [done.pipe[0] for done in early], [done.pipe[0] for done in late]

    def _snippets(
        self, calls: Sequence[Call], phase: str, more: Sequence[str]
    ) -> Iterator[Snippet]:
        carrier = Carrier(self.reading, self.work.interpreter.tree)
        wanted = {call.block for call in calls if self._is_new(call)}
        in_order = (call.block for call in self.reading.script.calls if call.block in wanted)
        for block in dict.fromkeys(in_order):
            # Before the build a core utility is given no environment, and so needs its variables.
            has_env = phase not in ("unpack", "prepare") or any(map(usage.is_export, block.calls))
            exported = ["PATH", *(block.calls[0].env if has_env and block.calls else ())]
            yield carrier.snippet(block, exported, more if phase == "configure" else ())


def _exports_for(commands: Sequence[Call], env: Environment) -> list[Call]:
    """A program other than a core utility may read the environment."""
    programs = [call for call in commands if usage.files_named(call) is None]
    return env.exports(until=programs[-1]) if programs else []


def _commute(some: Sequence[Done], others: Sequence[Done]) -> bool:
    return all(order.commute(one.touched, other.touched) for one in some for other in others)
