"""debian/control."""

from collections.abc import Iterable, Iterator

from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Package
from pkggen.targets.debian import layout
from pkggen.targets.debian.deb822 import folded, listed, literal, stanzas
from pkggen.targets.debian.keys import OutputKeys, PackageKeys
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
        "Build-Depends": listed([_DEBHELPER, *sorted(_build_depends(plan))]),
        "Standards-Version": "4.6.2",
        "Homepage": literal(plan.homepage),
        "Rules-Requires-Root": "no",
    }
    python = "dh-sequence-python3" in _build_depends(plan)
    return stanzas(source, *(_binary(plan, package, python) for package in plan.packages))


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


def _binary(plan: Plan, package: Package, python: bool) -> dict[str, str | None]:
    keys, section = package.table(PackageKeys), _section(package)
    depends = [f"{name} {_SAME_VERSION}" for name in package.needs]
    depends += sorted(map(format_relation, package.depends))
    depends.append("${misc:Depends}")
    if python and section == "python":
        depends.append("${python3:Depends}")
    if not is_independent(plan):
        depends.append("${shlibs:Depends}")
    part = f"the {package.split} part of " if package.split else ""
    paragraphs = keys.long_description or [f"This package holds {part}{plan.name}."]
    return {
        "Package": package.name,
        "Architecture": architecture(plan),
        "Multi-Arch": keys.multi_arch,
        "Section": section if section != _source_section(plan) else None,
        "Depends": listed(depends),
        "Recommends": _field(map(Relation.parse, keys.recommends)),
        "Suggests": _field(package.optdepends),
        "Breaks": _field(map(Relation.parse, keys.breaks)),
        "Conflicts": _field(each for each in package.conflicts if each.text != package.name),
        "Provides": listed(_provided(r) for r in package.provides if r.text != package.name),
        "Replaces": _field(package.replaces),
        "Description": literal(folded(package.description, paragraphs)),
    }


def _field(relations: Iterable[Relation]) -> str:
    return listed(map(format_relation, relations))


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
