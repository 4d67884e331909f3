"""Each symbol that an ELF file imports is defined by something that will be in memory."""

import re
from collections.abc import Iterable, Iterator, Mapping

from pkggen.build.elf import DamagedElf, Elf
from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.loader import Scope
from pkggen.verify.placement import is_lacking, is_runtime
from pkggen.verify.result import Verdict, some
from pkggen.verify.root import SITE_PACKAGES
from pkggen.verify.symbols import Symbol, exports, imports

_OF_PYTHON = re.compile(r"_?Py[A-Z_]")
_OF_ANY_HOST = ("libc.so.6", "libm.so.6")

# For each name that something imports: the files that define it, each with its version there.
Definitions = Mapping[str, list[tuple[Elf, str]]]


def check(installed: Installed) -> Iterator[Verdict]:
    if installed.loadable:
        try:
            findings = list(_findings(installed))
        except DamagedElf as error:
            findings = [Finding("error", "", f"a table of symbols is damaged: {error}")]
        yield Verdict("symbol", "symbols resolve", findings)


def _findings(installed: Installed) -> Iterator[Finding]:
    files = installed.loadable
    scopes = {path: installed.loader.scope(elf) for path, elf in files.items()}
    of_hosts = _of_hosts(installed, scopes)
    wanted = {symbol.name for elf in files.values() for symbol in imports(elf)}
    definitions = _definitions({*files.values(), *of_hosts}, wanted)
    unchecked: dict[frozenset[str], set[str]] = {}
    for path, scope in scopes.items():
        visible = {*scope.files, *(of_hosts if installed.is_plug_in(path) else ())}
        unresolved = [s for s in _needed(files[path]) if not _definers(s, definitions) & visible]
        lost = []
        for symbol in unresolved:
            if absent := _absent(installed, symbol, scope):
                unchecked.setdefault(absent, set()).add(symbol.name)
            else:
                lost.append(symbol)
        yield from _of_file(installed, path, scope, lost, definitions)
    yield from (_unchecked(installed, absent, names) for absent, names in unchecked.items())


def _of_hosts(installed: Installed, scopes: Mapping[str, Scope]) -> set[Elf]:
    """What a plug-in's host may have loaded: all but the plug-ins that nothing links to."""
    found = {elf for scope in scopes.values() for elf in scope.files[1:]}
    found |= {elf for path, elf in installed.loadable.items() if not installed.is_plug_in(path)}
    user = next(iter(installed.loadable.values()))
    return found.union(filter(None, (installed.loader.on_machine(n, user) for n in _OF_ANY_HOST)))


def _definitions(files: Iterable[Elf], wanted: set[str]) -> Definitions:
    found: dict[str, list[tuple[Elf, str]]] = {}
    for elf in files:
        for symbol in exports(elf):
            if symbol.name in wanted:
                found.setdefault(symbol.name, []).append((elf, symbol.version))
    return found


def _needed(elf: Elf) -> Iterator[Symbol]:
    for symbol in imports(elf):
        is_of_python = not elf.is_program and _OF_PYTHON.match(symbol.name)
        if not (symbol.is_weak or is_of_python):
            yield symbol


def _definers(symbol: Symbol, definitions: Definitions) -> set[Elf]:
    """Versions must agree only where both sides have one."""
    offers = definitions.get(symbol.name, ())
    return {elf for elf, version in offers if not symbol.version or version in ("", symbol.version)}


def _of_file(
    installed: Installed, path: str, scope: Scope, symbols: list[Symbol], definitions: Definitions
) -> Iterator[Finding]:
    of_plug_ins, undefined = [], []
    for symbol in symbols:
        if installed.is_plug_in(path) and _definers(symbol, definitions):
            of_plug_ins.append(str(symbol))
        else:
            undefined.append(str(symbol))
    if of_plug_ins:
        message = f"{path} uses {some(of_plug_ins)}, which only another plug-in defines"
        yield Finding("warning", path, message)
    if undefined:
        yield _undefined(installed, path, scope, undefined)


def _absent(installed: Installed, symbol: Symbol, scope: Scope) -> frozenset[str]:
    """The libraries that may define the symbol, and that this machine lacks or has too old."""
    if not symbol.library:
        return scope.missing
    # The linker saw the symbol in that library, so the fault is the packages' only if they ship it.
    is_own = installed.loader.anywhere_in_packages(symbol.library)
    return frozenset() if is_own else frozenset([symbol.library])


def _unchecked(installed: Installed, absent: frozenset[str], symbols: set[str]) -> Finding:
    message = f"this machine has no {' or '.join(sorted(absent))} that defines {some(symbols)}"
    for soname in sorted(absent):
        if not (is_runtime(soname) or is_lacking(installed, soname)):
            return Finding("warning", soname, message)
    return Finding("unchecked", "", message, "install the packages' dependencies, or newer ones")


def _undefined(installed: Installed, path: str, scope: Scope, symbols: list[str]) -> Finding:
    message = f"{path} uses {some(symbols)}, which nothing that it loads defines"
    outside = [elf.soname or "" for elf in scope.files if not installed.root.path_of(elf)]
    if not installed.is_native and (others := [name for name in outside if not is_runtime(name)]):
        return Finding("warning", path, f"{message}, going by this machine's {some(others)}")
    if installed.is_plug_in(path) and not (installed.variant or SITE_PACKAGES.match(path)):
        return Finding("warning", path, f"{message}, so its host must")
    return Finding("error", path, message)
