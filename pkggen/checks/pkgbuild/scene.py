"""What the trial of one command is given."""

from collections.abc import Iterator
from dataclasses import dataclass

from pkggen.bash.calls import Call
from pkggen.checks.case import did_you_mean
from pkggen.checks.finding import Finding, Severity
from pkggen.checks.pkgbuild.srcdir import Doubt, Srcdir, inside
from pkggen.pkgbuild.reading import Reading
from pkggen.plan.check import CheckName


class Untried(Exception):
    """The command cannot be tried. The text says why."""


@dataclass(frozen=True)
class Scene:
    reading: Reading
    srcdir: Srcdir
    call: Call

    @property
    def is_optional(self) -> bool:
        """Whether the build may well go on, even if the command would fail."""
        return bool(self.call.may_fail or self.call.conditions)

    def finding(self, check: CheckName, subject: str, message: str, fix: str) -> Finding:
        severity: Severity = "warning" if self.is_optional else "error"
        origin = str(self.reading.script.at(self.call.line))
        return Finding(check, severity, subject, origin, message, fix)

    def sure(self, path: str) -> str:
        """An absolute path as it is called from $srcdir, if what is there is known."""
        if (found := inside(path)) is None:
            raise Untried("its path is computed, or lies outside $srcdir")
        if why := self.srcdir.doubt_about(found):
            raise Untried(why)
        return found

    def missing(self, path: str) -> Iterator[Finding]:
        """Only the top of the path is looked for, since an archive's empty folders are not kept."""
        srcdir, top = self.srcdir, (inside(path) or "").partition("/")[0]
        if not top or self.is_optional:
            return
        if srcdir.is_folder(top) or srcdir.tree.has(top) or srcdir.doubt_about(top):
            return
        tops = {each.partition("/")[0] for each in srcdir.store.places}
        fix = did_you_mean(top, tops, "correct it, or add it to `source`")
        yield self.finding("folder", top, f"no source or command puts {top} in $srcdir", fix)
        srcdir.doubts.append(Doubt(top, f"there is no {top}", stops_checks=True))
