"""A Plan in makepkg's terms. The PKGBUILD and the .SRCINFO are both written from this."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pkggen.plan.output import Machine, Plan
from pkggen.plan.relation import Relation
from pkggen.plan.source import Archive, Checkout, GitSource, PatchFile, PlainFile, Source
from pkggen.plan.variant import Package, Variant
from pkggen.targets.arch.lint import lint
from pkggen.targets.arch.traits import own_tools

# In the order of a .SRCINFO.
RELATIONS = ("depends", "optdepends", "provides", "conflicts", "replaces")
LISTS = ("groups", *RELATIONS, "backup")

T = TypeVar("T")

# A key here may be one machine's own, like depends_aarch64.
Lists = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class Pkg:
    """What a package says beyond its base."""

    name: str
    package: Package
    variant: str
    overrides: Mapping[str, str]  # of the base's texts
    relations: Lists  # appended to the base's


@dataclass(frozen=True)
class Base:
    pkgbase: str
    pkgver: str
    pkgrel: str
    epoch: int
    arch: str  # the machines, with spaces between them
    texts: Mapping[str, str]  # pkgdesc, url, license, install, changelog
    relations: Lists  # of each of LISTS, the entries that every package has
    split_depends: Lists  # by split: what ends the depends of each of its packages
    # makedepends and checkdepends, grouped by the variants that need them; () is all of them.
    build_relations: Mapping[str, Mapping[tuple[str, ...], tuple[str, ...]]]
    options: tuple[str, ...]
    sources: tuple[Source, ...]  # those that every machine has
    machine_sources: Mapping[str, tuple[Source, ...]]  # by machine, where there are several
    noextract: tuple[str, ...]
    validpgpkeys: tuple[str, ...]
    packages: tuple[Pkg, ...]

    @property
    def sources_by_suffix(self) -> dict[str, tuple[Source, ...]]:
        return {"": self.sources} | {f"_{name}": own for name, own in self.machine_sources.items()}

    def all_of(self, pkg: Pkg, key: str) -> tuple[str, ...]:
        return self.relations[key] + pkg.relations[key]


def metadata(plan: Plan) -> Base:
    plans = plan.per_machine
    for each in plans:
        lint(each)
    pkgver = plan.version.pkgver
    whole = {package.name: _lists_by_machine(plans, package.name) for package in plan.packages}
    keys = next(iter(whole.values()))
    shared = {key: common(lists[key] for lists in whole.values()) for key in keys}
    texts = {"pkgdesc": plan.description.strip(), "url": plan.homepage, "license": plan.license}
    for key in ("install", "changelog"):
        texts[key] = "".join(common([_texts(package)[key]] for package in plan.packages))
    if len(plan.packages) == 1:
        texts = _texts(*plan.packages)
    variant_of = {p.name: variant.name for variant in plan.variants for p in variant.packages}
    by_split = _split_depends(plan, whole, shared["depends"])
    packages = []
    for package in plan.packages:
        own = {key: without(whole[package.name][key], shared[key]) for key in keys}
        last = by_split.get(package.split, ())
        own["depends"] = without(own["depends"], last) + last
        overrides = {k: text for k, text in _texts(package).items() if text not in ("", texts[k])}
        packages.append(Pkg(package.name, package, variant_of[package.name], overrides, own))
    downloads = {p.machine: [s for s in p.sources if not isinstance(s, Checkout)] for p in plans}
    sources = _by_machine("", {machine: _by_name(its, plan) for machine, its in downloads.items()})
    return Base(
        pkgbase=plan.name,
        pkgver=pkgver,
        pkgrel=plan.release,
        epoch=plan.epoch,
        arch=" ".join(each.machine for each in plans),
        texts=texts,
        relations=shared,
        split_depends=by_split,
        build_relations=_build_relations(plans, shared),
        options=tuple(option.text for option in plan.options),
        sources=sources.pop(""),
        machine_sources={key.removeprefix("_"): own for key, own in sources.items()},
        noextract=tuple(source.name for source in plan.sources if _may_be_unpacked(source)),
        validpgpkeys=tuple(key.fingerprint for key in plan.keys),
        packages=tuple(packages),
    )


def makedepends(plan: Plan, variant: Variant) -> tuple[str, ...]:
    """The recipe's, and the tools that the PKGBUILD itself calls."""
    return tuple(sorted({*_entries(variant.makedepends), *own_tools(plan)}))


def source_entry(source: Source) -> str:
    if source.url is None:
        return source.name
    if isinstance(source, GitSource):
        # A pin that has only a commit is held by the commit itself, or by the tag's signature.
        by_commit = source.pin.commit and not (source.pin.sha512 or source.signature)
        fragment = f"commit={source.pin.commit}" if by_commit else source.fragment
        return f"{source.name}::git+{source.url}{'?signed' if source.signature else ''}#{fragment}"
    named = source.url.endswith(f"/{source.name}") and "::" not in source.url
    return source.url if named else f"{source.name}::{source.url}"


def source_sum(source: Source) -> str:
    """`render` lets only a git source or a signature go without a sum."""
    return source.pin.sha512 or "SKIP"


