import inspect
import re
from collections.abc import Iterator

import click

from pkggen import __version__
from pkggen.targets.templating import render_template

_ROFF = str.maketrans({"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti"})


@click.command("man")
@click.pass_context
def command(ctx: click.Context) -> None:
    """Print the manual page.

    \b
    Example:
      pkggen man | man -l -
    """
    root = ctx.find_root()
    sections = [_section(each) for each in _below(root)]
    values = {"version": __version__, "main": _section(root), "commands": sections}
    click.echo(render_template("pkggen.1.j2", values), nl=False)


def _below(ctx: click.Context) -> Iterator[click.Context]:
    """Each command of a group, followed by its own."""
    if isinstance(group := ctx.command, click.Group):
        for each in filter(None, (group.get_command(ctx, n) for n in group.list_commands(ctx))):
            yield (inner := click.Context(each, ctx, each.name))
            yield from _below(inner)


def _names(ctx: click.Context) -> list[str]:
    return [*_names(ctx.parent), ctx.info_name or ""] if ctx.parent else ["pkggen"]


def _section(ctx: click.Context) -> dict[str, object]:
    names = _names(ctx)
    options = (param for param in ctx.command.params if isinstance(param, click.Option))
    records = (option.get_help_record(ctx) for option in options)
    paragraphs = inspect.cleandoc(ctx.command.help or "").split("\n\n")
    return {
        "usage": _roff(" ".join([*names, *ctx.command.collect_usage_pieces(ctx)])),
        "text": [_roff(text) for text in paragraphs if not text.startswith("\b")],
        "examples": [_roff(text[2:]) for text in paragraphs if text.startswith("\b")],
        "options": [tuple(map(_roff, record)) for record in records if record],
    }


def _roff(text: str) -> str:
    return re.sub(r"(?m)^\.", r"\\&.", text.translate(_ROFF))
