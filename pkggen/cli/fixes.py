"""Printing what `--fix` did, and what it left for the maintainer."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from pkggen.bash.writing import quote
from pkggen.cli.report import echo_diff, paint, plain
from pkggen.editing.draft import Draft
from pkggen.release.fix.outcome import Fixed


def echo_fixes(
    fixed: Fixed,
    draft: Draft,
    dry_run: bool,
    options: Mapping[str, Sequence[str]],
    err: bool = False,
) -> None:
    """`options` are, for each output, the words that `patch edit` needs to find the same tree."""
    for path in draft.files():
        name = str(path.relative_to(draft.root))
        old, old_name = draft.before[name], name
        if rebased := fixed.rebased.get(name):
            old, old_name = rebased.old, rebased.patch.label
        echo_diff(name, old, draft.changed[name], old_name=old_name, err=err)
    verb = "would fix" if dry_run else "fixed"
    for what, outputs in fixed.done.items():
        where = f" ({', '.join(outputs)})" if len(set(outputs)) < len(fixed.plans) else ""
        _say(verb, "green", f"{what}{where}", err)
    unfixed = dict(finding.unfixed for finding in fixed.after.findings if finding.unfixed)
    for what, reason in (unfixed | fixed.refused).items():
        _say("not fixed", "yellow", f"cannot {what}: {reason}", err)
    said = set()
    for output, patches in fixed.stuck.items():
        for stuck in patches:
            if (text := f"{stuck.patch.label}: {stuck.reason}") not in said:
                said.add(text)
                command = " ".join(map(quote, [stuck.patch.label, *options[output]]))
                _say("not fixed", "yellow", f"{text}\n`pkggen patch edit {command}` opens it", err)


def edit_options(
    output: str, clone: str | None, at: object, settings: Mapping[str, str], source: Path | None
) -> list[str]:
    words = [] if output == clone else [output]
    for option, value in (("--at", at), ("--source", source)):
        if value:
            words += [option, str(value)]
    for key, value in settings.items():
        words += ["--set", f"{key}={value}"]
    return words


def _say(head: str, colour: str, text: str, err: bool) -> None:
    lines = "\n  ".join(map(plain, text.split("\n")))
    click.echo(f"{paint(f'{head}:', colour, bold=True)} {lines}", err=err)
