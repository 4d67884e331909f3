"""The `when` of a layer: terms joined by spaces, all of which must hold."""

import operator
import re
from collections.abc import Callable, Set
from dataclasses import dataclass
from functools import cache

from packaging.version import Version

from pkggen.errors import PkggenError

_OPERATOR = r"===|==|!=|~=|<=|>=|<|>"
_WORD = re.compile(r"!?[\w.+-]+(=[^\s|]+)?")
_PLAIN = re.compile(r"(==|!=|<=|>=|<|>)(\d{1,9}(?:\.\d{1,9})*)", re.ASCII)
_COMPARE = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}

_Test = Callable[[Set[str], Version], bool]


@dataclass(frozen=True)
class When:
    terms: tuple[tuple[_Test, ...], ...]  # each term holds if one of its alternatives does
    words: tuple[str, ...]
    on_release: tuple[tuple[_Test, ...], ...]  # those of the terms that name no word

    def allows(self, release: Version) -> bool:
        """Whether it could hold at this release, given the right words."""
        return all(any(test(frozenset(), release) for test in term) for term in self.on_release)

    def holds(self, words: Set[str], release: Version) -> bool:
        return all(any(test(words, release) for test in term) for term in self.terms)


def parse_when(text: str, where: str) -> When:
    # People write ">= 2.11, < 2.16" as they would for pip, and "a | b".
    tight = re.sub(rf"({_OPERATOR}) +", r"\1", text)
    tight = re.sub(rf", *(?={_OPERATOR})", " ", tight)
    tight = "|".join(part.strip() for part in tight.split("|"))
    terms = [term.split("|") for term in tight.split()]
    tests = tuple(tuple(_test(atom, where) for atom in term) for term in terms)
    words = [[atom.removeprefix("!") for atom in term if _WORD.fullmatch(atom)] for term in terms]
    return When(
        tests,
        tuple(word for term in words for word in term),
        tuple(term for term, named in zip(tests, words, strict=True) if not named),
    )


def _test(atom: str, where: str) -> _Test:
    try:
        return _parse_atom(atom)
    except ValueError as error:
        raise PkggenError(
            f'{where}: "{atom}" is neither a word nor a comparison of versions',
            'join terms with spaces, like "arch|debian !opt >=2.11 <2.16"',
        ) from error


@cache
def _parse_atom(atom: str) -> _Test:
    if _WORD.fullmatch(atom):
        word, wanted = atom.removeprefix("!"), not atom.startswith("!")
        return lambda words, _: (word in words) == wanted
    if plain := _PLAIN.fullmatch(atom):
        compare, bound = _COMPARE[plain[1]], Version(plain[2])
        return lambda _, release: compare(release, bound)

    # Slow to import, and most recipes never get here.
    from packaging.specifiers import Specifier

    specifier = Specifier(atom)
    specifier.contains("0")  # some faults show only in use
    return lambda _, release: specifier.contains(release)
