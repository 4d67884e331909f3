"""One way in which two PKGBUILDs build differently."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from pkggen.bash.values import shown, with_version
from pkggen.pkgbuild.reading import Reading

# In the order in which they are shown.
Topic = Literal[
    "version",
    "packages",
    "sources",
    "patches",
    "edits",
    "environment",
    "bazel",
    "commands",
    "relations",
    "metadata",
    "install",
]


@dataclass(frozen=True)
class Difference:
    topic: Topic
    subject: str  # the variable, key or file; empty for a command or an argument
    old: str | None  # None for something new
    new: str | None
    variants: tuple[str, ...] = ()  # each like "opt" or "opt/wheel"; none if it is in all of them
    packages: tuple[str, ...] = ()  # likewise


@dataclass(frozen=True)
class Pair:
    old: Reading
    new: Reading

    def __iter__(self) -> Iterator[Reading]:
        return iter((self.old, self.new))

    def unversioned(self, text: str) -> str:
        """What only follows the version is no difference of its own."""
        versions = {v for r in self for v in (r.script.info.one("pkgver"), str(r.plan.version))}
        for version in sorted(versions, key=len, reverse=True):
            text = with_version(text, version, "$pkgver")
        return text


def changed(topic: Topic, subject: str, old: str | None, new: str | None) -> Iterator[Difference]:
    if old != new:
        yield Difference(topic, shown(subject), old and shown(old), new and shown(new))


def listed(
    topic: Topic, key: str, old: Mapping[str, str], new: Mapping[str, str]
) -> Iterator[Difference]:
    """For a list whose order does not matter. Each entry stands under what identifies it."""
    for name in {**old, **new}:
        yield from changed(topic, key, old.get(name), new.get(name))
