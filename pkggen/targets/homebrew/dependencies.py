"""`depends_on` and its kin, in the order that `brew audit` wants."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set

from pkggen.errors import PkggenError
from pkggen.shell.bash import paragraphs
from pkggen.targets.homebrew import ruby
from pkggen.targets.homebrew.keg import Keg
from pkggen.targets.steps import uses_bazel

_FORMULA = re.compile(r"(?:[\w-]+/[\w-]+/)?[a-z0-9][a-z0-9@+._-]*", re.ASCII)
_TAGS = {"depends": "run", "makedepends": "build", "checkdepends": "test"}

# By formula: when it is needed.
Needs = Mapping[str, Set[str]]


def dependency_lines(keg: Keg, *, builds_with_python: bool) -> list[str]:
    needs = _declared(keg, "")
    for name, tag in _implied(keg, builds_with_python):
        needs[name].add(tag)
    provided = {"python", *_names(keg, "homebrew.from_macos")}
    conflicts = sorted(set(_names(keg, "conflicts")) - {keg.name})
    return paragraphs(
        _lines("depends_on", {name: needs[name] for name in needs.keys() - provided}),
        _lines("uses_from_macos", {name: needs[name] for name in needs.keys() & provided}),
        *(
            ruby.block(f"on_{system} do", _lines("depends_on", _only_on(system, keg, needs)))
            for system in ("macos", "linux")
        ),
        # A versioned formula is not linked, so it is in nothing's way.
        [
            f'conflicts_with "{name}", because: "both install the same files"'
            for name in conflicts
            if not keg.is_versioned
        ],
    )


def _names(keg: Keg, key: str) -> Iterator[str]:
    for package in keg.plan.packages:
        for entry in package.scope.entries.get(key, ()):
            if not _FORMULA.fullmatch(entry.value):
                raise PkggenError(
                    f'{entry.origin}: {key} has "{entry.value}"',
                    'brew takes a formula\'s name with no comparison, like "openssl@3"; '
                    'if it is meant for another target, add "!homebrew" to the layer\'s `when`',
                )
            yield entry.value


def _declared(keg: Keg, table: str) -> defaultdict[str, set[str]]:
    needs = defaultdict[str, set[str]](set)
    for key, tag in _TAGS.items():
        for name in _names(keg, table + key):
            needs[name].add(tag)
    return needs


def _only_on(system: str, keg: Keg, everywhere: Needs) -> Needs:
    needs = _declared(keg, f"homebrew.{system}.")
    return {name: tags for name, tags in needs.items() if not tags <= everywhere.get(name, set())}


def _implied(keg: Keg, builds_with_python: bool) -> Iterator[tuple[str, str]]:
    """The tools that the formula itself calls."""
    programs = [program for package in keg.plan.packages for program in package.smoke]
    python = f"python@{keg.python}" if keg.python else "python"
    if uses_bazel(keg.plan):
        yield "bazelisk", "build"
    if builds_with_python:
        yield python, "build"
    if keg.has_wheel or any(program.language == "Python" for program in programs):
        yield python, "run"
    if any(program.keys.pkgconfig for program in programs):
        yield "pkgconf", "test"


def _lines(method: str, needs: Needs) -> list[str]:
    rows = []
    for name, tags in needs.items():
        symbols = [] if "run" in tags else [f":{tag}" for tag in sorted(tags)]
        only = f"[{', '.join(symbols)}]" if symbols[1:] else "".join(symbols)
        line = f'{method} "{name}"' + (f" => {only}" if only else "")
        rows.append((not symbols, symbols[:1], name.lower(), line))
    return [row[-1] for row in sorted(rows)]
