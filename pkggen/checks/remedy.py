"""The changes to a recipe that need no judgement. A finding may carry one, for `--fix` to make."""

from dataclasses import dataclass

from pkggen.plan.origin import Origin


@dataclass(frozen=True)
class AddPackage:
    key: str  # depends or makedepends
    name: str
    split: str = ""
    package: str = ""  # the one that needs it


@dataclass(frozen=True)
class TakeBazel:
    version: str
    origin: Origin  # of the version that it replaces


@dataclass(frozen=True)
class DropWord:
    """Take a word out of a variable's list."""

    variable: str
    value: str  # as it is now
    word: str
    origin: Origin
    # A word that looks misspelt is dropped only if an earlier release took it.
    looks_misspelt: bool


@dataclass(frozen=True)
class DropVariable:
    """Something outside the tree may read it, so it is dropped only if an earlier tree did."""

    name: str
    origin: Origin


Remedy = AddPackage | TakeBazel | DropWord | DropVariable
