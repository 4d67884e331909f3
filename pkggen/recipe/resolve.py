"""From a workspace and an output's name to its Plan."""

import datetime
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import msgspec

from pkggen.errors import PkggenError, unknown
from pkggen.recipe.advice import missing_fixes, warnings
from pkggen.recipe.keys.layer import SourceKeys
from pkggen.recipe.keys.top import Output, Selection, Upstream, Value
from pkggen.recipe.locate import Locator
from pkggen.recipe.merge import Scope
from pkggen.recipe.names import check_names
from pkggen.recipe.plan import Plan, Variant
from pkggen.recipe.recipe import Recipe
from pkggen.recipe.settings import Choice, choose, setting_words
from pkggen.recipe.variant import Context, resolve_variant
from pkggen.recipe.workspace import Workspace
from pkggen.sources.lock import Lock, Release
from pkggen.sources.source import Source
from pkggen.tomlfile import decode
from pkggen.version import Version

T = TypeVar("T")

# For an output that no bump has dated yet. Zip files can hold nothing older.
_UNDATED = datetime.date(1980, 1, 1)


@dataclass(frozen=True)
class _Job:
    """An output, or a component of one, before its layers are merged."""

    name: str
    recipe: Recipe
    output: Output
    release: Release
    lock: Lock
    settings: Mapping[str, Choice]
    prebuilt: bool = False
    is_component: bool = False


def resolve(
    workspace: Workspace,
    output: str,
    *,
    at: Version | None = None,
    settings: Mapping[str, str] | None = None,
    variants: Sequence[str] = (),
    prebuilt: bool = False,
) -> Plan:
    """The options are the command line's --at, --set, --variant and --prebuilt."""
    recipe_name, keys = workspace.output(output)
    recipe = workspace.recipe(recipe_name, keys.include)
    lock = workspace.lock(recipe_name)
    where = f"{recipe.where('output', output)}, output.{output}"
    if keys.machine == "any" and keys.target != "arch":
        raise PkggenError(
            f'{where}: machine is "any"', "only an Arch output can be; name a machine"
        )
    release = lock.output.get(output)
    if release is None:
        if not (keys.version or at):
            raise PkggenError(f"{where}: has no version yet", f"run `pkggen bump VERSION {output}`")
        release = Release(str(Version.parse(keys.version or str(at), where)), 1, _UNDATED)
    if at and at != Version.parse(release.version):
        release = Release(str(at), 1, release.date)

    choices = _choices(recipe, keys, where)
    for key, text in (settings or {}).items():
        if key not in choices:
            raise unknown(f"setting of {output}:", key, choices, "--set")
        choices[key] = choose(key, choices[key].setting, text, "--set")

    job = _Job(output, recipe, keys, release, lock, choices, prebuilt)
    plan = _plan(workspace, job, variants)
    return replace(plan, components=tuple(_components(workspace, job, plan.variants[0].scope)))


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


def _plan(workspace: Workspace, job: _Job, only: Sequence[str] = ()) -> Plan:
    recipe, output = job.recipe, job.output
    check_names(workspace, recipe)
    context = _context(job)
    variants = tuple(resolve_variant(context, name) for name in _variant_names(job, only))
    plan = Plan(
        output=job.name,
        recipe=recipe.name,
        target=output.target,
        machine=output.machine,
        name=context.name,
        version=context.version,
        release=str(job.release.release),
        date=job.release.date,
        maintainers=recipe.last("maintainers") or (),
        contributors=recipe.last("contributors") or (),
        upstream=recipe.last("upstream") or Upstream(),
        settings=job.settings,
        source=_shared("source", variants, lambda scope: _main_source(context, scope)),
        bazel=_shared("bazel.version", variants, lambda scope: _bazel(context, scope)),
        extras=dict(pair for variant in variants for pair in _extras(context, variant.scope)),
        variants=variants,
        components=(),
        after=recipe.joined("after"),
        keep=(*recipe.joined("keep"), *context.locator.own_files),
        official=recipe.joined("official"),
        missing_fixes=missing_fixes(variants),
        warnings=(),
    )
    _check_distinct(plan)
    return replace(plan, warnings=tuple(warnings(plan, context)))


