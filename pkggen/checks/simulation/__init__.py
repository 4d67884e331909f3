"""Going through a Trace's commands in their order, on a model of $srcdir. Nothing of them runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pkggen.bash.calls import Call
from pkggen.bash.values import PKGDIR, is_known, shown
from pkggen.checks.advice import Advice
from pkggen.checks.finding import Finding, unchecked
from pkggen.checks.inputs import Obtained
from pkggen.checks.report import Result
from pkggen.checks.simulation import effects, patching, seds
from pkggen.checks.simulation.attempt import Attempt, NotTried
from pkggen.checks.simulation.seds import Matched
from pkggen.checks.simulation.srcdir import ALREADY_SAID, NOT_HAD, Srcdir, TooMuch, inside
from pkggen.checks.simulation.unpacking import unpacked
from pkggen.checks.tree import Tree
from pkggen.errors import PkggenError
from pkggen.trace import arguments, usage
from pkggen.trace.actions import action_of, edit_of
from pkggen.trace.model import Build, Timeline, Trace
from pkggen.trace.usage import Pipe


@dataclass
class Simulation:
    results: list[Result] = field(default_factory=list)
    # $srcdir as each compile finds it, and under None as the build leaves it.
    states: dict[Call | None, Srcdir] = field(default_factory=dict)

    def tree_of(self, build: Build) -> Tree | None:
        srcdir = self.states.get(build.compile) or self.states.get(None)
        return srcdir.tree_at(build.folder) if srcdir and build.folder else None


def simulate(
    trace: Trace, timeline: Timeline, obtained: Sequence[Obtained], advice: Advice
) -> Simulation:
    simulation = Simulation()
    compiles = {build.compile for build in timeline.builds}
    missing = {each.input.source.name for each in obtained if each.input.source.is_missing}
    found: list[Result | Matched] = []
    untried = "no command was tried"
    try:
        srcdir = unpacked(trace, obtained)
        for pipe in usage.pipes(timeline.calls):
            call = pipe[-1]
            if call.phase.startswith("package_"):
                simulation.states.setdefault(None, srcdir.snapshot())
            if pipe[0] in compiles:
                simulation.states[pipe[0]] = srcdir.snapshot()
            if all(usage.only_reads(each) and not each.written for each in pipe):
                found += _entering(Attempt(call, srcdir, advice, str(trace.version)))
                continue
            untried = f"{call.origin} and what follows it were not tried"
            found += _one(Attempt(call, srcdir, advice, str(trace.version)), pipe, missing)
            srcdir.require_room()
        simulation.states.setdefault(None, srcdir)
    except TooMuch as why:
        found.append(unchecked(f"{untried}, since {why}", "folder"))
    except RecursionError:
        found.append(unchecked(f"{untried}, since the folders nest too deeply", "folder"))
    simulation.results = _less_what_was_taken_back(found)
    return simulation


def _less_what_was_taken_back(found: Sequence[Result | Matched]) -> list[Result]:
    matched = {each for each in found if isinstance(each, Matched)}
    results: list[Result] = []
    for each in dict.fromkeys(found):
        is_taken_back = isinstance(each, Finding) and Matched(each.origin, each.fix) in matched
        if not (isinstance(each, Matched) or is_taken_back):
            results.append(each)
    return results


def _entering(attempt: Attempt) -> Iterator[Finding]:
    call = attempt.call
    if call.argv[0] in ("cd", "pushd") and len(call.argv) == 2 and call.argv[1] != "-":
        yield from attempt.missing(call.path(call.argv[1]))


def _one(attempt: Attempt, pipe: Pipe, missing: set[str]) -> list[Result | Matched]:
    """Whatever is not modelled, or cannot be tried, leaves unknown what it may have changed."""
    call = attempt.call
    found: list[Result | Matched] = []
    try:
        for each in _try(attempt, pipe, missing):
            found.append(each)
    except (NotTried, PkggenError) as why:
        # A source that was not had has been named already, and pkggen's own steps are tested.
        is_ours = call.origin.is_bundled and not action_of(call)
        if str(why) not in (NOT_HAD, ALREADY_SAID) and not is_ours:
            what = "the edit" if edit_of(call) else shown(call.program)
            message = f"{call.origin}: {what} was not tried, since {why}"
            found.append(unchecked(message, _check_of(call)))
        _forget_after(attempt, pipe)
    return found


def _forget_after(attempt: Attempt, pipe: Pipe) -> None:
    call, srcdir = attempt.call, attempt.srcdir
    edit, sed = edit_of(call), arguments.sed(call)
    names = [edit.file] if edit else sed.files if sed else ()
    unknowns = [srcdir.unknown_at(inside(call.path(name)) or "") for name in names]
    # An edit that found nothing in a file that is unknown already leaves it no less known.
    if not (unknowns and all(unknowns) and is_known(*call.argv)):
        effects.forget(srcdir, pipe)


def _check_of(call: Call) -> str:
    if usage.is_patching(call):
        return "patch"
    if edit_of(call) or arguments.sed(call):
        return "edit"
    return "folder"


def _try(attempt: Attempt, pipe: Pipe, missing: set[str]) -> Iterator[Result | Matched]:
    call = attempt.call
    if usage.is_patching(call):
        if not (use := arguments.patching(pipe)):
            raise NotTried("its arguments were not understood")
        for file in use.files:
            attempt.srcdir.require_room()
            yield from patching.check(attempt, use, file, missing)
    elif edit := edit_of(call):
        yield from seds.check_edit(attempt, edit)
    elif len(pipe) == 1 and (sed := arguments.sed(call)):
        if all(call.path(name).startswith(PKGDIR) for name in sed.files):
            raise NotTried("only a build makes its files")
        yield from seds.check_sed(attempt, sed)
        if call.conditions:
            effects.forget(attempt.srcdir, pipe)
    else:
        yield from _other(attempt, pipe)


def _other(attempt: Attempt, pipe: Pipe) -> Iterator[Finding]:
    call = attempt.call
    copy = arguments.transfer(call)
    if copy and call.program in ("cp", "mv", "install"):
        for name in copy.sources:
            yield from attempt.missing(call.path(name))
    if effects.apply(attempt.srcdir, pipe):
        return
    if call.phase == "prepare" and any(map(arguments.is_unknown_program, pipe)):
        raise NotTried("pkggen does not know what it does to files")
    effects.forget(attempt.srcdir, pipe)
