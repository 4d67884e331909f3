"""Which layers hold for each variant, run and package of an output."""

from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from pkggen.recipe.document import ParsedLayer
from pkggen.recipe.merge import Holding, Scope, merge
from pkggen.recipe.recipe import Recipe
from pkggen.recipe.when import Term
from pkggen.schema import Level
from pkggen.version import Version


@dataclass(frozen=True)
class VariantScopes:
    name: str
    whole: Scope  # every layer that holds for any of its runs and splits
    runs: Mapping[tuple[str, ...], Scope]  # for each tree, by the runs that share it
    packages: Mapping[str, Scope]  # by split, without those that are skipped

    def at(self, level: Level | None) -> Collection[Scope]:
        """Those in which a key of this level has the values that count."""
        if level is Level.PACKAGE:
            return self.packages.values()
        return self.runs.values() if level is Level.RUN else [self.whole]


@dataclass(frozen=True)
class Layering:
    """What all the variants of an output choose their layers by."""

    recipe: Recipe
    version: Version
    words: frozenset[str]
    placeholders: Mapping[str, str]
    splits: tuple[str, ...]
    runs: tuple[str, ...]

    def scopes(self, variant: str) -> VariantScopes:
        splits = [split for split in self.splits if not self._is_skipped(variant, split)]
        words = {f"with={split}" for split in splits}
        whole = self._scope(variant, self.splits, self.runs, words)
        runs = {self.runs: whole}
        if whole.keys.separate_runs and len(self.runs) > 1:
            runs = {(run,): self._scope(variant, self.splits, [run], words) for run in self.runs}
        packages = {split: self._scope(variant, [split], self.runs, words) for split in splits}
        return VariantScopes(variant, whole, runs, packages)

    def _is_skipped(self, variant: str, split: str) -> bool:
        may_be = any("skip" in layer.values for layer, _ in self._of_this_release)
        return may_be and self._scope(variant, [split], self.runs).keys.skip

    def _scope(
        self, variant: str, splits: Sequence[str], runs: Sequence[str], more: Set[str] = frozenset()
    ) -> Scope:
        """The layers that hold for any of these splits in any of these runs."""
        axes = self.recipe.variants[variant]
        common = self.words | more | {variant, *axes.values()}
        words = {case: common | set(case) for case in product(splits, runs)}
        placeholders = {**self.placeholders, **axes, "variant": variant}
        holding = []
        for layer, terms in self._of_this_release:
            cases = [case for case in words if all(term.holds_for(words[case]) for term in terms)]
            if cases:
                holding.append(Holding(layer.filled(placeholders), frozenset(cases)))
        return merge(holding)

    @cached_property
    def _of_this_release(self) -> list[tuple[ParsedLayer, tuple[Term, ...]]]:
        """The layers that can hold at this version, each with what its words must still meet."""
        release = self.version.release
        layers = ((layer, layer.when.left_at(release)) for layer in self.recipe.layers)
        return [
            (layer.at(release), terms) for layer, terms in layers if all(t.words for t in terms)
        ]
