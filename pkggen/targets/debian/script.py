"""debian/steps: the bash that debian/rules runs to build and to install."""

from collections.abc import Sequence
from dataclasses import dataclass

from pkggen.plan.output import Package, Plan, Run, Variant
from pkggen.plan.source import Source
from pkggen.shell import bash
from pkggen.shell.bash import quote
from pkggen.targets import steps
from pkggen.targets.debian import layout
from pkggen.targets.machinery import step_functions
from pkggen.targets.templating import fill_template

_OWN = ("_option", "_check_python", "_make_venv", "_copy_tree", "_limit_bazel", "_stop_bazel")


def script(plan: Plan) -> str:
    parts = [_Part(plan, component) for component in (*plan.components, plan)]
    builds = {name: text for part in parts for name, text in part.builds().items()}
    installs = [
        line for variant in plan.variants for line in parts[-1].install(variant, variant.packages)
    ]
    definitions = step_functions((part.plan for part in parts), [*_OWN, *builds]).values()
    keys = plan.variants[0].scope.keys
    code = [*builds.values(), *installs, *definitions]
    variables = {
        "PREFIX": "/usr",
        "LIBDIR": "/usr/lib/$DEB_HOST_MULTIARCH",
        "COMPONENTS": "$work/components",
    }
    bazels = [part.locate(part.plan.bazel) for part in parts if part.plan.bazel]
    return fill_template(
        "debian/steps.j2",
        work=layout.WORK,
        variables=steps.mentioned(variables, code),
        gcc=f"-{keys.debian.gcc}" * bool(keys.debian.gcc),
        jdk=keys.debian.jdk,
        python=keys.debian.python,
        pip=_pip(plan),
        bazel=any(steps.uses_bazel(part.plan) for part in parts),
        pinned_bazel=bazels[-1] if bazels else "",
        extras_folder=layout.extras_folder(plan) if layout.extras(plan) else "",
        build=bash.indent([line for part in parts for line in part.unpack_extras()] + [*builds]),
        install=bash.indent(installs or [":"]),
        functions=[*builds.values(), *definitions],
    )


def _pip(plan: Plan) -> list[str]:
    keys = plan.variants[0].scope.keys
    if not keys.debian.pip:
        return []
    install = bash.command('"$PYTHON" -m pip install --', [*map(quote, keys.debian.pip)])
    return bash.indent([*steps.exports(keys.env), *install])


@dataclass(frozen=True)
class _Part:
    """The output's own recipe, or one of its components."""

    whole: Plan
    plan: Plan

    def locate(self, source: Source) -> str:
        return bash.under("extras", quote(layout.file_name(source)))

    def unpack_extras(self) -> list[str]:
        lines = []
        for variable, source in self.plan.extras.items():
            if source.kind in ("archive", "git"):
                folder = self._extra(variable, source)
                lines += [f"mkdir -p {folder}", layout.unpack(source, self.locate(source), folder)]
        return lines

    def builds(self) -> dict[str, str]:
        """A function for each run, by its name."""
        found = {}
        for variant in self.plan.variants:
            for run in variant.runs:
                parts = (self.plan.recipe, variant.name != "default" and variant.name, run.name)
                tree = "-".join(part for part in parts if part)
                name = f"_build_{bash.identifier(tree)}"
                found[name] = _subshell(f"{name}() ", self._build(variant, run, tree))
        return found

    def install(self, variant: Variant, packages: Sequence[Package]) -> list[str]:
        lines = []
        for package in packages:
            if commands := steps.install_lines(package, self.locate):
                # A package with an install list leaves its files for all the lists to pick from.
                folder = "tmp" if package.scope.keys.debian.install else package.name
                variables = {
                    "DESTDIR": f"$top/debian/{folder}",
                    "LICENSEDIR": f"/usr/share/doc/{package.name}",
                }
                code = [*commands, *(step.text for step in variant.helpers + package.install)]
                start = self._variables(variant, code) + steps.mentioned(variables, code)
                start += [f'mkdir -p "$top/debian/{folder}"', 'cd "$STAGE"']
                lines += [f"# {package.name}", *_subshell("", start + commands).split("\n")]
        return lines

    def _extra(self, variable: str, source: Source) -> str:
        if source.kind in ("archive", "git"):
            return f'"$work/sources/{self.plan.recipe}/{variable.removeprefix("SOURCE_").lower()}"'
        return self.locate(source)

    def _variables(self, variant: Variant, code: Sequence[str]) -> list[str]:
        own = self.plan is self.whole
        stage = f"stage/{variant.name}" if own else f"components/{self.plan.recipe}"
        variables = {
            "VERSION": quote(str(self.plan.version)),
            **{name: self._extra(name, source) for name, source in self.plan.extras.items()},
        }
        return [f"STAGE=$work/{stage}", *steps.mentioned(variables, code)]

    def _build(self, variant: Variant, run: Run, tree: str) -> list[str]:
        fresh = [f'mkdir -p "$STAGE" "$work/trees/{tree}"', f'cd "$work/trees/{tree}"']
        source = self.plan.source
        own = self.plan is self.whole
        fresh += ["_copy_tree" if own else layout.unpack(source, self.locate(source), ".")]
        bazel = bool(run.scope.keys.bazel.targets)
        code = [step.text for step in variant.helpers + run.prepare + run.configure + run.build]
        return bash.paragraphs(
            self._variables(variant, code) + fresh,
            steps.exports(run.scope.keys.env, run.scope.keys.tunable),
            [line for action in steps.prepare_actions(run, self.locate) for line in action],
            ["_limit_bazel", "trap _stop_bazel EXIT"] * bazel + steps.build_lines(run),
            _tests(run),
        )


def _tests(run: Run) -> list[str]:
    targets = run.scope.keys.debian.bazel_tests
    if not targets:
        return []
    words = steps.bazel_flags(run)
    words += ["--"] * (words[-1:] != ["--"]) + list(targets)
    return [
        'if [[ " $DEB_BUILD_OPTIONS " != *" nocheck "* && -z $cross ]]; then',
        *bash.indent([*bash.command("bazel test", [*map(quote, words)]), "bazel shutdown"]),
        "fi",
    ]


def _subshell(start: str, lines: Sequence[str]) -> str:
    return "\n".join([f"{start}(", *bash.indent(lines), ")"])
