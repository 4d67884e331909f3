"""`depends_on` and its kin, in the order that `brew audit` wants."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set

from pkggen.errors import PkggenError
from pkggen.plan.origin import Origin
from pkggen.plan.relation import Relation
from pkggen.shell.bash import paragraphs
from pkggen.targets.homebrew import ruby
from pkggen.targets.homebrew.keg import Keg
from pkggen.targets.homebrew.keys import System

_FORMULA = re.compile(r"(?:[\w-]+/[\w-]+/)?[a-z0-9][a-z0-9@+._-]*", re.ASCII)

# By formula: when it is needed.
Needs = Mapping[str, Set[str]]


def dependency_lines(keg: Keg, *, builds_with_python: bool) -> list[str]:
    needs = _everywhere(keg, builds_with_python)
    provided = {"python", *_listed(keg, "from_macos", keg.keys.from_macos)}
    conflicts = sorted(
        set(_related("conflicts", (r for p in keg.plan.packages for r in p.conflicts))) - {keg.name}
    )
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


def _formula(key: str, text: str, origin: Origin | None) -> str:
    if not _FORMULA.fullmatch(text):
        raise PkggenError(
            f'{origin}: {key} has "{text}"',
            'brew takes a formula\'s name with no comparison, like "openssl@3"; '
            'if it is meant for another target, add "!homebrew" to the layer\'s `when`',
        )
    return text


def _related(key: str, relations: Iterable[Relation]) -> list[str]:
    return [_formula(key, str(relation), relation.origin) for relation in relations]


def _listed(keg: Keg, key: str, names: Iterable[str]) -> list[str]:
    """The formulas of a list in the `homebrew` table."""
    key = f"homebrew.{key}"
    return [_formula(key, name, keg.plan.origins.of(key, name)) for name in names]


def _needs(**names_by_tag: Iterable[str]) -> defaultdict[str, set[str]]:
    needs = defaultdict[str, set[str]](set)
    for tag, names in names_by_tag.items():
        for name in names:
            needs[name].add(tag)
    return needs


def _everywhere(keg: Keg, builds_with_python: bool) -> Needs:
    needs = _needs(
        run=_related("depends", (r for package in keg.plan.packages for r in package.depends)),
        build=_related("makedepends", keg.variant.makedepends),
        test=_related("checkdepends", keg.variant.checkdepends),
    )
    for name, tag in _implied(keg, builds_with_python):
        needs[name].add(tag)
    return needs


def _only_on(system: str, keg: Keg, everywhere: Needs) -> Needs:
    keys: System = getattr(keg.keys, system)
    needs = _needs(
        run=_listed(keg, f"{system}.depends", keys.depends),
        build=_listed(keg, f"{system}.makedepends", keys.makedepends),
    )
    return {name: tags for name, tags in needs.items() if not tags <= everywhere.get(name, set())}


def _implied(keg: Keg, builds_with_python: bool) -> Iterator[tuple[str, str]]:
    """The tools that the formula itself calls."""
    programs = [program for package in keg.plan.packages for program in package.smoke]
    python = f"python@{keg.keys.python}" if keg.keys.python else "python"
    if keg.plan.uses_bazel:
        yield "bazelisk", "build"
    if builds_with_python:
        yield python, "build"
    if keg.has_wheel or any(program.language == "Python" for program in programs):
        yield python, "run"
    if any(program.pkgconfig for program in programs):
        yield "pkgconf", "test"


def _lines(method: str, needs: Needs) -> list[str]:
    rows = []
    for name, tags in needs.items():
        symbols = [] if "run" in tags else [f":{tag}" for tag in sorted(tags)]
        only = f"[{', '.join(symbols)}]" if symbols[1:] else "".join(symbols)
        line = f'{method} "{name}"' + (f" => {only}" if only else "")
        rows.append((not symbols, symbols[:1], name.lower(), line))
    return [row[-1] for row in sorted(rows)]
