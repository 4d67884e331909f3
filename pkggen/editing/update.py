"""Bringing a folder up to date with an output, without losing anything of its owner's."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from pkggen.editing.authorship import Authorship
from pkggen.errors import PkggenError
from pkggen.files import File, write_together
from pkggen.links import follow
from pkggen.plan.output import Plan
from pkggen.recipe.workspace import Workspace
from pkggen.targets.output import is_current, reader, render
from pkggen.targets.target import target_of
from pkggen.tomlfile import MAX_BYTES


@dataclass(frozen=True)
class Change:
    path: Path
    old: bytes | None
    new: File
    backup: Path | None  # where `old` goes, if it is not pkggen's own


@dataclass(frozen=True)
class Update:
    """What `render` would do to one output's folder."""

    changes: tuple[Change, ...]
    stale: tuple[Path, ...]  # files that pkggen wrote, and that the recipe no longer gives
    authorship: Authorship
    warnings: tuple[str, ...]
    notes: tuple[str, ...] = ()

    @property
    def edited_main_file(self) -> Path | None:
        """The PKGBUILD or the like, if someone has edited it."""
        main = self.authorship.folder / self.authorship.main_name
        if any(change.backup and change.path == main for change in self.changes):
            return main
        return None

    @property
    def paths(self) -> tuple[Path, ...]:
        return (*(change.path for change in self.changes), *self.stale)


def update_for(workspace: Workspace, plan: Plan, folder: Path, cache: Path) -> Update:
    """`workspace` is as the command found it, so it may be what gave the folder's files."""
    _refuse_unreadable_steps(plan)
    files = render(plan, reader(folder))
    authorship = Authorship(workspace, plan, folder, cache, files)
    changes = [_change(authorship, n) for n in files if not is_current(folder / n, files[n])]
    warnings = tuple(target_of(plan).lacks(plan, reader(folder)))
    return Update(tuple(changes), tuple(_stale(authorship)), authorship, warnings)


def _refuse_unreadable_steps(plan: Plan) -> None:
    """One such step would make the whole file unreadable. The tests try the bundled ones."""
    for step in plan.steps:
        if step.is_bundled:
            continue
        # This import keeps subprocess out of a render that has only bundled steps.
        from pkggen.bash.complaints import ADVICE, complaint_about

        if complaint := complaint_about(step.text):
            raise PkggenError(
                f"{step.file}, line {complaint.line}: bash cannot read it: {complaint.text}", ADVICE
            )


def write(updates: Sequence[Update], first: Mapping[Path, File]) -> None:
    """Copies come before what replaces them, so that a kill cannot lose a user's work."""
    changes = [change for update in updates for change in update.changes]
    copies = {
        change.backup: File(change.old or b"", copy_of=change.path)
        for change in changes
        if change.backup
    }
    for update in updates:
        # After a kill the new lock may be in place, and it no longer gives the old files.
        own = {c.path: c.old for c in update.changes if c.old is not None and not c.backup}
        if outgoing := own | {path: path.read_bytes() for path in update.stale}:
            update.authorship.record(outgoing)
    write_together({**first, **copies, **{change.path: change.new for change in changes}})
    for update in updates:
        for path in update.stale:
            path.unlink(missing_ok=True)
        update.authorship.record()


def _change(authorship: Authorship, name: str) -> Change:
    path, new = authorship.folder / name, authorship.files[name]
    old, generated = reader(authorship.folder)(name), target_of(authorship.plan).generated_part
    # Nothing is lost where only the part that `render` carries over, or the mode, differs.
    is_safe = (
        old is None
        or generated(name, old) in (b"", generated(name, new.content))
        or authorship.is_own(name, old)
    )
    return Change(path, old, new, None if is_safe else _backup(path, old))


def _stale(authorship: Authorship) -> Iterator[Path]:
    """Only subfolders such as debian/ are searched: at the top lie a maintainer's own patches."""
    folder, files = authorship.folder, authorship.files
    names = (name for name, file in files.items() if not file.is_link)
    present = {name: old for name in names if (old := reader(folder)(name)) is not None}
    # Where the folder is as the last render left it, that render's record names all its files.
    is_as_left = all(authorship.is_recorded(name, old) for name, old in present.items())
    is_own = authorship.is_recorded if is_as_left else authorship.is_own
    for top in sorted({name.partition("/")[0] for name in files if "/" in name}):
        follow(folder / top)
        for path in sorted((folder / top).rglob("*")):
            name = str(path.relative_to(folder))
            is_small = name not in files and path.is_file() and path.stat().st_size < MAX_BYTES
            if is_small and is_own(name, path.read_bytes()):
                yield path


def _backup(path: Path, content: bytes | None) -> Path:
    """NAME.orig, then NAME.orig.2: the first that is free or already holds this content."""
    endings = chain([".orig"], (f".orig.{number}" for number in count(2)))
    return next(
        copy
        for copy in (Path(f"{path}{ending}") for ending in endings)
        if not os.path.lexists(copy) or (copy.is_file() and copy.read_bytes() == content)
    )
