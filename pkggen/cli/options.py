"""Arguments and options that several commands share."""

import shutil
from pathlib import Path

import click

from pkggen.errors import PkggenError
from pkggen.recipe.workspace import Workspace
from pkggen.version import Version


def complete_outputs(ctx: click.Context, _param: click.Parameter, typed: str) -> list[str]:
    try:
        outputs = Workspace(Path(ctx.find_root().params.get("folder") or ".").resolve()).outputs()
    except (PkggenError, OSError):
        return []
    return [name for name in outputs if name.startswith(typed)]


def parse_version(text: str) -> Version:
    try:
        return Version.parse(text)
    except PkggenError as error:
        raise click.UsageError(f"{error.message}; {error.fix}") from error


def _settings(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for text in given:
        key, equals, value = text.partition("=")
        if not equals or text.encode(errors="replace").decode() != text:
            raise click.BadParameter(f"{text!r}: write it as KEY=VALUE, in UTF-8", ctx, param)
        if settings.setdefault(key, value) != value:
            raise click.BadParameter(f"{key} has two values; a list is {key}=a,b", ctx, param)
    return settings


def program(ctx: click.Context, param: click.Parameter, name: str | None) -> Path | None:
    """A path or a name on PATH. Links stay, since a virtual environment's Python is one."""
    if name is None:
        return None
    if not (found := shutil.which(name) or shutil.which(f"./{name}")):
        raise click.BadParameter(f'there is no program "{name}"', ctx, param)
    return Path(found).absolute()


outputs_argument = click.argument(
    "outputs", metavar="[OUTPUT]...", nargs=-1, shell_complete=complete_outputs
)
output_argument = click.argument("output", required=False, shell_complete=complete_outputs)
at_option = click.option(
    "--at",
    metavar="VERSION",
    callback=lambda _ctx, _param, text: None if text is None else parse_version(text),
    help="Use this version, not the lock's.",
)
set_option = click.option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_settings,
    help="Choose a setting, which `explain` lists. You may repeat this.",
)
python_option = click.option(
    "--python",
    metavar="PATH",
    callback=program,
    help="Use this Python, which has the packages' dependencies.",
)
fix_option = click.option(
    "--fix", is_flag=True, help="Make the fixes that need no judgement, and check again."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")

FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)
EXISTING = click.Path(exists=True, resolve_path=True, path_type=Path)
source_option = click.option(
    "--source", type=EXISTING, help="Use this archive or folder as the main source."
)
dbpath_option = click.option(
    "--dbpath", metavar="DIR", type=EXISTING, help="Read pacman's databases from this folder."
)
pkgbuild_option = click.option(
    "--pkgbuild",
    type=click.Path(exists=True, path_type=Path),
    callback=lambda _ctx, _param, path: path and path.absolute(),
    help="Work on this PKGBUILD as it is, with no recipe.",
)
