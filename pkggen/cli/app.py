"""What the global options give every command."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from pkggen.cli.report import refuse
from pkggen.errors import PkggenError
from pkggen.filenames import SETTINGS_FILE
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.sources.lock import Lock
from pkggen.sources.network import Network, default_cache
from pkggen.version import Version

if TYPE_CHECKING:
    from pkggen.aur.adopt import Adoption
    from pkggen.cli.stack.members import Stack
    from pkggen.pkgbuild.handwritten import Handwritten


@dataclass(frozen=True)
class App:
    root: Path
    offline: bool
    mirrors: tuple[tuple[str, str], ...]
    parent: "App | None" = None  # the workspace that has this folder as one of its packages

    @cached_property
    def stack(self) -> "Stack":
        """All the packages of the workspace."""
        # This import keeps subprocess out of a render of one package.
        from pkggen.cli.stack.members import Stack

        return self.parent.stack if self.parent else Stack(self)

    @property
    def has_only_folders(self) -> bool:
        """Whether each of its packages has a folder, so that none goes without saying."""
        if not self.on_disk.package_folders or (self.root / SETTINGS_FILE).exists():
            return False
        return all(member.app.parent for member in self.stack.members)

    def siblings(self) -> Collection[str]:
        return self.stack.graph.offers.keys()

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

    def handwritten(
        self, path: Path | None, outputs: object, allowed: Collection[str] = ()
    ) -> "Handwritten | None":
        """The PKGBUILD that the command is to work on as it is, if there is one.

        `allowed` names the command's options that have a meaning with no recipe.
        """
        if not path and (outputs or not self.is_foreign):
            return None
        if outputs:
            raise click.UsageError("--pkgbuild works on that file, so name no OUTPUT")
        context = click.get_current_context()
        for option in context.command.params:
            is_given = (
                context.get_parameter_source(option.name or "") == ParameterSource.COMMANDLINE
            )
            if (
                is_given
                and isinstance(option, click.Option)
                and option.name not in (*allowed, "pkgbuild")
            ):
                raise click.UsageError(f"{option.opts[0]} is for a recipe, and not for a PKGBUILD")
        # These imports keep subprocess out of every other render.
        from pkggen.aur.readings import pkgbuild_in
        from pkggen.cli.handwritten.opening import opened

        return opened(pkgbuild_in(path or self.root), self.network.cache)

    def refuse_foreign(self) -> None:
        """For a command that would otherwise take the bundled recipe to be meant."""
        if self.is_foreign:
            raise PkggenError(
                f"this folder holds the package {self.on_disk.pkgbase}, which no recipe covers",
                "`pkggen check`, `bump` and the other daily commands work on its PKGBUILD\n"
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
        raise click.UsageError(
            f"this folder is not the clone of a package, so name an output: {known}"
        )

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
