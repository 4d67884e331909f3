"""Copying a clone's patches, with no more in pkggen.toml than the recipe lacks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pkggen.aur.adopt.runs import runs_of
from pkggen.aur.adopt.selection import (
    Axes,
    package_words,
    run_words,
    selecting,
    this_series,
)
from pkggen.aur.adopt.settings import Section, Settings, is_valid_layer
from pkggen.bash.values import is_literal
from pkggen.editing.toml_text import literal
from pkggen.pkgbuild.people import one_line
from pkggen.pkgbuild.reading import Reading, RunName
from pkggen.plan.actions import Patch, Placement
from pkggen.plan.output import Plan
from pkggen.plan.source import Source

_PLACEMENT = ("strip", "dir", "stage", "split", "run", "copy_to")

Place = RunName | str  # a run, or a package's name


@dataclass(frozen=True)
class Use:
    patch: Patch
    places: frozenset[Place]

    @property
    def name(self) -> str:
        return self.patch.label


def unfit_patches(reading: Reading) -> set[Patch]:
    """Those that no entry of `patches` can express. An entry has a patch once, and in one way."""
    unfit = set()
    first: dict[str, Placement] = {}
    for patches in applied_in(reading).values():
        names = [patch.label for patch in patches]
        for patch in patches:
            keys = _address(patch.source) | _keys(patch.placement, Placement())
            is_held = is_literal(patch.source.key) and is_valid_layer({"patches": [keys]})
            placement = first.setdefault(patch.label, patch.placement)
            if not is_held or names.count(patch.label) > 1 or placement != patch.placement:
                unfit.add(patch.label)
    return {patch for patch in reading.trace.patches if patch.label in unfit}


def applied_in(reading: Reading) -> dict[Place, Sequence[Patch]]:
    applied: dict[Place, Sequence[Patch]] = {run: b.patches for run, b in reading.builds.items()}
    return applied | {package.name: package.patches for package in reading.trace.packages}


def _applied_by(plan: Plan) -> dict[Place, Sequence[Patch]]:
    applied: dict[Place, Sequence[Patch]] = {name: r.patches for name, r in runs_of(plan).items()}
    return applied | {package.name: package.patches for package in plan.packages}


@dataclass(frozen=True)
class Patches:
    plan: Plan
    axes: Axes
    settings: Settings

    def copy(self, applied: Mapping[Place, Sequence[Patch]], *, drop_others: bool) -> None:
        uses = [use for use in _uses(applied) if self._is_at_hand(use)]
        twins = {use.name: self._twin(use.patch.source) for use in uses}
        waiting = [use for use in self._ours if use in twins.values()]
        for use in self._ours:
            if drop_others and use not in waiting:
                self._remove(use.patch)
                how = "take it out of remove.patches"
                self.settings.report.suggest(f"apply {use.name}", use.patch.why, how)
        # Layers can only append, so from the first difference on each patch is stated.
        in_step = True
        for use in uses:
            twin = twins[use.name]
            in_step = in_step and waiting[:1] == [twin] and _is_same(use, waiting[0])
            if in_step:
                waiting.pop(0)
            else:
                self._add(use, twin.patch if twin else None)
            if twin:
                self._note_new_address(use, twin.patch.source)
        if uses:
            self.settings.report.kept.append(f"patches: {', '.join(use.name for use in uses)}")

    def _note_new_address(self, use: Use, ours: Source) -> None:
        theirs = use.patch.source
        if _defers(theirs, ours) and theirs.url != ours.url and not theirs.pin:
            self.settings.report.differs.append(
                f"{use.name} comes from {ours.url}, not {theirs.url}"
            )

    @cached_property
    def _ours(self) -> list[Use]:
        return _uses(_applied_by(self.plan))

    def _is_at_hand(self, use: Use) -> bool:
        if use.patch.source.is_missing and not use.patch.source.pin.sha512:
            self.settings.report.to_decide.append(
                f"{use.name} is not in the clone, and has no sha512"
            )
            return False
        return True

    def _twin(self, source: Source) -> Use | None:
        """The recipe's patch that has the same name, URL or content."""
        for use in self._ours:
            ours = use.patch.source
            same_sum = source.pin.sha512 and source.pin.sha512 == ours.pin.sha512
            if same_sum or source.name == use.patch.handle or source.key == ours.key:
                return use
        return None

    def _remove(self, patch: Patch) -> None:
        layer = self.settings.layer(this_series(self.plan), Section.PATCHES, last=True)
        layer.setdefault("remove.patches", []).append(patch.handle)

    def _add(self, use: Use, twin: Patch | None) -> None:
        source, entry = use.patch.source, _address(use.patch.source)
        if twin and _defers(source, twin.source):
            is_named = twin.handle != twin.source.url
            entry = {"url": twin.source.url, "name": twin.label if is_named else use.name}
        fix, releases = self._known_fix(use)
        placement, whens = self._narrowed(use)
        entry |= _keys(placement, fix or Placement())
        entry = {k: literal(v) if isinstance(v, str) else v for k, v in entry.items()}
        why = "\n".join(map(one_line, use.patch.why.splitlines()))
        if twin and not why:
            why = twin.why
        if why and not fix:
            entry["why"] = why
        if twin:
            self._remove(twin)
            releases = this_series(self.plan)
        for when in whens:
            layer = self.settings.layer(f"{when} {releases}", Section.PATCHES, last=True)
            layer.setdefault("patches", []).append(entry)

    def _narrowed(self, use: Use) -> tuple[Placement, list[str]]:
        """With its run or its split where one serves, and the `when`s that select its places."""
        placement = use.patch.placement
        words: Mapping[Any, list[str]] = run_words(self.plan, self.axes)
        if placement.stage == "package":
            words = package_words(self.plan, self.axes)
        places = [place for place in words if place in use.places] or list(words)
        part, *others = {words[place][-1] for place in places}
        if others or not part:
            return placement, list(selecting(words, places))
        of_the_part = {place: own[:-1] for place, own in words.items() if own[-1] == part}
        whens = list(selecting(of_the_part, places))
        if placement.stage == "package":
            return replace(placement, split=part), whens
        return replace(placement, run=part), whens

    def _known_fix(self, use: Use) -> tuple[Placement | None, str]:
        """Where the fix of this name goes, and the terms of its `when` that are about releases."""
        for variant in self.plan.variants:
            for fix in variant.known_fixes:
                if fix.name == use.name:
                    terms = [t for t in fix.origin.when.split() if re.match("[<>=~]|!=", t)]
                    return fix.placement, " ".join(terms)
        return None, ""


