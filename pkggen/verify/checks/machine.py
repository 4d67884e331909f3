"""Every ELF file is whole, and is for the machine that its package names."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict


def check(installed: Installed) -> Iterator[Verdict]:
    if installed.root.elves or installed.root.damaged:
        yield Verdict("machine", "code for the right machine", _findings(installed))


def _findings(installed: Installed) -> Iterator[Finding]:
    for path, reason in installed.root.damaged.items():
        yield Finding("error", path, f"{path} is a damaged ELF file: {reason}")
    for path, elf in installed.root.elves.items():
        package = installed.release.owner(path)
        is_multilib = elf.bits == 32 and "/lib32/" in path and package.machine != "any"
        if elf.machine != package.machine and not is_multilib:
            message = f"{path} is for {elf.machine}, and {package.name} for {package.machine}"
            yield Finding("error", path, message)
