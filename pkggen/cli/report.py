"""What commands say. Results go to stdout; progress, warnings and errors to stderr."""

import json
import os
from collections.abc import Iterable, Sequence
from difflib import unified_diff
from pathlib import Path
from typing import Any

import click

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def paint(text: str, colour: str | None = None, **style: Any) -> str:
    """click takes the colour off again where the output is not a terminal."""
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour, **style)


def report(severity: str, message: str) -> None:
    message = "".join(c if c in "\n\t" else plain(c) for c in message)
    click.echo(f"{paint(f'{severity}:', _COLOURS[severity], bold=True)} {message}", err=True)


def warn(messages: Iterable[str]) -> None:
    for message in dict.fromkeys(messages):
        report("warning", message)


def refuse(errors: Iterable[Exception]) -> None:
    """If there are any, report them all, and end the command."""
    if messages := dict.fromkeys(map(str, errors)):
        for message in messages:
            report("error", message)
        raise click.exceptions.Exit(1)


def plain(text: str) -> str:
    """Other people's files may hold what a terminal would obey, or cannot show."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shown(path: Path) -> str:
    """A path as the user would type it from where they are."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def echo_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (plain(cell).ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        click.echo("  ".join(cells).rstrip())


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def echo_diff(
    name: str, old: bytes | None, new: bytes, *, old_name: str = "", err: bool = False
) -> None:
    before, after = (text.decode(errors="replace").splitlines(True) for text in (old or b"", new))
    for line in unified_diff(before, after, "/dev/null" if old is None else old_name or name, name):
        text = "\t".join(map(plain, line.rstrip("\r\n").split("\t")))
        click.echo(paint(text, _DIFF_COLOURS.get(line[0])), err=err)
