"""Resolving one variant: its runs and its packages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from pkggen.errors import PkggenError, unknown
from pkggen.recipe.document import ParsedLayer
from pkggen.recipe.locate import Locator
from pkggen.recipe.merge import Scope, merge
from pkggen.recipe.patches import resolve_patches
from pkggen.recipe.plan import Edit, Package, Patch, Run, Step, Variant
from pkggen.recipe.recipe import Recipe
from pkggen.version import Version


@dataclass(frozen=True)
class Context:
    """What all the variants of an output are resolved against."""

    recipe: Recipe
    name: str
    version: Version
    words: frozenset[str]
    placeholders: Mapping[str, str]
    splits: tuple[str, ...]
    runs: tuple[str, ...]
    locator: Locator

    def scope(self, variant: str, splits: Sequence[str], runs: Sequence[str]) -> Scope:
        """The layers that hold for any of these splits in any of these runs."""
        axes = self.recipe.variants[variant]
        words = self.words | {variant, *axes.values()}
        cases = [words | {split, run} for split, run in product(splits, runs)]
        layers = (
            layer
            for layer in self._possible
            if any(layer.when.holds(case, self.version.release) for case in cases)
        )
        return merge(layers, {**self.placeholders, **axes, "variant": variant})

    @cached_property
    def _possible(self) -> list[ParsedLayer]:
        """Most layers are for other releases; they need asking only once."""
        release = self.version.release
        return [layer for layer in self.recipe.layers if layer.when.allows(release)]

    def steps(self, scope: Scope, phase: str) -> tuple[Step, ...]:
        entries = scope.entries.get(f"steps.{phase}", ())
        return tuple(self.locator.step(entry.value, entry.origin) for entry in entries)


def resolve_variant(context: Context, name: str) -> Variant:
    packaged = [s for s in context.splits if not context.scope(name, [s], context.runs).keys.skip]
    context = replace(context, words=context.words | {f"with={split}" for split in packaged})
    scope = context.scope(name, context.splits, context.runs)
    _refuse_unsupported(context, name, scope)
    if scope.keys.separate_runs and len(context.runs) > 1:
        runs = [
            _run(context, run, [run], context.scope(name, context.splits, [run]))
            for run in context.runs
        ]
    else:
        runs = [_run(context, "", context.runs, scope)]
    return Variant(
        name,
        scope,
        tuple(runs),
        _packages(context, name),
        context.steps(scope, "helpers"),
        context.steps(scope, "prebuilt"),
    )


def _refuse_unsupported(context: Context, variant: str, scope: Scope) -> None:
    what = f"{context.name} {context.version}" + f" ({variant})" * (variant != "default")
    if reason := scope.keys.unsupported:
        raise PkggenError(f"{scope.origin('unsupported')}: {what} is not supported", reason)
    if (reason := scope.keys.needs_patch) and not scope.keys.patches:
        origin = scope.origin("needs_patch")
        raise PkggenError(f"{origin}: {what} is not supported without a patch", reason)


def _run(context: Context, name: str, covers: Sequence[str], scope: Scope) -> Run:
    patches = (
        patch
        for patch in _patches(context, scope)
        if patch.keys.stage == "prepare" and patch.keys.run in (None, *covers)
    )
    edits = map(Edit, scope.keys.edits, scope.origins("edits"))
    return Run(
        name,
        scope,
        tuple(patches),
        tuple(sorted(edits, key=lambda edit: edit.keys.last)),
        *(context.steps(scope, phase) for phase in ("prepare", "configure", "build")),
    )


def _packages(context: Context, variant: str) -> tuple[Package, ...]:
    scopes = {split: context.scope(variant, [split], context.runs) for split in context.splits}
    if all(scope.keys.skip for scope in scopes.values()):
        origin = scopes[context.splits[0]].origin("skip")
        raise PkggenError(
            f"{origin}: skip leaves {context.name} with no package",
            "name a split in the layer's `when`; `without` leaves a whole variant out",
        )
    scopes = {split: scope for split, scope in scopes.items() if not scope.keys.skip}
    names = {split: scope.keys.package or context.name for split, scope in scopes.items()}
    taken: set[str] = set()
    packages = []
    for split, scope in scopes.items():
        for need in scope.keys.needs:
            if need not in (splits := context.recipe.joined("splits")):
                raise unknown("split", need, splits, f"{scope.origin('needs', need)}, needs")
        # Without a `split`, a patch goes to the first package that its layer holds for.
        patches = [
            patch
            for patch in _patches(context, scope)
            if patch.keys.stage == "package"
            and patch.keys.split in (None, split)
            and patch.source.name not in taken
        ]
        taken |= {patch.source.name for patch in patches}
        needs = tuple(names[need] for need in scope.keys.needs if need in names and need != split)
        programs = zip(scope.keys.verify.programs, scope.origins("verify.programs"), strict=True)
        packages.append(
            Package(
                names[split],
                split,
                _description(scope),
                needs,
                scope,
                context.steps(scope, "install"),
                tuple(patches),
                tuple(context.locator.smoke(*program, context.version) for program in programs),
            )
        )
    return tuple(packages)


def _description(scope: Scope) -> str:
    features = " and ".join(scope.keys.features)
    return f"{scope.keys.description} (with {features})" if features else scope.keys.description


def _patches(context: Context, scope: Scope) -> list[Patch]:
    patches = resolve_patches(scope, context.locator, str(context.version))
    for patch in patches:
        for key, word in (("run", patch.keys.run), ("split", patch.keys.split)):
            if word and word not in (words := context.recipe.joined(f"{key}s")):
                raise unknown(key, word, words, f"{patch.origin}, patches")
    return patches
