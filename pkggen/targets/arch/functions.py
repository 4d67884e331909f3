"""The PKGBUILD's prepare() and build(), and the functions that they call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from pkggen.plan.output import Plan, Run, Variant
from pkggen.plan.source import Source
from pkggen.shell import bash
from pkggen.shell.bash import quote
from pkggen.targets import steps


def switch(variant: str) -> str:
    return f"_build_{bash.identifier(variant)}"


@dataclass(frozen=True)
class Tunable:
    """A variable of the build whose default stands at the top of the PKGBUILD."""

    name: str
    default: str
    help: str

    @property
    def variable(self) -> str:
        return f"_default_{self.name.lower()}"


def tunables(plan: Plan) -> list[Tunable]:
    """Those that have the same default in every run that sets them."""
    every = [run.scope.keys for variant in plan.variants for run in variant.runs]
    found = []
    for name, text in {name: text for keys in every for name, text in keys.tunable.items()}.items():
        defaults = {keys.env[name] for keys in every if name in keys.env}
        if len(defaults) == 1:
            found.append(Tunable(name, defaults.pop(), text))
    return found


def tree_name(plan: Plan, variant: Variant, run: Run) -> str:
    """The folder under $srcdir that a run builds in."""
    parts = (plan.recipe, "build" if variant.name == "default" else variant.name, run.name)
    name = "-".join(filter(None, parts))
    # makepkg checks a git source out in $srcdir, under the source's name.
    return f"{name}-tree" if any(source.name == name for source in plan.sources) else name


def stage_name(variant: str) -> str:
    """The folder under $srcdir that holds what a variant's build made."""
    return f"stage-{variant}"


