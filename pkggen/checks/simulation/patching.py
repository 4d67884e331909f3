"""Trying a patch, with its own options, on what the files hold by then."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pkggen.bash.values import PKGDIR, SRCDIR, STARTDIR
from pkggen.checks.finding import Finding, unchecked
from pkggen.checks.readers.patch import BINARY_FIX, Trial, read_patch, try_patch
from pkggen.checks.report import Result, Verdict
from pkggen.checks.simulation.attempt import Attempt, NotTried
from pkggen.checks.simulation.nodes import Folder, Link, read
from pkggen.checks.simulation.srcdir import ALREADY_SAID, NOT_HAD, inside
from pkggen.checks.tree import Tree
from pkggen.errors import PkggenError
from pkggen.plan.actions import Patch
from pkggen.sources.diff_headers import files_of, needs_git
from pkggen.trace.actions import action_of
from pkggen.trace.arguments import Patching

_SHOWN = 6  # lines of detail


def check(attempt: Attempt, use: Patching, file: str, missing: set[str]) -> Iterator[Result]:
    """`missing` are the local sources that are not there, each of which is an error already."""
    stated = action_of(attempt.call)
    patch = stated if isinstance(stated, Patch) else None
    name = patch.label if patch else posixpath.basename(file)
    trying = _Trying(attempt, use, name, patch)
    if posixpath.basename(file) in missing:
        attempt.srcdir.left_out[name] = frozenset()
        yield Verdict(name, "not tried")
    elif use.folder.startswith(PKGDIR):
        yield unchecked(f"{name} is for installed files, which only a build makes", "patch")
    else:
        yield from trying.results(_in_srcdir(attempt, file))


def _in_srcdir(attempt: Attempt, file: str) -> str:
    """makepkg links each local source there."""
    folder, name = posixpath.split(file)
    is_a_source = folder == STARTDIR and name in attempt.srcdir.root.entries
    return f"{SRCDIR}/{name}" if is_a_source else file


@dataclass(frozen=True)
class _Trying:
    attempt: Attempt
    use: Patching
    name: str
    patch: Patch | None  # the recipe's entry, if there is one

    def results(self, file: str) -> Iterator[Result]:
        srcdir = self.attempt.srcdir
        yield from self.attempt.missing(file)
        # A folder that is missing further down is a reason why the patch fails.
        yield from self.attempt.missing("/".join(self.use.folder.split("/")[:3]))
        try:
            top, folder = self._place()
        except NotTried as why:
            if str(why) not in (NOT_HAD, ALREADY_SAID):
                yield from self._not_tried(str(why))
                srcdir.forget(inside(self.use.folder) or "", f"{self.name} may change it")
            return
        try:
            text = self._text(file)
            trial = self._trial(top, folder, text)
        except (NotTried, PkggenError) as why:
            yield from self._not_tried(str(why))
            where = posixpath.join(top, folder).rstrip("/")
            srcdir.forget(where, f"{self.name} was left out", is_likely_unchanged=True)
            return
        yield from self._judged(trial, top, files_of(text, self.use.strip, folder))

    def _not_tried(self, why: str) -> Iterator[Result]:
        yield Verdict(self.name, "not tried")
        if why not in (NOT_HAD, ALREADY_SAID):
            yield unchecked(f"{self.name} was not tried, since {why}", "patch")

    def _place(self) -> tuple[str, str]:
        """The top of the tree that it is applied in, and its folder in that tree."""
        top, _, folder = self.attempt.path(self.use.folder).partition("/")
        unknown = self.attempt.srcdir.unknown_at(top)
        if unknown and unknown.why == NOT_HAD:
            raise NotTried(NOT_HAD)
        if not isinstance(self.attempt.srcdir.get(top), Folder):
            raise NotTried(unknown.why if unknown else f"there is no folder {top}")
        return top, folder

    def _text(self, file: str) -> bytes:
        path = self.attempt.path(file)
        node, unknown = self.attempt.srcdir.get(path), self.attempt.srcdir.unknown_at(path)
        # A program in $srcdir may change anything, but has no reason to change a source's own file.
        if unknown and not unknown.is_likely_unchanged and (unknown.path or node is None):
            raise NotTried(unknown.why)
        if node is None or isinstance(node, Folder | Link):
            raise NotTried(unknown.why if unknown else f"there is no file {path}")
        if isinstance(node, Path):
            text = read_patch(node, self.use.compressor)
        elif self.use.compressor:
            raise NotTried("it is compressed")
        else:
            text = read(node)
        if self.use.is_by_git and (needs_git(text) or "-3" in self.use.options):
            raise NotTried("only git can apply it")
        return text

    def _trial(self, top: str, folder: str, text: bytes) -> Trial:
        node = self.attempt.srcdir.get(top)
        assert isinstance(node, Folder)
        options = self.use.options
        if self.use.is_by_git:
            options += ("-F0",)  # git allows no fuzz.
        return _remembered(node.tree, text, self.use.strip, folder, options)

    def _judged(self, trial: Trial, top: str, files: set[str]) -> Iterator[Result]:
        attempt, srcdir = self.attempt, self.attempt.srcdir
        paths = sorted(posixpath.join(top, file) for file in files)
        has_applied = trial.outcome.startswith("applies")
        for path, content in trial.changes.items():
            srcdir.put(posixpath.join(top, path), content)
        if why := self._why_not_believed(paths, trial):
            yield from self._not_tried(why)
            for path in paths:
                srcdir.forget(path, f"{self.name} may change it", is_likely_unchanged=has_applied)
            return
        may_only_undo = any(files & others for others in srcdir.left_out.values())
        if trial.outcome == "already applied" and may_only_undo:
            trial = Trial("fails", doubt="it may only undo a patch that was left out")
        yield Verdict(self.name, trial.outcome)
        if finding := self._finding(trial):
            yield finding
        if attempt.call.conditions or (attempt.is_optional and not has_applied):
            for path in paths:
                srcdir.forget(path, f"{self.name} may be left out", is_likely_unchanged=True)
        elif trial.outcome == "fails":
            srcdir.left_out[self.name] = frozenset(files)

    def _why_not_believed(self, paths: list[str], trial: Trial) -> str:
        for path in paths:
            unknown = self.attempt.srcdir.unknown_at(path)
            if unknown and not (trial.outcome == "applies" and unknown.is_likely_unchanged):
                return unknown.why
        return ""

    def _finding(self, trial: Trial) -> Finding | None:
        name, advice, version = self.name, self.attempt.advice, self.attempt.version
        details = _shortened(trial.details)
        if trial.outcome == "already applied":
            head, fix = f"{name} is already applied in {version}", advice.retire(self.patch)
        elif trial.outcome == "fails":
            head, fix = f"{name} does not apply to {version}", self._how_to_fix(trial)
            if trial.doubt:
                details.append(f"it applies in reverse, but {trial.doubt}")
            details += self.attempt.without
        elif trial.outcome == "applies with fuzz":
            head = f"{name} applies with fuzz"
            fix = "see that it lands where it should, and refresh it"
        elif trial.skipped:
            head, fix = f"{name} says that binary files differ, and leaves them so", BINARY_FIX
            details = _shortened(trial.skipped)
        else:
            return None
        finding = self.attempt.finding("patch", name, "\n".join([head, *details]), fix)
        if trial.outcome.startswith("applies"):
            return replace(finding, severity="warning")
        return finding

    def _how_to_fix(self, trial: Trial) -> str:
        advice, version = self.attempt.advice, self.attempt.version
        if trial.strip is not None:
            return advice.restrip(self.patch, trial.strip)
        if trial.fix:
            return trial.fix
        retire = f"if you find that {version} has no need of it, {advice.retire(self.patch)}"
        return f"{advice.rebase(self.patch)}\n{retire}"


def _remembered(
    tree: Tree, text: bytes, strip: int, folder: str, options: tuple[str, ...]
) -> Trial:
    """Variants mostly start alike, and share that work."""
    key = (text, strip, folder, options, frozenset(tree.changes.items()))
    if not isinstance(trial := tree.memo.get(key), Trial):
        trial = tree.memo[key] = try_patch(tree, text, strip, folder, options)
    return trial


def _shortened(details: tuple[str, ...]) -> list[str]:
    if len(details) > _SHOWN:
        return [*details[:_SHOWN], f"and {len(details) - _SHOWN} more"]
    return list(details)
