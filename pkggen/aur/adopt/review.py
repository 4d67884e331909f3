"""Comparing a clone with what pkggen makes of it, for what the maintainer should look at.

The comparison is that of `diff`, so a statement that adoption has failed to keep is named.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from pkggen.aur.adopt.relations import compare_relations
from pkggen.aur.adopt.report import Report
from pkggen.bash.calls import Call, joined
from pkggen.bash.tokens import one_line
from pkggen.pkgbuild.diff import Difference, differences, substitution_in
from pkggen.pkgbuild.diff.wording import sentence
from pkggen.pkgbuild.fields import is_field
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.pkgbuild.stale import stale
from pkggen.plan.actions import WheelScript
from pkggen.trace import usage

_OF_THE_COMPILE = ("patches", "edits", "environment", "bazel", "commands")
# The recipe stages what was built, unpacks what makepkg did, makes a folder for what it copies,
# and stops Bazel's server.
_OF_THE_RECIPE = re.compile(
    r'\bSTAGE\b|bsdtar -xf .* -C "\$srcdir"$|^mkdir -p \S+$|^bazel shutdown$'
)


def of_the_compile(clone: Reading, ours: Reading, report: Report) -> None:
    """There is nothing to decide here, unless something could not be copied."""
    had_a_wheel = any(build.wheel for build in clone.trace.builds)
    printing = _only_printing(clone)
    for each in differences(clone, ours):
        text = each.new or each.old or ""
        if not _is_of_the_compile(each, clone) or _is_said_elsewhere(each, clone):
            continue
        if each.topic == "bazel" and each.old is None and text.startswith("//"):
            report.differs.append(f"Bazel also builds {text}, which the install steps need")
        elif _runs_the_wheel_script(each, ours):
            if not had_a_wheel:
                report.differs.append(
                    f"the build also runs {text}, for the wheel that the install steps need"
                )
        elif each.new is None and each.lines in printing:
            report.differs.append(f"{text} is left out, since it only prints")
        elif not _is_the_recipes_way(each, clone, ours):
            report.to_decide.append(sentence(each))


def _is_of_the_compile(difference: Difference, clone: Reading) -> bool:
    variants = {name.partition("/")[0] for name in difference.variants}
    if variants and variants.isdisjoint(build.variant for build in clone.trace.builds):
        return False  # The report names the packages that the recipe adds.
    if difference.topic == "metadata":  # a variable of makepkg's, like DLAGENTS
        return difference.old is not None and not is_field(difference.subject)
    return difference.topic in _OF_THE_COMPILE


def _is_said_elsewhere(difference: Difference, clone: Reading) -> bool:
    if difference.topic == "patches":  # A new address is.
        unpinned = [p.label for p in clone.trace.patches if p.source.url and not p.source.pin]
        return difference.subject.startswith(tuple(name.rpartition(".")[0] for name in unpinned))
    is_idle = difference.lines in [(call.line, None) for call in _idle(clone)]
    return is_idle or bool(re.match(r"(function )?(pkgver|verify)\b", difference.old or ""))


def _runs_the_wheel_script(difference: Difference, ours: Reading) -> bool:
    """The recipe has it write to another folder."""
    wheels = [build.wheel for build in ours.trace.builds if isinstance(build.wheel, WheelScript)]
    text = difference.new or difference.old or ""
    return difference.topic == "commands" and any(wheel.script in text for wheel in wheels)


def _only_printing(clone: Reading) -> set[tuple[int, None]]:
    """The lines of the commands that the build has no need of, as a difference has them."""
    printing, needed = set(), set()
    for pipe in usage.pipes(clone.pkgbuild.calls):
        if usage.is_quiet(pipe):
            printing.add((pipe[0].line, None))
        else:
            needed.add((pipe[0].line, None))
    return printing - needed


def _is_the_recipes_way(difference: Difference, clone: Reading, ours: Reading) -> bool:
    if difference.topic == "environment":
        # A variable that was exported at the top of the file now is in build().
        return difference.new is None and all(
            difference.subject in build.env for build in ours.trace.builds
        )
    text = difference.new or difference.old or ""
    if difference.old is None and _OF_THE_RECIPE.search(text):
        return True
    # A variable is computed in each tree, and no longer once for them all.
    command = substitution_in(text)
    return bool(command) and command in _substitutions(clone) and command in _substitutions(ours)


def _substitutions(reading: Reading) -> str:
    return "\n".join(joined(pipe) for pipe in usage.pipes(reading.pkgbuild.calls) if pipe[0].depth)


def of_the_packages(clone: Reading, srcinfo: SrcInfo, ours: Reading) -> Iterator[str]:
    before, after = clone.pkgbuild.info, ours.pkgbuild.info
    if added := [name for name in after.packages if name not in before.packages]:
        yield f"the recipe adds packages: {', '.join(added)}"
    yield from compare_relations(before, after, clone.pkgbuild.machine)
    for key in ("pkgver", "pkgdesc", "url", "license", "arch"):
        old, new = " ".join(before.all(key)), " ".join(after.all(key))
        if old.rstrip("/") != new.rstrip("/"):
            yield f'{key} is "{new}", and was "{old}"'
    yield from _of_the_switches(clone.pkgbuild.switches, list(ours.pkgbuild.switches))
    keys = dict.fromkeys(each.key for each in stale(clone.pkgbuild, srcinfo))
    if keys and clone.pkgbuild.text.strip():
        yield f".SRCINFO was stale in {', '.join(keys)}; the PKGBUILD was followed"


def _of_the_switches(theirs: Mapping[str, str], ours: Sequence[str]) -> Iterator[str]:
    gone = [f"{name}={value}" for name, value in theirs.items() if name not in ours]
    if not gone:
        return
    text = f"the switches were read as {' and '.join(gone)}, and are gone"
    yield f"{text}; variants now have {' and '.join(ours)}" if ours else text


def losses(clone: Reading, ours: Reading) -> Iterator[str]:
    pkgbuild = clone.pkgbuild
    if gone := [name for name in pkgbuild.info.packages if name not in ours.packages]:
        yield f"packages that the recipe does not have: {', '.join(gone)}"
    kept = {source.key for source in ours.sources.values()}
    for source in clone.extras:
        if source.key in kept:
            continue
        if pkgbuild.text.strip():
            yield f"{source.name} is in `source`, but no command that was kept uses it"
        elif not any(source.name.rpartition(".")[0] in name for name in ours.sources):
            yield f"{source.name} is left out, as no PKGBUILD says how it is used"
    for name in ("pkgver", "verify"):
        if name in pkgbuild.functions:
            yield f"line {pkgbuild.functions[name].line}: the function {name}() is left out"
    for call in _idle(clone):
        text = one_line(call.block.statement.text)
        yield f"line {call.line}: {text} (it changes a tree that nothing builds)"


def _idle(clone: Reading) -> list[Call]:
    return [pipe[0] for pipe in clone.trees.idle if not usage.is_quiet(pipe)]
