"""What the commands that reach one tree, or fill one package, amount to in a recipe's terms."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from pkggen.bash.calls import Call, joined
from pkggen.bash.values import PKGDIR, SRCDIR, computed, is_known
from pkggen.pkgbuild import order
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.sources import source_at
from pkggen.pkgbuild.trees import Tree, top_of
from pkggen.plan.actions import Bazel, Edit, Export, Patch, Phase, Placement, WheelScript
from pkggen.plan.origin import Stated
from pkggen.plan.source import PatchFile, Source
from pkggen.sources.diff_headers import needs_git
from pkggen.trace import arguments, usage
from pkggen.trace.actions import bazel_of, edit_of, exports_seen_by, why_of
from pkggen.trace.usage import Pipe

_PREFIX = f"{PKGDIR}/usr"
# A generated PKGBUILD does this so that the Bazel on PATH is used, and so that it can start again.
_ROUTINE = re.compile(r"rm -f \.bazelversion|rm -rf /\$srcdir/stage-[^/ ]+")


@dataclass(frozen=True)
class Command:
    """One that no key of a recipe expresses."""

    phase: Phase


@dataclass(frozen=True, eq=False)
class Operation:
    pipe: Pipe
    action: Patch | Edit | Bazel | WheelScript | Command
    touched: order.Touched
    part_of: Call | None = None  # where the pipe has only the start of a call

    @property
    def call(self) -> Call:
        return self.part_of or self.pipe[0]


@dataclass(frozen=True)
class Interpreter:
    pkgbuild: Pkgbuild
    sources: Mapping[str, Source]
    tree: Tree
    installs_bazel: Call | None  # the command that puts a downloaded Bazel on PATH

    @cached_property
    def compile(self) -> list[Call]:
        """The commands of build() up to Bazel. The last one's environment is the run's."""
        calls = []
        for pipe in self.tree.pipes:
            call = pipe[0]
            if call.phase != "build" or call.depth or arguments.makes_folders(call):
                continue
            if self._is_work(pipe):
                calls.append(call)
                if usage.is_bazel_build(call):
                    break
        return calls

    def env(self, call: Call) -> dict[str, str]:
        """Without the folder of a downloaded Bazel, which every PKGBUILD names in its own way."""
        env = dict(call.env)
        if "PATH" in env:
            env["PATH"] = self.without_bazel(env["PATH"])
        # `export NAME` alone hands on what makepkg's own environment has.
        return {name: value for name, value in env.items() if value != _inherited(name)}

    def without_bazel(self, path: str) -> str:
        if not (self.installs_bazel and (copy := arguments.transfer(self.installs_bazel))):
            return path
        folder = posixpath.dirname(self.installs_bazel.path(copy.destination))
        return ":".join(each for each in path.split(":") if each.rstrip("/") != folder)

    @cached_property
    def exports(self) -> tuple[Export, ...]:
        if not self.compile:
            return ()
        env = self.env(self.compile[-1])
        seen = exports_seen_by(self.compile[-1], self.pkgbuild.calls)
        return tuple(replace(each, value=env[each.name]) for each in seen if each.name in env)

    @cached_property
    def unsteady(self) -> set[str]:
        """The variables that do not have one value for the whole compile."""
        envs = [self.env(call) for call in self.compile]
        return {name for env in envs for name, _ in env.items() ^ envs[-1].items()}

    def of_the_tree(self) -> Iterator[Operation]:
        pipes = list(self.tree.pipes)
        is_compiled, has_started = False, False
        for at, pipe in enumerate(pipes):
            call = pipe[0]
            phase = _phase_of(call, is_compiled)
            if usage.is_export(call):
                # The run's exports say any other.
                if phase == "configure":
                    counts = has_started and usage.exported_name(call) in self.unsteady
                else:
                    counts = phase != "prepare" and self._changes_what_follows(call, pipes, at)
                if counts and not call.depth:
                    yield self._command(pipe, phase)
            elif self._is_work(pipe):
                yield from self._operations(pipe, phase)
                has_started |= phase == "configure" and not arguments.makes_folders(call)
                is_compiled |= phase == "configure" and usage.is_bazel_build(call)

    def of_a_package(self, name: str) -> Iterator[Operation]:
        for pipe in usage.pipes(self.pkgbuild.calls_of(f"package_{name}")):
            if not (usage.is_quiet(pipe) or self._is_taken_up(pipe)):
                yield from self._operations(pipe, "install")

    def is_routine(self, pipe: Pipe) -> bool:
        """Whether it only sees to it that the build gets the Bazel that is meant."""
        call = pipe[0]
        if len(pipe) > 1 or call.written or call.depth:
            return False
        if call is self.installs_bazel:
            options = [word for word in call.argv if word.startswith("-")]
            return all(re.fullmatch("-[Dfsv]*(m0?755)?", option) for option in options)
        return bool(_ROUTINE.fullmatch(" ".join(call.argv)))

    def _is_work(self, pipe: Pipe) -> bool:
        if usage.is_quiet(pipe) or usage.is_export(pipe[0]):
            return False
        return not (self.is_routine(pipe) or self._is_taken_up(pipe))

    def _is_taken_up(self, pipe: Pipe) -> bool:
        """Whether it is a $( ) whose output another command takes, and so goes where that does."""
        if not pipe[0].depth:
            return False
        others = [call for call in pipe[0].block.calls if not call.depth]
        return not usage.is_quiet(tuple(others)) or joined(pipe) in self._all_work

    @cached_property
    def _all_work(self) -> str:
        """As bash, with every computed value spelled out."""
        texts = [each for statement in self.pkgbuild.unfollowed for each in statement.needs]
        for pipe in usage.pipes(self.pkgbuild.calls):
            if not (pipe[0].depth or usage.is_quiet(pipe)):
                texts += [joined(pipe), *pipe[0].conditions]
        return "\n".join(dict.fromkeys(texts))

    def _changes_what_follows(self, export: Call, pipes: Sequence[Pipe], at: int) -> bool:
        """Whether this tree's next command sees it, with another value than the compile had."""
        name = usage.exported_name(export)
        value = self.env(export).get(name)
        if self.compile and self.env(self.compile[-1]).get(name) == value:
            return False
        for later in range(at + 1, len(pipes)):
            call = pipes[later][0]
            if call.phase == export.phase and self._is_work(pipes[later]):
                return self.env(call).get(name) == value
        return False

    def _command(self, pipe: Pipe, phase: Phase) -> Operation:
        return Operation(pipe, Command(phase), order.touched_by_commands(pipe, self.tree))

    def _operations(self, pipe: Pipe, phase: Phase) -> list[Operation]:
        call = pipe[0]
        if phase == "configure" and usage.is_bazel_build(call) and not call.depth:
            return self._compiling(pipe)
        if not _is_plain(pipe):
            return [self._command(pipe, phase)]
        if phase in ("prepare", "install"):
            if (edit := edit_of(call)) and self.tree.inside(call.folder) == ".":
                return [Operation(pipe, edit, frozenset([edit.file]))]
            if patches := self._applied(pipe, phase) or self._copied(pipe, phase):
                return [Operation(pipe, each, order.touched_by_patch(each)) for each in patches]
        if phase == "build" and (wheel := self._wheel_script(pipe)):
            return [Operation(pipe, wheel, None)]
        return [self._command(pipe, phase)]

    def _compiling(self, pipe: Pipe) -> list[Operation]:
        call = pipe[0]
        operations = [Operation(pipe, bazel_of(call), None)]
        is_usual = call.argv[:2] == ("bazel", "build") and self.tree.inside(call.folder) == "."
        if not (is_usual and _is_plain(pipe) and len(pipe) == 1 and not call.redirections):
            # This says how Bazel is started, and the other what it is given.
            start = replace(call, argv=call.argv[: call.argv.index("build") + 1])
            operations.append(Operation((start, *pipe[1:]), Command("configure"), None, call))
        return operations

    def _wheel_script(self, pipe: Pipe) -> WheelScript | None:
        """A program that Bazel has built, and that is told to write to a folder of $srcdir."""
        call = pipe[0]
        program, words = self.tree.inside(call.path(call.argv[0])), call.argv[1:]
        if len(pipe) > 1 or not (program and program.startswith("bazel-bin/") and is_known(*words)):
            return None
        outputs = set()
        for at, path in enumerate(map(call.path, words)):
            if top_of(path) and self.tree.inside(path) is None:
                outputs.add(at)
        if not outputs:
            return None
        if outputs != {len(words) - 1}:
            outputs |= {at - 1 for at in outputs}  # Each then follows an option, like --dst.
        flags = [Stated(word, call.origin) for at, word in enumerate(words) if at not in outputs]
        return WheelScript(program, tuple(flags))

    def _applied(self, pipe: Pipe, phase: Phase) -> list[Patch]:
        use = arguments.patching(pipe)
        if not use or use.options or use.compressor or "am" in pipe[-1].argv:
            return []
        strip, folder = use.strip, use.folder
        # From above, the paths in it start with usr, or with the tree's own folder.
        if phase == "install" and folder == PKGDIR and self.tree.names:
            strip, folder = strip + 1, _PREFIX
        elif phase == "prepare" and folder == SRCDIR and self.tree.names:
            strip, folder = strip + 1, f"{SRCDIR}/{self.tree.name}"
        inside = self._inside(folder, phase)
        if inside is None:
            return []
        placement = _placement(phase, strip=strip, dir=None if inside == "." else inside)
        patches = []
        for file in use.files:
            source = source_at(file, self.sources)
            if not source or (use.is_by_git and not _is_text_patch(source)):
                return []
            patches.append(_patch(pipe[0], source, placement))
        return patches

    def _copied(self, pipe: Pipe, phase: Phase) -> list[Patch]:
        """A patch that is put in the tree, for the build itself to apply."""
        call = pipe[0]
        copy = arguments.transfer(call)
        if len(pipe) > 1 or not copy or len(copy.sources) > 1:
            return []
        if call.program not in ("cp", "install") or not arguments.options_of(call) <= set("Dfmtv"):
            return []
        source = source_at(call.path(copy.sources[0]), self.sources)
        if not isinstance(source, PatchFile):
            return []
        path = call.path(copy.destination)
        # A folder and a file look alike here, but a file's name has an ending as a rule.
        if copy.is_into or "." not in posixpath.basename(path) or self.tree.inside(path) == ".":
            path += f"/{source.name}"
        inside = self._inside(path, phase)
        return [_patch(call, source, _placement(phase, copy_to=inside))] if inside else []

    def _inside(self, path: str, phase: Phase) -> str | None:
        """As it is called from the top of the tree, or from the prefix of the installed files."""
        if not is_known(path):
            return None
        if phase != "install":
            return self.tree.inside(path)
        if f"{path}/".startswith(f"{_PREFIX}/"):
            return posixpath.relpath(path, _PREFIX)
        return None


def _phase_of(call: Call, is_compiled: bool) -> Phase:
    """A recipe parts build() at Bazel."""
    if call.phase == "prepare":
        return "prepare"
    if call.phase == "check":
        return "check"
    return "build" if is_compiled else "configure"


def _is_plain(pipe: Pipe) -> bool:
    """Whether it always runs, must succeed, and is given nothing but its arguments and input."""
    return not any(
        call.conditions or call.may_fail or call.assignments or call.depth or call.written
        for call in pipe
    )


def _placement(
    phase: Phase, strip: int = 1, dir: str | None = None, copy_to: str | None = None
) -> Placement:
    if phase == "install":
        return Placement(strip, dir, stage="package", copy_to=copy_to)
    return Placement(strip, dir, copy_to=copy_to)


def _patch(call: Call, source: Source, placement: Placement) -> Patch:
    return Patch(source, source.name, source.name, why_of(call), placement, call.origin)


def _is_text_patch(source: Source) -> bool:
    """Whether GNU patch will do with it what git does."""
    return bool(source.path and not needs_git(source.path.read_bytes()))


@cache
def _inherited(name: str) -> str:
    return computed(f"${name}")
