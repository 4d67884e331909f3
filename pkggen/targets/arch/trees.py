"""What prepare() and build() do in each tree. What several trees share is written once."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, filterfalse
from typing import NamedTuple

from pkggen.bash import writing
from pkggen.bash.branching import branched, merged
from pkggen.bash.writing import quote
from pkggen.plan.actions import Action, Bazel, Export, Step, Unpack
from pkggen.plan.output import Plan
from pkggen.plan.source import Archive
from pkggen.plan.variant import Run
from pkggen.targets.arch.places import Places, stage_name
from pkggen.targets.shell import actions
from pkggen.targets.shell.actions import Dialect
from pkggen.targets.shell.helpers import called


class Tree(NamedTuple):
    variant: str
    run: str
    machine: str


_VARIABLES = {"variant": "$_variant", "run": "$_run", "machine": "$CARCH"}


@dataclass(frozen=True)
class Tunable:
    """A variable of the build whose default stands at the top of the PKGBUILD."""

    name: str
    comment: list[str]
    variable: str
    default: str


def tunables(plan: Plan) -> dict[str, Tunable]:
    """Those that have the same default in every run that sets them."""
    exports = [export for run in plan.runs for export in run.exports]
    helps = {export.name: export.help for export in exports if export.is_tunable}
    lower = writing.identifiers(helps, str.lower)
    found = {}
    for name, text in helps.items():
        default, *others = {export.value for export in exports if export.name == name}
        if not others:
            comment = writing.comment(f"{text}\n{name} in the environment overrides this.")
            found[name] = Tunable(name, comment, f"_default_{lower[name]}", quote(default))
    return found


def per_tree(
    trees: Sequence[Tree],
    actions_of: Callable[[Tree], Iterable[Action]],
    dialect_of: Callable[[Tree], Dialect],
) -> list[str]:
    """The lines of every tree's actions, under a condition where only some trees have them."""
    blocks = {
        tree: [tuple(actions.lines(action, dialect_of(tree))) for action in actions_of(tree)]
        for tree in trees
    }
    return branched(
        blocks,
        lambda some: condition(some, trees),
        lambda stretch: [line for block in stretch for line in block],
    )


def condition(some: frozenset[Tree], trees: Sequence[Tree]) -> str:
    """A test of as few of the variant, the run and the machine as tell these from the rest."""
    for count in range(1, len(_VARIABLES) + 1):
        for fields in combinations(_VARIABLES, count):
            names = {tree: "/".join(getattr(tree, field) for field in fields) for tree in trees}
            chosen = [names[tree] for tree in trees if tree in some]
            if not any(names[tree] in chosen for tree in trees if tree not in some):
                return _is_one_of("/".join(_VARIABLES[field] for field in fields), chosen)
    raise AssertionError("all three tell any two trees apart")


def _is_one_of(subject: str, names: Sequence[str]) -> str:
    first, *others = map(quote, dict.fromkeys(names))
    pattern = f"@({'|'.join([first, *others])})" if others else first
    return f"[[ {subject} == {pattern} ]]"


