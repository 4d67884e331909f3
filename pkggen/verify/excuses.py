"""Whether a program failed only for want of something that the packages declare.

That is this machine's fault. Any other failure to load is the packages'.
"""

import re
import signal
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion

from pkggen.verify.command import Failed
from pkggen.verify.installed import Installed
from pkggen.verify.interpreter import Interpreter
from pkggen.verify.placement import is_lacking
from pkggen.verify.result import some
from pkggen.verify.root import SITE_PACKAGES
from pkggen.verify.wheels import names_of, wheels

NO_LIBRARY = re.compile(r"([\w.+-]+?)(?:: cannot open shared object|, needed by .* not found)")
_NO_MODULE = re.compile(r"(?:No module named|cannot import name '\w+' from) '(\w+)")
# A flag in /proc/cpuinfo that came with each level.
_CPU_FLAGS = {"x86-64-v2": "sse4_2", "x86-64-v3": "avx2", "x86-64-v4": "avx512vl"}


def lacking_library(installed: Installed, failure: Failed) -> str | None:
    names = set(NO_LIBRARY.findall(failure.output))
    if names and all(is_lacking(installed, name) for name in names):
        return f"this machine has no {some(names)}: install the packages' dependencies"
    return None


def lacking_module(installed: Installed, failure: Failed, python: Interpreter) -> str | None:
    modules = _NO_MODULE.findall(failure.output)
    if not modules or modules[-1] in _own_modules(installed):
        return None
    absent, module = set(_absent(installed, python)), canonicalize_name(modules[-1].strip("_"))
    namesakes = {name for name in absent if module in name or name in module}
    # A module's name need not say whose it is, so any absent dependency may be the one. But only
    # its own package imports a private module.
    absent = namesakes or (set() if modules[-1].startswith("_") else absent & _relied_on(installed))
    if not absent:
        return None
    return (
        f"{installed.toolchain.python[-1]} has no suitable {some(absent)}: install the packages' "
        "dependencies, or name a Python that has them with --python"
    )


def lacking_cpu(installed: Installed, failure: Failed) -> str | None:
    cpu = installed.verification.cpu
    is_illegal = failure.status == -signal.SIGILL and cpu in _CPU_FLAGS
    if is_illegal and _CPU_FLAGS[cpu] not in Path("/proc/cpuinfo").read_text().split():
        return f"the variant is for {cpu}, which this machine's CPU is not"
    return None


def _own_modules(installed: Installed) -> set[str]:
    sites = filter(None, map(SITE_PACKAGES.match, installed.root.entries))
    tops = {re.split(r"[/.]", site.string[site.end() + 1 :])[0] for site in sites}
    named = (smoke.module for package in installed.planned for smoke in package.smoke)
    return tops | {module.partition(".")[0] for module in named}


def _depends(installed: Installed, optional: bool) -> set[str]:
    """By their PyPI names."""
    packages, names = installed.release.packages, names_of(installed)
    declared = {name for each in packages for name in installed.declared(each, optional=optional)}
    return set(filter(None, map(names.pypi, declared - installed.release.names)))


def _relied_on(installed: Installed) -> set[str]:
    """The dependencies, and those optional ones that a wheel requires."""
    required = {canonicalize_name(r.name) for wheel in wheels(installed) for r in wheel.requires}
    return _depends(installed, optional=False) | (_depends(installed, optional=True) & required)


def _absent(installed: Installed, python: Interpreter) -> Iterator[str]:
    """The declared distributions that this Python lacks, or has at a version that is refused."""
    found = list(wheels(installed))
    declared = dict.fromkeys(_depends(installed, optional=True), SpecifierSet())
    declared |= {canonicalize_name(r.name): r.specifier for wheel in found for r in wheel.requires}
    versions: dict[str, str] = {canonicalize_name(n): v for n, v in python.distributions.items()}
    present = {*map(canonicalize_name, python.modules), *(canonicalize_name(w.name) for w in found)}
    for name, specifier in declared.items():
        if name in versions:
            with suppress(InvalidVersion):
                if not specifier.contains(versions[name], prereleases=True):
                    yield name
        elif name not in present:
            yield name
