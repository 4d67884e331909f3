"""Putting keys and steps into the settings, for some of a recipe's runs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pkggen.aur.adopt.selection import (
    Axes,
    Words,
    alike,
    run_words,
    selecting,
    shared_start,
    this_series,
)
from pkggen.aur.adopt.settings import Section, Settings
from pkggen.aur.adopt.snippets import Snippet, step_text
from pkggen.pkgbuild.reading import RunName
from pkggen.plan.output import Plan
from pkggen.plan.variant import Run


def runs_of(plan: Plan) -> dict[RunName, Run]:
    return {(variant.name, run.name): run for variant in plan.variants for run in variant.runs}


@dataclass(frozen=True)
class Runs:
    plan: Plan
    axes: Axes
    settings: Settings
    overrides: bool  # whether the layers override the recipe, and so end with the series

    def set(self, runs: Collection[RunName], key: str, value: object) -> None:
        for layer in self._layers(runs):
            layer[key] = value

    def append(self, runs: Collection[RunName], key: str, entries: Sequence[object]) -> None:
        if not entries:
            return
        for layer in self._layers(runs):
            layer.setdefault(key, []).extend(entries)

    def remove(
        self, key: str, gone: Mapping[RunName, list[str]], kept: Mapping[RunName, list[str]]
    ) -> None:
        """An entry that no run keeps is removed for them all at once."""
        kept_by_any = {entry for entries in kept.values() for entry in entries}
        unwanted = [entry for entries in gone.values() for entry in entries]
        everywhere = [entry for entry in dict.fromkeys(unwanted) if entry not in kept_by_any]
        self.append(list(gone), f"remove.{key}", everywhere)
        rests = {run: [entry for entry in gone[run] if entry in kept_by_any] for run in gone}
        for entries, runs in alike(rests):
            self.append(runs, f"remove.{key}", entries)

    def add_steps(self, phase: str, snippets: Mapping[RunName, Sequence[Snippet]]) -> None:
        """What all the runs begin with goes in one file, and the rest in a file for each kind."""
        shared = shared_start(snippets.values())
        # Only configure steps share a shell. Any other would lose what an earlier one exports.
        if phase != "configure" and any(snippet.exports for snippet in shared):
            shared = []
        self._add_step(phase, shared, list(snippets))
        rests = {run: own[len(shared) :] for run, own in snippets.items()}
        for rest, runs in alike(rests):
            self._add_step(phase, rest, runs)

    @cached_property
    def _words(self) -> Words[RunName]:
        return run_words(self.plan, self.axes)

    def _layers(
        self, runs: Collection[RunName], section: Section = Section.COMPILE
    ) -> Iterator[dict[str, Any]]:
        ends = self.overrides and section is Section.COMPILE
        releases = this_series(self.plan) if ends else ""
        for when in selecting(self._words, runs):
            yield self.settings.layer(f"{when} {releases}", section)

    def _add_step(self, phase: str, snippets: Sequence[Snippet], runs: list[RunName]) -> None:
        if not snippets:
            return
        words = dict.fromkeys(" ".join(selecting(self._words, runs)).split())
        file = self.settings.add_step("-".join([phase, *words]), step_text(snippets))
        section = Section.CHECK if phase == "check" else Section.COMPILE
        sources = [source for snippet in snippets for source in snippet.sources]
        for entry, some in alike({run: self._entry(file, phase, run) for run in runs}):
            for layer in self._layers(some, section):
                layer.setdefault(f"steps.{phase}", []).append(entry)
                self.settings.add_sources(layer, sources)

    def _entry(self, file: str, phase: str, run: RunName) -> str | dict[str, str]:
        """A build step goes ahead of the recipe's, which copy what Bazel has built."""
        ours = [step for step in runs_of(self.plan)[run].steps if step.phase == "build"]
        if phase == "build" and ours:
            return {"file": file, "before": ours[0].file}
        return file
