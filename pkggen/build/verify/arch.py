"""pacman's packages: their metadata, and `pacman -U` into a scratch root."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path

from pkggen.build.arch.pacman import is_arch, not_installed
from pkggen.build.process import output_of, run_tool
from pkggen.build.python import system_python
from pkggen.build.verify.installed import Identity, Installed, Toolchain, Verifier
from pkggen.build.verify.result import Result, judged
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Variant
from pkggen.targets.arch.metadata import RELATIONS, Base, Pkg, metadata
from pkggen.version import Version


def _pkginfo(path: Path) -> dict[str, list[str]]:
    if not shutil.which("bsdtar"):
        raise PkggenError("reading a package needs bsdtar", "install libarchive's tools")
    info: dict[str, list[str]] = {}
    for line in output_of(["bsdtar", "-xOqf", path, ".PKGINFO"]).splitlines():
        key, _, value = line.partition(" = ")
        info.setdefault(key, []).append(value)
    if not {"pkgname", "pkgver"} <= info.keys():
        raise PkggenError(f"{path} is not a pacman package", "it has no .PKGINFO; build it again")
    return info


def _identify(path: Path) -> Identity:
    info = _pkginfo(path)
    version = info["pkgver"][0].rpartition(":")[2].rpartition("-")[0]
    name = info["pkgname"][0]
    return Identity(name, info.get("pkgbase", [name])[0], Version.parse(version, path.name))


def _inspect(plan: Plan, packages: Mapping[str, Path]) -> Iterator[Result]:
    base = metadata(plan)
    for pkg in base.packages:
        if pkg.name in packages:
            yield _metadata(base, pkg, packages[pkg.name])
    if len(packages) > 1:
        yield judged(plan.output, "no file in two packages", _shared_files(packages))


def _metadata(base: Base, pkg: Pkg, path: Path) -> Result:
    try:
        import pyalpm
    except ImportError:
        return Result(pkg.name, "metadata", "not run", "install pyalpm: pkggen's extra `arch`")
    texts = {**base.texts, **pkg.overrides}
    version = f"{base.pkgver}-{base.pkgrel}"
    expected = {
        "version": [f"{base.epoch}:{version}" if base.epoch else version],
        "desc": [texts["pkgdesc"]],
        "url": [texts["url"]],
        "licenses": [texts["license"]],
        "arch": [base.arch],
        **{key: list(base.all_of(pkg, key)) for key in RELATIONS},
    }
    with tempfile.TemporaryDirectory() as empty:
        handle = pyalpm.Handle(empty, empty)
        try:
            loaded = handle.load_pkg(str(path))
        except pyalpm.error as error:
            return Result(pkg.name, "metadata", "failed", f"pyalpm cannot read it: {error}")
        found = {key: getattr(loaded, key) for key in expected}
    faults = (fault for key in expected for fault in _differences(key, expected[key], found[key]))
    return judged(pkg.name, "metadata", faults)


def _differences(key: str, expected: list[str], found: list[str] | str | None) -> Iterator[str]:
    def plain(values: list[str]) -> set[str]:
        # makepkg folds spaces, and adds what it finds out about shared libraries.
        texts = (re.sub(r"(\.so)=\d+-\d+$", r"\1", " ".join(value.split())) for value in values)
        return {text for text in texts if text and not text.startswith("lib:")}

    wanted, got = plain(expected), plain(found if isinstance(found, list) else [found or ""])
    yield from (f'{key} lacks "{text}"' for text in sorted(wanted - got))
    yield from (f'{key} has "{text}", which the recipe has not' for text in sorted(got - wanted))


def _shared_files(packages: Mapping[str, Path]) -> Iterator[str]:
    infos = {name: _pkginfo(path) for name, path in packages.items()}
    files = {name: _files(path) for name, path in packages.items()}

    def excludes(one: str, other: str) -> bool:
        names = {other, *(_name(entry) for entry in infos[other].get("provides", ()))}
        return any(_name(entry) in names for entry in infos[one].get("conflict", ()))

    for one, other in combinations(packages, 2):
        if not (excludes(one, other) or excludes(other, one)):
            for file in sorted(files[one] & files[other]):
                yield f"/{file} is in both {one} and {other}"


def _files(path: Path) -> set[str]:
    names = output_of(["bsdtar", "-tf", path]).splitlines()
    return {name for name in names if not name.endswith("/") and not name.startswith(".")}


def _name(relation: str) -> str:
    return Relation.parse(relation).name


def _install(
    plan: Plan, variant: Variant, packages: Mapping[str, Path], scratch: Path, python: Path | None
) -> tuple[Result, Installed | None]:
    check = "pacman -U installs it"
    present = tuple(package for package in variant.packages if package.name in packages)
    if absent := sorted({need for p in present for need in p.needs} - packages.keys()):
        return Result(variant.name, check, "not run", f"give {', '.join(absent)} too"), None
    start = ["pacman"] if os.geteuid() == 0 else ["fakeroot", "pacman"]
    if missing := [program for program in start if not shutil.which(program)]:
        return Result(variant.name, check, "not run", f"install {' and '.join(missing)}"), None

    # The root has nothing else, so other people's packages are taken as read. Its own are not.
    depends = {entry for path in packages.values() for entry in _pkginfo(path).get("depend", ())}
    foreign = sorted(d for d in depends if _name(d) not in {p.name for p in plan.packages})
    argv = [*start, *_scratch_options(scratch), "--noconfirm", "--noscriptlet"]
    argv += [f"--assume-installed={_satisfying(entry)}" for entry in foreign]
    argv += ["-U", *map(str, packages.values())]
    done = run_tool(argv, stderr=subprocess.STDOUT)
    if done.returncode:
        lines = done.stdout.splitlines()
        start_of_error = next((n for n, line in enumerate(lines) if "error" in line), 0)
        return judged(variant.name, check, lines[start_of_error:] or ["pacman failed"]), None
    interpreter = python or system_python()
    return Result(variant.name, check, "passed"), Installed(
        subject=variant.name,
        root=scratch / "root",
        packages=present,
        toolchain=Toolchain(python=(str(interpreter),) if interpreter else ()),
        libdir="usr/lib",
        site_packages="usr/lib/python3*/site-packages",
        licence="usr/share/licenses/{name}/*",
        has_dependencies=is_arch() and not_installed(foreign) == [],
    )


def _scratch_options(scratch: Path) -> list[str]:
    """Every path that pacman reads or writes, so that none is the system's."""
    options = []
    for name in ("root", "dbpath", "cachedir", "hookdir", "gpgdir"):
        (scratch / name).mkdir()
        options += [f"--{name}={scratch / name}"]
    (scratch / "pacman.conf").write_text("[options]\nArchitecture = auto\nSigLevel = Never\n")
    return [*options, f"--config={scratch / 'pacman.conf'}", f"--logfile={scratch / 'log'}"]


def _satisfying(entry: str) -> str:
    """What to tell pacman is installed, so that the dependency is met."""
    relation = Relation.parse(entry)
    if not relation.operator:
        return entry
    version = {"<": "0", ">": "999:0"}.get(relation.operator, relation.version)
    return f"{relation.name}={version}"


VERIFIER = Verifier("arch", _identify, _inspect, _install)
