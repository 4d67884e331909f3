"""Going through a PKGBUILD's commands in order, on a $srcdir that exists only on paper."""

from collections.abc import Iterator

from pkggen.bash.calls import Call
from pkggen.bash.values import shown
from pkggen.checks.finding import Finding, Result, Unchecked
from pkggen.checks.pkgbuild import effects, patching, seds
from pkggen.checks.pkgbuild.downloads import Obtained
from pkggen.checks.pkgbuild.scene import Scene, Untried
from pkggen.checks.pkgbuild.seds import Matched
from pkggen.checks.pkgbuild.srcdir import NOT_HAD, Doubt, Srcdir, TooMuch
from pkggen.errors import PkggenError
from pkggen.pkgbuild import usage
from pkggen.pkgbuild.actions import edit_of
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.usage import Pipe


def rehearse(reading: Reading, obtained: Obtained) -> tuple[Srcdir, list[Result]]:
    """$srcdir as the commands leave it, and what was found on the way."""
    srcdir = Srcdir()
    found: list[Result | Matched] = []
    untried = "no command was tried"
    try:
        srcdir = effects.unpacked(reading, obtained)
        for pipe in usage.pipes(call for call in reading.script.calls if call.phase):
            untried = f"line {pipe[-1].line} and what follows it were not tried"
            srcdir.require_room()
            found += _rehearse_one(Scene(reading, srcdir, pipe[-1]), pipe, obtained)
    except TooMuch as why:
        found.append(Unchecked("folder", f"{untried}, since {why}"))
        srcdir.doubts.append(Doubt("", str(why), stops_checks=True))
    return srcdir, [
        each
        for each in dict.fromkeys(found)
        if not isinstance(each, Matched)
        and not (isinstance(each, Finding) and Matched(each.origin, each.fix) in found)
    ]


def _rehearse_one(scene: Scene, pipe: Pipe, obtained: Obtained) -> Iterator[Result | Matched]:
    call = scene.call
    try:
        yield from _try(scene, pipe, obtained)
    except (Untried, PkggenError) as why:
        # A source that was not had has been named already.
        if str(why) != NOT_HAD:
            what = f"line {call.line}: {shown(call.program)} was not tried"
            yield Unchecked(_check_of(call), f"{what}, since {why}")
            effects.doubt(scene.srcdir, pipe)


def _check_of(call: Call) -> str:
    if usage.is_patching(call):
        return "patch"
    return "edit" if usage.sed(call) else "folder"


def _try(scene: Scene, pipe: Pipe, obtained: Obtained) -> Iterator[Result | Matched]:
    call = scene.call
    if call.argv[0] in ("cd", "pushd") and call.argv[-1] != "-":
        yield from scene.missing(call.path(call.argv[-1]))
    elif usage.is_quiet(pipe) or usage.is_export(call):
        return
    elif usage.is_patching(call):
        if not (use := usage.patching(pipe)):
            raise Untried("its arguments were not understood")
        for path in use.files:
            scene.srcdir.require_room()
            yield from patching.check(scene, use, path)
    elif sed := usage.sed(call):
        if call.phase.startswith("package_"):
            raise Untried("only a build makes its files")
        yield from seds.check_sed(scene, sed)
        if call.conditions:
            effects.doubt(scene.srcdir, pipe)
    elif edit := edit_of(call, scene.reading.script):
        yield from seds.check_edit(scene, edit)
    else:
        yield from _other(scene, pipe, obtained)


def _other(scene: Scene, pipe: Pipe, obtained: Obtained) -> Iterator[Finding]:
    call = scene.call
    if (copy := usage.transfer(call)) and call.program != "ln":
        # A file that lies beside the PKGBUILD reaches $srcdir only through `source`.
        yield from (found for name in copy.sources for found in scene.missing(call.path(name)))
    if not effects.apply(scene.srcdir, pipe, obtained):
        if call.phase == "prepare" and usage.files_named(call) is None:
            raise Untried("it is a program whose work is not known")
        effects.doubt(scene.srcdir, pipe)
