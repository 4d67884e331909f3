"""Telling the files that pkggen wrote from those that someone has edited.

The files carry no checksum of themselves, since it would conflict in every merge. A file is
pkggen's if this machine remembers writing it, or if an earlier state of the workspace renders it.
"""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.files import File, part_of
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.targets.output import render
from pkggen.targets.target import Target, target_of


@dataclass(frozen=True)
class Authorship:
    """What is known of who wrote the files of one output in one folder."""

    workspace: Workspace  # as it is before the command changes it
    plan: Plan
    folder: Path
    cache: Path
    files: Mapping[str, File]  # what the plan renders to

    def is_own(self, name: str, content: bytes) -> bool:
        """Whether pkggen wrote all of the file, other than what `render` carries over."""
        if self.is_recorded(name, content):
            return True
        checksum = self._checksum(name, content)
        return checksum in self._of_the_workspace or checksum in self._of_the_commits

    def is_recorded(self, name: str, content: bytes) -> bool:
        """The same, as far as it can be told without rendering again or asking git."""
        return self._checksum(name, content) in self._record

    def record(self, outgoing: Mapping[Path, bytes] | None = None) -> None:
        """Remember the plan's files as pkggen's, and any that are about to be replaced."""
        checksums = self._checksums(self.files)
        for path, content in (outgoing or {}).items():
            checksums.add(self._checksum(str(path.relative_to(self.folder)), content))
        if outgoing or checksums != self._record:
            # The record only spares needless copies, so a cache that cannot be written is no error.
            with suppress(OSError):
                self._record_path.parent.mkdir(parents=True, exist_ok=True)
                part = part_of(self._record_path)
                part.write_text("".join(f"{each}\n" for each in sorted(checksums)))
                part.replace(self._record_path)
            self._record.clear()
            self._record.update(checksums)

    @property
    def main_name(self) -> str:
        return self._target.main_file(self.plan)

    @cached_property
    def _target(self) -> Target:
        return target_of(self.plan)

    @property
    def _record_path(self) -> Path:
        place = os.fsencode(self.folder / self.main_name)
        return self.cache / "rendered" / hashlib.sha256(place).hexdigest()

    @cached_property
    def _record(self) -> set[str]:
        try:
            return set(self._record_path.read_text(errors="replace").split())
        except OSError:
            return set()

    @cached_property
    def _of_the_workspace(self) -> set[str]:
        return self._rendered_by(self.workspace)

    @cached_property
    def _of_the_commits(self) -> set[str]:
        # This import keeps subprocess out of a render that has no file in doubt.
        from pkggen.editing.history import committed_workspaces

        paths = sorted({self.folder / Path(name).parts[0] for name in self.files})
        workspaces = committed_workspaces(self.workspace.root, paths)
        return {checksum for workspace in workspaces for checksum in self._rendered_by(workspace)}

    def _rendered_by(self, workspace: Workspace) -> set[str]:
        try:
            plan = resolve(workspace, self.plan.output)
            if target_of(plan).main_file(plan) != self.main_name:
                # The files that go with another main file may be another package's by now.
                return set()
            return self._checksums(render(plan))
        except (PkggenError, OSError):
            return set()

    def _checksums(self, files: Mapping[str, File]) -> set[str]:
        return {self._checksum(name, file.content) for name, file in files.items()}

    def _checksum(self, name: str, content: bytes) -> str:
        generated = self._target.generated_part(name, content)
        return hashlib.sha256(os.fsencode(name) + b"\0" + generated).hexdigest()
