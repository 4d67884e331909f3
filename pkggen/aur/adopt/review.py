"""Comparing a clone with what pkggen makes of it, for what the maintainer should look at."""

import re
from collections.abc import Iterator

from pkggen.aur.adopt.overrides import wheel_script
from pkggen.aur.adopt.relations import compare_relations
from pkggen.pkgbuild.diff import Difference, differences
from pkggen.pkgbuild.diff.wording import sentence
from pkggen.pkgbuild.people import one_line
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.pkgbuild.stale import stale

_OF_THE_COMPILE = ("patches", "edits", "environment", "bazel", "commands")


def in_the_compile(clone: Reading, ours: Reading) -> Iterator[str]:
    """There is nothing to say here but the added targets, unless something could not be carried."""
    wheel = wheel_script([action for run in ours.plan.runs for action in run.actions])
    for each in differences(clone, ours):
        if each.topic == "bazel" and each.old is None and (each.new or "").startswith("//"):
            yield f"Bazel also builds {each.new}, which the install steps need"
        elif each.old is None and wheel and (each.new or "").startswith(wheel.script):
            yield f"the build also runs {each.new}, for the wheel that the install steps need"
        elif each.topic in _OF_THE_COMPILE and not _is_the_recipes_part(each, clone):
            yield sentence(each)


def _is_the_recipes_part(difference: Difference, clone: Reading) -> bool:
    """It stages what was built, and unpacks what makepkg did. A new address is told elsewhere."""
    if difference.topic == "patches":
        unpinned = (p.label for p in clone.plan.patches if p.source.url and not p.source.pin)
        return difference.subject.startswith(tuple(name.rpartition(".")[0] for name in unpinned))
    is_staging = re.search(r'\$STAGE|^bsdtar -xf .* -C "\$srcdir"$', difference.new or "")
    return difference.topic == "commands" and difference.old is None and bool(is_staging)


def in_the_packages(clone: Reading, srcinfo: SrcInfo, ours: Reading) -> Iterator[str]:
    before, after = clone.script.info, ours.script.info
    if added := [name for name in after.packages if name not in before.packages]:
        yield f"the recipe adds packages: {', '.join(added)}"
    yield from compare_relations(before, after, clone.script.machine)
    for key in ("pkgver", "pkgdesc", "url", "license", "arch"):
        old, new = (" ".join(info.all(key)) for info in (before, after))
        if old.rstrip("/") != new.rstrip("/"):
            yield f'{key} is "{new}", and was "{old}"'
    if gone := {k: v for k, v in clone.script.switches.items() if k not in ours.script.switches}:
        settings = " and ".join(f"{name}={value}" for name, value in gone.items())
        names = " and ".join(ours.script.switches)
        text = f"the switches were read as {settings}, and are gone"
        yield f"{text}; variants now have {names}" if names else text
    keys = dict.fromkeys(each.key for each in stale(clone.script, srcinfo))
    if keys and clone.script.text.strip():
        yield f".SRCINFO was stale in {', '.join(keys)}; the PKGBUILD was followed"


def losses(clone: Reading, ours: Reading) -> Iterator[str]:
    before = clone.script.info
    if gone := [name for name in before.packages if name not in ours.packages]:
        yield f"packages that the recipe does not have: {', '.join(gone)}"
    kept = {source.key for source in ours.sources.values()}
    for source in (extra.source for extra in clone.plan.extras if extra.source.key not in kept):
        if clone.script.text.strip():
            yield f"{source.name} is in `source`, but no command that was carried over uses it"
        elif not any(source.name.rpartition(".")[0] in name for name in ours.sources):
            yield f"{source.name}, as no PKGBUILD says how it is used"
    for name in ("pkgver", "verify"):
        if name in clone.script.functions:
            yield f"line {clone.script.functions[name].line}: the function {name}()"
    for call in (pipe[0] for pipe in clone.idle):
        text = one_line(call.block.statement.text)
        yield f"line {call.line}: {text} (it changes a tree that nothing builds)"
