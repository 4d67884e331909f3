"""An output, or a component of one, before its layers are merged."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec

from pkggen.errors import PkggenError, unknown
from pkggen.plan.output import Machine
from pkggen.plan.settings import Choice
from pkggen.plan.targets import keys_of
from pkggen.recipe.keys.top import Output, Selection
from pkggen.recipe.merge import Scope
from pkggen.recipe.recipe import Recipe
from pkggen.recipe.scopes import Layering
from pkggen.recipe.settings import choose, setting_words
from pkggen.recipe.workspace import Workspace
from pkggen.sources.lock import Lock, Release
from pkggen.version import Version

# This is for an output that no bump has dated yet. Zip files can hold nothing older.
_UNDATED = datetime.date(1980, 1, 1)


@dataclass(frozen=True)
class Job:
    name: str
    recipe: Recipe
    output: Output
    release: Release
    lock: Lock
    settings: Mapping[str, Choice]
    machine: Machine  # one of the output's
    is_prebuilt: bool = False
    is_component: bool = False

    def on(self, machine: Machine) -> "Job":
        return self if machine == self.machine else replace(self, machine=machine)

    @cached_property
    def version(self) -> Version:
        return Version.parse(self.release.version)

    @cached_property
    def layering(self) -> Layering:
        numbers = self.version.numbers.split(".")
        placeholders = {
            "prerelease": self.version.pre,
            **{key: choice.text for key, choice in self.settings.items()},
            "version": str(self.version),
            "pep440": str(self.version.pep440),
            "major": numbers[0],
            "series": ".".join(numbers[:2]),
            # This one is known only once the layers are merged.
            "bazel_version": "{bazel_version}",
        }
        words = {self.name, self.output.target, self.machine, *setting_words(self.settings)}
        if self.is_prebuilt:
            words.add("prebuilt")
        if self.version.pre and "prerelease" not in self.settings:
            words.add("prerelease")
        splits = self._selected("split", self.output.splits, self.recipe.joined("splits"))
        runs = self._selected("run", self.output.runs, self.recipe.joined("runs"))
        return Layering(
            self.recipe,
            self.version,
            frozenset(words),
            placeholders,
            splits or ("",),
            runs or ("",),
        )

    def variants(self, named: Sequence[str] = ()) -> list[str]:
        """Those that are published, and those that the command line names beside them."""
        names = self._selected("variant", self.output.variants, list(self.recipe.variants))
        for name in named:
            if name not in names:
                raise unknown(f"variant of {self.name}:", name, names, "--variant")
        # One pkggen.toml serves every output, and leaving out cpu is not meant for a formula of it.
        without = self.recipe.joined("without") if len(names) > 1 else ()
        left = [name for name in names if name in named or name not in without]
        if not left:
            raise PkggenError(
                f"{self.recipe.where('without')}, without: leaves {self.name} with no variant",
                f"keep one of: {', '.join(names)}",
            )
        return left

    def _selected(self, what: str, chosen: Sequence[str], known: Sequence[str]) -> tuple[str, ...]:
        for name in chosen:
            if name not in known:
                where = self.recipe.where("output", self.name, f"{what}s")
                error = unknown(what, name, known, f"{where}, output.{self.name}")
                if any(each.startswith(f"{name}-") for each in known) and what == "variant":
                    error.fix += "\nto keep the variants' names, give a new axis an `unnamed` value"
                raise error
        return tuple(dict.fromkeys(chosen or known))


def output_job(
    workspace: Workspace,
    output: str,
    at: Version | None,
    settings: Mapping[str, str],
    prebuilt: bool = False,
) -> Job:
    recipe_name, keys = workspace.output(output)
    recipe = workspace.recipe(recipe_name, keys.include)
    lock = workspace.lock(recipe_name)
    where = f"{recipe.where('output', output)}, output.{output}"
    _check_machines(keys, f"{recipe.where('output', output, 'machine')}, output.{output}")
    release = lock.output.get(output)
    if release is None:
        first = keys.version or at or _version_of_the_others(workspace, recipe_name, output)
        if not first:
            raise PkggenError(f"{where}: has no version yet", f"run `pkggen bump VERSION {output}`")
        release = Release(str(Version.parse(str(first), where)), 1, _UNDATED)
    if at and at != Version.parse(release.version):
        release = Release(str(at), 1, release.date)

    choices = _choices(recipe, keys, where)
    for key, text in settings.items():
        if key not in choices:
            raise unknown(f"setting of {output}:", key, choices, "--set")
        choices[key] = choose(key, choices[key].setting, text, "--set")
    return Job(output, recipe, keys, release, lock, choices, keys.machines[0], is_prebuilt=prebuilt)


def _version_of_the_others(workspace: Workspace, recipe: str, output: str) -> str | None:
    """An output that pkggen.toml adds starts where the recipe's own do."""
    others = workspace.unamended(recipe).outputs
    if output in others:
        return None
    for lock in (workspace.bundled_lock(recipe), workspace.lock(recipe)):
        for name in (name for name in others if name in lock.output):
            return lock.output[name].version
    return next((keys.version for keys in others.values() if keys.version), None)


