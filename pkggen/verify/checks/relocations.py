"""No ELF file makes the loader write to its code, which hardened systems refuse."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict


def check(installed: Installed) -> Iterator[Verdict]:
    if installed.loadable:
        findings = (
            Finding("error", path, f"{path} has text relocations", "compile it with -fPIC")
            for path, elf in installed.loadable.items()
            if elf.has_text_relocations
        )
        yield Verdict("relocation", "no text relocation", findings)
