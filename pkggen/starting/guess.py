from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Found(Generic[T]):
    """A value for the new recipe."""

    value: T
    guess: str = ""  # what it was guessed from, or what is left to check; empty if it is stated
