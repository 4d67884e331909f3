"""pacman's packages: their metadata, what pacman says of their relations, and Arch's folders."""

import io
import os
import re
import shutil
import stat
import subprocess
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, takewhile
from pathlib import Path

from pkggen.build.arch import pacman
from pkggen.build.process import run_tool
from pkggen.build.python import system_python
from pkggen.checks.finding import Finding
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Package
from pkggen.sources.catalogue import Catalogue
from pkggen.sources.faults import BadContent
from pkggen.sources.pacman import NoPyalpm, catalogue
from pkggen.targets.arch.metadata import RELATIONS, metadata
from pkggen.verify.checks import dotfiles, licence, owners, provisions, scriptlets, stand_ins
from pkggen.verify.contents import MAX_METADATA, open_tar, read_metadata
from pkggen.verify.installed import Toolchain
from pkggen.verify.layout import Layout
from pkggen.verify.package import PackageFile
from pkggen.verify.result import Verdict
from pkggen.verify.verifier import Verifier

# pacman names a folder of its database after these two, and before 6.1 takes any text for them.
_WELL_FORMED = {"pkgname": r"[\w@+][\w@+.-]*", "pkgver": r"[^/\s]+"}
_SCRIPTS = re.compile(r"\.INSTALL|(usr/share/libalpm|etc/pacman\.d)/hooks/.+\.hook")
_MACHINES = {"x86_64_v3": "x86_64", "pentium4": "i686", "armv7h": "armv7l"}
_LAYOUT = Layout(
    libdirs=("/usr/lib",),
    site_packages="/usr/lib/python3*/site-packages",
    licence="/usr/share/licenses/{name}/*",
    python_prefix="python-",
    links={
        **dict.fromkeys(("/bin", "/sbin", "/usr/sbin"), "/usr/bin"),
        **dict.fromkeys(("/lib", "/lib64", "/usr/lib64"), "/usr/lib"),
        **dict.fromkeys(("/var/run", "/var/lock"), "a folder that tmpfiles.d makes"),
        "/var/mail": "/var/spool/mail",
    },
    unsearched={
        "/usr/etc": "/etc",
        "/usr/man": "/usr/share/man",
        "/usr/info": "/usr/share/info",
        "/usr/lib/*-linux-gnu": "/usr/lib",
        "/usr/lib/python3*/dist-packages": "site-packages",
    },
    base="base",
    # A dependency may name the library itself, as libz.so does.
    names_for=lambda soname: (
        ("python",) if soname.startswith("libpython3") else (soname.partition(".so")[0] + ".so",)
    ),
)


def _pkginfo(path: Path) -> dict[str, list[str]]:
    with open_tar(path) as reader:
        text = read_metadata(reader, ".PKGINFO")
    info: dict[str, list[str]] = {}
    for key, value in re.findall(r"(?m)^(\w+) = (.*)$", text):
        info.setdefault(key, []).append(value)
    for key, pattern in _WELL_FORMED.items():
        values = info.get(key, [])
        if len(values) != 1 or not re.fullmatch(pattern, values[0]):
            raise BadContent(f"its .PKGINFO does not have one valid {key}")
    return info


def _read(path: Path) -> PackageFile:
    try:
        info = _pkginfo(path)
    except BadContent as fault:
        raise PkggenError(f"{path} is not a pacman package", f"{fault}; build it again") from None

    def relations(key: str) -> tuple[Relation, ...]:
        return tuple(map(Relation.parse, info.get(key, ())))

    stated = info.get("arch", ["any"])[0]
    return PackageFile(
        path=path,
        target="arch",
        name=info["pkgname"][0],
        base=info.get("pkgbase", info["pkgname"])[0],
        version=re.sub(r"^\d+:|-[^-]*$", "", info["pkgver"][0]),
        machine=_MACHINES.get(stated, stated),
        depends=relations("depend"),
        optdepends=relations("optdepend"),
        provides=relations("provides"),
        conflicts=relations("conflict"),
        replaces=relations("replaces"),
        backup=tuple(f"/{name}" for name in info.get("backup", ())),
        licenses=tuple(info.get("license", ())),
        build_folder=_build_folder(path),
        open=open_tar,
        is_metadata=_is_metadata,
    )


