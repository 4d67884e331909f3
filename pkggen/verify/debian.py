"""dpkg's packages: their control fields, unpacking them, and Debian's folders."""

import platform
import re
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from debian.deb822 import Deb822

from pkggen.build.debian import is_cross, is_foreign_program
from pkggen.build.process import output_of, run_tool
from pkggen.build.python import system_python
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Package, Variant
from pkggen.sources import dpkg
from pkggen.sources.catalogue import Catalogue
from pkggen.targets.debian.keys import OutputKeys, PackageKeys
from pkggen.targets.debian.names import ARCHITECTURES, architecture, triplet
from pkggen.verify.installed import Toolchain
from pkggen.verify.layout import Layout
from pkggen.verify.package import PackageFile
from pkggen.verify.result import Finding, Verdict
from pkggen.verify.root import Root
from pkggen.verify.verifier import Verifier

_MACHINES = {name: machine for machine, name in ARCHITECTURES.items()}
_MACHINES |= {
    "all": "any",
    "i386": "i686",
    "armel": "armv7l",
    "armhf": "armv7l",
    "ppc64el": "ppc64le",
}
_TRIPLETS = {
    "i686": "i386-linux-gnu",
    "armv7l": "arm-linux-gnueabihf",
    "ppc64le": "powerpc64le-linux-gnu",
}
_ASK = "import platform, sys; print(platform.machine(), '%d.%d' % sys.version_info[:2])"


def _layout(machine: str) -> Layout:
    own = _TRIPLETS.get(machine, f"{machine}-linux-gnu")
    return Layout(
        libdirs=(f"/usr/lib/{own}", f"/lib/{own}", "/usr/lib", "/lib"),
        site_packages="/usr/lib/python3*/*-packages",
        licence="/usr/share/doc/{name}/copyright",
        python_prefix="python3-",
        links=dict.fromkeys(("/var/run", "/var/lock"), "a folder that tmpfiles.d makes"),
        unsearched={
            **dict.fromkeys(("/lib64", "/usr/lib64"), f"/usr/lib/{own}"),
            "/usr/etc": "/etc",
            "/usr/man": "/usr/share/man",
            "/usr/info": "/usr/share/info",
        },
        names_for=_names_for,
        sysroots=(f"/usr/{own}/lib",),
    )


def _names_for(soname: str) -> tuple[str, ...]:
    """Policy names a library's package after its SONAME: libz.so.1 is in libz1."""
    stem, _, version = soname.lower().replace("_", "-").partition(".so")
    name = stem + version.replace(".", "-" if stem[-1:].isdigit() else "", 1)
    return name, f"{name}t64"


def _fields(path: Path) -> Deb822:
    if not shutil.which("dpkg-deb"):
        raise PkggenError("reading a .deb needs dpkg-deb", "install dpkg")
    fields = Deb822(output_of(["dpkg-deb", "--field", path]))
    if not ("Package" in fields and "Version" in fields):
        raise PkggenError(f"{path} is not a Debian package", "dpkg cannot read it; build it again")
    return fields


def _read(path: Path) -> PackageFile:
    fields = _fields(path)

    def relations(*keys: str) -> tuple[Relation, ...]:
        entries = (entry.strip() for key in keys for entry in fields.get(key, "").split(","))
        return tuple(Relation.parse(entry) for entry in entries if entry)

    stated: str = fields.get("Architecture", "all")
    return PackageFile(
        path=path,
        target="debian",
        name=fields["Package"],
        base=fields.get("Source", fields["Package"]).partition(" ")[0],
        version=re.sub(r"^\d+:|-[^-]*$", "", fields["Version"]),
        machine=_MACHINES.get(stated, stated),
        depends=relations("Pre-Depends", "Depends"),
        optdepends=relations("Recommends", "Suggests"),
        provides=relations("Provides"),
        conflicts=relations("Conflicts", "Breaks"),
        replaces=relations("Replaces"),
    )


def _metadata(plan: Plan, package: Package, file: PackageFile) -> Verdict:
    faults = _field_faults(plan, package, _fields(file.path))
    return Verdict("metadata", "control fields", (Finding("failed", *fault) for fault in faults))


def _field_faults(plan: Plan, package: Package, fields: Deb822) -> Iterator[tuple[str, str]]:
    if (found := fields.get("Architecture")) != architecture(plan):
        yield "Architecture", f"Architecture is {found}, not {architecture(plan)}"
    depends = [entry.strip() for entry in fields.get("Depends", "").split(",")]
    for name in package.needs:
        if (relation := f"{name} (= {fields['Version']})") not in depends:
            yield "Depends", f'Depends lacks "{relation}"'
    for entry in depends:
        if re.search(rf"-{architecture(plan)}-cross\b", entry):
            yield "Depends", f'Depends has "{entry}", which belongs to a cross compiler'


def _companions(variant: Variant, given: Collection[str]) -> set[str]:
    """Install lists share out one split's files, and the checks are written for all of those."""
    listed = {package.name for package in variant.packages if package.table(PackageKeys).install}
    return listed if listed.intersection(given) else set()


def _install(packages: Sequence[PackageFile], scratch: Path) -> tuple[list[Finding], Root | None]:
    """dpkg itself would refuse a file that two packages have."""
    root, faults = scratch / "root", []
    owners: dict[str, str] = {}
    for package in packages:
        done = run_tool(["dpkg-deb", "--vextract", package.path, root])
        if done.returncode:
            faults.append(f"{package.path.name}: {done.stderr.strip()}")
        for name in (name.removeprefix(".") for name in done.stdout.splitlines()):
            owner = owners.setdefault(name.rstrip("/"), package.name)
            if owner != package.name and not name.endswith("/"):
                faults.append(f"{name} is in both {owner} and {package.name}")
    return [Finding("failed", "", fault) for fault in faults], None if faults else Root(
        root, owners
    )


def _unpack(packages: Sequence[PackageFile], scratch: Path) -> Root:
    scratch.mkdir(exist_ok=True)
    faults, root = _install(packages, scratch)
    if root is None:
        raise PkggenError(f"{packages[0].path} cannot be unpacked", faults[0].message)
    return root


def _is_native(machine: str) -> bool:
    return machine in ("any", platform.machine()) and Path("/etc/debian_version").exists()


def _catalogue(machine: str, _dbpath: Path | None, keep: Callable[[str], bool]) -> Catalogue | None:
    own = ARCHITECTURES.get(platform.machine(), "")
    return dpkg.catalogue(own, keep) if _is_native(machine) else None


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
    suits = machine and plan.machine in ("any", machine) and version in ("", found)
    return command if suits or (given and not machine) else ()


VERIFIER = Verifier(
    read=_read,
    metadata=_metadata,
    companions=_companions,
    install=_install,
    unpack=_unpack,
    install_title="dpkg-deb unpacks it",
    layout=_layout,
    is_native=_is_native,
    catalogue=_catalogue,
    toolchain=_toolchain,
)