def common(lists: Iterable[Sequence[T]]) -> tuple[T, ...]:
    first, *others = lists
    shared = set(first).intersection(*others)
    return tuple(item for item in first if item in shared)


def without(items: Sequence[T], unwanted: Iterable[T]) -> tuple[T, ...]:
    dropped = set(unwanted)
    return tuple(item for item in items if item not in dropped)


def _by_machine(key: str, lists: Mapping[Machine, Sequence[T]]) -> dict[str, tuple[T, ...]]:
    """What all have goes under the key. With several machines, the rest has makepkg's suffixes."""
    if len(lists) == 1:
        return {key: tuple(*lists.values())}
    shared = common(lists.values())
    return {key: shared} | {f"{key}_{name}": without(own, shared) for name, own in lists.items()}


def _by_name(sources: Iterable[Source], plan: Plan) -> list[Source]:
    """Two machines may get one file from different layers, and it is then the same source."""
    first = {source.name: source for source in plan.sources}
    return [first[source.name] for source in sources]


def _lists_by_machine(plans: Sequence[Plan], name: str) -> Lists:
    lists = {
        plan.machine: _lists(package, plan.version.pkgver, plan.epoch, plan.published)
        for plan in plans
        for package in plan.packages
        if package.name == name
    }
    found = {key: lists[plans[0].machine][key] for key in LISTS}
    for key in RELATIONS:
        found |= _by_machine(key, {machine: own[key] for machine, own in lists.items()})
    return found


def _build_relations(
    plans: Sequence[Plan], shared: Lists
) -> dict[str, dict[tuple[str, ...], tuple[str, ...]]]:
    needed: dict[str, dict[str, tuple[str, ...]]] = {}
    for variants in zip(*(plan.variants for plan in plans), strict=True):
        to_check, to_make = {}, {}
        for plan, variant in zip(plans, variants, strict=True):
            # makepkg installs the base's depends for the build too.
            installed = (*shared["depends"], *shared.get(f"depends_{plan.machine}", ()))
            to_make[plan.machine] = without(makedepends(plan, variant), installed)
            to_check[plan.machine] = _entries(variant.checkdepends)
        lists = _by_machine("checkdepends", to_check) | _by_machine("makedepends", to_make)
        for key, entries in lists.items():
            needed.setdefault(key, {})[variants[0].name] = entries
    return {key: _by_variants(lists) for key, lists in needed.items()}


def _may_be_unpacked(source: Source) -> bool:
    """makepkg unpacks whatever bsdtar can read, and that includes a Bazel binary."""
    is_compressed = isinstance(source, PatchFile) and bool(source.compressor)
    return is_compressed or isinstance(source, Archive | PlainFile)


def _texts(package: Package) -> dict[str, str]:
    return {
        "pkgdesc": package.description.strip(),
        "url": package.homepage,
        "license": package.license,
        "install": package.scriptlet.name if package.scriptlet else "",
        "changelog": package.changelog.name if package.changelog else "",
    }


def _entries(relations: Iterable[Relation]) -> tuple[str, ...]:
    return tuple(map(str, relations))


def _lists(package: Package, pkgver: str, epoch: int, siblings: Collection[str]) -> Lists:
    same = f"{epoch}:{pkgver}" if epoch else pkgver

    def provided(relation: Relation) -> str:
        if not relation.is_versioned or (relation.is_library and not relation.version):
            return relation.name
        # To stand in for a sibling, a package must have the version that the others ask of it.
        version = relation.version or (same if relation.name in siblings else pkgver)
        return f"{relation.name}={version}"

    needs = (f"{name}={same}" for name in package.needs)
    lists = {
        "depends": sorted({*_entries(package.depends), *needs}),
        "optdepends": sorted(_entries(package.optdepends)),
        "provides": [provided(each) for each in package.provides if each.name != package.name],
        "conflicts": list(without(_entries(package.conflicts), [package.name])),
        "replaces": list(_entries(package.replaces)),
        "groups": list(package.groups),
        "backup": list(package.backup),
    }
    return {key: tuple(dict.fromkeys(items)) for key, items in lists.items()}


def _split_depends(plan: Plan, whole: Mapping[str, Lists], shared: Sequence[str]) -> Lists:
    """Where every variant of a split has the same long list, the PKGBUILD states it once."""
    found = {}
    for split in dict.fromkeys(package.split for package in plan.packages):
        lists = [whole[p.name]["depends"] for p in plan.packages if p.split == split]
        if len(lists) > 1 and len(entries := without(common(lists), shared)) > 3:
            found[split] = entries
    return found


def _by_variants(needed: Lists) -> dict[tuple[str, ...], tuple[str, ...]]:
    groups: dict[tuple[str, ...], tuple[str, ...]] = {(): common(needed.values())}
    for name in without(sorted({name for names in needed.values() for name in names}), groups[()]):
        variants = tuple(variant for variant, names in needed.items() if name in names)
        groups[variants] = (*groups.get(variants, ()), name)
    return groups