def _build_folder(path: Path) -> str:
    """makepkg puts .BUILDINFO first, so the rest of a package that lacks it is not read."""
    with suppress(BadContent), open_tar(path) as reader:
        for member in takewhile(lambda each: each.name.startswith("."), reader.headers()):
            if member.name == ".BUILDINFO" and member.size <= MAX_METADATA:
                text = b"".join(reader.chunks()).decode(errors="replace")
                return "".join(re.findall(r"(?m)^builddir = (/.+)$", text)[:1])
    return ""


def _is_metadata(name: str) -> bool:
    return name.startswith(".")


def _scripts(package: PackageFile) -> list[str]:
    return [member.name for member in package.members if _SCRIPTS.fullmatch(member.name)]


def _metadata(plan: Plan, package: Package, file: PackageFile) -> Verdict:
    return Verdict("metadata", "metadata", _metadata_findings(plan, package.name, file.path))


def _metadata_findings(plan: Plan, name: str, path: Path) -> Iterator[Finding]:
    try:
        import pyalpm
    except ImportError:
        yield Finding("unchecked", "", "install pyalpm: pkggen's extra `arch`")
        return
    expected = _expected(plan, name)
    with tempfile.TemporaryDirectory() as empty:
        handle = pyalpm.Handle(empty, empty)
        try:
            loaded = handle.load_pkg(str(path))
        except pyalpm.error as error:
            yield Finding("error", "", f"pyalpm cannot read it: {error}")
            return
        found = {key: getattr(loaded, key) for key in expected}
    for key in expected:
        yield from (Finding("error", key, f) for f in _differences(key, expected[key], found[key]))


def _expected(plan: Plan, name: str) -> dict[str, list[str]]:
    """By pyalpm's names for the fields."""
    base = metadata(plan.alone)
    [pkg] = (pkg for pkg in base.packages if pkg.name == name)
    texts = {**base.texts, **pkg.overrides}
    version = f"{base.pkgver}-{base.pkgrel}"
    return {
        "version": [f"{base.epoch}:{version}" if base.epoch else version],
        "desc": [texts["pkgdesc"]],
        "url": [texts["url"]],
        "licenses": [texts["license"]],
        "arch": [base.arch],
        **{key: list(base.all_of(pkg, key)) for key in RELATIONS},
    }


def _differences(key: str, expected: list[str], found: list[str] | str | None) -> Iterator[str]:
    def plain(values: list[str]) -> set[str]:
        # makepkg folds spaces, and adds what it finds out about shared libraries.
        texts = (re.sub(r"(\.so)=\S+-(32|64)$", r"\1", " ".join(value.split())) for value in values)
        return {text for text in texts if text and not text.startswith("lib:")}

    wanted, got = plain(expected), plain(found if isinstance(found, list) else [found or ""])
    yield from (f'{key} lacks "{text}"' for text in sorted(wanted - got))
    yield from (
        f'{key} has "{text}", which the recipe does not have' for text in sorted(got - wanted)
    )


def _together(packages: Sequence[PackageFile]) -> Iterator[Verdict]:
    if len(packages) > 1:
        yield Verdict("shared-file", "no file in two packages", _shared_files(packages))


def _shared_files(packages: Sequence[PackageFile]) -> Iterator[Finding]:
    files = {}
    for package in packages:
        try:
            files[package] = _files(package)
        except BadContent as fault:
            yield Finding("unchecked", "", f"{package.path.name} cannot be read: {fault}")
            return
    for one, other in combinations(packages, 2):
        for file in () if one.excludes(other) else sorted(files[one] & files[other]):
            yield Finding("error", f"/{file}", f"/{file} is in both {one.name} and {other.name}")


