"""An output, or a component of one, before its layers are merged."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

from pkggen.errors import PkggenError, unknown
from pkggen.plan.settings import Choice, Value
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
    is_prebuilt: bool = False
    is_component: bool = False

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
        words = {self.name, self.output.target, self.output.machine, *setting_words(self.settings)}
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
                where = f"{self.recipe.where('output', self.name)}, output.{self.name}"
                raise unknown(what, name, known, where)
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
    if keys.machine == "any" and not keys_of(keys.target).takes_any_machine:
        raise PkggenError(
            f'{where}: machine is "any"', f"a {keys.target} output cannot be; name a machine"
        )
    release = lock.output.get(output)
    if release is None:
        if not (keys.version or at):
            raise PkggenError(f"{where}: has no version yet", f"run `pkggen bump VERSION {output}`")
        release = Release(str(Version.parse(keys.version or str(at), where)), 1, _UNDATED)
    if at and at != Version.parse(release.version):
        release = Release(str(at), 1, release.date)

    choices = _choices(recipe, keys, where)
    for key, text in settings.items():
        if key not in choices:
            raise unknown(f"setting of {output}:", key, choices, "--set")
        choices[key] = choose(key, choices[key].setting, text, "--set")
    return Job(output, recipe, keys, release, lock, choices, is_prebuilt=prebuilt)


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
            machine=job.output.machine,
        )
        version = Version.parse(part.version, f"{origin}, the version of {part.recipe}")
        release = Release(str(version), 1, job.release.date)
        # It sees the output's settings too, and the output's lock holds its pins.
        settings = {**_choices(recipe, output, str(origin)), **job.settings}
        lock = job.lock.over(workspace.lock(part.recipe))
        yield Job(part.recipe, recipe, output, release, lock, settings, is_component=True)


def _choices(recipe: Recipe, selection: Selection, where: str) -> dict[str, Choice]:
    given: list[tuple[Mapping[str, Value], str]] = [
        ({key: setting.default}, f"{recipe.where('setting', key)}, default")
        for key, setting in recipe.settings.items()
    ]
    given += [(selection.set, where)]
    given += [(document.keys.set, f"{document.label}, set") for document in recipe.documents]
    for key in selection.set.keys() - recipe.settings.keys():
        raise unknown("setting", key, recipe.settings, where)
    return {
        key: choose(key, recipe.settings[key], value, origin)
        for values, origin in given
        for key, value in values.items()
        if key in recipe.settings
    }
