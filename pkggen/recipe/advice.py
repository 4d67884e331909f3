"""What a user should hear about a Plan, though it can be used."""

from collections.abc import Iterator, Sequence

from pkggen.recipe.keys.layer import PatchKeys
from pkggen.recipe.plan import Plan, Variant
from pkggen.recipe.variant import Context
from pkggen.recipe.when import parse_when


def missing_fixes(variants: Sequence[Variant]) -> tuple[PatchKeys, ...]:
    """The known fixes that no layer has made a patch of."""
    missing: dict[str | None, PatchKeys] = {}
    for variant in variants:
        have = {patch.file or patch.name for patch in variant.scope.keys.patches}
        wanted = (fix for fix in variant.scope.keys.known_fixes if not fix.left_out)
        missing |= {fix.file: fix for fix in wanted if fix.file not in have}
    return tuple(missing.values())


def warnings(plan: Plan, context: Context) -> Iterator[str]:
    known = parse_when(plan.upstream.known, f"{context.recipe.where('upstream')}, upstream.known")
    if not known.holds(context.words, plan.version.release):
        yield (
            f"the {plan.recipe} recipe knows the releases {plan.upstream.known}; "
            f"its settings for {plan.version} are assumed"
        )
    yield from dict.fromkeys(filter(None, (v.scope.keys.warning for v in plan.variants)))
    yield from dict.fromkeys(
        f"{variant.scope.origin(f'env.{name}')}: env.{name} is plain text, so ${name} is not "
        "expanded; to add to a variable, export it in a step of steps.configure"
        for variant in plan.variants
        for name, text in variant.scope.keys.env.items()
        if f"${name}" in text or f"${{{name}}}" in text
    )
    yield from sorted(frozenset.intersection(*(variant.scope.idle for variant in plan.variants)))
    yield from dict.fromkeys(
        f"{patch.source.name} is not the file whose sha512 {patch.origin} states; using yours"
        for variant in plan.variants
        for patch in variant.patches
        if patch.keys.sha512 not in (None, patch.source.pin.sha512)
    )
