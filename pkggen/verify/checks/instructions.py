"""With no recipe there are no programs to run under qemu, so the code is searched for AVX."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from pkggen.checks.finding import Finding
from pkggen.sources.network import MIB
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict

_MAX_FILE = 64 * MIB
_FOR_LATER_CPUS = re.compile(r"\b(opt|avx\w*|v[34]|znver\d)\b")
_WIDE_REGISTER = re.compile(rb"%[yz]mm\d")


def check(installed: Installed) -> Iterator[Verdict]:
    """It is slow, and objdump is not made for a stranger's files, so it is for one's own builds."""
    release = installed.release
    if installed.variant or installed.trust == "none" or release.machine != "x86_64":
        return
    if installed.loadable and not any(_FOR_LATER_CPUS.search(p.name) for p in release.packages):
        yield Verdict("cpu", "code for any x86-64 CPU", _findings(installed))


def _findings(installed: Installed) -> Iterator[Finding]:
    if not shutil.which("objdump"):
        yield Finding("unchecked", "", "install binutils, which has objdump")
        return
    with_avx = []
    for path, elf in installed.loadable.items():
        if elf.path.stat().st_size > _MAX_FILE:
            yield Finding("unchecked", path, f"{path} is over {_MAX_FILE // MIB} MiB")
            return
        has_avx, asks_the_cpu = _search(elf.path)
        if asks_the_cpu:  # It may well choose the code, for the other files too.
            return
        if has_avx:
            with_avx.append(path)
    for path in with_avx:
        message = f"{path} has AVX, and nothing in the package asks whether the CPU has that"
        yield Finding(
            "warning", path, message, "find the -march or -mavx in its build, and drop it"
        )


def _search(path: Path) -> tuple[bool, bool]:
    argv = ["objdump", "--disassemble", "--no-show-raw-insn", "--", str(path)]
    has_avx = asks_the_cpu = False
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        while lines := b"".join(process.stdout.readlines(MIB)):
            has_avx = has_avx or bool(_WIDE_REGISTER.search(lines))
            asks_the_cpu = asks_the_cpu or b"\tcpuid" in lines
    return has_avx, asks_the_cpu
