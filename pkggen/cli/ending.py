"""What `bump` says of the patches that a new release goes without."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pkggen.checks.advice import quoted
from pkggen.cli.app import App
from pkggen.cli.findings import checker_for
from pkggen.cli.report import report
from pkggen.errors import PkggenError
from pkggen.plan.actions import Patch
from pkggen.plan.output import Plan
from pkggen.release.bump import Move
from pkggen.release.fix.earlier import Earlier
from pkggen.release.fix.ending import Ending, ending_patches, try_ending
from pkggen.release.report import at_the_old
from pkggen.sources.fetch import fetch_all
from pkggen.version import Version


def tried_endings(
    app: App, moves: Sequence[Move], settings: Mapping[str, str]
) -> dict[str, Sequence[Ending]]:
    """By the new version. Call this before the lock is written. It downloads only patches."""
    from_cache = replace(app.network, cache_only=True)
    checker = checker_for(from_cache)
    earlier = Earlier(app.workspace, settings, checker)
    found: dict[str, dict[str, Ending]] = {}
    for old, new in (pair for move in moves for pair in _before_and_after(app, move, settings)):
        if not ending_patches(old, new):
            continue
        downloads = fetch_all((patch.source for patch in old.patches), app.network)
        for ending in try_ending(old, new, checker.tree(new.source, None), downloads, earlier):
            found.setdefault(str(new.version), {}).setdefault(ending.patch.label, ending)
    return {version: list(endings.values()) for version, endings in found.items()}


def _before_and_after(app: App, move: Move, settings: Mapping[str, str]) -> list[tuple[Plan, Plan]]:
    """For each machine, if the move is to a later release."""
    if move.old is None or not Version.parse(move.old.version) < move.plan.version:
        return []
    try:
        old = at_the_old(app.workspace, move, settings)
    except PkggenError:
        return []  # The recipe may no longer give that release.
    return list(zip(old.per_machine, move.plan.per_machine, strict=True))


def echo_endings(by_version: Mapping[str, Sequence[Ending]]) -> None:
    for version, endings in by_version.items():
        unknown: dict[str, list[str]] = {}
        for ending in endings:
            name, fate = ending.patch.label, ending.fate
            if fate.answer == "merged":
                report("note", f"{name} is dropped, and {version} has merged it")
            elif fate.answer == "not known":
                unknown.setdefault(fate.reason, []).append(name)
            else:
                how = "still applies" if fate.answer == "applies" else "could be rebased"
                message = f"{name} is dropped, though it {how} and {version} has not merged it"
                report("warning", f"{message}\n  {_how_to_keep(ending.patch, version)}")
        for reason, names in unknown.items():
            dropped = f"{version} goes without {', '.join(names)}"
            report("note", f"{dropped}\n  it is not known whether that is right: {reason}")


def _how_to_keep(patch: Patch, version: str) -> str:
    if not patch.origin.is_bundled:
        return f"to keep it, widen its `when` in {patch.origin}"
    place, source = patch.placement, patch.source
    keys = [f"url = {quoted(source.url)}" if source.url else f"file = {quoted(source.name)}"]
    if place.strip != 1:
        keys.append(f"strip = {place.strip}")
    for key, value in {"dir": place.dir, "run": place.run}.items():
        if value:
            keys.append(f"{key} = {quoted(value)}")
    words = [term for term in patch.origin.when.split() if not term.startswith(tuple("<>="))]
    when = " ".join([*words, f">={Version.parse(version).numbers}"])
    layer = f"when = {quoted(when)}\n  patches = [{{ {', '.join(keys)} }}]"
    return f"to keep it, add this to pkggen.toml, and bump again:\n  [[layer]]\n  {layer}"