def _uses(applied: Mapping[Place, Sequence[Patch]]) -> list[Use]:
    """In an order that agrees with that of each place, as far as one order can."""
    order: list[str] = []
    found: dict[str, Use] = {}
    for place, patches in applied.items():
        for at, patch in enumerate(patches):
            if patch.label not in found:
                later = (order.index(p.label) for p in patches[at + 1 :] if p.label in found)
                order.insert(min(later, default=len(order)), patch.label)
            use = found.setdefault(patch.label, Use(patch, frozenset()))
            found[patch.label] = replace(use, places=use.places | {place})
    return [found[name] for name in order]


def _defers(source: Source, ours: Source) -> bool:
    """Whether the recipe's download stands for the clone's, being the same or else pinned."""
    is_alike = source.url == ours.url or source.pin.sha512 in (None, ours.pin.sha512)
    return bool(source.url and ours.url and is_alike)


def _is_same(use: Use, ours: Use) -> bool:
    source, wanted = use.patch.source, replace(ours.patch.placement, run=None, split=None)
    if use.places != ours.places or _keys(use.patch.placement, wanted):
        return False
    return _defers(source, ours.patch.source) or (not source.url and use.name == ours.patch.file)


def _address(source: Source) -> dict[str, Any]:
    if source.url:
        return {"url": source.url, "name": source.name}
    if source.pin.sha512 and not source.path:
        return {"file": source.name, "sha512": source.pin.sha512}
    return {"file": source.name}


def _keys(wanted: Placement, given: Placement) -> dict[str, Any]:
    """The keys that must be written for a patch to go where it is wanted."""
    keys = {k: getattr(wanted, k) for k in _PLACEMENT if getattr(wanted, k) != getattr(given, k)}
    if wanted.dir is None and given.dir:
        keys["dir"] = "."
    return {key: value for key, value in keys.items() if value is not None}
