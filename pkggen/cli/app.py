"""What the global options give every command."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pkggen.recipe.plan import Plan
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.version import Version

if TYPE_CHECKING:
    from pkggen.sources.network import Network


@dataclass(frozen=True)
class App:
    root: Path
    offline: bool
    mirrors: tuple[tuple[str, str], ...]

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.root)

    @cached_property
    def network(self) -> "Network":
        from pkggen.sources.network import Network, default_cache

        return Network(default_cache(), self.offline, self.mirrors)

    def named(self, outputs: Sequence[str]) -> list[str]:
        """The outputs on the command line; in a clone, its own if there are none."""
        if outputs:
            return list(dict.fromkeys(outputs))
        if self.workspace.clone:
            return [self.workspace.clone]
        known = ", ".join(self.workspace.outputs())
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
