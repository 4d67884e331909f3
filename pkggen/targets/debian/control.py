"""debian/control."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from pkggen.plan.output import Machine, Plan
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Package
from pkggen.targets.debian import layout
from pkggen.targets.debian.deb822 import folded, listed, literal, stanzas
from pkggen.targets.debian.keys import OutputKeys, PackageKeys
from pkggen.targets.debian.machines import restricted
from pkggen.targets.debian.names import architecture, cross_compiler_package, is_independent
from pkggen.targets.debian.people import maintainers
from pkggen.targets.debian.relations import format_choice, format_relation

# This is the newest level that Ubuntu 20.04 has.
_DEBHELPER = "debhelper-compat (= 12)"
_SAME_VERSION = "(= ${binary:Version})"


def control(plan: Plan) -> str:
    maintainer, *uploaders = maintainers(plan)
    source = {
        "Source": plan.name,
        "Section": _source_section(plan),
        "Priority": "optional",
        "Maintainer": maintainer,
        "Uploaders": ", ".join(uploaders),
        "Build-Depends": listed([_DEBHELPER, *sorted(restricted(plan, _build_depends))]),
        "Standards-Version": "4.6.2",
        "Homepage": literal(plan.homepage),
        "Rules-Requires-Root": "no",
    }
    return stanzas(source, *(_binary(plan, package) for package in plan.packages))


def _build_depends(plan: Plan) -> Iterator[str]:
    """The recipe's, and the tools that debian/steps itself calls."""
    for part in (plan, *plan.components):
        for variant in part.variants:
            yield from map(format_relation, variant.makedepends)
            yield from map(_unless_nocheck, variant.checkdepends)
    own = plan.table(OutputKeys)
    if own.gcc and is_independent(plan):
        yield f"g++-{own.gcc}"
    elif own.gcc:
        yield f"g++-{own.gcc} <!cross>"
        yield f"{cross_compiler_package(plan, own.gcc)} <cross>"
    if own.jdk:
        yield f"openjdk-{own.jdk}-jdk-headless:native"
    if any(source.is_tree for source in layout.extras(plan)):
        # dpkg takes :native only where the package is not Multi-Arch: foreign, which varies.
        yield "libarchive-tools:native | libarchive-tools"


def _unless_nocheck(relation: Relation) -> str:
    """A choice that names build profiles of its own keeps them."""
    choices = map(format_choice, relation.choices)
    return " | ".join(text if text.endswith(">") else f"{text} <!nocheck>" for text in choices)


def _binary(plan: Plan, package: Package) -> dict[str, str | None]:
    keys, section = package.table(PackageKeys), _section(package)
    relations = {
        each.machine: _relations(each, same)
        for each in plan.per_machine
        for same in each.packages
        if same.name == package.name
    }
    fields = {
        name: listed(restricted(plan, partial(_of_machine, relations, name)))
        for name in relations[plan.machine]
    }
    part = f"the {package.split} part of " if package.split else ""
    paragraphs = keys.long_description or [f"This package holds {part}{plan.name}."]
    return {
        "Package": package.name,
        "Architecture": " ".join(map(architecture, plan.per_machine)),
        "Multi-Arch": keys.multi_arch,
        "Section": section if section != _source_section(plan) else None,
        **fields,
        "Description": literal(folded(package.description, paragraphs)),
    }


def _of_machine(
    relations: Mapping[Machine, Mapping[str, list[str]]], field: str, plan: Plan
) -> list[str]:
    return relations[plan.machine][field]


def _relations(plan: Plan, package: Package) -> dict[str, list[str]]:
    """By field, on the plan's own machine."""
    keys = package.table(PackageKeys)
    depends = [f"{name} {_SAME_VERSION}" for name in package.needs]
    depends += sorted(map(format_relation, package.depends))
    depends.append("${misc:Depends}")
    if _section(package) == "python" and "dh-sequence-python3" in _build_depends(plan):
        depends.append("${python3:Depends}")
    if not is_independent(plan):
        depends.append("${shlibs:Depends}")
    return {
        "Depends": depends,
        "Recommends": _field(map(Relation.parse, keys.recommends)),
        "Suggests": _field(package.optdepends),
        "Breaks": _field(map(Relation.parse, keys.breaks)),
        "Conflicts": _field(each for each in package.conflicts if each.text != package.name),
        "Provides": [_provided(each) for each in package.provides if each.text != package.name],
        "Replaces": _field(package.replaces),
    }


def _field(relations: Iterable[Relation]) -> list[str]:
    return list(map(format_relation, relations))


def _provided(relation: Relation) -> str:
    if relation.version or not relation.is_versioned:
        return format_relation(relation)
    return f"{relation.name} {_SAME_VERSION}"


def _source_section(plan: Plan) -> str:
    """The source takes its first package's section, and a package that differs names its own."""
    first, *_ = plan.packages
    return _section(first)


def _section(package: Package) -> str:
    if section := package.table(PackageKeys).section:
        return section
    if package.name.endswith("-dev"):
        return "libdevel"
    if package.name.startswith("python3-"):
        return "python"
    return "libs" if package.name.startswith("lib") or package.split == "lib" else "misc"
