"""From a variant's merged layers to its runs and its packages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pkggen.errors import PkggenError, unknown
from pkggen.plan.actions import (
    Action,
    Bazel,
    Edit,
    Export,
    Patch,
    Phase,
    Step,
    Unpack,
    WheelFolder,
    WheelScript,
)
from pkggen.plan.origin import Stated
from pkggen.plan.relation import Relation
from pkggen.plan.targets import keys_of
from pkggen.plan.variant import Attachment, Extra, Package, Run, Variant
from pkggen.plan.verify import Verification
from pkggen.recipe.keys.layer import Provision
from pkggen.recipe.locate import Locator
from pkggen.recipe.merge import Scope
from pkggen.recipe.patches import known_fixes, resolve_patches
from pkggen.recipe.recipe import Recipe
from pkggen.recipe.scopes import VariantScopes
from pkggen.recipe.sources import Sources
from pkggen.recipe.when import parse_when
from pkggen.schema import Level
from pkggen.tomlfile import Table
from pkggen.version import Version


@dataclass(frozen=True)
class Context:
    """What all the variants of an output are resolved against."""

    recipe: Recipe
    name: str
    target: str
    version: Version
    is_prebuilt: bool
    locator: Locator
    sources: Sources

    def target_table(self, scope: Scope, level: Level) -> Table | None:
        """The target's own keys of one level, as the type that it declares for them."""
        if (kind := keys_of(self.target).tables.get(level)) is None:
            return None
        table = getattr(scope.keys, self.target)
        return kind(**{key: getattr(table, key) for key in kind.__struct_fields__})

    def steps(self, scope: Scope, phase: Phase, key: str = "") -> tuple[Step, ...]:
        entries = scope.entries.get(key or f"steps.{phase}", ())
        return tuple(self.locator.step(file, phase, origin) for file, origin in entries)

    def attachment(self, scope: Scope, key: str) -> Attachment | None:
        for file, origin in scope.entries.get(key, ()) if self.takes_pkgbuild_keys else ():
            return self.locator.attachment(file, key, origin)
        return None

    @property
    def takes_pkgbuild_keys(self) -> bool:
        return keys_of(self.target).takes_pkgbuild_keys

    def patches(self, scope: Scope, stage: str) -> list[Patch]:
        patches = [d.patch for d in resolve_patches(scope, self.sources, str(self.version))]
        for patch in patches:
            for key, word in (("run", patch.placement.run), ("split", patch.placement.split)):
                if word and word not in (words := self.recipe.joined(f"{key}s")):
                    raise unknown(key, word, words, f"{patch.origin}, patches")
        return [patch for patch in patches if patch.placement.stage == stage]


def resolve_variant(context: Context, scopes: VariantScopes) -> Variant:
    scope, verify = scopes.whole, scopes.whole.keys.verify
    _refuse_unsupported(context, scopes)
    helpers = context.steps(scope, "helpers")  # They come first, to have first pick of names.
    if context.is_prebuilt:
        runs = [_prebuilt_run(context, scope)]
    else:
        runs = [_run(context, covers, scopes) for covers in scopes.runs]
    return Variant(
        name=scopes.name,
        runs=tuple(runs),
        packages=tuple(_packages(context, scopes)),
        helpers=helpers,
        extras=() if context.is_prebuilt else _extras(context, scope),
        makedepends=_relations(scope, "makedepends"),
        checkdepends=_relations(scope, "checkdepends"),
        tools=scope.keys.tools,
        bazel_version=scope.keys.bazel.version,
        wheel_libraries=scope.keys.wheel.libraries,
        known_fixes=() if context.is_prebuilt else known_fixes(scope),
        waivers=scope.keys.check.waive,
        verification=Verification(verify.cpu, verify.owners, verify.waive),
        prefix=scope.keys.prefix.rstrip("/") if context.takes_pkgbuild_keys else "/usr",
        origins=scope.origins_at(Level.VARIANT),
        target_table=context.target_table(scope, Level.VARIANT),
    )


def _refuse_unsupported(context: Context, scopes: VariantScopes) -> None:
    scope, what = scopes.whole, f"{context.name} {context.version}"
    if scopes.name != "default":
        what += f" ({scopes.name})"
    if reason := scope.keys.unsupported:
        origin, machine = scope.origin("unsupported"), context.sources.machine
        where = f" on {machine}" if origin and machine in parse_when(origin.when, "").words else ""
        raise PkggenError(f"{origin}: {what} is not supported{where}", reason)
    if (reason := scope.keys.needs_patch) and not scope.keys.patches:
        origin = scope.origin("needs_patch")
        raise PkggenError(f"{origin}: {what} is not supported without a patch", reason)
    if not scopes.packages:
        raise PkggenError(
            f"{scope.origin('skip')}: skip leaves {context.name} with no package",
            "name a split in the layer's `when`; `without` leaves a whole variant out",
        )


def _extras(context: Context, scope: Scope) -> tuple[Extra, ...]:
    extras: dict[str, Extra] = {}
    for keys, origin in zip(scope.keys.sources, scope.origins("sources"), strict=True):
        extra = context.sources.extra(keys, origin, str(context.version))
        if (other := extras.setdefault(extra.variable, extra)) is not extra:
            raise PkggenError(
                f"{other.source.origin} and {origin}: two sources would be ${extra.variable}",
                "give one of them another name",
            )
    return tuple(extras.values())


