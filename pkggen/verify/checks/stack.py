"""No ELF file asks for an executable stack."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict

_FIX = "link with -Wl,-z,noexecstack"


def check(installed: Installed) -> Iterator[Verdict]:
    if installed.loadable:
        yield Verdict("stack", "no executable stack", _findings(installed))


def _findings(installed: Installed) -> Iterator[Finding]:
    for path, elf in installed.loadable.items():
        if elf.has_executable_stack and elf.is_program:
            yield Finding("warning", path, f"{path} runs with an executable stack", _FIX)
        elif elf.has_executable_stack:
            message = f"{path} asks for an executable stack; from glibc 2.41, dlopen refuses it"
            yield Finding("error", path, message, _FIX)