@dataclass(frozen=True)
class Trees:
    places: Places

    @property
    def plan(self) -> Plan:
        return self.places.plan

    @cached_property
    def runs(self) -> Mapping[Tree, Run]:
        return {
            Tree(variant.name, run.name, plan.machine): run
            for plan in self.plan.per_machine
            for variant in plan.variants
            for run in variant.runs
        }

    def by_machine(self, lines_of: Callable[[Plan], Sequence[str]]) -> list[str]:
        """Each machine's lines, under a condition where only some have them."""
        lines = {Tree("", "", plan.machine): lines_of(plan) for plan in self.plan.per_machine}
        return branched(lines, lambda some: condition(some, list(lines)), list)

    @cached_property
    def parameters(self) -> list[str]:
        """What tells one tree from another, and so has to be passed to the trees' functions."""
        names = ["variant"] if len(self.plan.variants) > 1 else []
        return [*names, "run"] if any(tree.run for tree in self.runs) else names

    def arguments(self, variant: str) -> list[list[str]]:
        """The words that name each of a variant's trees."""
        trees = (t for t in self.runs if (t.variant, t.machine) == (variant, self.plan.machine))
        return [[quote(getattr(tree, name)) for name in self.parameters] for tree in trees]

    @property
    def variant(self) -> str:
        """The variant's name, or the variable that holds it."""
        first, *others = self.plan.variants
        return "$_variant" if others else first.name

    @property
    def folder(self) -> str:
        parts = [self.plan.recipe, "build" if self.variant == "default" else self.variant]
        name = "-".join(parts)
        if "run" in self.parameters:
            name += "-$_run" if all(tree.run for tree in self.runs) else "${_run:+-$_run}"
        # makepkg puts each source in $srcdir too, under the source's name.
        names = {"-".join(filter(None, [self.plan.recipe, *tree[:2]])) for tree in self.runs}
        names |= {f"{self.plan.recipe}-build-{tree.run}".rstrip("-") for tree in self.runs}
        if any(source.name in names for source in self.plan.sources):
            name += "-tree"
        return f'"$srcdir/{name}"'

    @cached_property
    def is_simple(self) -> bool:
        """With one tree and nothing that needs a subshell, makepkg's own functions do the work."""
        runs = self.places.whole.runs
        needs_a_subshell = any(run.bazel or any(map(_configures, run.actions)) for run in runs)
        return len(self.plan.runs) == 1 and not needs_a_subshell

    def inlines(self, step: Step) -> bool:
        """With several trees, a split's install steps stay functions, which read as a list."""
        if _configures(step):
            return True
        stands_once = self.is_simple or step.phase in ("unpack", "prepare", "build")
        # A helper that it calls could change the folder, or a variable.
        helpers = {each.function: each.text for each in self.places.whole.steps}
        is_plain = writing.is_self_contained(step.text) and not called(step.text, helpers)
        return stands_once and is_plain

    @property
    def has_tests(self) -> bool:
        return any(run.tests for run in self.places.whole.runs)

    @property
    def has_prepare_steps(self) -> bool:
        """Only they need the environment before build() does."""
        phases = {step.phase for run in self.places.whole.runs for step in run.steps}
        return not phases.isdisjoint(["unpack", "prepare"])

    @property
    def writes_bazelversion(self) -> bool:
        """The file is then what the recipe wants it to be, and no longer upstream's."""
        return any(
            re.search(r">\s*\.bazelversion\b", step.text) for step in self.places.whole.steps
        )

    @cached_property
    def shared_exports(self) -> dict[str, Export]:
        return {export.name: export for export in actions.shared_exports(self.places.whole.runs)}

    def environment(self) -> list[str]:
        """What is exported for every tree."""
        return actions.exports(self.shared_exports.values(), self._dialects[self.plan.machine])

    def preparation(self) -> list[str]:
        def wanted(action: Action) -> bool:
            return not isinstance(action, Export) or (
                self.has_prepare_steps and action.name not in self.shared_exports
            )

        return self._per_tree(lambda run: filter(wanted, run.preparation))

    def compilation(self) -> list[str]:
        configure = self._per_tree(lambda run: filter(_configures, run.compilation))
        rest = self._per_tree(lambda run: filterfalse(_configures, run.compilation))
        return writing.paragraphs(self._own_exports() + configure, self._flags(), rest)

    def tests(self) -> list[str]:
        return writing.paragraphs(self._own_exports(), self._per_tree(lambda run: run.tests))

    def _own_exports(self) -> list[str]:
        return self._per_tree(
            lambda run: (e for e in run.exports if e.name not in self.shared_exports)
        )

    def _per_tree(self, actions_of: Callable[[Run], Iterable[Action]]) -> list[str]:
        return per_tree(
            list(self.runs),
            lambda tree: actions_of(self.runs[tree]),
            lambda tree: self._dialects[tree.machine],
        )

    @cached_property
    def _dialects(self) -> dict[str, Dialect]:
        """By machine, since each may have a main source of its own."""
        defaults = {name: f"${each.variable}" for name, each in tunables(self.places.whole).items()}
        return {
            plan.machine: Dialect(
                self.places.locate,
                unpack=self._unpack(plan),
                bazel=_bazel_with_flags if self._has_flags else actions.bazel_build,
                inlines=self.inlines,
                defaults=defaults,
            )
            for plan in self.plan.per_machine
        }

    def _unpack(self, plan: Plan) -> list[str]:
        source, command = plan.source, self.places.unpack(plan.source)
        if not self.is_simple:
            return ['rm -rf "$_tree"', 'mkdir "$_tree"', 'cd "$_tree"', command]
        folders = f'{self.folder} "$srcdir/{stage_name(self.variant)}"'
        lines = [f"rm -rf {folders}", f"mkdir {folders}"]
        [run] = plan.runs
        is_only_unpacked = all(isinstance(a, Unpack | Export) for a in run.preparation)
        if is_only_unpacked and isinstance(source, Archive):
            return [*lines, f"{command} -C {self.folder}"]
        return [*lines, f"cd {self.folder}", command]

    @cached_property
    def _has_flags(self) -> bool:
        """Where Bazel is called in several ways, its flags are gathered in an array first."""
        return len({tuple(run.bazel.arguments) for run in self.places.whole.runs if run.bazel}) > 1

    def _flags(self) -> list[str]:
        if not self._has_flags:
            return []
        flags = {tree: run.bazel.options if run.bazel else [] for tree, run in self.runs.items()}
        lines = []
        for some, stretch in merged(flags):
            test = "" if len(some) == len(flags) else f"{condition(some, list(flags))} && "
            lines += writing.filled_array(f"{test}_flags+=", [quote(flag) for flag in stretch])
        if lines and lines[0].startswith("_flags+=") and lines[0].endswith(")"):
            return [lines[0].replace("_flags+=", "local _flags=", 1), *lines[1:]]
        return ["local _flags=()", *lines]


def _configures(action: Action) -> bool:
    return isinstance(action, Step) and action.phase == "configure"


def _bazel_with_flags(bazel: Bazel) -> list[str]:
    targets = [quote(target.text) for target in bazel.targets]
    return writing.command('bazel build "${_flags[@]}"', targets)
