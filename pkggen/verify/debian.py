"""dpkg's packages: their control fields, their archives, and Debian's folders."""

import platform
import re
import shutil
import subprocess
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from debian.deb822 import Deb822

from pkggen.build.debian import is_cross, is_foreign_program
from pkggen.build.process import output_of
from pkggen.build.python import system_python
from pkggen.checks.finding import Finding
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Package, Variant
from pkggen.sources import dpkg
from pkggen.sources.catalogue import Catalogue
from pkggen.sources.faults import BadContent
from pkggen.sources.libarchive import CHUNK, Reader, reading
from pkggen.targets.debian.keys import OutputKeys, PackageKeys
from pkggen.targets.debian.names import ARCHITECTURES, architecture, triplet
from pkggen.verify.contents import list_members, read_metadata
from pkggen.verify.installed import Toolchain
from pkggen.verify.layout import Layout
from pkggen.verify.package import PackageFile
from pkggen.verify.result import Verdict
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
_SCRIPTS = ("config", "preinst", "postinst", "prerm", "postrm")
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
        base_programs=("perl", "dash"),
        backup_key="conffiles",
        sysroots=(f"/usr/{own}/lib",),
    )


def _names_for(soname: str) -> tuple[str, ...]:
    """Policy names a library's package after its SONAME: libz.so.1 is in libz1."""
    stem, _, version = soname.lower().replace("_", "-").partition(".so")
    name = stem + version.replace(".", "-" if stem[-1:].isdigit() else "", 1)
    return name, f"{name}t64"


@contextmanager
def _open(path: Path, option: str) -> Iterator[Reader]:
    """One of the package's two archives, as dpkg-deb decompresses it."""
    if not shutil.which("dpkg-deb"):
        raise PkggenError("reading a .deb needs dpkg-deb", "install dpkg")
    argv = ["dpkg-deb", option, str(path.absolute())]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as dpkg_deb:
        assert dpkg_deb.stdout
        with reading(dpkg_deb.stdout.fileno(), ("tar",)) as reader:
            yield reader
        while dpkg_deb.stdout.read(CHUNK):
            pass
    if dpkg_deb.returncode:
        raise BadContent("dpkg-deb cannot read it to its end")


def _open_files(path: Path) -> AbstractContextManager[Reader]:
    return _open(path, "--fsys-tarfile")


def _is_metadata(_name: str) -> bool:
    return False  # That has an archive of its own.


def _scripts(package: PackageFile) -> list[str]:
    with _open(package.path, "--ctrl-tarfile") as reader:
        names = {member.name.removeprefix("./") for member in reader.headers()}
    return [name for name in _SCRIPTS if name in names]


def _conffiles(path: Path) -> tuple[str, ...]:
    with suppress(BadContent), _open(path, "--ctrl-tarfile") as reader:
        return tuple(re.findall(r"(?m)^/.*", read_metadata(reader, "conffiles", "./conffiles")))
    return ()


def _fields(path: Path) -> Deb822:
    try:
        with _open(path, "--ctrl-tarfile") as reader:
            fields = Deb822(read_metadata(reader, "control", "./control"))
            list_members(reader)  # so that the rest is known to be whole, and within the limits
    except BadContent:
        fields = Deb822()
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
        backup=_conffiles(path),
        open=_open_files,
        is_metadata=_is_metadata,
    )


def _metadata(plan: Plan, package: Package, file: PackageFile) -> Verdict:
    faults = _field_faults(plan, package, _fields(file.path))
    return Verdict("metadata", "control fields", (Finding("error", *fault) for fault in faults))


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
    machine, _, found = output_of([*command, "-I", "-c", _ASK]).partition(" ")
    # One that was given and does not run is reported by name, with the other checks.
    suits = machine and plan.machine in ("any", machine) and version in ("", found)
    return command if suits or (given and not machine) else ()


VERIFIER = Verifier(
    read=_read,
    metadata=_metadata,
    companions=_companions,
    scripts=_scripts,
    install_title="it unpacks",
    layout=_layout,
    is_native=_is_native,
    catalogue=_catalogue,
    toolchain=_toolchain,
)
