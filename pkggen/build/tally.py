"""Where a build's actions ran, by Bazel's own count."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

_SUMMARY = re.compile(r"INFO: \d+ process(?:es)?: (.+)\.$")


@dataclass(frozen=True)
class Tally:
    remote: int
    remote_cache: int
    local_cache: int
    here: int

    def __str__(self) -> str:
        cached = self.remote_cache + self.local_cache
        if not (self.remote or cached or self.here):
            return "all were up to date"
        return f"{self.remote} ran remotely, {cached} came from a cache, {self.here} ran here"


def tally(log: Path, *, has_remote: bool) -> Tally | None:
    """Of all the Bazel runs in a log; None if it has none."""
    counts: Counter[str] = Counter()
    with log.open(errors="replace") as lines:
        for summary in filter(None, map(_SUMMARY.match, lines)):
            for number, kind in re.findall(r"(\d+) ([^,]+)", summary[1]):
                counts[kind] += int(number)
    if not counts:
        return None
    # These are links and small files, which Bazel writes itself wherever the rest runs.
    del counts["internal"]
    remote = counts.pop("remote", 0)
    # Bazel 4 calls its disk cache remote too.
    remote_cache = counts.pop("remote cache hit", 0) if has_remote else 0
    local_cache = sum(count for kind, count in counts.items() if kind.endswith("cache hit"))
    return Tally(remote, remote_cache, local_cache, counts.total() - local_cache)
