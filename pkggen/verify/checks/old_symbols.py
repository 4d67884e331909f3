"""A library that keeps its SONAME keeps its symbols, or programs that use them stop loading."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from pkggen.build.elf import DamagedElf, Elf
from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict
from pkggen.verify.symbols import exports

# Old linkers export these from every library.
_OF_THE_LINKER = ("_init", "_fini", "_end", "_edata", "__bss_start")
# A program that was linked with no version takes any.
_GONE = """
    SELECT name, version FROM old WHERE NOT EXISTS
    (SELECT 1 FROM new WHERE new.name = old.name AND old.version IN ('', new.version))
"""
_SHOWN = 3


def check(installed: Installed) -> Iterator[Verdict]:
    old = installed.public_libraries(installed.earlier) if installed.earlier else {}
    new = installed.public_libraries(installed.release)
    if kept := [soname for soname in old if soname in new]:
        findings = (each for soname in kept for each in _findings(soname, old[soname], new[soname]))
        yield Verdict("old-symbols", "no exported symbol is gone", findings)


def _findings(soname: str, old: Elf, new: Elf) -> Iterator[Finding]:
    try:
        names, more = _gone(old, new)
    except DamagedElf as error:
        yield Finding("unchecked", soname, f"the symbols of {soname} cannot be read: {error}")
        return
    if names:
        message = f"{soname} has lost {', '.join(names)}{f' and {more} more' if more else ''}"
        yield Finding("error", soname, message, "restore them, or raise the SONAME")


def _gone(old: Elf, new: Elf) -> tuple[list[str], int]:
    """The first few, and the number of the others."""
    # Weak ones are inline functions and templates, of which a program has its own copy.
    before = (s[:2] for s in exports(old) if not s.is_weak and s.name not in _OF_THE_LINKER)
    # With no name the database is a temporary file, so the symbols need not fit in memory.
    with closing(sqlite3.connect("")) as tables:
        for table, rows in (("old", before), ("new", (s[:2] for s in exports(new)))):
            tables.execute(f"CREATE TABLE {table} (name, version)")
            tables.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)
        tables.execute("CREATE INDEX names ON new (name)")
        gone = tables.execute(_GONE)
        return ["@".join(filter(None, row)) for row in gone.fetchmany(_SHOWN)], sum(1 for _ in gone)
