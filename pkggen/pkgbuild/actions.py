"""From a tree's commands, or a package's, to the actions of a Plan."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from pkggen.bash.calls import Call
from pkggen.bash.values import PKGDIR, SRCDIR, computed, is_known
from pkggen.pkgbuild import order, usage
from pkggen.pkgbuild.bazel import bazel_of, wheel_script_of
from pkggen.pkgbuild.moving import Mover
from pkggen.pkgbuild.script import Script
from pkggen.pkgbuild.sources import source_at
from pkggen.pkgbuild.trees import Tree
from pkggen.pkgbuild.usage import Pipe
from pkggen.plan.actions import (
    Action,
    Command,
    Edit,
    Export,
    Patch,
    Phase,
    Placement,
)
from pkggen.plan.source import PatchFile, Source

_PREFIX = f"{PKGDIR}/usr"
_PHASES: dict[str, Phase] = {"prepare": "prepare", "check": "check"}
# A generated PKGBUILD does this so that the Bazel on PATH is used, and so that it can start again.
_ROUTINE = re.compile(r"rm -f \.bazelversion|rm -rf /\$srcdir/stage-[^/ ]+")


class Done(NamedTuple):
    """An action, with the commands that it was read from."""

    pipe: Pipe
    action: Action
    touched: order.Touched


@dataclass(frozen=True)
class Interpreter:
    """Says what the calls that reach one tree mean."""

    script: Script
    sources: Mapping[str, Source]
    tree: Tree
    bazel: Call | None  # the command that installs a downloaded Bazel

    @property
    def mover(self) -> Mover:
        return Mover(self.tree, {name: f"{SRCDIR}/{name}" for name in self.sources})

    @property
    def compile(self) -> list[Call]:
        """The commands of build() up to Bazel. The last one's environment is the run's."""
        work = (p[0] for p in self.tree.pipes if _is_work(p) and p[0] is not self.bazel)
        building = [c for c in work if c.phase == "build" and not usage.makes_folders(c)]
        last = next((n for n, call in enumerate(building) if usage.is_bazel_build(call)), None)
        return building[: None if last is None else last + 1]

    def env(self, call: Call) -> dict[str, str]:
        """Without the folder of a downloaded Bazel, which every PKGBUILD names in its own way."""
        env = dict(call.env)
        if "PATH" in env:
            env["PATH"] = self.without_bazel(env["PATH"])
        return {name: value for name, value in env.items() if value != computed(f"${name}")}

    def without_bazel(self, path: str) -> str:
        copy = self.bazel and usage.transfer(self.bazel)
        folder = self.bazel and copy and posixpath.dirname(self.bazel.path(copy.destination))
        return ":".join(each for each in path.split(":") if each.rstrip("/") != folder)

    def exports(self) -> Iterator[Export]:
        calls = self.compile
        earlier = takewhile(lambda call: call not in calls[-1:], self.script.calls)
        setting = list(filter(usage.is_export, earlier))
        for name, value in self.env(calls[-1]).items() if calls else ():
            lines = [call.line for call in setting if exported_name(call) == name]
            yield Export(name, value, self.script.at(lines[-1] if lines else calls[-1].line))

    def unsteady(self) -> set[str]:
        """The variables that do not have one value for the whole compile."""
        envs = [self.env(call) for call in self.compile]
        return {name for env in envs for name, _ in env.items() ^ envs[-1].items()}

    def of_the_tree(self) -> Iterator[Done]:
        calls, unsteady = self.compile, self.unsteady()
        final = self.env(calls[-1]) if calls else {}
        phase: Phase = "configure"
        started: set[str] = set()  # the functions in which this tree has had a command
        for pipe in self.tree.pipes:
            call = pipe[0]
            here: Phase = phase if call.phase == "build" else _PHASES[call.phase]
            if usage.is_export(call):
                # Any other is said by the run's exports.
                if here == "configure":
                    counts = call.phase in started and exported_name(call) in unsteady
                else:
                    counts = here != "prepare" and self._changes_what_follows(pipe, final)
                if counts:
                    yield self._done(pipe, self._command(pipe, here))
            elif _is_work(pipe) and call is not self.bazel:
                if not usage.makes_folders(call):
                    started.add(call.phase)
                yield from (self._done(pipe, action) for action in self._actions(pipe, here))
                if calls and call is calls[-1] and usage.is_bazel_build(call):
                    phase = "build"

    def of_a_package(self, name: str) -> Iterator[Done]:
        for pipe in usage.pipes(c for c in self.script.calls if c.phase == f"package_{name}"):
            if not usage.is_quiet(pipe):
                yield from (self._done(pipe, action) for action in self._actions(pipe, "install"))

    def _done(self, pipe: Pipe, action: Action) -> Done:
        return Done(pipe, action, order.touched(pipe, action, self.tree))

    def _changes_what_follows(self, export: Pipe, compiled: Mapping[str, str]) -> bool:
        """Whether this tree's next command sees it, with another value than the compile had."""
        [call, *_], name = export, exported_name(export[0])
        later = self.tree.pipes[self.tree.pipes.index(export) + 1 :]
        work = next((p[0] for p in later if _is_work(p) and p[0].phase == call.phase), None)
        value = self.env(call).get(name)
        return bool(work and self.env(work).get(name) == value != compiled.get(name))

    def _actions(self, pipe: Pipe, phase: Phase) -> Sequence[Action]:
        call = pipe[0]
        is_plain = not (call.conditions or call.may_fail or call.assignments)
        if phase == "configure" and usage.is_bazel_build(call):
            is_plain &= self.tree.inside(call.folder) == "." and call.argv[:2] == ("bazel", "build")
            if is_plain and not (pipe[1:] or call.redirections):
                return [bazel_of(call, self.script)]
            # The command says how Bazel is started, and the other action what it is given.
            start = replace(call, argv=call.argv[: call.argv.index("build") + 1])
            return [bazel_of(call, self.script), self._command((start, *pipe[1:]), phase)]
        found: Sequence[Action] = ()
        if is_plain and phase in ("prepare", "install"):
            edit = edit_of(call, self.script)
            found = [edit] if edit else self._patches(pipe, phase) or self._copied(call, phase)
        elif is_plain and phase == "build" and not pipe[1:]:
            found = list(filter(None, [wheel_script_of(call, self.tree, self.script)]))
        return found or [self._command(pipe, phase)]

    def _command(self, pipe: Pipe, phase: Phase) -> Command:
        call, label = pipe[0], self.script.label
        return Command(
            phase=phase,
            file=label,
            function="",
            text=self.mover.text(pipe),
            path=Path(label),
            origin=self.script.at(call.line),
            verbatim=call.block.statement.text,
            is_edit=phase != "install" and bool(usage.sed(call)),
        )

    def _patches(self, pipe: Pipe, phase: Phase) -> list[Patch]:
        use = usage.patching(pipe)
        if not use or use.options:
            return []
        strip, folder = use.strip, use.folder
        if folder == (PKGDIR if phase == "install" else SRCDIR) and self.tree.names:
            # The paths in it then start with usr, or with the tree's own folder.
            strip += 1
            folder = _PREFIX if phase == "install" else f"{SRCDIR}/{self.tree.name}"
        inside = self._inside(folder, phase)
        sources = [source_at(file, self.sources) for file in use.files]
        usable = [s for s in sources if s and (not use.is_by_git or _is_text_patch(s))]
        if inside is None or usable != sources:
            return []
        placement = Placement(strip, None if inside == "." else inside, stage=_stage(phase))
        return [self._patch(pipe[0], source, placement) for source in usable]

    def _copied(self, call: Call, phase: Phase) -> list[Patch]:
        """A patch that is put in the tree, for the build itself to apply."""
        copy = usage.transfer(call) if call.program in ("cp", "install") else None
        if not copy or copy.sources[1:]:
            return []
        source = source_at(call.path(copy.sources[0]), self.sources)
        if not isinstance(source, PatchFile):
            return []
        path = call.path(copy.destination)
        # A folder and a file look alike here, but a file's name has an ending as a rule.
        if copy.is_into or "." not in posixpath.basename(path) or self.tree.inside(path) == ".":
            path += f"/{source.name}"
        inside = self._inside(path, phase)
        placement = Placement(stage=_stage(phase), copy_to=inside)
        return [self._patch(call, source, placement)] if inside else []

    def _inside(self, path: str, phase: Phase) -> str | None:
        if not is_known(path):
            return None
        if phase != "install":
            return self.tree.inside(path)
        return posixpath.relpath(path, _PREFIX) if f"{path}/".startswith(f"{_PREFIX}/") else None

    def _patch(self, call: Call, source: Source, placement: Placement) -> Patch:
        origin = self.script.at(call.line)
        return Patch(source, source.name, source.name, _why(call.comment), placement, origin)


