"""The Trace of a Plan: the bash of its actions and its steps, followed like any PKGBUILD's."""

from collections.abc import Iterable
from dataclasses import replace

from pkggen.bash.calls import Call
from pkggen.bash.parser import parse
from pkggen.bash.script import Script
from pkggen.bash.shell import Shell
from pkggen.bash.tracer import TooInvolved, Tracer
from pkggen.bash.values import PKGDIR, SRCDIR, STAGE, is_known
from pkggen.bash.writing import quote
from pkggen.errors import PkggenError
from pkggen.plan.actions import Action, Bazel, Export, Step, Unpack
from pkggen.plan.origin import Origin, Origins, Stated
from pkggen.plan.output import Plan
from pkggen.plan.source import Archive, PatchFile, Source
from pkggen.plan.variant import Run, Variant
from pkggen.targets.shell.actions import Dialect, lines
from pkggen.targets.shell.steps import SHARING_THE_SHELL
from pkggen.targets.traits import traits_of
from pkggen.trace import usage
from pkggen.trace.actions import ActionScript, action_of, exports_seen_by
from pkggen.trace.model import Build, Input, Package, Timeline, Trace

# Each target has its own names for things in $srcdir, and a step may not count on them.
_TREE = "the tree"


def trace_of(plan: Plan) -> Trace:
    """For the plan's own machine, and without its components."""
    traits = traits_of(plan.target)
    timelines = []
    for variant in plan.variants:
        installing = _installing(plan, variant)
        for run in variant.runs:
            build = _build(plan, variant, run, installing)
            timelines.append(Timeline(build.calls, (build,)))
    return Trace(
        name=plan.output,
        version=plan.version,
        machine=plan.machine,
        target=plan.target,
        recipe=plan.recipe,
        inputs=_inputs(plan),
        main=plan.source,
        bazel=plan.bazel,
        timelines=tuple(timelines),
        lists_all_inputs=False,
        python=traits.python(plan),
        expects=tuple(traits.expects(plan)),
        more_configs=tuple(traits.more_configs(plan)),
    )


def _inputs(plan: Plan) -> tuple[Input, ...]:
    strip = plan.source.strip if isinstance(plan.source, Archive) else 0
    inputs = {plan.source.key: Input(plan.source, unpack_to=_TREE, strip=strip, is_main=True)}
    for patch in plan.patches:
        inputs.setdefault(patch.source.key, Input(patch.source))
    for extra in plan.extras:
        # A step may apply one that is a patch. Any other may be large, and no check reads it.
        is_wanted = isinstance(extra.source, PatchFile)
        inputs.setdefault(extra.source.key, Input(extra.source, is_wanted=is_wanted))
    return tuple(inputs.values())


def _build(plan: Plan, variant: Variant, run: Run, installing: list[Call]) -> Build:
    tracer = _tracer(plan, variant, f"{SRCDIR}/{_TREE}")
    _follow(tracer, "prepare", run.preparation)
    _follow(tracer, "build", run.compilation)
    compile = _compile(tracer.calls)
    seeing = compile or next(reversed(tracer.calls), None)
    exports = exports_seen_by(seeing, tracer.calls) if seeing else []
    _follow(tracer, "check", run.tests)
    traits = traits_of(plan.target)
    bazel_origin = variant.origins.of("bazel.version") or Origin(plan.source.origin, 0)
    stated = run.stated_bazel
    return Build(
        variant=variant.name,
        run=run.name,
        folder=_TREE,
        calls=(*tracer.calls, *installing),
        compile=compile,
        scripts=_scripts(variant, run),
        # What a step computes from a stated value is still judged by that value.
        exports=tuple(
            {export.name: export for export in (*exports, *_kept(run, exports))}.values()
        ),
        patches=run.patches,
        edits=run.edits,
        # Without targets it is no action, but its options are still judged.
        bazel=stated if stated.arguments else None,
        wheel=run.wheel,
        packages=_packages(plan, variant),
        makedepends=(*variant.makedepends, *traits.more_makedepends(plan)),
        checkdepends=variant.checkdepends,
        bazel_version=Stated(variant.bazel_version, bazel_origin)
        if variant.bazel_version
        else None,
        keys=run.check,
        waivers=variant.waivers,
        origins=Origins({**variant.origins.of_keys, **run.origins.of_keys}),
    )


