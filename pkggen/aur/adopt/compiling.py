"""The layers and steps that make the recipe compile as a PKGBUILD does."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from pkggen.aur.adopt import overrides, steps
from pkggen.aur.adopt.draft import Draft, Group
from pkggen.aur.adopt.runs import ABOUT, Runs, runs_of
from pkggen.aur.adopt.selection import Axes, Cell
from pkggen.aur.adopt.sorting import Sorted, Sorter
from pkggen.aur.adopt.steps import Snippet
from pkggen.bash.values import shown
from pkggen.editing.toml_text import literal
from pkggen.pkgbuild import usage
from pkggen.pkgbuild.reading import Reading
from pkggen.plan.actions import Bazel, Patch
from pkggen.plan.origin import Stated
from pkggen.plan.output import Plan
from pkggen.plan.source import Archive
from pkggen.plan.variant import Run


@dataclass(frozen=True)
class Compile:
    reading: Reading
    plan: Plan  # what the recipe gives
    axes: Axes
    draft: Draft
    unfit: Collection[Patch]
    # For an edited file, the one that was generated. What the two share is then left alone.
    original: Reading | None = None

    @cached_property
    def sorted(self) -> dict[Cell, Sorted]:
        """For each run of the recipe's that the PKGBUILD has too."""
        return {
            cell: Sorter(self.reading, self.reading.runs[cell], self.unfit, self.original).sort(
                [target.text for target in self._missing_targets(cell)]
            )
            for cell in self.reading.runs
            if cell in self._ours
        }

    @property
    def is_comparable(self) -> bool:
        """Whether each of the recipe's runs was found, and reaches Bazel if the recipe's does."""
        theirs = runs_of(self.reading.plan)
        return all(
            cell in theirs and bool(theirs[cell].bazel) >= bool(run.bazel)
            for cell, run in self._ours.items()
        )

    def carry(self) -> None:
        if self.is_comparable:
            self._carry_env()
            self._carry_arguments()
            self._runs.add_keys(Group.STEPS, {cell: self._removals(cell) for cell in self.sorted})
        for phase in ABOUT if self.is_comparable else ("unpack", "prepare", "check"):
            first = self._archives() if phase == "unpack" and not self.original else []
            snippets = {cell: [*first, *each.snippets[phase]] for cell, each in self.sorted.items()}
            self._runs.add_steps(phase, snippets)

    @cached_property
    def _ours(self) -> dict[Cell, Run]:
        return runs_of(self.original.plan if self.original else self.plan)

    @cached_property
    def _runs(self) -> Runs:
        # A contributor's edit is an addition as a rule, and not an override.
        return Runs(self.plan, self.axes, self.draft, overrides=not self.original)

    def _carry_env(self) -> None:
        by_key: dict[tuple[str, str], list[Cell]] = {}
        theirs = runs_of(self.reading.plan)
        for cell, each in self.sorted.items():
            ours, env = self._ours[cell], theirs[cell].env
            # An edited file still computes what the original did.
            computed = env.keys() - each.env.keys()
            kept = computed & ours.env.keys() if self.original else ()
            for pair in overrides.env_keys(ours, each.env | self._defaults(), kept):
                by_key.setdefault(pair, []).append(cell)
        for (key, value), cells in by_key.items():
            for layer in self._runs.layers(Group.ENV, cells):
                layer[key] = [*layer.get(key, ()), value] if key.startswith("remove") else value

    def _defaults(self) -> dict[str, str]:
        """The tunable variables whose default has been edited, at the top of a generated file."""
        new, old = (dict(_defaults(r)) if r else {} for r in (self.reading, self.original))
        return {name: value for name, value in new.items() if old.get(name, value) != value}

    def _missing_targets(self, cell: Cell) -> list[Stated]:
        """Those that the recipe's install steps need."""
        calls = (done.pipe[0] for done in self.reading.runs[cell].done)
        built = {word for call in calls if usage.is_bazel_build(call) for word in call.argv}
        targets = () if self.original else self._ours[cell].stated_bazel.targets
        return [target for target in targets if target.text not in built]

    def _with_targets(self, bazel: Bazel, cell: Cell) -> Bazel:
        """The recipe's list serves as it is, if it has the PKGBUILD's targets in their order."""
        ours = self._ours[cell].stated_bazel.targets
        targets = (*bazel.targets, *self._missing_targets(cell))
        left = (target.text for target in ours)
        serves = len(targets) == len(ours) and all(target.text in left for target in bazel.targets)
        return replace(bazel, targets=ours if serves else targets)

    def _carry_arguments(self) -> None:
        old, new, scripts = {}, {}, {}
        for cell, each in self.sorted.items():
            ours = self._ours[cell]
            bazel = self._with_targets(each.bazel, cell) if each.bazel else Bazel((), (), ())
            # The install steps need a wheel, even if the PKGBUILD is not seen to write one.
            own_wheel = overrides.wheel_script(ours.actions)
            wheel = overrides.wheel_script(runs_of(self.reading.plan)[cell].actions) or own_wheel
            old[cell] = overrides.argument_lists(ours.stated_bazel, own_wheel)
            new[cell] = overrides.argument_lists(bazel, wheel)
            if wheel and wheel.script != (own_wheel and own_wheel.script):
                scripts[cell] = {"wheel.script": literal(wheel.script)}
        found = [
            pair
            for key in next(iter(old.values()), ())
            for pair in overrides.list_keys(key, {c: (old[c][key], new[c][key]) for c in old})
        ]
        # A list's shared start must come before its rests.
        for keys, cells in sorted(found, key=lambda pair: len(pair[1]) < len(old)):
            for layer in self._runs.layers(Group.BAZEL, cells) if keys else ():
                layer.update({key: [*layer.get(key, ()), *added] for key, added in keys.items()})
        self._runs.add_keys(Group.BAZEL, scripts)

    def _removals(self, cell: Cell) -> overrides.Keys:
        ours = self._ours[cell]
        keys = overrides.edit_keys(ours.edits, runs_of(self.reading.plan)[cell].edits)
        for phase in () if self.original else ("unpack", "prepare", "configure"):
            if files := [step.file for step in ours.steps if step.phase == phase]:
                keys[f"remove.steps.{phase}"] = files
        return keys

    def _archives(self) -> list[Snippet]:
        ours = {source.key for source in self.plan.inputs}
        noextract = self.reading.script.info.all("noextract")
        extras = (extra.source for extra in self.reading.plan.extras)
        others = (s for s in extras if s.key not in ours and s.name not in noextract)
        return [steps.unpacking(source) for source in others if isinstance(source, Archive)]


def _defaults(reading: Reading) -> Iterator[tuple[str, str]]:
    for call in filter(usage.is_export, reading.script.calls):
        if match := re.fullmatch(r'(\w+)=\$\{\1:-"?([^"$`\\]*)"?\}', shown(call.argv[1])):
            yield match[1], match[2]
