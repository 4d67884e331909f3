"""Differences in the commands of a run, or of a package's function, and in what they see."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pkggen.bash.calls import TEST, Call
from pkggen.bash.outcomes import printed_by
from pkggen.bash.tokens import one_line
from pkggen.bash.values import is_cut_short, spelled
from pkggen.pkgbuild import order
from pkggen.pkgbuild.diff.difference import Pair, Topic
from pkggen.pkgbuild.moving import Mover
from pkggen.pkgbuild.operations import Interpreter, Operation
from pkggen.pkgbuild.reading import Reading
from pkggen.plan.actions import Bazel, Edit, Patch
from pkggen.trace import arguments, usage
from pkggen.trace.actions import edit_of
from pkggen.trace.model import Build
from pkggen.trace.usage import Pipe

# patch, sed and the core utilities read no other variable.
_READ_BY_UTILITIES = re.compile(
    r"PATH|LANG\w*|LC_\w+|LD_\w+|GCONV_PATH|TZ|TMPDIR|POSIXLY_CORRECT|PATCH_\w+|VERSION_CONTROL"
    r"|SIMPLE_BACKUP_SUFFIX|QUOTING_STYLE"
)
_UNSET = "(unset)"

Env = Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Item:
    topic: Topic
    subject: str  # a patch's name
    text: str
    meaning: str  # Two items are the same if this is.
    touched: order.Touched = None
    env: Env = field(default_factory=dict)
    line: int | None = None


@dataclass(frozen=True)
class Commands:
    items: Sequence[Item]
    env: Env = field(default_factory=dict)  # that of the compile, which most of the items share


def commands_of_a_run(pair: Pair, reading: Reading, build: Build) -> Commands:
    work = reading.runs[build.variant, build.run]
    describer = Describer(pair, reading, work.interpreter)
    compile = work.interpreter.compile
    env = describer.env(compile[-1]) if compile else {}
    return Commands(describer.items(work.tree.pipes, work.operations), env)


def commands_of_a_package(pair: Pair, reading: Reading, name: str) -> Commands:
    work = reading.packages[name]
    describer = Describer(pair, reading, work.interpreter)
    pipes = usage.pipes(reading.pkgbuild.calls_of(f"package_{name}"))
    return Commands(describer.items(pipes, work.operations))


@dataclass(frozen=True)
class Describer:
    """Makes items of one side's commands."""

    pair: Pair
    reading: Reading
    interpreter: Interpreter

    def items(self, pipes: Iterable[Pipe], operations: Iterable[Operation] = ()) -> list[Item]:
        """One for each command, unless it is harmless."""
        by_call: dict[Call, list[Operation]] = {}
        for each in operations:
            by_call.setdefault(each.call, []).append(each)
        items = []
        for pipe in pipes:
            if self._is_harmless(pipe):
                continue
            meant = [self._of_operation(each) for each in by_call.get(pipe[0], ())]
            items += meant or [self._of_command(pipe)]
        return items

    def env(self, call: Call) -> dict[str, str]:
        """As the call's program can read it."""
        if usage.is_message((call,)) or call.argv[0] == TEST:
            return {}
        env = self._whole_env(call)
        is_utility = arguments.files_named(call) is not None and "--version" not in call.argv
        if is_utility or call.program == "patch" or edit_of(call):
            return {name: env[name] for name in env if _READ_BY_UTILITIES.fullmatch(name)}
        return env

    def _whole_env(self, call: Call) -> dict[str, str]:
        rooted = Mover(self.interpreter.tree, {}).rooted
        env = dict.fromkeys(sorted(call.unset), _UNSET)
        for name, value in self.interpreter.env(call).items():
            if value not in self._spelled:
                self._spelled[value] = self.pair.unversioned(rooted(spelled(value)))
            env[name] = self._spelled[value]
        return env

    @cached_property
    def _spelled(self) -> dict[str, str]:
        return {}

    def _is_harmless(self, pipe: Pipe) -> bool:
        call = pipe[0]
        if len(pipe) > 1:
            return False
        if usage.is_export(call):
            return True  # It shows in what the commands see.
        if call.depth and printed_by(call) is not None:
            return True  # What it prints stands in the command that takes it.
        if usage.changes_folder(call) and not (call.written or call.may_fail):
            return self._leads_somewhere(call)
        return usage.is_message(pipe) or self.interpreter.is_routine(pipe)

    def _leads_somewhere(self, call: Call) -> bool:
        """A change of folder shows in the commands that run there. Any other may well fail."""
        if call.argv[0] == "popd" or call.argv[-1] == "-":
            return len(call.argv) <= 2
        return len(call.argv) == 2 and call.path(call.argv[1]) in self.reading.folders_in_use

    def _of_operation(self, operation: Operation) -> Item:
        pipe, action, touched = operation.pipe, operation.action, operation.touched
        env = self.env(pipe[-1])
        match action:
            case Patch(source=source):
                how, name = _placement(action), source.name
                if self.reading is self.pair.old:
                    name = self.pair.patch_names[name]
                return Item("patches", source.name, how, f"{name} {how}", touched, env)
            case Edit():
                kind = "the pattern " if action.is_pattern else ""
                text = f"{action.file}: {kind}{spelled(action.find)} to {spelled(action.replace)}"
                return Item("edits", "", text, text, touched, env)
            case Bazel():  # Its arguments are compared one by one.
                return Item("bazel", "", "bazel build", "bazel build", None, env)
        return self._of_command(pipe)

    def _of_command(self, pipe: Pipe) -> Item:
        call = pipe[0]
        tree = self.interpreter.tree.as_seen_by(pipe)
        command = self.pair.unversioned(Mover(tree, {}).text(pipe))
        command = re.sub(r"\$srcdir/stage-[\w.+-]+", "$STAGE", command)
        written = one_line(call.block.statement.text)
        # It is shown as it is written, unless only its variables or its folder tell what it does.
        is_alone = len(call.block.calls) == len(pipe) and not call.conditions
        if is_alone and "$" not in written and tree.inside(call.folder) == ".":
            text = written
        else:
            text = written if is_cut_short(command) else command
        function = _function_of(call)
        if function == "check":
            text = f"check(): {text}"
        env: dict[str, str] = {}
        for each in pipe:
            env |= self.env(each)
        meaning = f"{function}(): {command}" if function else command
        touched = order.touched_by_commands(pipe, tree)
        return Item(_topic(call), "", text, meaning, touched, env, call.line)


def _function_of(call: Call) -> str:
    return call.phase.partition("_")[0]


def _topic(call: Call) -> Topic:
    if _function_of(call) == "package":
        return "install"
    return "edits" if arguments.sed(call) else "commands"


def _placement(patch: Patch) -> str:
    place = patch.placement
    words = [f"copied to {place.copy_to}" if place.copy_to else f"-p{place.strip}"]
    if place.dir:
        words.append(f"-d {place.dir}")
    if place.stage == "package":
        words.append("in the installed files")
    return " ".join(words)
