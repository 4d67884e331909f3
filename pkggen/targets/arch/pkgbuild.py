"""The PKGBUILD's variables and package functions."""

from collections.abc import Mapping

from pkggen.plan.output import Plan
from pkggen.shell import bash
from pkggen.shell.bash import quote
from pkggen.targets import steps
from pkggen.targets.arch.functions import Functions, switch, tunables
from pkggen.targets.arch.metadata import (
    RELATIONS,
    Base,
    Pkg,
    source_entry,
    source_sum,
    without,
)
from pkggen.targets.templating import fill_blanks


def pkgbuild(plan: Plan, base: Base) -> str:
    versions = {"pkgver": base.pkgver}
    if plan.version.pre:
        versions["_pkgver"] = str(plan.version)
    functions = Functions(plan, versions)
    variables = [
        *_names(plan, base),
        *_about(base, versions),
        *_base_relations(base, versions),
        *_sources(base, functions),
    ]
    arrays = [
        "\n".join(bash.array(f"{_array_of(split)}=", [quote(entry) for entry in entries]))
        for split, entries in base.split_depends.items()
    ]
    packages = [_package(base, pkg, functions) for pkg in base.packages]
    return fill_blanks(
        "arch/PKGBUILD.in",
        people=_paragraph(_people(plan)),
        switches=_paragraph(bash.paragraphs(_switches(plan), *_tunables(plan))),
        variables="\n".join(variables),
        blocks="\n\n".join([*arrays, *functions.around(packages)]),
    )


def _paragraph(lines: list[str]) -> str:
    return "\n".join([*lines, "", ""]) if lines else ""


def _people(plan: Plan) -> list[str]:
    return [
        *(f"# Maintainer: {name}" for name in plan.maintainers),
        *(f"# Contributor: {name}" for name in plan.contributors),
    ]


def _switches(plan: Plan) -> list[str]:
    lines = [f"{switch(variant.name)}=1" for variant in plan.variants]
    return ["# Set a variant to 0 to leave it out.", *lines] if len(lines) > 1 else []


def _tunables(plan: Plan) -> list[list[str]]:
    return [
        [
            *bash.comment(f"{tunable.help}\n{tunable.name} in the environment overrides this."),
            f"{tunable.variable}={quote(tunable.default)}",
        ]
        for tunable in tunables(plan)
    ]


def _names(plan: Plan, base: Base) -> list[str]:
    names = [quote(pkg.name) for pkg in base.packages]
    if names == [quote(base.pkgbase)]:
        return [f"pkgname={names[0]}"]
    if len(plan.variants) == 1:
        return [f"pkgbase={quote(base.pkgbase)}", *bash.array("pkgname=", names)]
    return [
        f"pkgbase={quote(base.pkgbase)}",
        "pkgname=()",
        *(f"(({switch(pkg.variant)})) && pkgname+=({quote(pkg.name)})" for pkg in base.packages),
    ]


def _about(base: Base, versions: Mapping[str, str]) -> list[str]:
    texts = _texts(base.texts)
    return [
        *(f"{name}={version}" for name, version in versions.items()),
        f"pkgrel={base.pkgrel}",
        *([f"epoch={base.epoch}"] if base.epoch else []),
        *filter(None, [texts.pop("pkgdesc", ""), f"arch=({base.arch})", *texts.values()]),
    ]


def _texts(texts: Mapping[str, str]) -> dict[str, str]:
    return {
        key: f"{key}=({quote(text)})" if key == "license" else f"{key}={quote(text)}"
        for key, text in texts.items()
        if text
    }


def _base_relations(base: Base, versions: Mapping[str, str]) -> list[str]:
    def assign(key: str, entries: tuple[str, ...]) -> list[str]:
        words = [_relation(entry, versions) for entry in entries]
        return bash.array(f"{key}=", words) if words else []

    lines = assign("depends", base.relations["depends"])
    for key in ("makedepends", "checkdepends"):
        for variants, names in base.build_relations[key].items():
            if variants:
                first, *rest = assign(f"{key}+", names)
                lines += [f"(({' || '.join(map(switch, variants))})) && {first}", *rest]
            else:
                lines += assign(key, names)
    for key in RELATIONS[1:]:
        lines += assign(key, base.relations[key])
    return lines + assign("options", base.options)


def _relation(entry: str, versions: Mapping[str, str]) -> str:
    exact = entry.endswith((f"={versions['pkgver']}", f":{versions['pkgver']}"))
    return bash.expand(entry, versions) if exact else quote(entry)


def _sources(base: Base, functions: Functions) -> list[str]:
    if not base.sources:
        return []
    entries = [functions.word(source, source_entry(source)) for source in base.sources]
    packed = [functions.word(s, s.name) for s in base.sources if s.name in base.noextract]
    return [
        *bash.array("source=", entries, tall=True),
        *(bash.array("noextract=", packed) if packed else []),
        *bash.array("sha512sums=", [f"'{source_sum(s)}'" for s in base.sources], tall=True),
    ]


def _array_of(split: str) -> str:
    return f"_{bash.identifier(split)}_depends"


def _package(base: Base, pkg: Pkg, functions: Functions) -> str:
    lines = list(_texts(pkg.overrides).values())
    for key in RELATIONS:
        entries, words = pkg.relations[key], []
        if key == "depends" and (held := base.split_depends.get(pkg.package.split)):
            entries, words = without(entries, held), [f'"${{{_array_of(pkg.package.split)}[@]}}"']
        words = [*(_relation(entry, functions.versions) for entry in entries), *words]
        if words:
            lines += bash.array(f"{key}{'+' * bool(base.relations[key])}=", words)
    install = steps.install_lines(pkg.package, functions.locate)
    body = bash.paragraphs(lines, install and [f"_select {pkg.variant}", *install])
    alone = [p.name for p in base.packages] == [base.pkgbase]
    return bash.function("package" if alone else f"package_{pkg.name}", body)
