"""Which layers hold for each variant, run and package of an output."""

from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field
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
        layers = _OfVariant(self, variant)
        splits = [split for split in self.splits if not layers.is_skipped(split)]
        words = {f"with={split}" for split in splits}
        whole = layers.scope(self.splits, self.runs, words)
        runs = {self.runs: whole}
        if whole.keys.separate_runs and len(self.runs) > 1:
            runs = {(run,): layers.scope(self.splits, [run], words) for run in self.runs}
        packages = {split: layers.scope([split], self.runs, words) for split in splits}
        return VariantScopes(variant, whole, runs, packages)

    @cached_property
    def of_this_release(self) -> list[tuple[ParsedLayer, tuple[Term, ...]]]:
        """The layers that can hold at this version, each with what its words must still meet."""
        release = self.version.release
        layers = ((layer, layer.when.left_at(release)) for layer in self.recipe.layers)
        return [
            (layer.at(release), terms) for layer, terms in layers if all(t.words for t in terms)
        ]


@dataclass(frozen=True)
class _OfVariant:
    """The layers as one variant has them. Each is filled in once, when it first holds."""

    layering: Layering
    variant: str
    _filled: dict[int, ParsedLayer] = field(default_factory=dict)  # by their numbers

    def is_skipped(self, split: str) -> bool:
        if not any("skip" in layer.values for layer, _ in self.layering.of_this_release):
            return False
        return self.scope([split], self.layering.runs).keys.skip

    def scope(
        self, splits: Sequence[str], runs: Sequence[str], more: Set[str] = frozenset()
    ) -> Scope:
        """The layers that hold for any of these splits in any of these runs."""
        axes = self.layering.recipe.variants[self.variant]
        common = self.layering.words | more | {self.variant, *axes.values()}
        words = {case: common | set(case) for case in product(splits, runs)}
        placeholders = {**self.layering.placeholders, **axes, "variant": self.variant}
        holding = []
        for number, (layer, terms) in enumerate(self.layering.of_this_release):
            cases = [case for case in words if all(term.holds_for(words[case]) for term in terms)]
            if not cases:
                continue
            if number not in self._filled:
                self._filled[number] = layer.filled(placeholders)
            holding.append(Holding(self._filled[number], frozenset(cases)))
        return merge(holding)
