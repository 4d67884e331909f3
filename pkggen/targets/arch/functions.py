"""The functions of a PKGBUILD, but for makepkg's own, which stand in the template."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from pkggen.bash import writing
from pkggen.bash.branching import branched
from pkggen.plan.output import Plan
from pkggen.plan.variant import Package, Variant
from pkggen.targets.arch.trees import Tree, Trees, condition, per_tree
from pkggen.targets.shell import steps
from pkggen.targets.shell.actions import Dialect
from pkggen.targets.shell.helpers import called


@dataclass(frozen=True)
class Function:
    name: str
    parameters: list[str]  # like "variant"
    variables: list[str]  # the `local` lines
    body: list[str]


@dataclass(frozen=True)
class Functions:
    trees: Trees

    @property
    def plan(self) -> Plan:
        return self.trees.places.whole

    @cached_property
    def prepare_tree(self) -> Function:
        return self._of_trees("_prepare_tree", self.trees.preparation())

    @cached_property
    def build_tree(self) -> Function:
        stage = [] if self.trees.is_simple else ['mkdir -p "$STAGE"']
        return self._of_trees("_build_tree", [*stage, *self.trees.compilation()])

    @cached_property
    def check_tree(self) -> Function | None:
        return self._of_trees("_check_tree", self.trees.tests()) if self.trees.has_tests else None

    @cached_property
    def of_splits(self) -> dict[str, Function]:
        """What installs each split. Where only one package has it, that takes the lines itself."""
        by_split: dict[str, dict[Tree, Package]] = {}
        for tree, variant in self._variants.items():
            for package in variant.packages:
                by_split.setdefault(package.split, {})[tree] = package
        names = writing.identifiers(by_split)
        return {
            split: self._of_split(f"_package_{names[split]}".rstrip("_"), packages)
            for split, packages in by_split.items()
        }

    @cached_property
    def of_steps(self) -> list[str]:
        """A bundled helper that no step calls is left out."""
        functions = (self.prepare_tree, self.build_tree, self.check_tree, *self.of_splits.values())
        return self._reached([line for each in functions if each for line in each.body])

    def unused(self, name: str) -> str:
        """A step keeps its name, since other steps may call it."""
        return writing.unused(name, self._definitions)

    @cached_property
    def _variants(self) -> dict[Tree, Variant]:
        plans = self.trees.plan.per_machine
        return {Tree(v.name, "", plan.machine): v for plan in plans for v in plan.variants}

    @cached_property
    def _definitions(self) -> dict[str, str]:
        return steps.definitions([self.plan])

    def _reached(self, lines: Sequence[str]) -> list[str]:
        own = [step.function for step in self.plan.steps if step.file in self.plan.keep]
        helpers = {step.function for step in self.plan.steps if step.phase == "helpers"}
        code = "\n".join([*lines, *helpers.intersection(own)])
        return list(called(code, self._definitions).values())

    def _of_trees(self, name: str, body: list[str]) -> Function:
        trees = self.trees
        variables = self._variables(trees.variant, list(trees.runs), body, trees.shared_exports)
        return self._function(name, trees.parameters, variables, body)

    def _of_split(self, name: str, packages: dict[Tree, Package]) -> Function:
        dialect = Dialect(self.trees.places.locate, inlines=self.trees.inlines)
        body = per_tree(list(packages), lambda tree: packages[tree].actions, lambda _: dialect)
        first, *others = dict.fromkeys(tree.variant for tree in packages)
        variables = self._variables("$_variant" if others else first, list(packages), body)
        return self._function(name, ["variant"] if others else [], variables, body)

    def _function(
        self, name: str, parameters: list[str], variables: list[str], body: list[str]
    ) -> Function:
        named = _local([f"_{each}=${number}" for number, each in enumerate(parameters, 1)])
        return Function(self.unused(name), parameters, named + variables, body)

    def _variables(
        self, variant: str, trees: Sequence[Tree], body: Sequence[str], unless: Collection[str] = ()
    ) -> list[str]:
        """The variables that the body and its steps read. Variants may differ in their sources."""
        code = [*body, *self._reached(body)]
        assignments = {}
        for tree in trees:
            variables = self.trees.places.variables(self._variants[tree._replace(run="")], variant)
            assignments[tree] = variables.assignments(code, unless)
        return branched(assignments, lambda some: condition(some, trees), _local)


def _local(assignments: list[str]) -> list[str]:
    return [f"local {row}" for row in writing.rows(assignments, writing.WRAP - len("  local "))]
