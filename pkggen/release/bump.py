"""Moving outputs to a release: which ones, their new lock entries, and their pins."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.files import File
from pkggen.pkgbuild.srcinfo import parse_srcinfo
from pkggen.pkgbuild.vercmp import vercmp
from pkggen.plan.output import Plan
from pkggen.plan.source import Pin, Source
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.release.outdated import Tags
from pkggen.release.releases import no_such_release
from pkggen.sources.fetch import Fetched, Unavailable
from pkggen.sources.lock import Lock, Release, format_lock, read_lock
from pkggen.sources.pins import differences
from pkggen.sources.signatures import verify_signature
from pkggen.targets.target import target_of
from pkggen.targets.traits import traits_of
from pkggen.tomlfile import read_text
from pkggen.version import Version


@dataclass(frozen=True)
class Move:
    old: Release | None  # None for an output that had no version
    plan: Plan  # at the new version, with the pins that were known before
    rebuild: bool = False

    def release(self, old: Release | None, today: datetime.date) -> Release:
        """The new lock entry, given the one that is there when it is written."""
        if old is None and self.rebuild:
            # The output has been at its recipe's version, with no lock to say so.
            old = Release(str(self.plan.version), self.plan.release, today)
        if old is None or Version.parse(old.version) != self.plan.version:
            return Release(str(self.plan.version), 1, today)
        if self.rebuild:
            return Release(old.version, int(str(old.release).partition(".")[0]) + 1, today)
        return old


@dataclass(frozen=True)
class Pinned:
    pins: Mapping[str, Pin]
    unconfirmed: Mapping[str, str]  # the sources that could not be had, each with the reason

    @property
    def note(self) -> str:
        """Empty if every pin is confirmed. The first reason mostly holds for all."""
        names, reasons = ", ".join(self.unconfirmed), list(self.unconfirmed.values())
        return names and f"no download confirmed the pins of {names}; they are kept\n  {reasons[0]}"


def unnamed_outputs(workspace: Workspace) -> dict[str, list[str]]:
    """By recipe, what a bump with no OUTPUT may move: what goes to the AUR, or else all."""
    if workspace.clone:
        return {workspace.output(workspace.clone)[0]: [workspace.clone]}
    by_recipe: dict[str, list[str]] = {}
    for_the_aur: dict[str, list[str]] = {}
    for name, (recipe, keys) in workspace.own_outputs().items():
        by_recipe.setdefault(recipe, []).append(name)
        if traits_of(keys.target).goes_to_aur:
            for_the_aur.setdefault(recipe, []).append(name)
    return by_recipe | for_the_aur if workspace.has_own_recipes else for_the_aur


def default_outputs(workspace: Workspace) -> list[str]:
    """Those of the one recipe that a version can be meant for."""
    for error in workspace.faults.values():
        raise error
    by_recipe = unnamed_outputs(workspace)
    defaults = [
        name
        for name in by_recipe
        if any(document.keys.default for document in workspace.recipe(name).documents)
    ]
    if len(candidates := defaults or list(by_recipe)) == 1:
        return by_recipe[candidates[0]]
    outputs = ", ".join(output for name in candidates for output in by_recipe[name])
    raise PkggenError(
        f"this bump could be meant for any of {', '.join(candidates)}",
        f"name the outputs to move, of {outputs}; or give just one recipe `default = true`",
    )


def move(
    workspace: Workspace, output: str, version: Version | None, settings: Mapping[str, str]
) -> Move:
    """With no version, a rebuild."""
    plan = resolve(workspace, output, at=version, settings=settings)
    return Move(workspace.lock(plan.recipe).output.get(output), plan, rebuild=version is None)


def pins_for(
    workspace: Workspace,
    moves: Sequence[Move],
    results: Mapping[str, Fetched | PkggenError],
    tags: Tags,
) -> Pinned:
    """A pin for every remote source, or an error for all that have none."""
    pins, unconfirmed, errors = {}, {}, {}
    for plan in (each.plan for each in moves):
        for source in (source for source in plan.sources if source.url):
            result = results[source.key]
            if isinstance(result, Fetched):
                pins[source.key] = result.pin
            elif isinstance(result, Unavailable) and target_of(plan).can_pin(source):
                pins[source.key] = source.pin
                unconfirmed[source.name] = result.message
            else:
                errors[source.key] = result
        if isinstance(errors.get(plan.source.key), Unavailable) and not plan.source.pin:
            cause = no_such_release(plan, workspace.lock(plan.recipe), tags)
            errors[plan.source.key] = cause or errors[plan.source.key]
    if errors:
        outcome = (
            f"nothing was changed: {len(errors)} of {len(results)} sources could not be pinned"
        )
        hints = dict.fromkeys(
            _full_version_hint(each) for each in moves if each.plan.source.key in errors
        )
        raise PkggenError(
            "\n".join(map(str, errors.values())), "\n".join([*filter(None, hints), outcome])
        )
    return Pinned(pins, unconfirmed)


def signers(moves: Sequence[Move], results: Mapping[str, Fetched | PkggenError]) -> dict[str, str]:
    """The key that signed each signed source, by the source's name.

    A bad signature is an error. So is one that cannot be verified, if a pin would change.
    """
    found = {}
    for source in dict.fromkeys(source for each in moves for source in each.plan.inputs):
        if signer := verify_signature(source, results):
            found[source.name] = signer
        elif source.signature:
            _refuse_new_pin([source, source.signature.file or source], results)
    return found


def _refuse_new_pin(pair: Sequence[Source], results: Mapping[str, Fetched | PkggenError]) -> None:
    """`pair` is a source and its signature, one of which could not be had."""
    reasons, is_new = [], False
    for source in pair:
        result = results.get(source.key)
        if isinstance(result, Fetched):
            is_new |= not source.pin or bool(differences(source.pin, result.pin))
        elif result:
            reasons.append(result.message)
        elif source.is_missing:
            reasons.append(f'there is no file "{source.name}"')
    if is_new:
        raise PkggenError(
            f"{pair[0].origin}: the signature of {pair[0].name} cannot be verified",
            "\n".join([*reasons, "nothing was changed, since a new pin needs a good signature"]),
        )


def _full_version_hint(move: Move) -> str:
    """People say 2.11 for the release that is tagged 2.11.0."""
    new = move.plan.version
    lacking = Version.parse(move.old.version).numbers.count(".") if move.old else 0
    lacking -= new.numbers.count(".")
    if lacking <= 0:
        return ""
    return f"did you mean {replace(new, numbers=new.numbers + '.0' * lacking)}?"


def new_locks(
    workspace: Workspace, moves: Sequence[Move], pins: Mapping[str, Pin], today: datetime.date
) -> dict[Path, Lock]:
    """Each lock file as it should be. Call this under `exclusive`, as it reads them anew."""
    locks: dict[Path, Lock] = {}
    for each in moves:
        plan = each.plan
        path = workspace.lock_path(plan.recipe)
        release = each.release(workspace.lock(plan.recipe).output.get(plan.output), today)
        used = {source.key: pins[source.key] for source in plan.sources if source.url}
        lock = locks.get(path) or workspace.own_lock(plan.recipe)
        locks[path] = lock.updated({plan.output: release}, used)
    return locks


def lock_files(workspace: Workspace, locks: Mapping[Path, Lock]) -> dict[Path, File]:
    """Those that differ from what is on disk, so that repeating a bump changes nothing."""
    return {
        path: File(format_lock(lock))
        for path, lock in locks.items()
        if lock != read_lock(path, workspace.label(path))
    }


def pin_files(
    workspace: Workspace, plans: Sequence[Plan], pins: Mapping[str, Pin]
) -> dict[Path, File]:
    """The locks with these pins too, and no output moved."""
    locks: dict[Path, Lock] = {}
    for plan in plans:
        path = workspace.lock_path(plan.recipe)
        if used := {source.key: pins[source.key] for source in plan.sources if source.key in pins}:
            locks[path] = (locks.get(path) or workspace.own_lock(plan.recipe)).updated({}, used)
    return lock_files(workspace, locks)


def with_locks(workspace: Workspace, locks: Mapping[Path, Lock]) -> Workspace:
    """The workspace as it will be once the locks are written."""
    merged = Lock(1)
    for lock in locks.values():
        merged = lock.over(merged)
    return replace(workspace, extra_lock=merged)


def downgrades(workspace: Workspace, moves: Sequence[Move]) -> list[str]:
    """Call this before rendering, as it reads the clone's .SRCINFO."""
    going_back: dict[tuple[str, str, Version], list[str]] = {}
    for each in moves:
        installer = traits_of(each.plan.target).installer
        if installer and (old := _ranked_above(workspace, each)):
            going_back.setdefault((installer, old, each.plan.version), []).append(each.plan.output)
    return [
        f"{installer} would see {old} to {new} as a downgrade ({', '.join(outputs)})\n"
        f"  if {old} was published, raise `epoch` in a layer so that its users follow"
        for (installer, old, new), outputs in going_back.items()
    ]


def _ranked_above(workspace: Workspace, move: Move) -> str | None:
    """The version that is left, if it sorts after the new one."""
    plan, path = move.plan, workspace.root / ".SRCINFO"
    if not move.old or (old := Version.parse(move.old.version)) == plan.version:
        return None
    if plan.output == workspace.clone and path.is_file():
        # It has the epoch, and the clone's own spelling: 2.12.0_rc0 comes after 2.12.0.
        info = parse_srcinfo(read_text(path, path.name, or_latin_1=True))
        if info.one("pkgver"):
            written = info.version.rpartition("-")[0]
            new = f"{plan.epoch}:{plan.version.pkgver}"
            return written if vercmp(new, written) < 0 else None
    return str(old) if plan.version < old else None
