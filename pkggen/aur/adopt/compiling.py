"""The layers and steps that make the recipe compile as a PKGBUILD does."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from pkggen.aur.adopt import overrides, snippets
from pkggen.aur.adopt.runs import Runs, runs_of
from pkggen.aur.adopt.selection import Axes, alike
from pkggen.aur.adopt.settings import Settings
from pkggen.aur.adopt.snippets import Snippet
from pkggen.aur.adopt.sorting import Sorted, Sorter
from pkggen.bash.values import shown
from pkggen.editing.toml_text import literal
from pkggen.pkgbuild.reading import Reading, RunName
from pkggen.plan.actions import Bazel, Patch, WheelScript
from pkggen.plan.origin import Stated
from pkggen.plan.output import Plan
from pkggen.plan.source import Archive
from pkggen.plan.variant import Run
from pkggen.trace import usage
from pkggen.trace.model import Build

_NO_BAZEL = Bazel((), (), ())
_WITH_A_DEFAULT = re.compile(r'(\w+)=\$\{\1:-"?([^"$`\\]*)"?\}')


@dataclass(frozen=True)
class Compile:
    reading: Reading
    plan: Plan  # what the recipe gives
    axes: Axes
    settings: Settings
    unfit: Collection[Patch]
    # For an edited file, the one that was generated. What the two share is then left alone.
    original: Reading | None = None

    @cached_property
    def sorted(self) -> dict[RunName, Sorted]:
        """For each run of the recipe's that the PKGBUILD has too."""
        found = {}
        for run, work in self.reading.runs.items():
            if run in self._ours:
                sorter = Sorter(self.reading, work, self.unfit, self.original)
                found[run] = sorter.sort([target.text for target in self._missing_targets(run)])
        return found

    @property
    def is_comparable(self) -> bool:
        """Whether each of the recipe's runs was found, and reaches Bazel if the recipe's does."""
        for run, ours in self._ours.items():
            if run not in self._theirs or (ours.bazel and not self._theirs[run].bazel):
                return False
        return True

    def copy(self) -> None:
        phases = ["unpack", "prepare", "configure", "build", "check"]
        if self.is_comparable:
            self._copy_env()
            self._copy_arguments()
            self._copy_edits()
            self._remove_steps()
        else:
            phases = ["unpack", "prepare", "check"]
        for phase in phases:
            first = self._archives() if phase == "unpack" and not self.original else []
            by_run = {run: [*first, *parts.snippets[phase]] for run, parts in self.sorted.items()}
            self._runs.add_steps(phase, by_run)

    @cached_property
    def _ours(self) -> Mapping[RunName, Run | Build]:
        return self.original.builds if self.original else runs_of(self.plan)

    @cached_property
    def _theirs(self) -> Mapping[RunName, Build]:
        return self.reading.builds

    @cached_property
    def _runs(self) -> Runs:
        # A contributor's edit is an addition as a rule, and not an override.
        return Runs(self.plan, self.axes, self.settings, overrides=not self.original)

    def _copy_env(self) -> None:
        wanted: dict[tuple[str, str], list[RunName]] = {}
        for run, parts in self.sorted.items():
            ours, kept = self._ours[run], set()
            if self.original:  # An edited file still computes what the original did.
                kept = (self._theirs[run].env.keys() - parts.env.keys()) & ours.env.keys()
            for key_and_value in overrides.env_keys(ours.exports, parts.env | self._defaults, kept):
                wanted.setdefault(key_and_value, []).append(run)
        for (key, value), runs in wanted.items():
            if key.startswith("remove"):
                self._runs.append(runs, key, [value])
            else:
                self._runs.set(runs, key, value)

    @cached_property
    def _defaults(self) -> dict[str, str]:
        """The tunable variables whose default has been edited, at the top of a generated file."""
        if not self.original:
            return {}
        old, new = _defaults_in(self.original), _defaults_in(self.reading)
        return {name: value for name, value in new.items() if old.get(name, value) != value}

    def _missing_targets(self, run: RunName) -> list[Stated]:
        """Those that the recipe's install steps need."""
        bazel = self._ours[run].bazel
        if self.original or not bazel:
            return []
        calls = [each.call for each in self.reading.runs[run].operations]
        built = {word for call in calls if usage.is_bazel_build(call) for word in call.argv}
        return [target for target in bazel.targets if target.text not in built]

    def _with_targets(self, bazel: Bazel, run: RunName) -> Bazel:
        """The recipe's list serves as it is, if it has the PKGBUILD's targets in their order."""
        ours = _stated_bazel(self._ours[run]).targets
        targets = (*bazel.targets, *self._missing_targets(run))
        theirs = [target.text for target in bazel.targets]
        in_our_order = [target.text for target in ours if target.text in theirs]
        if len(targets) == len(ours) and in_our_order == theirs:
            return replace(bazel, targets=ours)
        return replace(bazel, targets=targets)

    def _copy_arguments(self) -> None:
        old, new = {}, {}
        scripts: dict[str, list[RunName]] = {}
        for run, parts in self.sorted.items():
            bazel = self._with_targets(parts.bazel, run) if parts.bazel else _NO_BAZEL
            own_wheel = _wheel_script(self._ours[run])
            # The install steps need a wheel, even if the PKGBUILD is not seen to write one.
            wheel = _wheel_script(self._theirs[run]) or own_wheel
            old[run] = overrides.argument_lists(_stated_bazel(self._ours[run]), own_wheel)
            new[run] = overrides.argument_lists(bazel, wheel)
            if wheel and not (own_wheel and wheel.script == own_wheel.script):
                scripts.setdefault(wheel.script, []).append(run)
        for key in overrides.LISTS:
            lists = {run: (old[run][key], new[run][key]) for run in old}
            for runs, name, entries in overrides.list_keys(key, lists):
                self._runs.append(runs, name, entries)
        for script, runs in scripts.items():
            self._runs.set(runs, "wheel.script", literal(script))

    def _copy_edits(self) -> None:
        ours = {run: overrides.edit_entries(self._ours[run].edits) for run in self.sorted}
        theirs = {run: overrides.edit_entries(self._theirs[run].edits) for run in self.sorted}
        removed, kept = {}, {}
        for run in self.sorted:
            removed[run] = [_handle(entry) for entry in ours[run] if entry not in theirs[run]]
            kept[run] = [_handle(entry) for entry in ours[run] if entry in theirs[run]]
        self._runs.remove("edits", removed, kept)
        added = {run: [each for each in theirs[run] if each not in ours[run]] for run in theirs}
        for entries, runs in alike(added):
            self._runs.append(runs, "edits", entries)

    def _remove_steps(self) -> None:
        """The PKGBUILD's own commands take the place of the recipe's steps before Bazel."""
        if self.original:
            return
        ours = runs_of(self.plan)
        for phase in ("unpack", "prepare", "configure"):
            files = {}
            for run in self.sorted:
                files[run] = [step.file for step in ours[run].steps if step.phase == phase]
            self._runs.remove(f"steps.{phase}", files, {})

    def _archives(self) -> list[Snippet]:
        """makepkg has unpacked them for the PKGBUILD, and does not for the recipe."""
        ours = {source.key for source in self.plan.inputs}
        noextract = self.reading.pkgbuild.info.all("noextract")
        found = []
        for source in self.reading.extras:
            if (
                isinstance(source, Archive)
                and source.key not in ours
                and source.name not in noextract
            ):
                found.append(snippets.unpacking(source))
        return found


def _stated_bazel(run: Run | Build) -> Bazel:
    if isinstance(run, Run):
        return run.stated_bazel
    return run.bazel or _NO_BAZEL


def _wheel_script(run: Run | Build) -> WheelScript | None:
    return run.wheel if isinstance(run.wheel, WheelScript) else None


def _handle(edit: Mapping[str, str]) -> str:
    """What `remove.edits` knows it by."""
    return edit.get("find") or edit["pattern"]


def _defaults_in(reading: Reading) -> dict[str, str]:
    defaults = {}
    for call in filter(usage.is_export, reading.pkgbuild.calls):
        if match := _WITH_A_DEFAULT.fullmatch(shown(call.argv[1])):
            defaults[match[1]] = match[2]
    return defaults
