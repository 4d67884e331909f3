"""Slips of the pen that show in the text alone."""

import re
from collections.abc import Iterator
from itertools import product

from pkggen.bash.syntax import ASSIGNMENT
from pkggen.bash.tokens import tokens
from pkggen.bash.values import is_known, shown
from pkggen.checks.finding import Finding, Result
from pkggen.errors import nearest
from pkggen.pkgbuild import usage
from pkggen.pkgbuild.actions import exported_name
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.variants import trees_of
from pkggen.plan.actions import WheelFolder
from pkggen.plan.source import PatchFile

_BAZEL_LINKS = ("bazel-bin", "bazel-out", "bazel-testlogs", "bazel-genfiles")


def check(reading: Reading) -> Iterator[Result]:
    yield from _unused_patches(reading)
    yield from _too_late(reading)
    yield from _other_variants(reading)
    yield from _bazel_links(reading)
    yield from _lost_exports(reading)
    yield from _bare_exports(reading)
    yield from _stuck_switches(reading)
    yield from _wheel_elsewhere(reading)


def _unused_patches(reading: Reading) -> Iterator[Finding]:
    script = reading.script
    words = [word for call in script.calls for word in call.words]
    # A name that is computed, or a program that is handed $srcdir, may stand for any of them.
    patching = [word for call in script.calls if usage.is_patching(call) for word in call.words]
    wildcards = (
        word for word in words if not is_known(word) and re.search("patch|diff", shown(word))
    )
    if not is_known(*patching) or any(wildcards) or not script.is_complete:
        return
    used = shown("\n".join(words))
    for name, source in reading.sources.items():
        if isinstance(source, PatchFile) and is_known(name) and name not in used:
            message, fix = f"nothing applies {name}", "apply it, or take it out of `source`"
            yield Finding("patch", "warning", name, source.origin, message, fix)


def _too_late(reading: Reading) -> Iterator[Finding]:
    for call in (pipe[-1] for pipe in reading.idle):
        if usage.is_patching(call) or usage.sed(call):
            message = f"this {call.program} changes a tree after its copies were made"
            origin, fix = str(reading.script.at(call.line)), "move it above the copying"
            yield Finding("folder", "warning", call.program, origin, message, fix)


def _other_variants(reading: Reading) -> Iterator[Finding]:
    """A package that depends on another variant's package, where its own has one of that split."""
    splits = {package.name: package.split for package in reading.plan.packages}
    for variant in reading.plan.variants:
        own = {package.split: package.name for package in variant.packages if package.split}
        for package in variant.packages:
            for relation in package.depends:
                right = own.get(splits.get(relation.name, ""), package.name)
                if right not in (package.name, *package.needs):
                    message = (
                        f"{package.name} depends on {relation.name}, which is another variant's"
                    )
                    origin, fix = str(relation.origin), f"depend on {right}"
                    yield Finding("dependency", "warning", relation.name, origin, message, fix)


def _bazel_links(reading: Reading) -> Iterator[Finding]:
    trees = [work.interpreter.tree for work in reading.runs.values()]
    for call in reading.script.calls if reading.plan.uses_bazel else ():
        paths = {
            tree.inside(call.path(word)) or "" for tree in trees for word in call.words if word
        }
        for name in sorted({path.partition("/")[0] for path in paths} - {*_BAZEL_LINKS}):
            is_named_so = re.fullmatch("bazel-[a-z]+", name) and name[6:] not in (
                t.name for t in trees
            )
            if is_named_so and (right := nearest(name, _BAZEL_LINKS, 0.85)):
                origin, message = str(reading.script.at(call.line)), f"Bazel makes no {name}"
                yield Finding("folder", "error", name, origin, message, f'did you mean "{right}"?')


def _lost_exports(reading: Reading) -> Iterator[Finding]:
    """AUR helpers run prepare() in one makepkg, and build() in another."""
    exports = [call for call in reading.script.calls if usage.is_export(call) and not call.depth]
    again = {exported_name(call) for call in exports if call.phase in ("", "build")}
    seen = {name for call in reading.script.calls if call.phase == "build" for name in call.env}
    lost = [c for c in exports if c.phase == "prepare" and exported_name(c) in seen - again]
    if names := list(dict.fromkeys(map(exported_name, lost))):
        more = f" and {len(names) - 1} more" if names[1:] else ""
        message = f"prepare() exports {names[0]}{more}, which `makepkg --noprepare` leaves unset"
        origin, fix = str(reading.script.at(lost[0].line)), "export them in build()"
        yield Finding("variable", "warning", names[0], origin, message, fix)


def _bare_exports(reading: Reading) -> Iterator[Finding]:
    """An editor that wraps long lines leaves this."""
    code = [token for token in tokens(reading.script.text) if token.kind != "comment"]
    for word, end, below in zip(code, code[1:], code[2:], strict=False):
        if (word.text, end.text) == ("export", "\n") and (set_ := ASSIGNMENT.match(below.text)):
            message, fix = f"{set_[1]} is not exported: `export` ends the line above", "join them"
            yield Finding(
                "variable", "warning", set_[1], str(reading.script.at(below.line)), message, fix
            )


def _stuck_switches(reading: Reading) -> Iterator[Finding]:
    script = reading.script
    for name in (name for name, value in script.switches.items() if value in ("0", "1")):
        if test := re.search(rf'(?m)^[^#\n]*\[ -n "?\$\{{?{name}\b', script.text):
            origin = str(script.at(script.text.count("\n", 0, test.end()) + 1))
            message, fix = f"-n holds for 0 too, so {name}=0 turns nothing off", f"test (({name}))"
            yield Finding("variable", "warning", name, origin, message, fix)


def _wheel_elsewhere(reading: Reading) -> Iterator[Finding]:
    """The package that holds the wheel must look in the tree that builds it."""
    runs = reading.like.runs if reading.like else ()
    making = {r.name for r in runs if any(isinstance(a, WheelFolder) for a in r.actions)} - {""}
    for variant in reading.plan.variants:
        trees = {r.name: reading.runs[variant.name, r.name].interpreter.tree for r in variant.runs}
        for run, package in product(variant.runs, variant.packages):
            used = trees_of(reading.script, package.name, list(trees.values()))
            holds_it = run.name in making and package.split == run.check.requirements.split
            if holds_it and used and trees[run.name] not in used:
                message = f"{package.name} looks in {used[0].name}, which builds no wheel"
                calls = (c for c in reading.script.calls if c.phase == f"package_{package.name}")
                origin, fix = (
                    str(reading.script.at(next(calls).line)),
                    f"use {trees[run.name].name}",
                )
                yield Finding("folder", "error", package.name, origin, message, fix)