def _run(context: Context, covers: tuple[str, ...], scopes: VariantScopes) -> Run:
    scope = scopes.runs[covers]
    return Run(
        name=covers[0] if len(scopes.runs) > 1 else "",
        actions=tuple(_actions(context, covers, scope)),
        stated_bazel=_bazel(scope),
        check=scope.keys.check,
        disk=scope.keys.resources.disk,
        memory=scope.keys.resources.memory,
        origins=scope.origins_at(Level.RUN),
        target_table=context.target_table(scope, Level.RUN),
    )


def _actions(context: Context, covers: Sequence[str], scope: Scope) -> Iterator[Action]:
    """The order of a build, for every target."""
    keys = scope.keys
    yield Unpack()
    yield from context.steps(scope, "unpack")
    for patch in context.patches(scope, "prepare"):
        if patch.placement.run in (None, *covers):
            yield patch
    edits = zip(keys.edits, scope.origins("edits"), strict=True)
    for edit, origin in sorted(edits, key=lambda pair: pair[0].last):
        find = edit.pattern or edit.find
        yield Edit(edit.file, find, bool(edit.pattern), edit.replace, edit.why, origin)
    for name, value in keys.env.items():
        [origin] = scope.origins(f"env.{name}")
        yield Export(name, value, origin, keys.tunable.get(name))
    yield from context.steps(scope, "prepare")
    yield from context.steps(scope, "configure")
    if keys.bazel.targets:
        yield _bazel(scope)
    if keys.wheel.script:
        yield WheelScript(keys.wheel.script, stated(scope, "wheel.flags"))
    elif keys.wheel.folder:
        yield WheelFolder(keys.wheel.folder)
    yield from context.steps(scope, "build")
    yield from context.steps(scope, "check")


def _bazel(scope: Scope) -> Bazel:
    return Bazel(*(stated(scope, f"bazel.{key}") for key in ("configs", "flags", "targets")))


def _prebuilt_run(context: Context, scope: Scope) -> Run:
    """The main source is then a wheel that is already built, and these steps stage it."""
    if not (steps := context.steps(scope, "build", "steps.prebuilt")):
        raise PkggenError(f"--prebuilt: the {context.recipe.name} recipe has no `steps.prebuilt`")
    return Run(
        name="",
        actions=(Unpack(), *steps),
        stated_bazel=Bazel((), (), ()),
        check=scope.keys.check,
        disk=0,
        memory=0,
        origins=scope.origins_at(Level.RUN),
        target_table=context.target_table(scope, Level.RUN),
    )


def _packages(context: Context, scopes: VariantScopes) -> Iterator[Package]:
    names = {split: scope.keys.package or context.name for split, scope in scopes.packages.items()}
    patched: set[str] = set()
    for split, scope in scopes.packages.items():
        keys = scope.keys
        for need in keys.needs:
            if need not in (splits := context.recipe.joined("splits")):
                raise unknown("split", need, splits, f"{scope.origin('needs', need)}, needs")
        # Without a `split`, a patch goes to the first package that its layer holds for.
        patches = [
            patch
            for patch in context.patches(scope, "package")
            if patch.placement.split in (None, split) and patch.source.name not in patched
        ]
        patched |= {patch.source.name for patch in patches}
        programs = zip(keys.verify.programs, scope.origins("verify.programs"), strict=True)
        features = " and ".join(keys.features)
        yield Package(
            name=names[split],
            split=split,
            description=f"{keys.description} (with {features})" if features else keys.description,
            homepage=keys.homepage or "",
            license=keys.license,
            needs=tuple(names[need] for need in keys.needs if need in names and need != split),
            depends=_relations(scope, "depends"),
            optdepends=_relations(scope, "optdepends"),
            provides=_provisions(scope),
            conflicts=_relations(scope, "conflicts"),
            replaces=_relations(scope, "replaces"),
            install=context.steps(scope, "install"),
            patches=tuple(patches),
            verify=keys.verify,
            smoke=tuple(context.locator.smoke(*program, context.version) for program in programs),
            scriptlet=context.attachment(scope, "install"),
            changelog=context.attachment(scope, "changelog"),
            backup=keys.backup if context.takes_pkgbuild_keys else (),
            groups=keys.groups,
            origins=scope.origins_at(Level.PACKAGE),
            target_table=context.target_table(scope, Level.PACKAGE),
        )


def stated(scope: Scope, key: str) -> tuple[Stated, ...]:
    return tuple(Stated(text, origin) for text, origin in scope.entries.get(key, ()))


def _relations(scope: Scope, key: str) -> tuple[Relation, ...]:
    return tuple(Relation.parse(text, origin) for text, origin in scope.entries.get(key, ()))


def _provisions(scope: Scope) -> tuple[Relation, ...]:
    """Where a name stands twice, the later entry says whether it has a version."""
    found: dict[str, Relation] = {}
    for entry, origin in zip(scope.keys.provides, scope.origins("provides"), strict=True):
        keys = Provision(entry) if isinstance(entry, str) else entry
        relation = replace(Relation.parse(keys.name, origin), is_versioned=keys.versioned)
        if relation.operator and not keys.versioned:
            raise PkggenError(
                f'{origin}: provides has "{keys.name}" with versioned = false',
                "drop the version, or that key",
            )
        found[keys.name] = relation
    return tuple(found.values())
