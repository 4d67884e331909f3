"""A wheel that is already built, in place of the compile."""

import re
import tarfile
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from pkggen.build.elf import elf_or_none
from pkggen.build.local import with_archive
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.version import Version


@dataclass(frozen=True)
class Prebuilt:
    wheel: Path
    version: Version
    tags: frozenset[Tag]
    members: tuple[str, ...]
    libraries: Mapping[str, Path]  # those beside the wheel, by SONAME


def read_prebuilt(path: Path) -> Prebuilt:
    """`path` is a wheel, or a folder with one wheel and libraries beside it or in lib/."""
    wheels = sorted(path.glob("*.whl")) if path.is_dir() else [path]
    if len(wheels) != 1:
        raise PkggenError(f"--prebuilt: {path} has {len(wheels)} wheels", "it must have just one")
    try:
        _, version, _, tags = parse_wheel_filename(wheels[0].name)
        with zipfile.ZipFile(wheels[0]) as archive:
            members = tuple(archive.namelist())
    except (InvalidWheelFilename, zipfile.BadZipFile) as error:
        raise PkggenError(f"--prebuilt: {wheels[0]} is not a wheel: {error}") from error
    beside = [*path.glob("*.so*"), *path.glob("lib/*.so*")] if path.is_dir() else []
    found = ((elf_or_none(file), file.resolve()) for file in sorted(beside))
    libraries = {elf.soname: file for elf, file in found if elf and elf.soname}
    # Post-releases and local builds are that release again.
    release = version.base_version + "".join(map(str, version.pre or ()))
    return Prebuilt(wheels[0], Version.parse(release, wheels[0].name), tags, members, libraries)


def with_prebuilt(plan: Plan, prebuilt: Prebuilt, python_version: str, work: Path) -> Plan:
    """The plan was resolved for a prebuilt wheel, and now gets that as its main source."""
    if reasons := list(_objections(plan, prebuilt, python_version)):
        raise PkggenError(f"--prebuilt: {prebuilt.wheel.name} cannot serve", "\n".join(reasons))
    archive = work / "prebuilt.tar"
    with tarfile.open(archive, "w", dereference=True) as tar:
        for name, file in {prebuilt.wheel.name: prebuilt.wheel, **prebuilt.libraries}.items():
            tar.add(file, Path(name).name)
    return with_archive(plan, archive, strip=0)


def _objections(plan: Plan, prebuilt: Prebuilt, python_version: str) -> Iterator[str]:
    names = {Path(member).name for member in prebuilt.members} | set(prebuilt.libraries)
    [variant] = plan.variants
    soversions = (package.verify.soversion for package in variant.packages)
    soversion = next(filter(None, soversions), "")
    for library in variant.wheel_libraries:
        soname = ".".join(filter(None, [library, "so", soversion]))
        if not any(f"{name}.".startswith(f"{soname}.") for name in names):
            yield f"it has no {soname}: give a folder with the wheel and a library of that SONAME"
    platforms = {tag.platform for tag in prebuilt.tags}
    if not any(re.fullmatch(rf"any|(many)?linux\w*_{plan.machine}", name) for name in platforms):
        yield f"it is for {', '.join(sorted(platforms))}, not for Linux on {plan.machine}"
    if not any(_runs_on(tag, python_version) for tag in prebuilt.tags):
        wanted = ", ".join(sorted({tag.interpreter for tag in prebuilt.tags}))
        yield f"it is for {wanted}, not for Python {python_version}: name another with --python"


def _runs_on(tag: Tag, python_version: str) -> bool:
    major, minor = python_version.split(".")
    match = re.fullmatch(rf"(cp|py){major}(\d*)", tag.interpreter)
    if not match:
        return False
    forward_compatible = match[1] == "py" or tag.abi == "abi3"
    return int(match[2] or 0) <= int(minor) if forward_compatible else match[2] == minor
