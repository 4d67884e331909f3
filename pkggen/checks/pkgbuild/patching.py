"""Trying one of a PKGBUILD's patches, with its own options, on what the files hold by then."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from pkggen.bash.values import PKGDIR, SRCDIR, STARTDIR
from pkggen.checks.finding import Result, Unchecked, Verdict
from pkggen.checks.patches import explain
from pkggen.checks.pkgbuild.scene import Scene, Untried
from pkggen.checks.pkgbuild.srcdir import NOT_HAD, Doubt, inside
from pkggen.checks.readers.patch import files_of, try_patch
from pkggen.errors import PkggenError
from pkggen.pkgbuild.usage import Patching


def check(scene: Scene, use: Patching, path: str) -> Iterator[Result]:
    name = posixpath.basename(path)
    if name in scene.reading.sources:
        path = path.replace(STARTDIR, SRCDIR, 1)
    yield from scene.missing(path)
    if use.folder.startswith(PKGDIR):
        yield Unchecked("patch", f"{name} is for installed files, which only a build makes")
        return
    yield from scene.missing(use.folder)
    try:
        yield from _try(scene, use, path)
    except (Untried, PkggenError) as why:
        yield Verdict(name, "not tried")
        if str(why) != NOT_HAD:
            yield Unchecked("patch", f"{name} was not tried, since {why}")
        folder = inside(use.folder) or ""
        if scene.srcdir.doubt_about(folder) != NOT_HAD:
            scene.srcdir.doubts.append(Doubt(folder, f"{name} was left out", stops_checks=False))


def _try(scene: Scene, use: Patching, path: str) -> Iterator[Result]:
    name, srcdir = posixpath.basename(path), scene.srcdir
    patch = srcdir.tree.read(scene.sure(path))
    if patch is None:
        yield scene.finding("patch", name, f"there is no {inside(path)}", "correct the path")
        raise Untried(NOT_HAD)
    if use.is_by_git and (b"\nGIT binary patch" in patch or "-3" in use.options):
        raise Untried("only git can apply it")
    if (folder := inside(use.folder)) is None or (folder := srcdir.tree.resolve(folder)) is None:
        raise Untried("its folder lies outside $srcdir")
    # git allows no fuzz.
    options = [*use.options, "-F0"] if use.is_by_git else use.options
    trial = try_patch(srcdir.tree, patch, use.strip, folder, options)
    touched = sorted(files_of(patch, use.strip, folder) - {".", folder})
    has_applied = trial.outcome.startswith("applies")
    for each in () if has_applied else touched:
        if why := srcdir.doubt_about(each):
            raise Untried(why)
    yield Verdict(name, trial.outcome)
    trial = replace(trial, fix=trial.fix.replace("strip = ", "-p"))
    origin, version = scene.reading.script.at(scene.call.line), str(scene.reading.plan.version)
    for found in explain(trial, name, origin, version, "remove it"):
        yield replace(found, severity="warning") if scene.is_optional else found
    srcdir.changes |= trial.changes
    if scene.call.conditions or not has_applied:
        srcdir.doubts += (Doubt(p, f"{name} may be left out", stops_checks=False) for p in touched)
