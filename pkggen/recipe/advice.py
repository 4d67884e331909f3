"""What a user should hear about a Plan, though it can be used."""

from collections.abc import Iterator, Sequence

from pkggen.plan.output import Plan
from pkggen.plan.targets import PKGBUILD_KEYS, TARGETS, keys_of
from pkggen.recipe.job import Job
from pkggen.recipe.merge import Scope
from pkggen.recipe.patches import resolve_patches
from pkggen.recipe.scopes import VariantScopes
from pkggen.recipe.sources import Sources
from pkggen.recipe.when import parse_when
from pkggen.recipe.words import ambiguous_words
from pkggen.schema import Level

# The variants' values of these keys are joined. Of the others, the first variant's is used.
_JOINED = ("options", "epoch", "validpgpkeys")
# Resolving refuses variants that differ in these.
_REFUSED = ("source", "bazel.url")


def warnings(
    plan: Plan, job: Job, variants: Sequence[VariantScopes], sources: Sources
) -> Iterator[str]:
    known = parse_when(plan.upstream.known, f"{job.recipe.where('upstream')}, upstream.known")
    if not known.holds(job.layering.words, plan.version.release):
        yield (
            f"the {plan.recipe} recipe knows the releases {plan.upstream.known}; "
            f"its settings for {plan.version} are assumed"
        )
    yield from (scopes.whole.keys.warning for scopes in variants if scopes.whole.keys.warning)
    for export in (export for run in plan.runs for export in run.exports):
        if f"${export.name}" in export.value or f"${{{export.name}}}" in export.value:
            yield (
                f"{export.origin}: env.{export.name} is plain text, so ${export.name} is not "
                "expanded; to add to a variable, export it in a step of steps.configure"
            )
    yield from ambiguous_words(job)
    for scopes in variants:
        yield from _ignored(scopes.whole, plan.target)
        yield from _rivalries(scopes, plan.target)
        yield from _not_shared(variants[0], scopes, plan.target)
        for declared in resolve_patches(scopes.whole, sources, str(plan.version)):
            if declared.is_unexpected and declared.patch in plan.patches:
                name, origin = declared.patch.source.name, declared.patch.origin
                yield f"{name} is not the file whose sha512 {origin} states; using yours"


def _ignored(scope: Scope, target: str) -> Iterator[str]:
    if keys_of(target).takes_pkgbuild_keys:
        return
    found = [(key, origin) for key in PKGBUILD_KEYS for origin in scope.origins(key)]
    sources = (*scope.entries.get("source", ()), *scope.entries.get("sources", ()))
    found += (("signature", origin) for keys, origin in sources if keys.get("signature"))
    for key, origin in found:
        yield (
            f"{origin}: only a PKGBUILD has a place for {key}, so the {target} target goes without"
            '\n  to say that you mean this, give it in a layer with when = "arch"'
        )


def _rivalries(scopes: VariantScopes, target: str) -> Iterator[str]:
    """Values that vary between the splits or runs of something that has just one of them."""
    merged: list[tuple[Level, Scope]] = [
        (Level.OUTPUT, scopes.whole),
        (Level.VARIANT, scopes.whole),
    ]
    merged += [(Level.RUN, scope) for scope in scopes.runs.values()]
    merged += [(Level.PACKAGE, scope) for scope in scopes.packages.values()]
    for level, scope in merged:
        for rivalry in scope.rivalries:
            if rivalry.level is level and _is_for(rivalry.key, target):
                yield (
                    f"{rivalry.loser} and {rivalry.winner}: they differ in {rivalry.key}, and one "
                    f"{level.value} has one value of it; the later layer's is used"
                )


def _not_shared(first: VariantScopes, other: VariantScopes, target: str) -> Iterator[str]:
    """Values that vary between variants, though the whole output has just one of them."""
    levels = {**first.whole.levels, **other.whole.levels}
    for key in (key for key, level in levels.items() if level is Level.OUTPUT):
        ours, theirs = (scopes.whole.entries.get(key, ()) for scopes in (first, other))
        if key in _REFUSED or not _is_for(key, target):
            continue
        if [entry.value for entry in ours] != [entry.value for entry in theirs]:
            differing = [
                entry for entry in (*ours, *theirs) if (entry in ours) != (entry in theirs)
            ]
            origins = " and ".join(dict.fromkeys(str(entry.origin) for entry in differing))
            outcome = "it holds for all of them" if key in _JOINED else f"{first.name}'s is used"
            yield (
                f"{origins}: {first.name} and {other.name} differ in {key}, "
                f"which the whole output shares; {outcome}"
            )


def _is_for(key: str, target: str) -> bool:
    """Whether the key is no other target's."""
    table = key.partition(".")[0]
    return table == target or table not in TARGETS