def _context(job: _Job) -> Context:
    version = Version.parse(job.release.version)
    numbers = version.numbers.split(".")
    placeholders = {
        "prerelease": version.pre,
        **{key: choice.text for key, choice in job.settings.items()},
        "version": str(version),
        "pep440": str(version.pep440),
        "major": numbers[0],
        "series": ".".join(numbers[:2]),
        # Known only once the layers are merged.
        "bazel_version": "{bazel_version}",
    }
    words = {job.name, job.output.target, job.output.machine, *setting_words(job.settings)}
    words |= {"prebuilt"} if job.prebuilt else set()
    words |= {"prerelease"} if version.pre and "prerelease" not in job.settings else set()
    return Context(
        job.recipe,
        job.output.name or job.name,
        version,
        frozenset(words),
        placeholders,
        _selected(job, "split", job.recipe.joined("splits")) or ("",),
        _selected(job, "run", job.recipe.joined("runs")) or ("",),
        Locator(job.lock, job.is_component),
    )


def _selected(job: _Job, what: str, known: Sequence[str]) -> tuple[str, ...]:
    chosen: tuple[str, ...] = getattr(job.output, f"{what}s")
    for name in chosen:
        if name not in known:
            where = f"{job.recipe.where('output', job.name)}, output.{job.name}"
            raise unknown(what, name, known, where)
    return tuple(dict.fromkeys(chosen or known))


def _variant_names(job: _Job, only: Sequence[str]) -> list[str]:
    names = _selected(job, "variant", list(job.recipe.variants))
    for name in only:
        if name not in names:
            raise unknown(f"variant of {job.name}:", name, names, "--variant")
    # One pkggen.toml serves every output, and leaving out cpu is not meant for a formula of it.
    without = job.recipe.joined("without") if len(names) > 1 else ()
    left = [name for name in names if (name in only if only else name not in without)]
    if not left:
        raise PkggenError(
            f"{job.recipe.where('without')}, without: leaves {job.name} with no variant",
            f"keep one of: {', '.join(names)}",
        )
    return left


def _shared(key: str, variants: Sequence[Variant], read: Callable[[Scope], T]) -> T:
    """A download that the whole output uses, so that its variants must agree on it."""
    first, *others = (read(variant.scope) for variant in variants)
    for variant, other in zip(variants[1:], others, strict=True):
        if getattr(first, "key", None) != getattr(other, "key", None):
            origins = dict.fromkeys(str(v.scope.origin(key)) for v in (variants[0], variant))
            raise PkggenError(
                f"{' and '.join(origins)}: {variants[0].name} and {variant.name} differ in {key}",
                "the variants of one output share it: widen the layer's `when`",
            )
    return first


def _main_source(context: Context, scope: Scope) -> Source:
    keys, origin = scope.keys.source, scope.origin("source")
    if keys is None or origin is None:
        raise PkggenError(
            f"{context.recipe.documents[0].label}: {context.name} {context.version} has no source",
            'give a layer one, like: source = { url = "https://.../v{version}.tar.gz" }',
        )
    named = msgspec.structs.replace(
        keys, name=keys.name or context.recipe.name, kind=keys.kind or "archive"
    )
    return context.locator.source(named, origin, str(context.version))


def _bazel(context: Context, scope: Scope) -> Source | None:
    bazel, origin = scope.keys.bazel, scope.origin("bazel.version") or scope.origin("bazel.url")
    if not (bazel.url and origin):
        return None
    url = bazel.url.replace("{bazel_version}", bazel.version)
    keys = decode({"url": url, "kind": "file"}, SourceKeys, f"{origin}, bazel")
    return context.locator.source(keys, origin, bazel.version)


def _extras(context: Context, scope: Scope) -> Iterator[tuple[str, Source]]:
    for keys, origin in zip(scope.keys.sources, scope.origins("sources"), strict=True):
        variable = "SOURCE_" + re.sub("[^A-Z0-9]+", "_", (keys.name or "").upper())
        yield variable, context.locator.source(keys, origin, str(context.version))


def _check_distinct(plan: Plan) -> None:
    packages: set[str] = set()
    for package in plan.packages:
        if package.name in packages:
            raise PkggenError(
                f"{package.scope.origin('package') or plan.output}: "
                f'two packages are called "{package.name}"',
                'name each split of each variant apart, like: package = "name-{variant}"',
            )
        packages.add(package.name)
    files: dict[str, Source] = {}
    for source in plan.sources:
        if (other := files.setdefault(source.name, source)) is not source:
            raise PkggenError(
                f'{source.origin}: "{source.name}" is also the name of {other.key}',
                "give one of them another name",
            )


def _components(workspace: Workspace, job: _Job, scope: Scope) -> Iterator[Plan]:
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
        component = _Job(part.recipe, recipe, output, release, lock, settings, is_component=True)
        yield _plan(workspace, component)
