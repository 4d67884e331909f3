"""All that a PKGBUILD's functions do, as layers over a recipe."""

from pkggen.aur.adopt.compiling import Compile
from pkggen.aur.adopt.draft import Draft
from pkggen.aur.adopt.installing import Installs
from pkggen.aur.adopt.patches import Patches, applied_by, unfit_patches
from pkggen.aur.adopt.selection import Axes
from pkggen.pkgbuild.reading import Reading
from pkggen.plan.output import Plan


def carry_build(
    reading: Reading, plan: Plan, axes: Axes, draft: Draft, original: Reading | None = None
) -> bool:
    """False if the PKGBUILD's compile could not be matched with the recipe's, which then stays.

    `original` is the generated file, if the one that was read is an edit of it.
    """
    unfit = unfit_patches(reading)
    compile = Compile(reading, plan, axes, draft, unfit, original)
    applied = applied_by(reading.plan)
    applied |= {cell: each.patches for cell, each in compile.sorted.items()}
    for package in reading.plan.packages:
        applied[package.name] = [patch for patch in package.patches if patch not in unfit]
    Patches(plan, axes, draft).carry(applied, drop_others=True)
    compile.carry()
    if doubts := Installs(reading, plan, axes, draft, unfit, original).carry():
        draft.lost.append(
            "the recipe's install steps replace these; if one did more, give it a step:"
        )
        draft.lost += (f"  line {each.line}: {each.text}" for each in doubts)
    return compile.is_comparable


def carry_patches(reading: Reading, plan: Plan, axes: Axes, draft: Draft) -> None:
    """For a generated file, whose compile is that of some version of the recipe."""
    Patches(plan, axes, draft).carry(applied_by(reading.plan), drop_others=False)
