"""debian/control."""

from collections.abc import Iterator

from pkggen.plan.output import Package, Plan
from pkggen.targets.debian import layout
from pkggen.targets.debian.deb822 import folded, listed, literal, stanzas
from pkggen.targets.debian.names import architecture, cross_compiler_package
from pkggen.targets.debian.people import maintainers
from pkggen.targets.debian.relations import spelt, suggested

# The newest level that Ubuntu 20.04 has.
_DEBHELPER = "debhelper-compat (= 12)"
_SAME_VERSION = "(= ${binary:Version})"


def control(plan: Plan) -> str:
    maintainer, *uploaders = maintainers(plan)
    source = {
        "Source": plan.name,
        "Section": _section(plan.packages[0]),
        "Priority": "optional",
        "Maintainer": maintainer,
        "Uploaders": ", ".join(uploaders),
        "Build-Depends": listed([_DEBHELPER, *sorted(_build_depends(plan))]),
        "Standards-Version": "4.6.2",
        "Homepage": literal(plan.scope.keys.homepage or ""),
        "Rules-Requires-Root": "no",
    }
    python = "dh-sequence-python3" in _build_depends(plan)
    return stanzas(source, *(_binary(plan, package, python) for package in plan.packages))


def _build_depends(plan: Plan) -> Iterator[str]:
    """The recipe's, and the tools that debian/steps itself calls."""
    for part in (plan, *plan.components):
        for keys in (variant.scope.keys for variant in part.variants):
            yield from map(spelt, keys.makedepends)
            for relation in map(spelt, keys.checkdepends):
                choices = relation.split(" | ")
                yield " | ".join(c if c.endswith(">") else f"{c} <!nocheck>" for c in choices)
    own = plan.variants[0].scope.keys.debian
    if own.gcc:
        yield f"g++-{own.gcc} <!cross>"
        yield f"{cross_compiler_package(plan, own.gcc)} <cross>"
    if own.jdk:
        yield f"openjdk-{own.jdk}-jdk-headless:native"
    if any(source.kind in ("archive", "git") for source in layout.extras(plan)):
        # dpkg takes :native only where the package is not Multi-Arch: foreign, which varies.
        yield "libarchive-tools:native | libarchive-tools"


def _binary(plan: Plan, package: Package, python: bool) -> dict[str, str | None]:
    keys, section = package.scope.keys, _section(package)
    depends = [f"{name} {_SAME_VERSION}" for name in package.needs]
    depends += sorted(map(spelt, keys.depends))
    depends += ["${misc:Depends}"]
    depends += ["${python3:Depends}"] * (python and section == "python")
    depends += ["${shlibs:Depends}"]
    provides = (spelt(name) for name in keys.provides if name != package.name)
    part = f"the {package.split} part of " if package.split else ""
    paragraphs = keys.debian.long_description or [f"This package holds {part}{plan.name}."]
    return {
        "Package": package.name,
        "Architecture": architecture(plan),
        "Multi-Arch": keys.debian.multi_arch,
        "Section": section if section != _section(plan.packages[0]) else None,
        "Depends": listed(depends),
        "Recommends": listed(map(spelt, keys.debian.recommends)),
        "Suggests": listed(map(suggested, keys.optdepends)),
        "Breaks": listed(map(spelt, keys.debian.breaks)),
        "Conflicts": listed(spelt(name) for name in keys.conflicts if name != package.name),
        "Provides": listed(name if "=" in name else f"{name} {_SAME_VERSION}" for name in provides),
        "Replaces": listed(map(spelt, keys.replaces)),
        "Description": literal(folded(package.description, paragraphs)),
    }


def _section(package: Package) -> str:
    if section := package.scope.keys.debian.section:
        return section
    if package.name.endswith("-dev"):
        return "libdevel"
    if package.name.startswith("python3-"):
        return "python"
    return "libs" if package.name.startswith("lib") or package.split == "lib" else "misc"
