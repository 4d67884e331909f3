"""What the simulation of one command is given."""

from collections.abc import Iterator
from dataclasses import dataclass

from pkggen.bash.calls import Call
from pkggen.checks.advice import Advice, did_you_mean
from pkggen.checks.finding import Finding, Severity
from pkggen.checks.simulation.nodes import Folder
from pkggen.checks.simulation.srcdir import ALREADY_SAID, Srcdir, inside
from pkggen.plan.check import CheckName


class NotTried(Exception):
    """The command cannot be tried, or its failure cannot be believed. The text says why."""


@dataclass(frozen=True)
class Attempt:
    call: Call
    srcdir: Srcdir
    advice: Advice
    version: str

    @property
    def is_optional(self) -> bool:
        """Whether the build may well go on, even if the command would fail."""
        return bool(self.call.may_fail or self.call.conditions or self.call.depth)

    @property
    def without(self) -> list[str]:
        """A line for a finding, if a patch before this command has failed."""
        left_out = self.srcdir.left_out
        return [f"it was tried without {', '.join(left_out)}"] if left_out else []

    def finding(self, check: CheckName, subject: str, message: str, fix: str) -> Finding:
        severity: Severity = "warning" if self.is_optional else "error"
        return Finding(severity, subject, message, fix, check=check, origin=str(self.call.origin))

    def path(self, name: str) -> str:
        """One of the command's words, as a path from $srcdir with its links followed."""
        path = inside(self.call.path(name))
        if path is None:
            raise NotTried("its path is computed, or lies outside $srcdir")
        real = self.srcdir.resolve(path)
        if real is None:
            raise NotTried("a link leads out of $srcdir")
        return real

    def require_known(self, path: str) -> None:
        """Before saying that something is wrong there."""
        if unknown := self.srcdir.unknown_at(path):
            raise NotTried(unknown.why)

    def missing(self, absolute: str) -> Iterator[Finding]:
        """If it is certain that nothing is at that path, which the command needs."""
        srcdir, path = self.srcdir, inside(absolute)
        if not path or self.is_optional or srcdir.get(path) is not None or srcdir.unknown_at(path):
            return
        parts = path.split("/")
        count = next(n for n in range(1, len(parts) + 1) if srcdir.get("/".join(parts[:n])) is None)
        above, name = srcdir.get("/".join(parts[: count - 1])), parts[count - 1]
        siblings = set(above.entries) if isinstance(above, Folder) else set()
        if count == 1:
            subject, message = name, f"no source or command puts {name} in $srcdir"
            fix = did_you_mean(name, siblings, "correct it, or add it to `source`")
        else:
            subject = "/".join(parts[1:count])
            message = "\n".join([f"the tree has no {subject}", *self.without])
            fix = did_you_mean(name, siblings, "correct the path")
        yield self.finding("folder", subject, message, fix)
        srcdir.forget("/".join(parts[:count]), ALREADY_SAID)


def in_tree(path: str) -> str:
    """Without the top folder, so that the copies of a tree give one finding."""
    return path.partition("/")[2] or path
