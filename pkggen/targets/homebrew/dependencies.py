"""`depends_on` and its kin, in the order that `brew audit` wants."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass

from pkggen.errors import PkggenError
from pkggen.plan.origin import Origin
from pkggen.plan.relation import Relation
from pkggen.targets.homebrew.keg import Keg
from pkggen.targets.homebrew.keys import System
from pkggen.targets.homebrew.ruby import string

_FORMULA = re.compile(r"(?:[\w-]+/[\w-]+/)?[a-z0-9][a-z0-9@+._-]*", re.ASCII)

# By formula: when it is needed.
Needs = Mapping[str, Set[str]]


@dataclass(frozen=True, kw_only=True)
class Dependencies:
    """Each entry is the argument of one stanza."""

    everywhere: tuple[str, ...]
    from_macos: tuple[str, ...]
    macos: tuple[str, ...]
    linux: tuple[str, ...]
    conflicts: tuple[str, ...]


def dependencies_of(keg: Keg, *, builds_with_python: bool) -> Dependencies:
    needs = _everywhere(keg, builds_with_python)
    provided = {"python", *_listed(keg, "from_macos", keg.keys.from_macos)}
    conflicts = _related("conflicts", (r for p in keg.plan.packages for r in p.conflicts))
    if keg.is_versioned:
        conflicts = []  # A versioned formula is not linked, so it is in nothing's way.
    return Dependencies(
        everywhere=_arguments({name: needs[name] for name in needs.keys() - provided}),
        from_macos=_arguments({name: needs[name] for name in needs.keys() & provided}),
        macos=_arguments(_only_on("macos", keg.keys.macos, keg, needs)),
        linux=_arguments(_only_on("linux", keg.keys.linux, keg, needs)),
        conflicts=tuple(string(name) for name in sorted(set(conflicts) - {keg.name})),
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


def _only_on(system: str, keys: System, keg: Keg, everywhere: Needs) -> Needs:
    needs = _needs(
        run=_listed(keg, f"{system}.depends", keys.depends),
        build=_listed(keg, f"{system}.makedepends", keys.makedepends),
    )
    return {name: tags for name, tags in needs.items() if not tags <= everywhere.get(name, set())}


def _implied(keg: Keg, builds_with_python: bool) -> Iterator[tuple[str, str]]:
    """The tools that the formula itself calls."""
    python = f"python@{keg.keys.python}" if keg.keys.python else "python"
    if keg.plan.uses_bazel:
        yield "bazelisk", "build"
    if builds_with_python:
        yield python, "build"
    if keg.has_wheel or any(program.language == "Python" for program in keg.smoke):
        yield python, "run"
    if any(program.pkgconfig for program in keg.smoke):
        yield "pkgconf", "test"


def _arguments(needs: Needs) -> tuple[str, ...]:
    """Those for the build come first, then those for the test, then those for run time."""
    rows = []
    for name, tags in needs.items():
        symbols = [] if "run" in tags else [f":{tag}" for tag in sorted(tags)]
        only = f"[{', '.join(symbols)}]" if len(symbols) > 1 else "".join(symbols)
        argument = f"{string(name)} => {only}" if only else string(name)
        rows.append((not symbols, symbols[:1], name.lower(), argument))
    return tuple(argument for *_, argument in sorted(rows))
