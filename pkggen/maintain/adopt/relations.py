"""Carrying over the dependencies and other relations that a clone has beyond the recipe."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pkggen.errors import PkggenError
from pkggen.maintain.adopt.draft import Draft, literal, selecting, this_series
from pkggen.maintain.srcinfo import SrcInfo
from pkggen.plan.output import Plan
from pkggen.recipe.document import parse_document
from pkggen.recipe.merge import merge, relation_name
from pkggen.recipe.recipe import Recipe
from pkggen.targets.arch.lint import lint
from pkggen.targets.arch.metadata import RELATIONS

_OF_THE_BASE = ("makedepends", "checkdepends", "options")
_OWN = "Yours, beyond the recipe. These follow every bump."
_DATED = "Tied to a version, or needed by other releases in the recipe. These end with this series."


def carry_relations(
    clone: SrcInfo, ours: SrcInfo, plan: Plan, recipe: Recipe, draft: Draft
) -> None:
    """`ours` is what the recipe gives at the clone's version."""
    for key in (*RELATIONS, *_OF_THE_BASE):
        # What the recipe uses in some release, it will add again where it is needed.
        dated = {
            relation_name(entry) for layer in recipe.layers for entry in layer.values.get(key, ())
        }
        dated |= {"bazel"} if plan.bazel else set()
        extra = _extra(clone, ours, plan, key)
        for entry in [entry for entry in extra if not _is_allowed(plan, key, entry)]:
            draft.lost.append(f'{key} has "{entry}", which pkggen would refuse')
            del extra[entry]
        for entry, packages in extra.items():
            ends = relation_name(entry) in dated or re.search("<|(?<!>)=", entry.partition(": ")[0])
            for when in selecting(plan, recipe.variants, packages):
                terms, comment = (f"{when} {this_series(plan)}", _DATED) if ends else (when, _OWN)
                draft.layer(terms, comment).setdefault(key, []).append(literal(entry))
        if extra:
            draft.kept.append(f"{key} beyond the recipe's: {', '.join(map(relation_name, extra))}")
    draft.layers.sort(key=lambda layer: layer.comment == _DATED)


def compare_relations(clone: SrcInfo, ours: SrcInfo, machine: str) -> Iterator[str]:
    for key in (*RELATIONS, *_OF_THE_BASE):
        added: dict[str, None] = {}
        dropped: dict[str, None] = {}
        for package in (name for name in ours.packages if name in clone.packages):
            old, new = (_names(info.all(key, package, machine)) for info in (clone, ours))
            added |= dict.fromkeys(name for name in new if name not in old)
            covered = [*new, package, *_names(_implied(ours, key))]
            dropped |= dict.fromkeys(name for name in old if name not in covered)
        for verb, names in (("adds to", added), ("drops from", dropped)):
            if names:
                yield f"the recipe {verb} {key}: {', '.join(names)}"


def _extra(clone: SrcInfo, ours: SrcInfo, plan: Plan, key: str) -> dict[str, list[str]]:
    """Each entry that the recipe lacks, with the packages that have it."""
    extra: dict[str, list[str]] = {}
    for package in ours.packages:
        if package not in clone.packages and key not in _OF_THE_BASE:
            continue
        have = [*ours.all(key, package), *_implied(ours, key)]
        # The recipe says which of its packages need each other, and at the same version.
        siblings = [*clone.packages, *ours.packages] if key == "depends" else [package]
        for entry in dict.fromkeys(clone.all(key, package, plan.machine)):
            if key == "provides":
                entry = entry.removesuffix(f"={clone.one('pkgver')}")
            bounded = key.endswith("depends") and re.search("[<>=]", entry.partition(": ")[0])
            known = entry in have or (relation_name(entry) in _names(have) and not bounded)
            if not known and relation_name(entry) not in siblings:
                extra.setdefault(entry, []).append(package)
    return extra


def _is_allowed(plan: Plan, key: str, entry: str) -> bool:
    """Ask the Arch target, about a plan that has nothing but this entry."""
    variant = plan.variants[0]
    try:
        layers = parse_document({"layer": [{key: [entry]}]}, "", ()).layers
        package = replace(variant.packages[0], scope=merge(layers, {}))
        lint(replace(plan, variants=(replace(variant, packages=(package,)),)))
    except PkggenError:
        return False
    return True


def _implied(ours: SrcInfo, key: str) -> Sequence[str]:
    """makepkg installs the base's depends for the build too."""
    return ours.all("depends") if key == "makedepends" else ()


def _names(entries: Iterable[str]) -> list[str]:
    return [relation_name(entry) for entry in entries]
