"""The `when` of a layer: terms joined by spaces, all of which must hold."""

import re
from collections.abc import Set
from dataclasses import dataclass

from packaging.specifiers import Specifier
from packaging.version import Version

from pkggen.errors import PkggenError

_OPERATOR = r"===|==|!=|~=|<=|>=|<|>"
_WORD = re.compile(r"!?[\w.+-]+(=[^\s|]+)?")


@dataclass(frozen=True)
class Term:
    """Alternatives, like `gpu|!opt|<2.20`. It holds if one of them does."""

    words: tuple[str, ...]  # each perhaps with its !
    releases: tuple[Specifier, ...] = ()

    def holds_for(self, words: Set[str]) -> bool:
        return any(w[1:] not in words if w[0] == "!" else w in words for w in self.words)


@dataclass(frozen=True)
class When:
    terms: tuple[Term, ...]

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(word.removeprefix("!") for term in self.terms for word in term.words)

    @property
    def names_a_release(self) -> bool:
        return any(term.releases for term in self.terms)

    def left_at(self, release: Version) -> tuple[Term, ...]:
        """The terms that the release does not settle, and so must hold by their words."""
        return tuple(
            term for term in self.terms if not any(s.contains(release) for s in term.releases)
        )

    def holds(self, words: Set[str], release: Version) -> bool:
        return all(term.holds_for(words) for term in self.left_at(release))

    def is_past(self, release: Version) -> bool:
        """Whether it can hold only for releases before this one."""
        return any(
            not term.words and all(_has_ended(each, release) for each in term.releases)
            for term in self.left_at(release)
        )


def _has_ended(unmet: Specifier, release: Version) -> bool:
    if unmet.operator in (">", ">=", "!="):
        return False
    return Version(unmet.version.removesuffix(".*")) <= release


def parse_when(text: str, where: str) -> When:
    # People write ">= 2.11, < 2.16" as they would for pip, and "a | b".
    tight = re.sub(rf"({_OPERATOR}) +", r"\1", text)
    tight = re.sub(rf", *(?={_OPERATOR})", " ", tight)
    tight = "|".join(part.strip() for part in tight.split("|"))
    return When(tuple(_term(term.split("|"), where) for term in tight.split()))


def _term(alternatives: list[str], where: str) -> Term:
    words = [text for text in alternatives if _WORD.fullmatch(text)]
    comparisons = (_comparison(text, where) for text in alternatives if text not in words)
    return Term(tuple(words), tuple(comparisons))


def _comparison(text: str, where: str) -> Specifier:
    try:
        specifier = Specifier(text)
        specifier.contains("0")  # Some faults show only in use.
    except ValueError as error:
        raise PkggenError(
            f'{where}: "{text}" is neither a word nor a comparison of versions',
            'join terms with spaces, like "arch|debian !opt >=2.11 <2.16"',
        ) from error
    return specifier