def _check_machines(output: Output, where: str) -> None:
    machines, target = output.machines, keys_of(output.target)
    if not machines:
        raise PkggenError(f"{where}: machine is an empty list", 'name one, like "x86_64"')
    if "any" in machines and machines[1:]:
        raise PkggenError(f'{where}: machine has "any" beside others', "keep one or the other")
    if "any" in machines and not target.takes_any_machine:
        raise PkggenError(
            f'{where}: machine is "any"', f"a {output.target} output cannot be; name a machine"
        )
    if machines[1:] and not target.by_machine:
        raise PkggenError(
            f"{where}: machine is a list", f"a {output.target} output is for one; name that"
        )


def component_jobs(workspace: Workspace, job: Job, scope: Scope) -> Iterator[Job]:
    pairs = zip(scope.keys.components, scope.origins("components"), strict=True)
    parts = [pair for pair in pairs if pair[0].recipe not in job.recipe.joined("without")]
    if unmatched := {part.recipe: origin for part, origin in parts if not part.version}:
        first = next(iter(unmatched))
        raise PkggenError(
            f"{unmatched[first]}: no release of {' or '.join(unmatched)} is known to match "
            f"{job.recipe.name} {job.release.version}",
            f'in pkggen.toml, leave each out: without = ["{first}"]\n'
            "or give its version in a layer: "
            f'components = [{{ recipe = "{first}", version = "VERSION" }}]',
        )
    for part, origin in parts:
        selection = workspace.recipe(part.recipe, as_part=True).last("component") or Selection()
        recipe = workspace.recipe(part.recipe, selection.include, as_part=True)
        output = msgspec.structs.replace(
            Output(**msgspec.structs.asdict(selection)),
            set=selection.set | part.set,
            target=job.output.target,
            machine=job.machine,
        )
        version = Version.parse(part.version, f"{origin}, the version of {part.recipe}")
        release = Release(str(version), 1, job.release.date)
        # It sees the output's settings too, and the output's lock holds its pins.
        settings = {**_choices(recipe, output, str(origin)), **job.settings}
        lock = job.lock.over(workspace.lock(part.recipe))
        yield Job(
            part.recipe, recipe, output, release, lock, settings, job.machine, is_component=True
        )


def _choices(recipe: Recipe, selection: Selection, where: str) -> dict[str, Choice]:
    for key in selection.set.keys() - recipe.settings.keys():
        raise unknown("setting", key, recipe.settings, where)
    choices = {}
    for key, setting in recipe.settings.items():
        default = f"{recipe.where('setting', key, 'default')}, default"
        choices[key] = replace(choose(key, setting, setting.default, default), is_default=True)
        if key in selection.set:
            choices[key] = choose(key, setting, selection.set[key], where)
        for document in (each for each in recipe.documents if key in each.keys.set):
            origin = f"{document.where('set', key)}, set"
            choices[key] = choose(key, setting, document.keys.set[key], origin)
    return choices
