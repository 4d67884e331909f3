"""What the global options give every command."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pkggen.cli.report import refuse
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.sources.lock import Lock
from pkggen.sources.network import Network, default_cache
from pkggen.version import Version

if TYPE_CHECKING:
    from pkggen.aur.adopt import Adoption


@dataclass(frozen=True)
class App:
    root: Path
    offline: bool
    mirrors: tuple[tuple[str, str], ...]

    @cached_property
    def workspace(self) -> Workspace:
        """In a clone that is not adopted yet, as it will be once it is."""
        return self.adoption.workspace if self.adoption else self.on_disk

    @cached_property
    def adoption(self) -> "Adoption | None":
        """For a clone that has a package's files, and no lock that gives their version."""
        workspace = self.on_disk
        if not (self._has_package and workspace.clone) or self.is_locked(workspace.clone):
            return None
        # This import keeps subprocess out of every other render.
        from pkggen.aur.adopt import adopt
        from pkggen.editing.draft import drafting

        command = click.get_current_context().find_root()
        return adopt(command.with_resource(drafting(self.root, Lock(1))), workspace.clone)

    def is_locked(self, output: str) -> bool:
        """Whether the workspace's own lock file has the output's version."""
        return output in self.on_disk.own_lock(self.on_disk.output(output)[0]).output

    @cached_property
    def on_disk(self) -> Workspace:
        return Workspace(self.root)

    @cached_property
    def network(self) -> Network:
        return Network(default_cache(), self.offline, self.mirrors)

    @property
    def is_foreign(self) -> bool:
        """Whether the folder is the clone of a package that no recipe covers."""
        workspace = self.on_disk
        return self._has_package and not (workspace.has_own_recipes or workspace.clone)

    def refuse_foreign(self) -> None:
        """For a command that would otherwise take the bundled recipe to be meant."""
        if self.is_foreign:
            raise PkggenError(
                f"this folder holds the package {self.on_disk.pkgbase}, which no recipe covers",
                "`pkggen check` and `pkggen diff` work on its PKGBUILD as it is\n"
                "`pkggen init --new NAME` starts a recipe; for a bundled one, use another folder",
            )

    def refuse_unadopted(self) -> None:
        """For a command that writes to pkggen.toml, which an adoption has yet to make."""
        if self.adoption:
            raise PkggenError("this clone is not adopted yet", "run `pkggen render` first")

    @property
    def _has_package(self) -> bool:
        return any((self.root / name).is_file() for name in (".SRCINFO", "PKGBUILD"))

    def for_each_recipe(self, outputs: Iterable[str], work: Callable[[list[str]], None]) -> None:
        """One recipe's error does not stop the work on the others. It is reported at the end."""
        by_recipe: dict[str, list[str]] = {}
        every = self.workspace.outputs()
        for output in outputs:
            by_recipe.setdefault(every[output][0], []).append(output)
        errors = list(self.workspace.faults.values())
        for names in by_recipe.values():
            try:
                work(names)
            except PkggenError as error:
                errors.append(error)
        refuse(errors)

    def named(self, outputs: Sequence[str]) -> list[str]:
        """The outputs on the command line; in a clone, its own if there are none."""
        if outputs:
            return list(dict.fromkeys(outputs))
        if self.workspace.clone:
            return [self.workspace.clone]
        self.refuse_foreign()
        refuse(self.workspace.faults.values())
        known = ", ".join(self.workspace.own_outputs())
        raise click.UsageError(f"this folder is no package's clone, so name an output: {known}")

    def plans(
        self,
        outputs: Sequence[str],
        at: Version | None = None,
        settings: Mapping[str, str] | None = None,
    ) -> list[Plan]:
        return [
            resolve(self.workspace, name, at=at, settings=settings) for name in self.named(outputs)
        ]


pass_app = click.make_pass_decorator(App)
