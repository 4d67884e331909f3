"""The layers and steps that make the recipe compile as a PKGBUILD does."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pkggen.maintain.adopt import overrides, steps
from pkggen.maintain.adopt.draft import Draft, Group, literal
from pkggen.maintain.adopt.selection import (
    Axes,
    Cell,
    Words,
    alike,
    run_words,
    selecting,
    shared_start,
    this_series,
)
from pkggen.maintain.adopt.sorting import Sorted, Sorter
from pkggen.maintain.adopt.steps import Block
from pkggen.pkgbuild import usage
from pkggen.pkgbuild.bash.values import shown
from pkggen.pkgbuild.reading import Reading
from pkggen.plan.actions import Bazel, Patch
from pkggen.plan.origin import Stated
from pkggen.plan.output import Plan
from pkggen.plan.source import Archive
from pkggen.plan.variant import Run

_ABOUT = {
    "unpack": "What prepare() did before its patches.",
    "prepare": "What prepare() did besides patching.",
    "configure": "The variables that are computed, and what build() did before Bazel.",
    "build": "What build() did after Bazel.",
    "check": "What check() did.",
}


def runs_of(plan: Plan) -> dict[Cell, Run]:
    return {(variant.name, run.name): run for variant in plan.variants for run in variant.runs}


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
            self._carry_keys(Group.STEPS, {cell: self._removals(cell) for cell in self.sorted})
        for phase in _ABOUT if self.is_comparable else ("unpack", "prepare", "check"):
            self._carry_steps(phase)

    @cached_property
    def _ours(self) -> dict[Cell, Run]:
        return runs_of(self.original.plan if self.original else self.plan)

    @cached_property
    def _words(self) -> Words[Cell]:
        return run_words(self.plan, self.axes)

    def _layers(self, group: Group, cells: Collection[Cell]) -> Iterator[dict[str, Any]]:
        # A contributor's edit is an addition as a rule, and not an override.
        releases = "" if group is Group.CHECK or self.original else this_series(self.plan)
        for when in selecting(self._words, cells):
            yield self.draft.layer(f"{when} {releases}", group)

    def _carry_keys(self, group: Group, keys: Mapping[Cell, overrides.Keys]) -> None:
        for first, cells in alike({cell: own for cell, own in keys.items() if own}):
            for layer in self._layers(group, cells):
                layer.update(keys[first])

    def _carry_env(self) -> None:
        by_key: dict[tuple[str, str], list[Cell]] = {}
        theirs = runs_of(self.reading.plan)
        for cell, each in self.sorted.items():
            ours, env = self._ours[cell], theirs[cell].env
            kept = [
                name for name in env if self.original and name in ours.env and name not in each.env
            ]
            for pair in overrides.env_keys(ours, each.env | self._defaults(), kept):
                by_key.setdefault(pair, []).append(cell)
        for (key, value), cells in sorted(
            by_key.items(), key=lambda item: item[0][0].startswith("env")
        ):
            for layer in self._layers(Group.ENV, cells):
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
        ours, targets = (
            self._ours[cell].stated_bazel.targets,
            (*bazel.targets, *self._missing_targets(cell)),
        )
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
            for layer in self._layers(Group.BAZEL, cells) if keys else ():
                layer.update({key: [*layer.get(key, ()), *added] for key, added in keys.items()})
        self._carry_keys(Group.BAZEL, scripts)

    def _removals(self, cell: Cell) -> overrides.Keys:
        ours = self._ours[cell]
        keys = overrides.edit_keys(ours.edits, runs_of(self.reading.plan)[cell].edits)
        for phase in () if self.original else ("unpack", "prepare", "configure"):
            if files := [step.file for step in ours.steps if step.phase == phase]:
                keys[f"remove.steps.{phase}"] = files
        return keys

    def _carry_steps(self, phase: str) -> None:
        """What all the runs begin with goes in one file, and the rest in a file for each kind."""
        blocks = {
            cell: [*self._archives(phase), *each.blocks[phase]]
            for cell, each in self.sorted.items()
        }
        shared = shared_start(blocks.values())
        rests = {cell: own[shared:] for cell, own in blocks.items()}
        # Each of these steps has a shell of its own, which would lose what the first exports.
        if phase != "configure" and any(
            b.text.startswith("export") for own in blocks.values() for b in own[:shared]
        ):
            shared, rests = 0, blocks
        for own in list(blocks.values())[:1]:
            self._add_step(phase, own[:shared], list(blocks))
        for first, cells in alike(rests):
            self._add_step(phase, rests[first], cells)

    def _archives(self, phase: str) -> list[Block]:
        if phase != "unpack" or self.original:
            return []
        ours = {source.key for source in self.plan.inputs}
        noextract = self.reading.script.info.all("noextract")
        extras = (extra.source for extra in self.reading.plan.extras)
        others = (s for s in extras if s.key not in ours and s.name not in noextract)
        return [steps.unpacking(source) for source in others if isinstance(source, Archive)]

    def _add_step(self, phase: str, blocks: list[Block], cells: list[Cell]) -> None:
        if not blocks:
            return
        words = " ".join(selecting(self._words, cells)).split()
        file = self.draft.step(
            "-".join([phase, *dict.fromkeys(words)]), steps.step_text(_ABOUT[phase], blocks)
        )
        ours = runs_of(self.plan)
        # A build step goes ahead of the recipe's, which copy what Bazel has built.
        ahead = {
            c: [s.file for s in ours[c].steps if s.phase == phase == "build"][:1] for c in cells
        }
        for first, some in alike(ahead):
            entry = {"file": file, "before": ahead[first][0]} if ahead[first] else file
            for layer in self._layers(Group.CHECK if phase == "check" else Group.STEPS, some):
                layer.setdefault(f"steps.{phase}", []).append(entry)
                self.draft.add_sources(layer, (s for each in blocks for s in each.sources))


def _defaults(reading: Reading) -> Iterator[tuple[str, str]]:
    for call in filter(usage.is_export, reading.script.calls):
        if match := re.fullmatch(r'(\w+)=\$\{\1:-"?([^"$`\\]*)"?\}', shown(call.argv[1])):
            yield match[1], match[2]
