"""debian/steps: the bash that debian/rules runs to build and to install."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import groupby

from pkggen.bash import writing
from pkggen.bash.writing import quote
from pkggen.plan.actions import Step
from pkggen.plan.output import Plan
from pkggen.plan.source import Source
from pkggen.plan.variant import Extra, Package, Run, Variant
from pkggen.targets.debian import layout
from pkggen.targets.debian.environment import pip_exports, restore_tunables, save_tunables
from pkggen.targets.debian.keys import OutputKeys, PackageKeys, RunKeys
from pkggen.targets.debian.names import distinct, is_independent
from pkggen.targets.shell import actions, steps
from pkggen.targets.shell.actions import Dialect
from pkggen.targets.shell.variables import Variables
from pkggen.targets.templating import render_template

_OWN = ("_option", "_check_python", "_make_venv", "_copy_tree", "_limit_bazel", "_stop_bazel")

# These are the same for every run and package. The template works out PYTHON and JOBS.
_SHARED = Variables(
    stage=None,
    version=None,
    python=None,
    jobs=None,
    destdir=None,
    prefix="/usr",
    libdir="/usr/lib/$DEB_HOST_MULTIARCH",
    licensedir=None,
    others={"COMPONENTS": "$work/components"},
)


@dataclass(frozen=True)
class Subshell:
    name: str  # of a run's function, or of the package that it fills
    lines: list[str]


def script(plan: Plan) -> str:
    own = _Part(plan, is_component=False)
    parts = [*(_Part(component, is_component=True) for component in plan.components), own]
    plans = [part.plan for part in parts]
    builds = list(_builds(parts))
    installs = [own.install(v, p) for v in plan.variants for p in v.packages if p.actions]
    functions = steps.definitions(plans, [*_OWN, *(build.name for build in builds)]).values()
    code = [*functions, *(line for subshell in builds + installs for line in subshell.lines)]
    # The output's own Bazel comes last, and so wins over a component's.
    bazels = [_locate(each.bazel) for each in plans if each.bazel]
    keys = plan.table(OutputKeys)
    shared = replace(_SHARED, libdir="/usr/lib") if is_independent(plan) else _SHARED
    values = {
        "work": layout.WORK,
        "unexported": [each.name.upper() for each in fields(Variables) if each.name != "others"],
        "variables": shared.assignments(code),
        "given": save_tunables(e for each in plans for run in each.runs for e in run.exports),
        "gcc": f"-{keys.gcc}" if keys.gcc else "",
        "jdk": keys.jdk,
        "python": keys.python,
        "pip": _pip(plan),
        "bazel": any(each.uses_bazel for each in plans),
        "pinned_bazel": bazels[-1] if bazels else "",
        "extras_folder": layout.extras_folder(plan) if layout.extras(plan) else "",
        "unpack_extras": [line for part in parts for line in part.unpack_extras()],
        "builds": builds,
        "installs": installs,
        "functions": functions,
    }
    return render_template("debian/steps.j2", values, plan.templates)


def _builds(parts: Sequence["_Part"]) -> Iterator[Subshell]:
    runs = [(part, v, run) for part in parts for v in part.plan.variants for run in v.runs]
    trees = distinct(_tree_name(part.plan, variant, run) for part, variant, run in runs)
    for (part, variant, run), tree in zip(runs, trees, strict=True):
        yield Subshell(f"_build_{writing.identifier(tree)}", part.build(variant, run, tree))


def _tree_name(plan: Plan, variant: Variant, run: Run) -> str:
    words = (plan.recipe, variant.name if variant.name != "default" else "", run.name)
    return "-".join(word for word in words if word)


def _locate(source: Source) -> str:
    return writing.under("extras", quote(layout.file_name(source)))


def _pip(plan: Plan) -> list[str]:
    requirements = [quote(requirement) for requirement in plan.table(OutputKeys).pip]
    if not requirements:
        return []
    exports = pip_exports(plan.variants)
    return [
        *restore_tunables(exports),
        *actions.script(exports, Dialect(_locate)),
        # A recipe's `env` may point $PYTHON out of the venv.
        *writing.command('"$work/venv/bin/python" -m pip install --', requirements),
    ]


@dataclass(frozen=True)
class _Part:
    """The output's own recipe, or one of its components."""

    plan: Plan
    is_component: bool

    def unpack_extras(self) -> Iterator[str]:
        for extra in self.plan.extras:
            if extra.source.is_tree:
                folder = self._path_of(extra)
                yield f"mkdir -p {folder}"
                yield layout.unpack(extra.source, _locate(extra.source), folder)

    def build(self, variant: Variant, run: Run, tree: str) -> list[str]:
        dialect = Dialect(_locate, self._unpack(tree))
        start = self._assignments(variant, run.steps, ['mkdir -p "$STAGE"'])
        kinds = groupby(run.preparation, type)
        limits = ["_limit_bazel", "trap _stop_bazel EXIT"] if run.bazel else []
        return writing.paragraphs(
            [*start, 'mkdir -p "$STAGE"', *restore_tunables(run.exports)],
            *(actions.script(group, dialect) for _, group in kinds),
            limits + actions.script(run.compilation, dialect),
            _tests(run, dialect),
        )

    def install(self, variant: Variant, package: Package) -> Subshell:
        lines = ['mkdir -p "$DESTDIR"', 'cd "$STAGE"']
        lines += actions.script(package.actions, Dialect(_locate))
        start = self._assignments(variant, package.install, lines, package)
        return Subshell(package.name, start + lines)

    def _unpack(self, tree: str) -> list[str]:
        folder, source = f'"$work/trees/{tree}"', self.plan.source
        fill = layout.unpack(source, _locate(source), ".") if self.is_component else "_copy_tree"
        return [f"mkdir -p {folder}", f"cd {folder}", fill]

    def _path_of(self, extra: Extra) -> str:
        if extra.source.is_tree:
            return f'"$work/sources/{self.plan.recipe}/{extra.folder.removeprefix("source_")}"'
        return _locate(extra.source)

    def _assignments(
        self,
        variant: Variant,
        called: Sequence[Step],
        lines: Sequence[str],
        package: Package | None = None,
    ) -> list[str]:
        """The variables that a subshell's lines and steps read, beside the shared ones."""
        stage = f"components/{self.plan.recipe}" if self.is_component else f"stage/{variant.name}"
        variables = Variables(
            stage=f"$work/{stage}",
            version=quote(str(self.plan.version)),
            python=None,
            jobs=None,
            destdir=_destdir(package) if package else None,
            prefix=None,
            libdir=None,
            licensedir=f"/usr/share/doc/{package.name}" if package else None,
            others={extra.variable: self._path_of(extra) for extra in variant.extras},
        )
        return variables.assignments([*lines, *(s.text for s in (*variant.helpers, *called))])


def _destdir(package: Package) -> str:
    """A package with an install list leaves its files for all the lists to pick from."""
    return "$top/debian/" + ("tmp" if package.table(PackageKeys).install else package.name)


def _tests(run: Run, dialect: Dialect) -> list[str]:
    lines = [*actions.script(run.tests, dialect), *_bazel_tests(run)]
    if not lines:
        return []
    wanted = '[[ " $DEB_BUILD_OPTIONS " != *" nocheck "* && -z $cross ]]'
    return [f"if {wanted}; then", *writing.indent(lines), "fi"]


def _bazel_tests(run: Run) -> list[str]:
    targets = run.table(RunKeys).bazel_tests
    if not targets:
        return []
    options = run.stated_bazel.options
    if options[-1:] != ["--"]:
        options.append("--")
    test = writing.command("bazel test", [quote(word) for word in (*options, *targets)])
    return [*test, "bazel shutdown"]
