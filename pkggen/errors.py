"""The one kind of error that users see without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class PkggenError(Exception):
    """Bad input or failed work. The message says where and what; the fix says what to do."""

    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix

    def __str__(self) -> str:
        return "\n  ".join([self.message, *self.fix.splitlines()])


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known word that `word` is most likely a misspelling of."""
    return next(iter(get_close_matches(word, sorted(known), n=1, cutoff=cutoff)), None)


def suggest(word: str, known: Iterable[str]) -> str:
    """The fix for an unknown word: the near spelling, or else the choices."""
    choices = sorted(set(known))
    if match := nearest(word, choices):
        return f'did you mean "{match}"?'
    return f"choose from: {', '.join(choices)}" if choices else "there are none to choose from"


def unknown(what: str, word: str, known: Iterable[str], where: str = "") -> PkggenError:
    prefix = f"{where}: " if where else ""
    return PkggenError(f'{prefix}unknown {what} "{word}"', suggest(word, known))
