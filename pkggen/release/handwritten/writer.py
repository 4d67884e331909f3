"""The second writer of fixes, which makes each as an edit of a PKGBUILD's own text."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from pkggen.checks.patches import file_of, try_on
from pkggen.checks.run import Checker
from pkggen.editing.draft import Draft
from pkggen.editing.git import Git
from pkggen.errors import PkggenError
from pkggen.pkgbuild.edits import CannotEdit, lists
from pkggen.pkgbuild.edits.sums import with_sums
from pkggen.pkgbuild.fields import SUMS
from pkggen.pkgbuild.handwritten import NAME, Handwritten
from pkggen.pkgbuild.printing import srcinfo_of
from pkggen.pkgbuild.sums import sums_of
from pkggen.plan.actions import Patch, Placement
from pkggen.plan.source import PatchFile
from pkggen.release.fix.patched import APPLIES, MAX_TRIED, NO_BASE, Base, Patched
from pkggen.sources.checksums import file_pin
from pkggen.sources.fetch import Fetched
from pkggen.trace.model import Trace

_COMMITS = 30  # An earlier release is looked for in this many.


@dataclass
class TextWriter:
    draft: Draft
    first: Handwritten  # as the command found it
    checker: Checker

    def __post_init__(self) -> None:
        # Its local sources are those of the draft.
        self.file = replace(self.first, folder=self.draft.mirror)

    def write(self, new: Handwritten) -> None:
        """The PKGBUILD, and the .SRCINFO that goes with it."""
        self.file = replace(new, folder=self.draft.mirror)
        self.draft.write(".SRCINFO", srcinfo_of(self.file))
        self.draft.write(NAME, self.file.content)

    def patched(self) -> Patched:
        trace = lists.reading_of(self.file).trace
        if not trace.main:
            where = self.file.where("source")
            raise PkggenError(f"{where}: no source is a tree to patch", "list an archive there")
        series = tuple(build.patches for build in trace.builds)
        base_of = partial(self._base_of, trace)
        return Patched(
            trace.name, trace.name, trace.version, trace.main, series, (*trace.patches,), base_of
        )

    def add_relation(self, key: str, name: str, package: str, near: int) -> None:
        self.write(lists.with_relation(self.file, key, name, package, near))

    def retire(self, patch: Patch) -> None:
        self.write(lists.without_patch(self.file, patch.source.name))

    def declare(self, name: str, why: str) -> None:
        """The reason stands at the top of the patch already."""
        path = self.draft.mirror / name
        sums = sums_of(PatchFile(name), Fetched(path, file_pin(path)), SUMS)
        self.write(self._summed(lists.with_patch(self.file, name, sums), name))

    def rewrite(self, patch: Patch, path: str, text: bytes) -> None:
        self.replace(patch, text)

    def placement_of_successor(self, patch: Patch) -> Placement:
        return patch.placement

    def replace(self, patch: Patch, text: bytes) -> str:
        """A PKGBUILD is for one release, so the patch keeps its name and its command."""
        name = patch.source.name
        if patch.compressor:
            raise CannotEdit(f"{name} is compressed", "unpack it, and list the plain file")
        new = lists.with_local_file(self.file, name) if patch.source.url else self.file
        old = self.draft.read(name)
        self.draft.write(name, text)
        try:
            self.write(self._summed(new, name))
        except CannotEdit:
            self.draft.restore(name, old)
            raise
        return name

    def _summed(self, file: Handwritten, name: str) -> Handwritten:
        fresh, path = file.with_text(file.text), self.draft.mirror / name
        got = Fetched(path, file_pin(path))
        entries = [entry for entry in fresh.entries if entry.listed.name == name]
        return with_sums(fresh, [(e, sums_of(e.source, got, e.listed.sums)) for e in entries])

    def _base_of(self, now: Trace, patch: Patch, without: Collection[str]) -> Base:
        reason = NO_BASE
        earlier = {t.main.key: t for t in self._earlier if t.main}
        earlier.pop(now.main.key if now.main else "", None)
        for trace in islice(earlier.values(), MAX_TRIED):
            assert trace.main
            tree = self.checker.tree(trace.main, None)
            if isinstance(tree, PkggenError):
                reason = f"the tree of {trace.version} cannot be had: {tree.message}"
                continue
            series = next((b.patches for b in now.builds if patch in b.patches), (patch,))
            downloads = self.checker.downloads(series)
            for each in (each for each in series if each.label not in without):
                if file := self._first_file(each) or file_of(each, downloads):
                    trial = try_on(tree, each, file)
                    if each == patch and trial.outcome in APPLIES:
                        return Base(trace.version, tree, trial)
                    tree = tree.changed(trial.changes)
        raise PkggenError(reason)

    def _first_file(self, patch: Patch) -> Path | None:
        """An earlier patch may have been rebased in the draft by now."""
        return self.first.locate(patch.source.name) if patch.source.path else None

    @cached_property
    def _earlier(self) -> list[Trace]:
        return [lists.reading_of(each).trace for each in self._earlier_files()]

    def _earlier_files(self) -> Iterator[Handwritten]:
        """The file as the command found it, and then as git has it, the latest first."""
        yield self.first
        git = Git(self.first.folder)
        for commit in git.ask("rev-list", f"-{_COMMITS}", "HEAD", "--", NAME).split():
            with suppress(PkggenError):
                content = git.run("cat-file", "blob", f"{commit}:./{NAME}")
                file = self.first.with_text(content.decode(errors="surrogateescape"))
                file.require_known()
                yield file
