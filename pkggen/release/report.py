"""What a bump changes beyond the version, so that none of it goes unseen."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pkggen.aur.readings import read_file, read_plan
from pkggen.errors import PkggenError
from pkggen.filenames import SETTINGS_FILE
from pkggen.pkgbuild.diff import differences
from pkggen.pkgbuild.diff.wording import counts, summary
from pkggen.plan.origin import Origin
from pkggen.plan.output import Plan
from pkggen.plan.source import Archive, GitCommit
from pkggen.recipe.job import output_job
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.release.bump import Move
from pkggen.targets.traits import traits_of
from pkggen.version import Version


def summaries(
    workspace: Workspace, moves: Sequence[Move], plans: Sequence[Plan], settings: Mapping[str, str]
) -> Iterator[str]:
    """Call this before rendering, as it reads the PKGBUILD that the clone has."""
    for move, plan in zip(moves, plans, strict=True):
        if not (move.old and traits_of(plan.target).goes_to_aur):
            continue
        file = workspace.root / "PKGBUILD"
        # The old release may be one that the recipe no longer gives.
        with suppress(PkggenError):
            if plan.output == workspace.clone and file.is_file():
                old, _ = read_file(file, file.name, workspace, on_every_machine=True)
            elif Version.parse(move.old.version) != plan.version:
                old = read_plan(at_the_old(workspace, move, settings))
            else:
                continue
            found = differences(old, read_plan(plan))
            if lines := summary(found):
                heading = f"{plan.output} builds differently from {old.pkgbuild.info.version}:"
                yield f"{heading} {counts(found)}" if moves[1:] else "\n  ".join([heading, *lines])


def left_behind(
    workspace: Workspace, moves: Sequence[Move], settings: Mapping[str, str]
) -> Iterator[str]:
    """All of the maintainer's own whose `when` ends at the new version."""
    if not (workspace.folder / SETTINGS_FILE).exists():
        return
    for move in moves:
        if _changes_version(move):
            with suppress(PkggenError):
                old = at_the_old(workspace, move, settings)
                yield from _patches(old, move.plan)
                yield from _layers(workspace, old, move.plan, settings)


def refuse_same_commit(workspace: Workspace, move: Move, settings: Mapping[str, str]) -> None:
    """A commit does not follow the version, so the old code would get the new number."""
    new = move.plan
    # One that is not pinned yet has just been written in for this release.
    if not isinstance(new.source, GitCommit) or not new.source.pin.sha512:
        return
    try:
        old = at_the_old(workspace, move, settings)
    except PkggenError:
        return
    if old.version != new.version and old.source.key == new.source.key:
        raise PkggenError(
            f"{new.source.origin}: {new.output} {new.version} would be built from the same "
            f"commit as {old.version}",
            "give the source the new release's commit; if both are that commit, add --repin",
        )


def stale_addresses(
    workspace: Workspace, moves: Sequence[Move], settings: Mapping[str, str]
) -> Iterator[str]:
    """Such an address may always give the latest release, so this is only a doubt."""
    for move in moves:
        new, source = move.plan, move.plan.source
        if isinstance(source, Archive) and source.url and _changes_version(move):
            with suppress(PkggenError):
                old = at_the_old(workspace, move, settings)
                if old.source.key == source.key:
                    yield (
                        f"{source.origin}: {new.output} {new.version} has the same address as at "
                        f"{old.version}, so it may be the old code\n  put {{version}} in it"
                    )


def _changes_version(move: Move) -> bool:
    return bool(move.old and Version.parse(move.old.version) != move.plan.version)


def at_the_old(workspace: Workspace, move: Move, settings: Mapping[str, str]) -> Plan:
    at = Version.parse(move.old.version) if move.old else None
    return resolve(workspace, move.plan.output, at=at, settings=settings)


def _patches(old: Plan, new: Plan) -> Iterator[str]:
    now = {source.key for source in new.sources}
    replaced = {patch.replaces for patch in new.patches}
    yield from dict.fromkeys(
        f"{new.output} {new.version} no longer applies {patch.source.name}: "
        f'{patch.origin} is for "{when}"'
        for patch in old.patches
        if (patch.origin.file == SETTINGS_FILE or patch.source.path)
        and not (patch.source.key in now or patch.handle in replaced)
        and (when := f"{patch.origin.when} {patch.when}".strip())
    )


def _layers(
    workspace: Workspace, old: Plan, new: Plan, settings: Mapping[str, str]
) -> Iterator[str]:
    def in_force(plan: Plan) -> set[Origin]:
        layering = output_job(workspace, plan.output, plan.version, settings).layering
        wholes = (layering.scopes(variant.name).whole for variant in plan.variants)
        return {origin for whole in wholes for origin in whole.layers}

    ended = in_force(old) - in_force(new)
    lines = [
        f"line {layer.origin_of(key).line}, {line}"
        for layer in workspace.recipe(new.recipe).layers
        if layer.origin.file == SETTINGS_FILE and layer.origin in ended
        for key, value in layer.values.items()
        for line in _entries({key: value})
    ]
    if lines:
        heading = f"these parts of {SETTINGS_FILE} end with {new.output} {old.version}"
        fix = "the recipe's values apply again; to keep one of yours, widen its layer's `when`"
        yield "\n  ".join([f"{heading}:", *lines, fix])


def _entries(values: Mapping[str, Any], above: str = "") -> Iterator[str]:
    for key, value in values.items():
        if key == "env" and isinstance(value, dict):
            yield f"{above}env: {', '.join(value)}"
        elif isinstance(value, dict):
            yield from _entries(value, f"{above}{key}.")
        elif isinstance(value, list):
            names = (_name(entry) if isinstance(entry, dict) else entry for entry in value)
            yield f"{above}{key}: {', '.join(map(str, names))}"
        elif above or key not in ("when", "why", "recipe"):
            yield f"{above}{key}"


def _name(entry: Mapping[str, Any]) -> object:
    return next((entry[key] for key in ("name", "file", "url") if key in entry), "an entry")
