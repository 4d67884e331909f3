"""Copying the dependencies and other relations that a clone has beyond the recipe."""

from collections.abc import Iterable, Iterator, Sequence

from pkggen.aur.adopt.selection import package_words, selecting, this_series
from pkggen.aur.adopt.settings import Section, Settings, is_valid_layer
from pkggen.bash.values import is_literal, shown
from pkggen.editing.toml_text import literal
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.recipe.recipe import Recipe
from pkggen.targets.arch.lint import is_entry
from pkggen.targets.arch.metadata import RELATIONS

_OF_THE_BASE = ("makedepends", "checkdepends", "options")


def copy_relations(
    clone: SrcInfo, ours: SrcInfo, plan: Plan, recipe: Recipe, settings: Settings
) -> None:
    """`ours` is what the recipe gives at the clone's version."""
    for key in (*RELATIONS, *_OF_THE_BASE):
        dated = _in_any_release(recipe, plan, key)
        extra = _extra(clone, ours, plan, key)
        for entry in [entry for entry in extra if not _is_allowed(key, entry)]:
            settings.report.to_decide.append(
                f'{key} has "{shown(entry)}", which pkggen would refuse'
            )
            del extra[entry]
        for entry, packages in extra.items():
            value = as_entry(key, entry, clone.one("pkgver"))
            relation = Relation.parse(value if isinstance(value, str) else entry)
            ends = relation.name in dated or relation.operator in ("<", "<=", "=")
            releases = this_series(plan) if ends else ""
            section = Section.DATED if ends else Section.RELATIONS
            for when in selecting(package_words(plan, recipe.variants), packages):
                settings.layer(f"{when} {releases}", section).setdefault(key, []).append(value)
        if extra:
            settings.report.kept.append(f"{key} beyond the recipe's: {', '.join(_names(extra))}")


def _in_any_release(recipe: Recipe, plan: Plan, key: str) -> set[str]:
    """What the recipe uses in some release, it will add again where that needs it."""
    names = {"bazel"} if plan.bazel else set()
    for layer in recipe.layers:
        for entry in layer.values.get(key, ()):
            names.add(Relation.parse(entry["name"] if isinstance(entry, dict) else entry).name)
    return names


def as_entry(key: str, entry: str, pkgver: str) -> str | dict[str, object]:
    """As a layer must spell it, since a layer's `provides` gets the version added."""
    relation = Relation.parse(entry)
    if key == "provides" and not (relation.operator or relation.is_library):
        return {"name": literal(entry), "versioned": False}
    return literal(entry.removesuffix(f"={pkgver}") if key == "provides" else entry)


def compare_relations(clone: SrcInfo, ours: SrcInfo, machine: str) -> Iterator[str]:
    for key in (*RELATIONS, *_OF_THE_BASE):
        added: dict[str, None] = {}
        dropped: dict[str, None] = {}
        for package in ours.packages:
            if package not in clone.packages:
                continue
            old = _names(clone.all(key, package, machine))
            new = _names(ours.all(key, package, machine))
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
            relation = Relation.parse(entry)
            bounded = key.endswith("depends") and relation.operator
            known = entry in have or (relation.name in _names(have) and not bounded)
            if not known and relation.name not in siblings:
                extra.setdefault(entry, []).append(package)
    return extra


def _is_allowed(key: str, entry: str) -> bool:
    """Whether a layer can hold the entry, and the Arch target would then take it."""
    return is_literal(entry) and is_valid_layer({key: [entry]}) and is_entry(key, entry)


def _implied(ours: SrcInfo, key: str) -> Sequence[str]:
    """makepkg installs the base's depends for the build too."""
    return ours.all("depends") if key == "makedepends" else ()


def _names(entries: Iterable[str]) -> list[str]:
    return [Relation.parse(entry).name for entry in entries]
