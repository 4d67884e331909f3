"""Which of a PKGBUILD's packages are cut from which of its trees."""

from collections.abc import Sequence
from dataclasses import dataclass

from pkggen.pkgbuild import usage
from pkggen.pkgbuild.script import Script
from pkggen.pkgbuild.trees import Tree, tops
from pkggen.plan.output import Plan


@dataclass(frozen=True)
class Group:
    """A variant: packages, and the trees that they are made from."""

    name: str
    packages: tuple[str, ...]
    trees: tuple[Tree, ...]


def group(script: Script, trees: Sequence[Tree], like: Plan | None) -> list[Group]:
    """`like` is what a recipe gives for this package. Its variants are then used."""
    used = {name: trees_of(script, name, trees) for name in script.info.packages}
    named: dict[str, list[str]] = {}
    for variant in like.variants if like else ():
        if names := [package.name for package in variant.packages if package.name in used]:
            named[variant.name] = names
    for name in used:
        if not any(name in names for names in named.values()):
            sharing = (v for v, names in named.items() if _share(used[name], names, used))
            named.setdefault(next(sharing, name), []).append(name)
    unused = [tree for tree in trees if not any(tree in each for each in used.values())]
    groups: list[Group] = []
    for name, names in named.items():
        own = [tree for tree in trees if any(tree in used[package] for package in names)]
        # A tree that no package is seen to use is still built, so some variant must have it.
        own += unused if not (own and groups) else []
        groups.append(Group(name, tuple(names), tuple(own or trees)))
    return groups or [Group("default", (), tuple(trees))]


def _share(trees: Sequence[Tree], others: Sequence[str], used: dict[str, list[Tree]]) -> bool:
    return not trees or any(tree in used[other] for other in others for tree in trees)


def trees_of(script: Script, package: str, trees: Sequence[Tree]) -> list[Tree]:
    """Those that its function names, first to last; or else those that filled a folder for it."""
    if len(trees) == 1:
        return list(trees)
    calls = [call for call in script.calls if call.phase == f"package_{package}"]
    names = list(dict.fromkeys(tops(call for call in calls if call.argv[0] != "cd")))
    found = [tree for name in names for tree in trees if tree.name == name]
    return found or [tree for tree in trees if _filled_by(tree).intersection(names)]


def _filled_by(tree: Tree) -> set[str]:
    own = (
        pipe[0] for pipe in tree.pipes if tree.inside(pipe[0].folder) and not usage.is_quiet(pipe)
    )
    return {*tops(call for call in own if call.phase == "build")}
