"""Mistakes that show in the text alone, and that a recipe has no way to make."""

import re
from collections.abc import Iterator

from pkggen.bash.values import is_known, shown
from pkggen.checks.finding import Finding
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.variants import trees_of
from pkggen.plan.actions import WheelFolder
from pkggen.plan.source import PatchFile
from pkggen.trace import arguments, usage
from pkggen.trace.model import Build


def check(reading: Reading) -> Iterator[Finding]:
    yield from _unused_patches(reading)
    yield from _too_late(reading)
    yield from _lost_exports(reading.pkgbuild)
    yield from _stuck_switches(reading.pkgbuild)
    for build in reading.trace.builds:
        yield from _other_variants(reading, build)
        yield from _wheel_elsewhere(reading, build)


def _unused_patches(reading: Reading) -> Iterator[Finding]:
    pkgbuild = reading.pkgbuild
    if _may_use_any_patch(pkgbuild):
        return
    used = shown("\n".join(word for call in pkgbuild.calls for word in call.words))
    for name, source in reading.sources.items():
        if isinstance(source, PatchFile) and is_known(name) and name not in used:
            message, fix = f"nothing applies {name}", "apply it, or take it out of `source`"
            yield Finding("warning", name, message, fix, check="patch", origin=source.origin)


def _may_use_any_patch(pkgbuild: Pkgbuild) -> bool:
    """A name that is computed may stand for any of them."""
    for call in pkgbuild.calls:
        computed = [shown(word) for word in call.words if not is_known(word)]
        if computed and (usage.is_patching(call) or re.search("patch|diff", " ".join(computed))):
            return True
    return not pkgbuild.is_complete


def _too_late(reading: Reading) -> Iterator[Finding]:
    for *_, call in reading.trees.idle:
        if usage.is_patching(call) or arguments.sed(call):
            message = f"this {call.program} changes a tree after its copies were made"
            origin, fix = str(call.origin), "move it above the copying"
            yield Finding("warning", call.program, message, fix, check="folder", origin=origin)


def _lost_exports(pkgbuild: Pkgbuild) -> Iterator[Finding]:
    """AUR helpers run prepare() in one makepkg, and build() in another."""
    exports = [call for call in pkgbuild.calls if usage.is_export(call) and not call.depth]
    needed = {name for call in pkgbuild.calls_of("build") for name in call.env}
    needed -= {usage.exported_name(call) for call in exports if call.phase in ("", "build")}
    lost = [c for c in exports if c.phase == "prepare" and usage.exported_name(c) in needed]
    if not lost:
        return
    first, *others = dict.fromkeys(map(usage.exported_name, lost))
    names = f"{first} and {len(others)} more" if others else first
    message = f"prepare() exports {names}, which `makepkg --noprepare` leaves unset"
    origin, fix = str(lost[0].origin), "export them in build()"
    yield Finding("warning", first, message, fix, check="variable", origin=origin)


def _stuck_switches(pkgbuild: Pkgbuild) -> Iterator[Finding]:
    code = pkgbuild.script.code
    for name, value in pkgbuild.switches.items():
        test = re.search(rf'\[ -n "?\$\{{?{name}\b', code)
        if test and value in ("0", "1"):
            origin = str(pkgbuild.script.origin(code.count("\n", 0, test.end()) + 1))
            message, fix = f"-n holds for 0 too, so {name}=0 turns nothing off", f"test (({name}))"
            yield Finding("warning", name, message, fix, check="variable", origin=origin)


def _other_variants(reading: Reading, build: Build) -> Iterator[Finding]:
    """A package that depends on another variant's package, where its own has one of that split."""
    splits = {package.name: package.split for package in reading.trace.packages}
    own = {package.split: package.name for package in build.packages if package.split}
    for package in build.packages:
        for relation in package.depends:
            right = own.get(splits.get(relation.name, ""))
            if right and right not in (package.name, *package.needs):
                message = f"{package.name} depends on {relation.name}, which is another variant's"
                origin, fix = str(relation.origin), f"depend on {right}"
                yield Finding(
                    "warning", relation.name, message, fix, check="dependency", origin=origin
                )


def _wheel_elsewhere(reading: Reading, build: Build) -> Iterator[Finding]:
    """The package that holds the wheel must look in the tree that builds it."""
    runs = reading.like.runs if reading.like and build.run else ()
    if not any(run.name == build.run and isinstance(run.wheel, WheelFolder) for run in runs):
        return
    trees = [work.tree for (variant, _), work in reading.runs.items() if variant == build.variant]
    for package in build.packages:
        used = [tree.name for tree in trees_of(reading.pkgbuild, package.name, trees)]
        if package.split == build.keys.requirements.split and used and build.folder not in used:
            message = f"{package.name} looks in {used[0]}, which builds no wheel"
            origin = str(reading.pkgbuild.calls_of(f"package_{package.name}")[0].origin)
            fix = f"use {build.folder}"
            yield Finding("error", package.name, message, fix, check="folder", origin=origin)
