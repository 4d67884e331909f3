"""dpkg's packages: their control fields, and unpacking them into a scratch root."""

import platform
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from debian.deb822 import Deb822
from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from pkggen.build.process import output_of
from pkggen.build.python import system_python
from pkggen.build.verify.installed import Identity, Installed, Toolchain, Verifier
from pkggen.build.verify.result import Result, judged
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.variant import Package, Variant
from pkggen.targets.debian.keys import OutputKeys, PackageKeys
from pkggen.targets.debian.names import architecture, triplet
from pkggen.version import Version

_ELF_MACHINES = {"EM_X86_64": "x86_64", "EM_AARCH64": "aarch64", "EM_S390": "s390x"}
_ASK = "import platform, sys; print(platform.machine(), '%d.%d' % sys.version_info[:2])"


def is_cross(plan: Plan) -> bool:
    return plan.machine != platform.machine()


def is_foreign_program(path: Path) -> bool:
    return _machine_of(path) not in (None, platform.machine())


def _machine_of(path: Path) -> str | None:
    try:
        with path.open("rb") as stream:
            return _ELF_MACHINES.get(ELFFile(stream)["e_machine"])
    except (OSError, ELFError):
        return None


def _fields(path: Path) -> Deb822:
    if not shutil.which("dpkg-deb"):
        raise PkggenError("reading a .deb needs dpkg-deb", "install dpkg")
    fields = Deb822(output_of(["dpkg-deb", "--field", path]))
    if not ("Package" in fields and "Version" in fields):
        raise PkggenError(f"{path} is not a Debian package", "dpkg cannot read it; build it again")
    return fields


def _identify(path: Path) -> Identity:
    fields = _fields(path)
    upstream = re.sub(r"^\d+:|-[^-]*$", "", fields["Version"])
    source = fields.get("Source", fields["Package"]).partition(" ")[0]
    return Identity(fields["Package"], source, Version.parse(upstream, path.name))


def _inspect(plan: Plan, packages: Mapping[str, Path]) -> Iterator[Result]:
    for package in plan.packages:
        if package.name in packages:
            faults = _field_faults(plan, package, _fields(packages[package.name]))
            yield judged(package.name, "control fields", faults)


def _field_faults(plan: Plan, package: Package, fields: Deb822) -> Iterator[str]:
    if (found := fields.get("Architecture")) != architecture(plan):
        yield f"Architecture is {found}, not {architecture(plan)}"
    depends = [entry.strip() for entry in fields.get("Depends", "").split(",")]
    for name in package.needs:
        if (relation := f"{name} (= {fields['Version']})") not in depends:
            yield f'Depends lacks "{relation}"'
    for entry in depends:
        if re.search(rf"-{architecture(plan)}-cross\b", entry):
            yield f'Depends has "{entry}", which belongs to a cross compiler'


def _install(
    plan: Plan, variant: Variant, packages: Mapping[str, Path], scratch: Path, python: Path | None
) -> tuple[Result, Installed | None]:
    check = "dpkg-deb unpacks it"
    present = tuple(package for package in variant.packages if package.name in packages)
    needed = {need for package in present for need in package.needs}
    # Install lists share out one split's files, and the checks are written for all of those.
    listed = {package.name for package in variant.packages if package.table(PackageKeys).install}
    if absent := sorted((needed | (listed if listed & packages.keys() else set())) - {*packages}):
        return Result(variant.name, check, "not run", f"give {', '.join(absent)} too"), None
    root = scratch / "root"
    result = judged(variant.name, check, _unpack(packages, root))
    if result.status == "failed":
        return result, None
    return result, Installed(
        subject=variant.name,
        root=root,
        packages=present,
        toolchain=_toolchain(plan, python),
        libdir=f"usr/lib/{triplet(plan)}",
        site_packages="usr/lib/python3*/*-packages",
        licence="usr/share/doc/{name}/copyright",
    )


def _unpack(packages: Mapping[str, Path], root: Path) -> Iterator[str]:
    """What went wrong. dpkg itself would refuse a file that two packages have."""
    owners: dict[str, str] = {}
    for name, path in packages.items():
        done = subprocess.run(
            ["dpkg-deb", "--vextract", path, root], capture_output=True, text=True, errors="replace"
        )
        if done.returncode:
            yield f"{path.name}: {done.stderr.strip()}"
        for file in done.stdout.splitlines():
            if not file.endswith("/") and (owner := owners.setdefault(file, name)) != name:
                yield f"{file.removeprefix('.')} is in both {owner} and {name}"


def _toolchain(plan: Plan, given: Path | None) -> Toolchain:
    python = _python(plan, plan.table(OutputKeys).python, given)
    if not is_cross(plan):
        return Toolchain(python=python)
    compilers = {"C": f"{triplet(plan)}-gcc", "C++": f"{triplet(plan)}-g++"}
    return Toolchain(compilers, (_qemu(plan), "-L", f"/usr/{triplet(plan)}"), python)


def _qemu(plan: Plan) -> str:
    dynamic = f"qemu-{plan.machine}"
    return dynamic if shutil.which(dynamic) else f"{dynamic}-static"


def _python(plan: Plan, version: str, given: Path | None) -> tuple[str, ...]:
    """The command for a Python of the packages' machine and version; empty if there is none."""
    on_path = shutil.which(f"python{version}") if version else None
    python = given or (Path(on_path) if on_path else system_python())
    if python is None:
        return ()
    command: tuple[str, ...] = (str(python),)
    if is_foreign_program(python):
        roots = (p for p in python.resolve().parents if (p / "usr/lib" / triplet(plan)).is_dir())
        command = (_qemu(plan), "-L", str(next(roots, f"/usr/{triplet(plan)}")), *command)
    machine, _, found = output_of([*command, "-c", _ASK]).partition(" ")
    # One that was given and does not run is reported by name, with the other checks.
    suits = machine == plan.machine and version in ("", found)
    return command if suits or (given and not machine) else ()


VERIFIER = Verifier("debian", _identify, _inspect, _install)
