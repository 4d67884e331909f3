"""The values of templates/arch/PKGBUILD.j2, each already quoted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pkggen.bash import writing
from pkggen.bash.writing import quote
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.source import Archive, Source
from pkggen.targets.arch.functions import Function, Functions
from pkggen.targets.arch.metadata import RELATIONS, Base, Pkg, source_entry, source_sum, without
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
    names = writing.identifiers(variant.name for variant in plan.variants)
    switches = {variant: f"_build_{name}" for variant, name in names.items()}
    splits = writing.identifiers(base.split_depends)
    arrays = {split: f"_{name}_depends" for split, name in splits.items()}
    shares_exports = trees.has_prepare_steps or trees.has_tests
    set_up = trees.by_machine(lambda each: _set_up(each, places))
    by_machine = _by_machine(base, places, switches)
    values = {
        "maintainers": plan.maintainers,
        "contributors": plan.contributors,
        "variants": [
            VariantView(switch, f'"$srcdir/{stage_name(name)}"', trees.arguments(name))
            for name, switch in switches.items()
        ],
        "extglob": any(writing.may_need_extglob(step.text) for step in places.whole.steps),
        "tunables": tunables(places.whole).values(),
        **_metadata(base, places, switches),
        "split_depends": {
            arrays[split]: _words(entries, places) for split, entries in base.split_depends.items()
        },
        **_sources(base, places),
        "bazel": _bazel(plan, places),
        "uses_bazel": places.whole.uses_bazel,
        "keeps_bazelversion": trees.writes_bazelversion,
        "archives": _archives(plan, places),
        "set_up": set_up,
        "by_machine": by_machine,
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
        "array": writing.filled_array,
        "tall_array": writing.tall_array,
    }
    text = render_template("arch/PKGBUILD.j2", values, plan.templates)
    if plan.others and not all(line in text for line in (*set_up, *by_machine)):
        raise PkggenError(
            "templates/PKGBUILD.j2: it leaves out what only some machines have",
            "copy the bundled template again, which has `by_machine` and `set_up`",
        )
    return text


def _bazel(plan: Plan, places: Places) -> str | None:
    return next((places.locate(each.bazel) for each in plan.per_machine if each.bazel), None)


def _archives(plan: Plan, places: Places) -> dict[str, str]:
    """The command that unpacks each, by its folder."""
    archives = (extra for extra in plan.extras if isinstance(extra.source, Archive))
    return {places.extra(extra): places.unpack(extra.source) for extra in archives}


def _set_up(plan: Plan, places: Places) -> list[str]:
    """What prepare() starts with."""
    lines = []
    if plan.bazel:
        lines.append(f'install -Dm755 {places.locate(plan.bazel)} "$srcdir/bin/bazel"')
    for folder, unpack in _archives(plan, places).items():
        lines += [f"rm -rf {folder}", f"mkdir {folder}", f"{unpack} -C {folder}"]
    return lines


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
    for key in ("makedepends", "checkdepends"):
        values[key] = _words(base.build_relations[key][()], places)
        values[f"variant_{key}"] = _of_some_variants(base, key, places, switches)
    return values


def _of_some_variants(
    base: Base, key: str, places: Places, switches: Mapping[str, str]
) -> dict[str, list[str]]:
    """By the test of those variants' switches."""
    return {
        " || ".join(switches[name] for name in variants): _words(entries, places)
        for variants, entries in base.build_relations[key].items()
        if variants
    }


def _by_machine(base: Base, places: Places, switches: Mapping[str, str]) -> list[str]:
    """A paragraph for each machine, with the arrays that it has beyond the others."""
    lines = []
    for machine, sources in base.machine_sources.items():
        own = []
        for key in (f"{name}_{machine}" for name in RELATIONS):
            own += writing.filled_array(f"{key}=", _words(base.relations[key], places))
        for key in (f"makedepends_{machine}", f"checkdepends_{machine}"):
            own += writing.filled_array(f"{key}=", _words(base.build_relations[key][()], places))
            for test, words in _of_some_variants(base, key, places, switches).items():
                own += writing.filled_array(f"(({test})) && {key}+=", words)
        own += writing.tall_array(f"source_{machine}=", _entries(sources, places))
        own += writing.tall_array(f"sha512sums_{machine}=", _sums(sources))
        lines += ["", *own] if own else []
    return lines


def _words(relations: Sequence[str], places: Places) -> list[str]:
    """A relation to this very version follows $pkgver."""
    pkgver = places.versions["pkgver"]
    return [
        writing.expand(entry, places.versions)
        if entry.endswith((f"={pkgver}", f":{pkgver}"))
        else quote(entry)
        for entry in relations
    ]


def _sources(base: Base, places: Places) -> dict[str, list[str]]:
    every = (source for sources in base.sources_by_suffix.values() for source in sources)
    kept = {s.name: places.word(s, s.name) for s in every if s.name in base.noextract}
    return {
        "source": _entries(base.sources, places),
        "noextract": [kept[name] for name in base.noextract],
        "validpgpkeys": [f"'{fingerprint}'" for fingerprint in base.validpgpkeys],
        "sha512sums": _sums(base.sources),
    }


def _entries(sources: Sequence[Source], places: Places) -> list[str]:
    return [places.word(source, source_entry(source)) for source in sources]


def _sums(sources: Sequence[Source]) -> list[str]:
    return [f"'{source_sum(source)}'" for source in sources]


def _adds_to_the_base(base: Base, key: str) -> bool:
    """By the time of package(), makepkg has moved depends_x86_64 and the like into depends."""
    return any(entries for name, entries in base.relations.items() if name.startswith(key))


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
            f"{key}+=" if _adds_to_the_base(base, key) else f"{key}=": entries
            for key, entries in words.items()
            if entries
        },
        install=functions.of_splits[split],
    )
