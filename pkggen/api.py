"""The Python API: load a workspace, resolve an output, render it. Other modules are private."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.recipe import resolve as _resolving
from pkggen.recipe.workspace import Workspace
from pkggen.targets import output as _output
from pkggen.version import Version

__all__ = ["PkggenError", "Plan", "Workspace", "load", "render", "resolve"]


def load(folder: str | PathLike[str] = ".") -> Workspace:
    """The workspace in `folder`, laid over the bundled recipes."""
    if not Path(folder).is_dir():
        raise PkggenError(f"{folder} is not a folder")
    return Workspace(Path(folder).resolve())


def resolve(
    workspace: Workspace,
    output: str,
    *,
    at: str | None = None,
    settings: Mapping[str, str] | None = None,
) -> Plan:
    """One output, fully resolved. `at` and `settings` are the command line's --at and --set."""
    version = None if at is None else Version.parse(at)
    return _resolving.resolve(workspace, output, at=version, settings=settings)


def render(plan: Plan) -> dict[str, bytes]:
    """The output's files by relative path, as `pkggen render` writes them to an empty folder."""
    return {name: file.content for name, file in _output.render(plan).items()}
