"""The command line: global options, and the one place that turns errors into messages."""

import errno
import os
import signal
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from pkggen import __version__
from pkggen.cli.app import App
from pkggen.cli.report import report
from pkggen.errors import PkggenError, suggest


class _Commands(click.Group):
    """Each module of pkggen.cli.commands is a command, imported only when it is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(path.stem for path in Path(__file__).with_name("commands").glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (names := self.list_commands(ctx)):
            if ctx.resilient_parsing or cmd_name.startswith("-"):
                return None
            raise click.UsageError(f'unknown command "{cmd_name}"; {suggest(cmd_name, names)}', ctx)
        command: click.Command = import_module(f"{__name__}.commands.{cmd_name}").command
        # Whole, where click would cut it off with dots.
        command.short_help = (command.help or "").partition("\n")[0]
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.NoSuchOption as error:
            if any(error.option_name in option.opts for option in self.params):
                message = f"{error.option_name} goes before the command"
                raise click.UsageError(message, ctx) from error
            raise
        except PkggenError as error:
            report("error", str(error))
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise  # click ends quietly, as `pkggen list | head` should
            parts = filter(None, [error.filename, error.strerror or error])
            report("error", ": ".join(map(str, parts)))
        except KeyboardInterrupt:
            report("error", "interrupted")
            ctx.exit(128 + signal.SIGINT)
        raise click.exceptions.Exit(1)


def _mirrors(
    ctx: click.Context, param: click.Parameter, given: tuple[str, ...]
) -> tuple[tuple[str, str], ...]:
    pairs = [text.partition("=")[::2] for text in given]
    if not all(prefix and target for prefix, target in pairs):
        raise click.BadParameter("write it as FROM=TO, two URL prefixes", ctx, param)
    return tuple(pairs)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C",
    "folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Work in this folder, not the current one.",
)
@click.option(
    "--offline", is_flag=True, envvar="PKGGEN_OFFLINE", help="Use only what is in the cache."
)
@click.option(
    "--mirror",
    "mirrors",
    metavar="FROM=TO",
    multiple=True,
    envvar="PKGGEN_MIRROR",
    callback=_mirrors,
    help="Replace FROM with TO at the start of each URL. You may repeat this.",
)
@click.version_option(__version__, "--version", prog_name="pkggen", message="%(prog)s %(version)s")
@click.pass_context
def main(
    ctx: click.Context, folder: Path | None, offline: bool, mirrors: tuple[tuple[str, str], ...]
) -> None:
    """Render, pin, check and build distribution packages from one recipe.

    \b
    Examples:
      pkggen render tensorflow-rocm    write a PKGBUILD and .SRCINFO
      pkggen bump 2.11.0 --render      move to a release and pin its sources
    """
    ctx.obj = App(Path(os.path.realpath(folder or ".")), offline, mirrors)