def _files(package: PackageFile) -> set[str]:
    names = {member.name for member in package.members if not stat.S_ISDIR(member.mode)}
    return {name for name in names if not _is_metadata(name)}


def _relations(packages: Sequence[PackageFile], scratch: Path) -> list[Finding]:
    start = ["pacman"] if os.geteuid() == 0 else ["fakeroot", "pacman"]
    if missing := [program for program in start if not shutil.which(program)]:
        return [Finding("unchecked", "", f"install {' and '.join(missing)}")]

    # The root has nothing else, so other people's packages are taken as read. Its own are not.
    own = {name for package in packages for name in package.names}
    foreign = {_satisfying(each) for p in packages for each in p.depends if each.name not in own}
    argv = [*start, *_scratch_options(scratch), "--noconfirm"]
    argv += [f"--assume-installed={entry}" for entry in sorted(foreign)]
    empty = [_without_files(package, scratch) for package in packages]
    done = run_tool([*argv, "-U", *empty], stderr=subprocess.STDOUT)
    if not done.returncode:
        return []
    lines = done.stdout.splitlines()
    start_of_error = next((n for n, line in enumerate(lines) if "error" in line), 0)
    errors = lines[start_of_error:] or ["pacman failed"]
    return [Finding("error", "", line) for line in errors]


def _without_files(package: PackageFile, scratch: Path) -> Path:
    """A package of nothing but the same fields, in which pacman finds nothing to run."""
    lines = []
    for key, values in _pkginfo(package.path).items():
        lines += [f"{key} = {value}\n" for value in values]
    content = "".join(lines).encode()
    member = tarfile.TarInfo(".PKGINFO")
    member.size = len(content)
    path = scratch / f"{package.name}.pkg.tar"
    with tarfile.open(path, "w") as archive:
        archive.addfile(member, io.BytesIO(content))
    return path


def _scratch_options(scratch: Path) -> list[str]:
    """Every path that pacman reads or writes, so that none is the system's."""
    options = []
    for name in ("root", "dbpath", "cachedir", "hookdir", "gpgdir"):
        (scratch / name).mkdir()
        options += [f"--{name}={scratch / name}"]
    # With no Architecture it takes any, so the files of another machine's package can be read.
    (scratch / "pacman.conf").write_text("[options]\nSigLevel = Never\n")
    return [*options, f"--config={scratch / 'pacman.conf'}", f"--logfile={scratch / 'log'}"]


def _satisfying(relation: Relation) -> str:
    """What to tell pacman is installed, so that the dependency is met."""
    if not relation.operator:
        return relation.text
    version = {"<": "0", ">": "999:0"}.get(relation.operator, relation.version)
    return f"{relation.name}={version}"


def _is_native(machine: str) -> bool:
    return pacman.is_arch() and machine in ("any", os.uname().machine)


def _catalogue(machine: str, dbpath: Path | None, keep: Callable[[str], bool]) -> Catalogue | None:
    if dbpath:
        return catalogue(dbpath, keep)
    try:
        return catalogue(pacman.DATABASE, keep) if _is_native(machine) else None
    except NoPyalpm:
        return None


def _toolchain(_plan: Plan, given: Path | None) -> Toolchain:
    python = given or system_python()
    return Toolchain(python=(str(python),) if python else ())


VERIFIER = Verifier(
    read=_read,
    metadata=_metadata,
    together=_together,
    relations=_relations,
    scripts=_scripts,
    install_title="pacman takes its relations, and it unpacks",
    layout=lambda _machine: _LAYOUT,
    is_native=_is_native,
    catalogue=_catalogue,
    toolchain=_toolchain,
    checks=tuple(
        module.check for module in (owners, provisions, stand_ins, licence, dotfiles, scriptlets)
    ),
)
