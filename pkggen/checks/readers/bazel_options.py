"""The options of `bazel build`, from the table that trials/options.py got of real Bazels."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_TABLE = Path(__file__).with_suffix(".txt")


@dataclass(frozen=True)
class Options:
    major: str  # It is empty for a Bazel that was not asked, which may then take any Bazel's.
    is_complete: bool  # whether the Bazel that was asked is at least as new
    taken: frozenset[str]  # A switch is there with `no` before it too.
    with_value: frozenset[str]  # These may take the next word as their value.
    elsewhere: Mapping[str, list[str]]  # For each of the others: the major versions that take it.


@cache
def options_of(version: str) -> Options:
    _, heading, *lines = _TABLE.read_text().splitlines()
    asked = {text.partition(".")[0]: text for text in heading.partition(":")[2].split()}
    major = version.partition(".")[0]
    major = major if major in asked else ""
    taken, with_value = set(), set()
    elsewhere: dict[str, list[str]] = {}
    for entry, *majors in map(str.split, lines):
        name = entry.removeprefix("[no]")
        spellings = [name] if name == entry else [name, f"no{name}"]
        if name == entry:
            with_value.add(name)
        if not major or major in majors:
            taken.update(spellings)
        else:
            elsewhere |= dict.fromkeys(spellings, majors)
    is_complete = bool(major) and _series(version) <= _series(asked[major])
    return Options(major, is_complete, frozenset(taken), frozenset(with_value), elsewhere)


def _series(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:2]]
