"""Whether a `when` can hold at all: for any output, release and choice of settings.

Where it cannot tell, it says that it can, so that nothing is called idle that may not be.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import get_args

from packaging.version import Version

from pkggen.errors import PkggenError
from pkggen.plan.output import Machine
from pkggen.plan.targets import TARGETS
from pkggen.recipe.keys.top import Output, Selection
from pkggen.recipe.recipe import Recipe
from pkggen.recipe.when import Term, When
from pkggen.recipe.workspace import Workspace

_MOST_OPEN_WORDS = 6  # Every choice among them is tried.


@dataclass(frozen=True)
class Situation:
    """One variant that a recipe builds, at any release and with any settings."""

    recipe: Recipe  # with the files that count here
    words: frozenset[str]
    splits: tuple[str, ...]
    runs: tuple[str, ...]
    is_for_another: bool  # whether another recipe may give it words of its own

    def choices(self, whens: Iterable[When]) -> list[frozenset[str]] | None:
        """Its words, with each choice that these conditions tell apart. None for too many."""
        named = sorted({word for when in whens for word in when.words if self._is_open(word)})
        if len(named) > _MOST_OPEN_WORDS:
            return None
        subsets = (some for size in range(len(named) + 1) for some in combinations(named, size))
        return [self.words.union(some) for some in subsets if self._go_together(some)]

    def _is_open(self, word: str) -> bool:
        name = word.partition("=")[0]
        if name in ("prebuilt", "prerelease", "with") or name in self.recipe.settings:
            return True
        return self.is_for_another and word not in self.recipe.words

    def _go_together(self, words: Iterable[str]) -> bool:
        """Only a list has two values at once."""
        names = [word.partition("=")[0] for word in words if "=" in word]
        repeated = {name for name in names if names.count(name) > 1}
        settings = self.recipe.settings
        return all(settings[name].type == "list" for name in repeated & settings.keys())


def of_output(recipe: Recipe, name: str, output: Output) -> Iterator[Situation]:
    places = [{name, output.target, machine} for machine in output.machines]
    return _situations(recipe, output, places, is_for_another=False)


def anywhere(recipe: Recipe, selection: Selection, name: str = "") -> Iterator[Situation]:
    """For every target and machine, as a component or an output that is yet to come may be."""
    places = [{name, *place} for place in product(TARGETS, get_args(Machine))]
    return _situations(recipe, selection, places, is_for_another=True)


def of_recipe(workspace: Workspace, name: str) -> Iterator[Situation | None]:
    """Those of its outputs and its component. None stands for one that cannot be read."""
    try:
        recipe = workspace.recipe(name)
        for output, keys in recipe.outputs.items():
            yield from of_output(workspace.recipe(name, keys.include), output, keys)
        if component := recipe.last("component"):
            yield from anywhere(workspace.recipe(name, component.include, as_part=True), component)
    except PkggenError:
        yield None


def _situations(
    recipe: Recipe, selection: Selection, places: Sequence[set[str]], *, is_for_another: bool
) -> Iterator[Situation]:
    splits = selection.splits or recipe.joined("splits") or ("",)
    runs = selection.runs or recipe.joined("runs") or ("",)
    for place, variant in product(places, selection.variants or recipe.variants):
        words = frozenset({*place, variant, *recipe.variants.get(variant, {}).values()})
        yield Situation(recipe, words, splits, runs, is_for_another)


def can_hold(
    when: When,
    situation: Situation,
    releases: Iterable[Version],
    unless: Sequence[When] = (),
    *,
    by_split: bool = True,
) -> bool:
    """Whether it holds somewhere that none of `unless` does.

    Without `by_split`, one of those counts for the whole variant if it holds for any split.
    """
    choices = situation.choices([when, *unless])
    if choices is None:
        return True
    for release in releases:
        terms = when.left_at(release)
        if not all(term.words for term in terms):
            continue
        rivals = [rival.left_at(release) for rival in unless]
        for words, split, run in product(choices, situation.splits, situation.runs):
            if _holds(terms, words | {split, run}):
                splits = [split] if by_split else situation.splits
                if not any(_holds(r, words | {s, run}) for r, s in product(rivals, splits)):
                    return True
    return False


def _holds(terms: Iterable[Term], words: frozenset[str]) -> bool:
    return all(term.holds_for(words) for term in terms)


def telling_releases(whens: Iterable[When]) -> list[Version]:
    """One from each stretch of releases that these conditions tell apart."""
    found = {Version("0")}
    for specifier in (each for when in whens for term in when.terms for each in term.releases):
        bound = Version(specifier.version.removesuffix(".*"))
        found |= {bound, Version(f"{bound.base_version}.0.0.1")}
        # Where ==2.11.* and ~=2.11.1 end.
        for length, last in enumerate(bound.release):
            found.add(Version(".".join(map(str, [*bound.release[:length], last + 1]))))
    return sorted(found)
