"""Which of a PKGBUILD's packages are cut from which of its trees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.trees import Tree, tops
from pkggen.plan.output import Plan
from pkggen.trace import usage


@dataclass(frozen=True)
class Group:
    """A variant: packages, and the trees that they are made from."""

    name: str
    packages: tuple[str, ...]
    trees: tuple[Tree, ...]


def group(pkgbuild: Pkgbuild, trees: Sequence[Tree], like: Plan | None) -> list[Group]:
    """`like` is what a recipe gives for this package. Its variants are then used."""
    used = {name: trees_of(pkgbuild, name, trees) for name in pkgbuild.info.packages}
    in_use = {tree for each in used.values() for tree in each}
    groups: list[Group] = []
    for name, packages in _packages_by_variant(used, like).items():
        wanted = {tree for package in packages for tree in used[package]}
        own = [tree for tree in trees if tree in wanted]
        if not (own and groups):
            # A tree that no package is seen to use is still built, so some variant must have it.
            own += [tree for tree in trees if tree not in in_use]
        groups.append(Group(name, tuple(packages), tuple(own or trees)))
    return groups or [Group("default", (), tuple(trees))]


def _packages_by_variant(used: Mapping[str, list[Tree]], like: Plan | None) -> dict[str, list[str]]:
    variants: dict[str, list[str]] = {}
    if like:
        for variant in like.variants:
            if names := [package.name for package in variant.packages if package.name in used]:
                variants[variant.name] = names
    placed = {name for names in variants.values() for name in names}
    for package in used:
        if package not in placed:
            variants.setdefault(_variant_of(package, variants, used), []).append(package)
    return variants


def _variant_of(
    package: str, variants: Mapping[str, list[str]], used: Mapping[str, list[Tree]]
) -> str:
    """The first that shares a tree with it; or else a new one, which is named after it."""
    own = set(used[package])
    for variant, others in variants.items():
        if not own or any(own.intersection(used[other]) for other in others):
            return variant
    return package


def trees_of(pkgbuild: Pkgbuild, package: str, trees: Sequence[Tree]) -> list[Tree]:
    """Those that its function names, first to last; or else those that filled a folder for it."""
    if len(trees) == 1:
        return list(trees)
    calls = pkgbuild.calls_of(f"package_{package}")
    names = dict.fromkeys(tops(call for call in calls if call.argv[0] != "cd"))
    by_name = {tree.name: tree for tree in trees}
    if found := [by_name[name] for name in names if name in by_name]:
        return found
    return [tree for tree in trees if _filled_by(tree).intersection(names)]


def _filled_by(tree: Tree) -> set[str]:
    """The names in $srcdir that the tree's own build mentions."""
    calls = []
    for pipe in tree.pipes:
        call = pipe[0]
        if call.phase == "build" and tree.inside(call.folder) and not usage.is_quiet(pipe):
            calls.append(call)
    return set(tops(calls))