def _compile(calls: list[Call]) -> Call | None:
    """The recipe's Bazel; or else one that a step runs, or the last command of the build."""
    building = [call for call in calls if call.phase == "build" and not call.depth]
    bazels = [call for call in building if usage.is_bazel_build(call)]
    stated = [call for call in bazels if action_of(call)]
    work = [call for call in building if not usage.only_reads(call)]
    return next(iter([*stated, *bazels, *work[-1:]]), None)


def _kept(run: Run, seen: list[Export]) -> list[Export]:
    """The stated variables that a step has not given another known value."""
    known = {export.name for export in seen if is_known(export.value)}
    return [export for export in run.exports if export.name not in known]


def _installing(plan: Plan, variant: Variant) -> list[Call]:
    calls = []
    for package in variant.packages:
        tracer = _tracer(plan, variant, STAGE)
        for name, value in (("DESTDIR", PKGDIR), ("pkgdir", PKGDIR), ("PREFIX", variant.prefix)):
            tracer.shell.set(name, [value])
        _follow(tracer, f"package_{package.name}", package.actions)
        calls += tracer.calls
    return calls


def _tracer(plan: Plan, variant: Variant, folder: str) -> Tracer:
    # A variable that nothing here sets may be one of the target's own.
    shell = Shell({"@": ()}, folders=(folder,), is_open=True)
    known = {"STAGE": STAGE, "VERSION": str(plan.version), "srcdir": SRCDIR}
    for extra in variant.extras:
        known[extra.variable] = _path(extra.source) + ("-unpacked" if extra.source.is_tree else "")
    for name, value in known.items():
        shell.set(name, [value])
    tracer = Tracer(shell)
    for helper in variant.helpers:
        _define(tracer, helper)
    return tracer


def _path(source: Source) -> str:
    return f"{SRCDIR}/{source.name}"


def _define(tracer: Tracer, step: Step) -> None:
    tracer.define(step.function, _script(step), in_subshell=step.phase not in SHARING_THE_SHELL)


def _follow(tracer: Tracer, phase: str, actions: Iterable[Action]) -> None:
    tracer.phase = phase
    for action in actions:
        if isinstance(action, Unpack):
            continue  # The main source is unpacked as an input.
        shell, count = tracer.shell.copy(), len(tracer.calls)
        tracer.steps = 0
        try:
            if isinstance(action, Step):
                _define(tracer, action)
            tracer.follow(parse(_bash_for(action)))
        except (TooInvolved, RecursionError):
            if not isinstance(action, Step):
                raise PkggenError(f"{_origin(action)}: the build has too many variables") from None
            # The step then counts as one program whose work is not known.
            tracer.shell, tracer.steps = shell, 0
            del tracer.calls[count:]
            tracer.follow(parse(Script(action.file, quote(f"./{action.file}"))))


def _bash_for(action: Action) -> ActionScript:
    # A tunable variable is taken at its default.
    plain = replace(action, help=None) if isinstance(action, Export) else action
    text = "\n".join(lines(plain, Dialect(locate=lambda source: quote(_path(source)))))
    origin = _origin(action)
    return ActionScript(origin.file, text, action, origin)


def _origin(action: Action) -> Origin:
    if isinstance(action, Bazel):
        return action.targets[0].origin
    return getattr(action, "origin", Origin("the recipe", 0))


def _script(step: Step) -> Script:
    return Script(f"bundled {step.file}" if step.is_bundled else step.file, step.text)


def _scripts(variant: Variant, run: Run) -> tuple[Script, ...]:
    steps = [*variant.helpers, *run.steps]
    scriptlets = []
    for package in variant.packages:
        steps += package.install
        if package.scriptlet:
            scriptlets.append(Script(package.scriptlet.name, package.scriptlet.content.decode()))
    return (*map(_script, steps), *scriptlets)


def _packages(plan: Plan, variant: Variant) -> tuple[Package, ...]:
    traits = traits_of(plan.target)
    more_depends, options = traits.more_depends, tuple(each.text for each in plan.options)
    return tuple(
        Package(
            name=package.name,
            split=package.split,
            needs=package.needs,
            depends=package.depends,
            optdepends=(*package.optdepends, *more_depends(plan, package)),
            provides=package.provides,
            patches=package.patches,
            origin=package.origins.of("depends"),
            backup=tuple(package.backup) if traits.goes_to_aur else None,
            options=options if traits.goes_to_aur else None,
        )
        for package in variant.packages
    )