@dataclass(frozen=True)
class Functions:
    plan: Plan
    versions: Mapping[str, str]  # the variables that hold the version

    def word(self, source: Source, text: str) -> str:
        """A source's name or entry, written so that it follows the version where it should."""
        follows = source.url and source.kind != "patch"
        return bash.expand(text, self.versions) if follows else quote(text)

    def locate(self, source: Source) -> str:
        if source.kind == "checkout":
            folder = quote(source.folder)
            return folder if source.folder.startswith("/") else bash.under("startdir", folder)
        return bash.under("srcdir", self.word(source, source.name))

    def around(self, packages: Sequence[str]) -> list[str]:
        """Every function: makepkg's own first, then what they call."""
        compiles = {
            self._compile_name(variant, run): self._compile(variant, run)
            for variant, run in self._runs
        }
        helpers = [self._prepare_tree(), *compiles.values()]
        taken = ["_select", "_prepare_tree", *compiles]
        definitions = steps.definitions(self.plan, taken).values()
        select = self._select([*packages, *helpers, *definitions])
        return [self._prepare(), self._build(), *packages, select, *helpers, *definitions]

    @cached_property
    def _runs(self) -> list[tuple[Variant, Run]]:
        return [(variant, run) for variant in self.plan.variants for run in variant.runs]

    @cached_property
    def _shared_actions(self) -> list[list[str]]:
        """The patches and edits that every tree starts with."""
        each = zip(*(self._actions(run) for _, run in self._runs), strict=False)
        return [same[0] for same in takewhile(lambda s: s.count(s[0]) == len(s), each)]

    @cached_property
    def _shared_env(self) -> dict[str, str]:
        return steps.shared_env(run for _, run in self._runs)

    def _exports(self, env: Mapping[str, str]) -> list[str]:
        tunable = {name for _, run in self._runs for name in run.scope.keys.tunable}
        at_top = {tunable.name: f"${tunable.variable}" for tunable in tunables(self.plan)}
        return [
            steps.export(name, at_top.get(name, quote(value)), name in tunable)
            for name, value in env.items()
        ]

    def _actions(self, run: Run) -> list[list[str]]:
        unpin = ["# Use the Bazel on PATH, whichever upstream names.", "rm -f .bazelversion"]
        return steps.prepare_actions(run, self.locate) + [unpin] * steps.uses_bazel(self.plan)

    def _if_wanted(self, variant: Variant, lines: list[str]) -> list[str]:
        if len(self.plan.variants) == 1:
            return lines
        return [f"if (({switch(variant.name)})); then", *bash.indent(lines), "fi"]

    def _prepare(self) -> str:
        plan, skip = self.plan, len(self._shared_actions)
        start = []
        if plan.bazel:
            start += [f'install -Dm755 {self.locate(plan.bazel)} "$srcdir/bin/bazel"']
        for variable, source in plan.extras.items():
            if source.kind == "archive":
                folder = self._extra(variable, source)
                start += [f"rm -rf {folder}", f"mkdir {folder}"]
                start += [f"{self._unpack(source)} -C {folder}"]
        trees = []
        for variant in plan.variants:
            lines = [f"_select {variant.name}"] * any(run.prepare for run in variant.runs)
            for run in variant.runs:
                lines += [f"_prepare_tree {tree_name(plan, variant, run)}"]
                lines += [line for action in self._actions(run)[skip:] for line in action]
            trees += self._if_wanted(variant, lines)
        return bash.function("prepare", bash.paragraphs(start, trees))

    def _unpack(self, source: Source) -> str:
        if source.kind == "git":
            return f"cp -a {self.locate(source)}/. ."
        if source.kind == "checkout":
            # What is committed: the checkout itself holds this very folder.
            return f"git -C {self.locate(source)} archive HEAD | bsdtar -xf -"
        strip = f" --strip-components {source.strip}" if source.strip else ""
        return f"bsdtar -xf {self.locate(source)}{strip}"

    def _prepare_tree(self) -> str:
        fresh = ['cd "$srcdir"', 'rm -rf "$1"', 'mkdir "$1"', 'cd "$1"']
        fresh += [self._unpack(self.plan.source)]
        return bash.function(
            "_prepare_tree",
            bash.paragraphs(fresh, *self._shared_actions),
            "Make the tree $1 anew and enter it, so that prepare() is safe to repeat.",
        )

    def _build(self) -> str:
        # Exported here and not in prepare(): AUR helpers run the two in separate makepkgs.
        env = ['export PATH="$srcdir/bin:$PATH"'] * bool(self.plan.bazel)
        env += self._exports(self._shared_env)
        builds = []
        for variant in self.plan.variants:
            lines = [f"_select {variant.name}", 'rm -rf "$STAGE"', 'mkdir "$STAGE"']
            # In a subshell, so that no run sees another's environment.
            lines += [f"({self._compile_name(variant, run)})" for run in variant.runs]
            builds += self._if_wanted(variant, lines)
        return bash.function("build", bash.paragraphs(env, builds))

    def _compile_name(self, variant: Variant, run: Run) -> str:
        parts = ("_compile", "tree" if variant.name == "default" else variant.name, run.name)
        return bash.identifier("_".join(part for part in parts if part))

    def _compile(self, variant: Variant, run: Run) -> str:
        shared = self._shared_env
        env = {key: value for key, value in run.scope.keys.env.items() if key not in shared}
        enter = f'cd "$srcdir/{tree_name(self.plan, variant, run)}"'
        body = [enter, *self._exports(env), *steps.build_lines(run)]
        return bash.function(self._compile_name(variant, run), body)

    def _extra(self, variable: str, source: Source) -> str:
        return f'"$srcdir/{variable.lower()}"' if source.kind == "archive" else self.locate(source)

    def _select(self, code: Sequence[str]) -> str:
        variables = {
            "VERSION": "$_pkgver" if "_pkgver" in self.versions else "$pkgver",
            "PYTHON": "${PYTHON:-/usr/bin/python}",
            "JOBS": "${JOBS:-$(nproc)}",
            "DESTDIR": "$pkgdir",
            "PREFIX": "/usr",
            "LIBDIR": "/usr/lib",
            "LICENSEDIR": "/usr/share/licenses/$pkgname",
            **{name: self._extra(name, source) for name, source in self.plan.extras.items()},
        }
        lines = [f"STAGE=$srcdir/{stage_name('$1')}", *steps.mentioned(variables, code)]
        about = "Set what the steps below read, for the variant $1."
        return bash.function("_select", lines, about)
