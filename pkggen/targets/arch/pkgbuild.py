"""The values of templates/arch/PKGBUILD.j2, each already quoted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pkggen.plan.output import Plan
from pkggen.plan.source import Archive
from pkggen.shell import bash
from pkggen.shell.bash import quote
from pkggen.targets.arch.functions import Function, Functions
from pkggen.targets.arch.metadata import Base, Pkg, source_entry, source_sum, without
from pkggen.targets.arch.places import Places, stage_name
from pkggen.targets.arch.trees import Trees, tunables
from pkggen.targets.templating import render_template


@dataclass(frozen=True)
class VariantView:
    switch: str
    stage: str
    trees: list[list[str]]  # the arguments that name each tree


@dataclass(frozen=True)
class PackageView:
    name: str
    function: str
    variant: str
    switch: str
    texts: Mapping[str, str]  # those that differ from the base's, such as pkgdesc
    arrays: Mapping[str, list[str]]  # by assignment, like "depends+="
    install: Function


def pkgbuild(plan: Plan, base: Base) -> str:
    places = Places(plan)
    trees = Trees(places)
    functions = Functions(trees)
    names = bash.identifiers(variant.name for variant in plan.variants)
    switches = {variant: f"_build_{name}" for variant, name in names.items()}
    splits = bash.identifiers(base.split_depends)
    arrays = {split: f"_{name}_depends" for split, name in splits.items()}
    shares_exports = trees.has_prepare_steps or trees.has_tests
    values = {
        "maintainers": plan.maintainers,
        "contributors": plan.contributors,
        "variants": [
            VariantView(switch, f'"$srcdir/{stage_name(name)}"', trees.arguments(name))
            for name, switch in switches.items()
        ],
        "tunables": tunables(plan).values(),
        **_metadata(base, places, switches),
        "split_depends": {
            arrays[split]: _words(entries, places) for split, entries in base.split_depends.items()
        },
        **_sources(base, places),
        "bazel": plan.bazel and places.locate(plan.bazel),
        "uses_bazel": plan.uses_bazel,
        "keeps_bazelversion": trees.writes_bazelversion,
        "archives": {
            places.extra(extra): places.unpack(extra.source)
            for extra in plan.extras
            if isinstance(extra.source, Archive)
        },
        "environment": trees.environment(),
        "export_environment": shares_exports and functions.unused("_export_environment"),
        "has_prepare_steps": trees.has_prepare_steps,
        "tree": trees.folder,
        "is_simple": trees.is_simple,
        "prepare_tree": functions.prepare_tree,
        "build_tree": functions.build_tree,
        "check_tree": functions.check_tree,
        "packages": [_package(base, pkg, functions, switches, arrays) for pkg in base.packages],
        "splits": [each for each in functions.of_splits.values() if each.parameters and each.body],
        "steps": functions.of_steps,
        "array": bash.filled_array,
        "tall_array": bash.tall_array,
    }
    return render_template("arch/PKGBUILD.j2", values, plan.templates)


def _metadata(base: Base, places: Places, switches: Mapping[str, str]) -> dict[str, object]:
    values: dict[str, object] = {
        "pkgbase": quote(base.pkgbase),
        "versions": places.versions,
        "pkgrel": base.pkgrel,
        "epoch": base.epoch,
        "arch": base.arch,
        **{key: text and quote(text) for key, text in base.texts.items()},
        **{key: _words(entries, places) for key, entries in base.relations.items()},
        "options": _words(base.options, places),
    }
    for key, groups in base.build_relations.items():
        values[key] = _words(groups[()], places)
        values[f"variant_{key}"] = {
            " || ".join(switches[name] for name in variants): _words(entries, places)
            for variants, entries in groups.items()
            if variants
        }
    return values


def _words(relations: Sequence[str], places: Places) -> list[str]:
    """A relation to this very version follows $pkgver."""
    pkgver = places.versions["pkgver"]
    return [
        bash.expand(entry, places.versions)
        if entry.endswith((f"={pkgver}", f":{pkgver}"))
        else quote(entry)
        for entry in relations
    ]


def _sources(base: Base, places: Places) -> dict[str, list[str]]:
    return {
        "source": [places.word(source, source_entry(source)) for source in base.sources],
        "noextract": [places.word(s, s.name) for s in base.sources if s.name in base.noextract],
        "validpgpkeys": [f"'{fingerprint}'" for fingerprint in base.validpgpkeys],
        "sha512sums": [f"'{source_sum(source)}'" for source in base.sources],
    }


def _package(
    base: Base,
    pkg: Pkg,
    functions: Functions,
    switches: Mapping[str, str],
    arrays: Mapping[str, str],
) -> PackageView:
    split, places = pkg.package.split, functions.trees.places
    words = {key: _words(entries, places) for key, entries in pkg.relations.items()}
    if split in arrays:
        own = without(pkg.relations["depends"], base.split_depends[split])
        words["depends"] = [*_words(own, places), f'"${{{arrays[split]}[@]}}"']
    is_alone = [each.name for each in base.packages] == [base.pkgbase]
    return PackageView(
        name=quote(pkg.name),
        function="package" if is_alone else f"package_{pkg.name}",
        variant=quote(pkg.variant),
        switch=switches[pkg.variant],
        texts={key: quote(text) for key, text in pkg.overrides.items()},
        arrays={
            f"{key}+=" if base.relations[key] else f"{key}=": entries
            for key, entries in words.items()
            if entries
        },
        install=functions.of_splits[split],
    )
