"""From a workspace and an output's name to its Plan."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import TypeVar

import msgspec

from pkggen.errors import PkggenError
from pkggen.plan.origin import Origin, Stated
from pkggen.plan.output import Plan, Upstream
from pkggen.plan.source import Key, Program, Source
from pkggen.plan.targets import keys_of
from pkggen.plan.variant import Package, Variant
from pkggen.recipe.advice import warnings
from pkggen.recipe.ignored import ignored
from pkggen.recipe.job import Job, component_jobs, output_job
from pkggen.recipe.keys.layer import SourceKeys
from pkggen.recipe.locate import Locator
from pkggen.recipe.machines import refuse_differences
from pkggen.recipe.merge import Scope
from pkggen.recipe.names import check_names
from pkggen.recipe.scopes import VariantScopes
from pkggen.recipe.sources import Sources
from pkggen.recipe.spare import spare_files
from pkggen.recipe.variant import Context, resolve_variant, stated
from pkggen.recipe.words import refuse_ambiguous_settings
from pkggen.recipe.workspace import Workspace
from pkggen.schema import Level
from pkggen.tomlfile import decode
from pkggen.version import Version

T = TypeVar("T")


def resolve(
    workspace: Workspace,
    output: str,
    *,
    at: Version | None = None,
    settings: Mapping[str, str] | None = None,
    variants: Sequence[str] = (),
    prebuilt: bool = False,
    machine: str = "",
) -> Plan:
    """The options are the command line's --at, --set, --variant and --prebuilt.

    Of an output that has several, the Plan is for `machine` or else the first, and has the others.
    """
    job = output_job(workspace, output, at, settings or {}, prebuilt)
    machines = job.output.machines
    # A variant that is not published need not have a meaning on every machine.
    if machine in machines and (prebuilt or set(job.variants(variants)) != set(job.variants())):
        machines = tuple(each for each in machines if each == machine)
    return _on_machines(workspace, [job.on(each) for each in machines], variants).on(machine)


def _on_machines(workspace: Workspace, jobs: Sequence[Job], named: Sequence[str] = ()) -> Plan:
    job, target = jobs[0], jobs[0].output.target
    check_names(workspace, job.recipe)
    refuse_ambiguous_settings(job)
    # What the whole output shares comes from every variant that is published, so that the build
    # of one variant makes the packages that the published files would.
    scopes = {each.machine: list(map(each.layering.scopes, job.variants(named))) for each in jobs}
    locator = Locator(workspace.folders(job.recipe.name), target)
    keys = _keys(scopes[job.machine], locator) if keys_of(target).takes_pkgbuild_keys else None
    sources = Sources(job.lock, locator, job.is_component, keys)
    plans: list[Plan] = []
    for each in jobs:
        taken = {source.name: source.key for plan in plans for source in plan.sources}
        its_sources = replace(sources, machine=each.machine, taken=taken)
        plans.append(_plan(workspace, each, scopes[each.machine], named, its_sources))
    refuse_differences(target, scopes)
    every = [variant for variants in scopes.values() for variant in variants]
    advice = chain(
        _idle_removals(every), *(plan.warnings for plan in plans), ignored(workspace, job, every)
    )
    said, keep = tuple(dict.fromkeys(advice)), (*job.recipe.joined("keep"), *locator.own_files)
    first, *others = (replace(plan, keep=keep, warnings=said) for plan in plans)
    plan = replace(first, others=tuple(others))
    _check_distinct(plan)
    return plan


def _idle_removals(variants: Sequence[VariantScopes]) -> list[str]:
    return sorted(frozenset.intersection(*(scopes.whole.idle for scopes in variants)))


def _plan(
    workspace: Workspace,
    job: Job,
    every: Sequence[VariantScopes],
    named: Sequence[str],
    sources: Sources,
) -> Plan:
    """For one machine. What the machines share is left to be filled in."""
    recipe, output, locator = job.recipe, job.output, sources.locator
    wanted = [scopes for scopes in every if scopes.name in named] or every
    shared = every[0].whole
    name = output.name or job.name
    context = Context(recipe, name, output.target, job.version, job.is_prebuilt, locator, sources)
    variants = tuple(_variants(context, every, {scopes.name for scopes in wanted}))
    first_package = next(scope.keys for scopes in every for scope in scopes.packages.values())
    plan = Plan(
        output=job.name,
        recipe=recipe.name,
        target=output.target,
        machine=job.machine,
        name=name,
        version=job.version,
        release=str(job.release.release),
        epoch=max(scope.keys.epoch for s in every for scope in (s.whole, *s.packages.values())),
        date=job.release.date,
        description=first_package.description,
        homepage=first_package.homepage or "",
        license=first_package.license,
        options=_options(every, job),
        maintainers=recipe.last("maintainers") or (),
        contributors=recipe.last("contributors") or (),
        upstream=recipe.last("upstream") or Upstream(),
        settings=job.settings,
        source=_shared("source", wanted, lambda scope: _main_source(context, scope)),
        bazel=_shared("bazel.version", wanted, lambda scope: _bazel(context, scope)),
        variants=variants,
        published=frozenset(
            scope.keys.package or name for scopes in every for scope in scopes.packages.values()
        ),
        components=_components(workspace, job, shared),
        after=recipe.joined("after"),
        keep=(),
        official=recipe.joined("official"),
        templates=workspace.root / "templates",
        warnings=(),
        keys=sources.keys or (),
        packaging_license=recipe.last("packaging_license") or "",
        spare=spare_files(recipe, job.version, workspace.folder),
        origins=shared.origins_at(Level.OUTPUT),
        target_table=context.target_table(shared, Level.OUTPUT),
    )
    return replace(plan, warnings=tuple(warnings(plan, job, wanted, sources)))


def _variants(
    context: Context, every: Sequence[VariantScopes], wanted: set[str]
) -> Iterator[Variant]:
    for scopes in every:
        if scopes.name in wanted:
            yield resolve_variant(context, scopes)
            continue
        # It still claims its names, so that the others' downloads and steps keep their published
        # ones. That it cannot be built is no reason to refuse the others.
        with suppress(PkggenError):
            resolve_variant(context, scopes)


def _components(workspace: Workspace, job: Job, scope: Scope) -> tuple[Plan, ...]:
    if job.is_component:
        return ()
    return tuple(_on_machines(workspace, [part]) for part in component_jobs(workspace, job, scope))


def _keys(variants: Sequence[VariantScopes], locator: Locator) -> tuple[Key, ...]:
    written = (text for scopes in variants for text in scopes.whole.keys.validpgpkeys)
    return tuple(dict.fromkeys(map(locator.key, written)))


def _options(variants: Sequence[VariantScopes], job: Job) -> tuple[Stated, ...]:
    """Those of every variant. A later "lto" takes the place of an earlier "!lto"."""
    options = [option for scopes in variants for option in stated(scopes.whole, "options")]
    if job.is_prebuilt:
        # Somebody else's binaries go in as they are, which also spares makepkg's slowest pass.
        options.append(Stated("!strip", Origin("--prebuilt", 0)))
    return tuple({option.text.removeprefix("!"): option for option in options}.values())


def _shared(key: str, variants: Sequence[VariantScopes], read: Callable[[Scope], T]) -> T:
    """A download that the whole output uses, so that its variants must agree on it."""
    first, *others = (read(variant.whole) for variant in variants)
    for variant, other in zip(variants[1:], others, strict=True):
        if getattr(first, "key", None) != getattr(other, "key", None):
            origins = dict.fromkeys(str(v.whole.origin(key)) for v in (variants[0], variant))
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
    return context.sources.source(named, origin, str(context.version))


def _bazel(context: Context, scope: Scope) -> Source | None:
    bazel, origin = scope.keys.bazel, scope.origin("bazel.version") or scope.origin("bazel.url")
    if context.is_prebuilt or not (bazel.url and origin):
        return None
    url = bazel.url.replace("{bazel_version}", bazel.version)
    keys = decode({"url": url, "kind": "file"}, SourceKeys, f"{origin}, bazel")
    file = context.sources.source(keys, origin, bazel.version)
    return Program(file.name, file.url, pin=file.pin, origin=file.origin)


def _check_distinct(plan: Plan) -> None:
    packages: dict[str, Package] = {}
    for package in plan.packages:
        if packages.setdefault(package.name, package) is not package:
            raise PkggenError(
                f"{package.origins.of('package') or plan.output}: "
                f'two packages are called "{package.name}"',
                _how_to_name(plan, package),
            )
    files: dict[str, Source] = {}
    for source in plan.on_each_machine(lambda each: replace(each, components=())).sources:
        if (other := files.setdefault(source.name, source)) is not source:
            raise PkggenError(
                f'{source.origin}: "{source.name}" is also the name of {other.key}',
                "give one of them another name",
            )


def _how_to_name(plan: Plan, package: Package) -> str:
    name = plan.name if package.split == plan.packages[0].split else f"{plan.name}-{package.split}"
    if plan.variants[1:]:
        name += "-{variant}"
    when = f'when = "{package.split}" and ' if package.split else ""
    return f'add a layer with {when}package = "{name}"'
