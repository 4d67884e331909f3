"""Putting keys and steps into a draft, for some of a recipe's runs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pkggen.aur.adopt.draft import Draft, Group
from pkggen.aur.adopt.selection import (
    Axes,
    Cell,
    Words,
    alike,
    run_words,
    selecting,
    shared_start,
    this_series,
)
from pkggen.aur.adopt.steps import Snippet, step_text
from pkggen.plan.output import Plan
from pkggen.plan.variant import Run

ABOUT = {
    "unpack": "What prepare() did before its patches.",
    "prepare": "What prepare() did besides patching.",
    "configure": "The variables that are computed, and what build() did before Bazel.",
    "build": "What build() did after Bazel.",
    "check": "What check() did.",
}


def runs_of(plan: Plan) -> dict[Cell, Run]:
    return {(variant.name, run.name): run for variant in plan.variants for run in variant.runs}


@dataclass(frozen=True)
class Runs:
    plan: Plan
    axes: Axes
    draft: Draft
    overrides: bool  # whether the layers override the recipe, and so end with the series

    def layers(self, group: Group, cells: Collection[Cell]) -> Iterator[dict[str, Any]]:
        releases = this_series(self.plan) if self.overrides and group is not Group.CHECK else ""
        for when in selecting(self._words, cells):
            yield self.draft.layer(f"{when} {releases}", group)

    def add_keys(self, group: Group, keys: Mapping[Cell, Mapping[str, object]]) -> None:
        for first, cells in alike({cell: own for cell, own in keys.items() if own}):
            for layer in self.layers(group, cells):
                layer.update(keys[first])

    def add_steps(self, phase: str, snippets: Mapping[Cell, Sequence[Snippet]]) -> None:
        """What all the runs begin with goes in one file, and the rest in a file for each kind."""
        shared = shared_start(snippets.values())
        start = next(iter(snippets.values()), ())[:shared]
        # Only configure steps share a shell. Any other would lose what an earlier one exports.
        if phase != "configure" and any(snippet.exports for snippet in start):
            shared, start = 0, ()
        self._add_step(phase, start, list(snippets))
        rests = {cell: own[shared:] for cell, own in snippets.items()}
        for first, cells in alike(rests):
            self._add_step(phase, rests[first], cells)

    @cached_property
    def _words(self) -> Words[Cell]:
        return run_words(self.plan, self.axes)

    def _add_step(self, phase: str, snippets: Sequence[Snippet], cells: list[Cell]) -> None:
        if not snippets:
            return
        words = dict.fromkeys(" ".join(selecting(self._words, cells)).split())
        file = self.draft.step("-".join([phase, *words]), step_text(ABOUT[phase], snippets))
        # A build step goes ahead of the recipe's, which copy what Bazel has built.
        ours = runs_of(self.plan)
        ahead = {
            c: [s.file for s in ours[c].steps if s.phase == phase == "build"][:1] for c in cells
        }
        for first, some in alike(ahead):
            entry = {"file": file, "before": ahead[first][0]} if ahead[first] else file
            for layer in self.layers(Group.CHECK if phase == "check" else Group.STEPS, some):
                layer.setdefault(f"steps.{phase}", []).append(entry)
                self.draft.add_sources(layer, (s for snippet in snippets for s in snippet.sources))