def edit_of(call: Call, script: Script) -> Edit | None:
    """A generated PKGBUILD makes its edits with these two functions."""
    match call.argv:
        case ["_edit" | "_edit_pattern" as verb, file, find, new] if is_known(*call.argv):
            is_pattern = verb == "_edit_pattern"
            new = new.replace(r"\&", "&") if is_pattern else new
            return Edit(file, find, is_pattern, new, _why(call.comment), script.at(call.line))
    return None


def is_routine(call: Call) -> bool:
    return bool(_ROUTINE.fullmatch(" ".join(call.argv)))


def _is_work(pipe: Pipe) -> bool:
    return not (usage.is_quiet(pipe) or usage.is_export(pipe[0]) or is_routine(pipe[0]))


def exported_name(export: Call) -> str:
    return export.argv[1].partition("=")[0]


def _stage(phase: Phase) -> Literal["prepare", "package"]:
    return "package" if phase == "install" else "prepare"


def _is_text_patch(source: Source) -> bool:
    """Whether GNU patch will do with it what git does."""
    return bool(source.path and b"\nGIT binary patch" not in source.path.read_bytes())


def _why(comment: str) -> str:
    """The comment above a command, less the commands that are commented out and their own."""
    lines: list[str] = []
    for line in comment.splitlines():
        is_code = re.match(r"(patch|sed|cp|git) .*(-\w|[$<])", line)
        lines = [] if is_code else [*lines, line]
    return "\n".join(filter(None, lines))
