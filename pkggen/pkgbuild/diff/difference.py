"""One way in which two PKGBUILDs build differently."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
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
    machines: tuple[str, ...] = ()  # none if it is on the first machine too
    # For a command, where it stands in the old file and in the new one.
    lines: tuple[int | None, int | None] = field(default=(None, None), compare=False)


@dataclass(frozen=True)
class Pair:
    old: Reading
    new: Reading

    def unversioned(self, text: str) -> str:
        """What only follows the version is no difference of its own."""
        for version in self._versions:
            if version in text:
                text = with_version(text, version, "$pkgver")
        return text

    @cached_property
    def _versions(self) -> list[str]:
        versions = set()
        for reading in (self.old, self.new):
            versions |= {reading.pkgbuild.info.one("pkgver"), str(reading.trace.version)}
        # Where the version has not moved, a text that has it is compared as it is.
        if self.old.pkgbuild.info.one("pkgver") == self.new.pkgbuild.info.one("pkgver"):
            return []
        return sorted(versions, key=len, reverse=True)

    @cached_property
    def patch_names(self) -> dict[str, str]:
        """For each old patch: the name of the new one that is known to have the same bytes."""
        news: dict[object, list[str]] = {}
        for name, marks in _marks_of_patches(self.new).items():
            for mark in marks:
                news.setdefault(mark, []).append(name)
        names = {}
        for name, marks in _marks_of_patches(self.old).items():
            twins = [twin for mark in marks for twin in news.get(mark, ())]
            names[name] = name if name in twins else next(iter(twins), f"old {name}")
        return names


def _marks_of_patches(reading: Reading) -> dict[str, list[object]]:
    """By a patch's name, what tells its bytes: its sums, and for a download its address."""
    stated = {each.source.name: each.sums for each in reading.trace.inputs}
    marks: dict[str, list[object]] = {}
    for source in (patch.source for patch in reading.trace.patches):
        if source.path:
            marks[source.name] = [("sha512", source.pin.sha512), ("sha256", source.pin.sha256)]
        else:
            marks[source.name] = [*stated[source.name].items(), source.key]
    return marks


def changed(topic: Topic, subject: str, old: str | None, new: str | None) -> Iterator[Difference]:
    if old != new:
        yield Difference(topic, shown(subject), old and shown(old), new and shown(new))


def listed(
    topic: Topic, key: str, old: Mapping[str, str], new: Mapping[str, str]
) -> Iterator[Difference]:
    """For a list whose order does not matter. Each entry stands under what identifies it."""
    for name in {**old, **new}:
        yield from changed(topic, key, old.get(name), new.get(name))
