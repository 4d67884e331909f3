"""All that a PKGBUILD's functions do, as layers over a recipe."""

from pkggen.aur.adopt.compiling import Compile
from pkggen.aur.adopt.installing import Installs
from pkggen.aur.adopt.patches import Patches, applied_in, unfit_patches
from pkggen.aur.adopt.selection import Axes
from pkggen.aur.adopt.settings import Settings
from pkggen.pkgbuild.reading import Reading
from pkggen.plan.output import Plan


def copy_build(
    reading: Reading, plan: Plan, axes: Axes, settings: Settings, original: Reading | None = None
) -> bool:
    """False if the PKGBUILD's compile could not be matched with the recipe's, which then stays.

    `original` is the generated file, if the one that was read is an edit of it.
    """
    unfit = unfit_patches(reading)
    compile = Compile(reading, plan, axes, settings, unfit, original)
    applied = applied_in(reading)
    for run, parts in compile.sorted.items():
        applied[run] = parts.patches
    for package in reading.trace.packages:
        applied[package.name] = [patch for patch in package.patches if patch not in unfit]
    Patches(plan, axes, settings).copy(applied, drop_others=True)
    compile.copy()
    Installs(reading, plan, axes, settings, unfit, original).copy()
    return compile.is_comparable


def copy_patches(reading: Reading, plan: Plan, axes: Axes, settings: Settings) -> None:
    """For a generated file, whose compile is that of some version of the recipe."""
    Patches(plan, axes, settings).copy(applied_in(reading), drop_others=False)
