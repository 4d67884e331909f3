"""Sorting packages into those that are installed together, each with its earlier release."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.variant import Variant
from pkggen.verify.package import PackageFile, names_in, with_dependencies


@dataclass(frozen=True)
class Group:
    name: str
    packages: tuple[PackageFile, ...]
    variant: Variant | None = None
    earlier: tuple[PackageFile, ...] = ()


def builds(
    packages: Sequence[PackageFile], earlier: Sequence[PackageFile]
) -> list[tuple[list[PackageFile], list[PackageFile]]]:
    """The packages of each build, with those of its earlier release."""
    found: dict[tuple[str, str, str], tuple[list[PackageFile], list[PackageFile]]] = {}
    for package in packages:
        new, _ = found.setdefault((package.target, package.base, package.version), ([], []))
        _add(new, package)
    for old in earlier:
        heirs = [pair for pair in found.values() if any(_is_related(new, old) for new in pair[0])]
        if not heirs:
            raise PkggenError(
                f"--against: {old.path.name} is not an earlier release of these packages",
                f'none is built from "{old.base}", or is, provides or replaces "{old.name}"',
            )
        for _, others in heirs:
            _add(others, old)
    return list(found.values())


def groups(
    packages: Sequence[PackageFile], plan: Plan | None, earlier: Sequence[PackageFile]
) -> list[Group]:
    found = list(_variants(packages, plan) if plan else _compatible(packages))
    for old in earlier:
        heirs = [group for group in found if any(_succeeds(new, old) for new in group.packages)]
        if not heirs and len(found) != 1:
            raise PkggenError(
                f"--against: which variant is {old.path.name} an earlier release of?",
                "none has a package of its name, so give the packages of just one",
            )
        # Debian renames a library's package with its SONAME.
        heirs = heirs or found
        found = [replace(g, earlier=(*g.earlier, old)) if g in heirs else g for g in found]
    return found


def _add(packages: list[PackageFile], package: PackageFile) -> None:
    if any(other.name == package.name for other in packages):
        raise PkggenError(
            f"{package.path.name} is the second {package.name}", "give just one of them"
        )
    packages.append(package)


def _is_related(new: PackageFile, old: PackageFile) -> bool:
    is_kin = new.base == old.base or old.name in new.names or _succeeds(new, old)
    return is_kin and new.target == old.target


def _succeeds(new: PackageFile, old: PackageFile) -> bool:
    return old.name in (new.name, *names_in(new.replaces))


def _variants(packages: Sequence[PackageFile], plan: Plan) -> Iterator[Group]:
    by_name = {package.name: package for package in packages}
    for variant in plan.variants:
        if present := tuple(by_name[p.name] for p in variant.packages if p.name in by_name):
            yield Group(variant.name, present, variant)


def _compatible(packages: Sequence[PackageFile]) -> Iterator[Group]:
    """With no recipe, each package joins the first group that it and its dependencies fit."""
    found: list[list[PackageFile]] = []
    families = (with_dependencies(package, packages) for package in packages)
    for family in sorted(families, key=len, reverse=True):
        fitting = (g for g in found if not any(a.excludes(b) for a in g for b in family))
        if (group := next(fitting, None)) is None:
            found.append(group := [])
        group += [package for package in family if package not in group]
    for group in found:
        name = group[0].base if len(found) == 1 and len(group) > 1 else group[0].name
        yield Group(name, tuple(group))
