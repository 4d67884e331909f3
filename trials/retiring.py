"""Count the patches that are wrongly called merged, on the files of a real release.

Usage: python -m trials.retiring CLONE [REVISION [COUNT [SEED]]]
"""

import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pkggen.checks.readers.patch import try_patch
from pkggen.checks.tree import Folder, Tree
from pkggen.plan.actions import Patch, Placement
from pkggen.plan.origin import Origin
from pkggen.plan.source import PatchFile
from pkggen.release.fix.patched import Base, Patched
from pkggen.release.fix.verdicts import Merged, Rebased, verdicts
from pkggen.version import Version
from trials.trees import export
from trials.upstreams import Case, make_case

_KINDS = ("BUILD", "BUILD", ".bzl", ".cc", ".h", ".py")  # what packagers patch most


@dataclass(frozen=True)
class Answers:
    check: bool  # whether `check` calls it already applied, with only the new tree to go by
    fix: str  # "retired", "rebased", "reported", or "applies" if there is nothing to do
    result: Mapping[str, bytes | None]  # the files that the rebased patch makes


class Memory:
    """A store of these files."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.sizes = {path: len(content) for path, content in files.items()}
        self.links: dict[str, str] = {}
        self.read = files.__getitem__

    def is_executable(self, path: str) -> bool:
        return False


def answers(case: Case, others: Mapping[str, bytes]) -> Answers:
    """What pkggen makes of the case, in a tree that also has the other files."""
    rest = {path: content for path, content in others.items() if path not in case.old}
    old, new = (Tree(Memory({**rest, **files})) for files in (case.old, case.new))
    base = Base(Version("1"), old, try_patch(old, case.patch, 1, ""))
    is_applied = try_patch(new, case.patch, 1, "").outcome == "already applied"
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(case.patch)
        source = PatchFile("a", path=Path(file.name))
        patch = Patch(source, "a", "a", "", Placement(), Origin("a", 0))
        package = Patched("a", "a", Version("2"), source, ((patch,),), (patch,), lambda *_: base)
        verdict = next(verdicts(package, new, {"a"}, {}), None)
    if isinstance(verdict, Rebased):
        return Answers(is_applied, "rebased", try_patch(new, verdict.text, 1, "").changes)
    if isinstance(verdict, Merged):
        return Answers(is_applied, "retired", {})
    return Answers(is_applied, "reported" if verdict else "applies", {})


@dataclass
class Tally:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    wrong: list[str] = field(default_factory=list)

    def add(self, case: Case, said: Answers) -> None:
        truth = "merged" if case.is_merged else "not merged"
        self.counts.update([(truth, "cases"), (truth, said.fix)])
        self.counts[truth, "check: already applied"] += said.check
        if not case.is_merged and (said.check or said.fix == "retired"):
            self.wrong.append(f"check {said.check}, --fix {said.fix}: {case.story}")
        made = {
            path: text for path, text in {**case.new, **said.result}.items() if text is not None
        }
        if said.fix == "rebased" and _all_lines(made) != _all_lines(case.right):
            self.counts[truth, "rebased, with other lines"] += 1
            self.wrong.append(f"rebased, with other lines: {case.story}")


def _all_lines(files: Mapping[str, bytes]) -> Counter[bytes]:
    return Counter(line for content in files.values() for line in content.splitlines())


def _cases(files: Mapping[str, bytes], count: int, seed: str) -> Iterator[Case]:
    draw = random.Random(seed)
    fit = sorted(
        path
        for path, text in files.items()
        if text.isascii() and text.endswith(b"\n") and text.count(b"\n") >= 20
    )
    for _ in range(count):
        kind = draw.choice(_KINDS)
        path = draw.choice([path for path in fit if path.endswith(kind)])
        yield make_case(draw, path, files[path].decode())


def main(clone: str, revision: str = "v2.13.0", count: str = "500", seed: str = "1") -> int:
    with tempfile.TemporaryDirectory(prefix="pkggen-") as scratch:
        export(Path(clone), revision, Path(scratch, "tree"))
        folder = Folder(Path(scratch, "tree"))
        files = {path: folder.read(path) for path in folder.sizes}
    tally = Tally()
    for case in _cases(files, int(count), seed):
        tally.add(case, answers(case, files))
    print("| | merged | not merged |\n| --- | --- | --- |")
    for row in sorted({row for _, row in tally.counts}):
        print(f"| {row} | {tally.counts['merged', row]} | {tally.counts['not merged', row]} |")
    print(*tally.wrong, sep="\n")
    return 1 if tally.wrong else 0


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 5:
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
