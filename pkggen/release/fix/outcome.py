"""What `--fix` has done, and carrying out the verdicts on patches through either writer."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pkggen.checks.report import Report
from pkggen.pkgbuild.edits import CannotEdit
from pkggen.plan.actions import Placement
from pkggen.plan.output import Plan
from pkggen.plan.source import Pin
from pkggen.release.fix.patched import Patched, Writer
from pkggen.release.fix.verdicts import Merged, Rebased, Stuck, Verdict

ROUNDS = 8  # One fix may bring the next fault to light, but never this often.


@dataclass
class Fixed:
    plans: list[Plan]  # They name files in the draft, and so last only as long as it does.
    before: Report
    after: Report
    done: dict[str, list[str]] = field(default_factory=dict)  # Each has the outputs it is for.
    refused: dict[str, str] = field(default_factory=dict)  # Each has its reason.
    stuck: dict[str, list[Stuck]] = field(default_factory=dict)  # by output
    rebased: dict[str, Rebased] = field(default_factory=dict)  # by the new file's path
    pins: dict[str, Pin] = field(default_factory=dict)  # of the downloads that a fix brought in

    def faulty_patches(self, output: str) -> set[str]:
        return {f.subject for f in self.after.findings if (f.check, f.output) == ("patch", output)}

    def carry_out(self, verdicts: Iterable[Verdict], package: Patched, writer: Writer) -> bool:
        """Give whether anything has changed."""
        has_changed = False
        for verdict in list(verdicts):
            if isinstance(verdict, Stuck):
                self.stuck[package.output].append(verdict)
                continue
            try:
                what = self._write(verdict, package, writer)
            except CannotEdit as error:
                verb = "retire" if isinstance(verdict, Merged) else "rebase"
                self.refused[f"{verb} {verdict.patch.label}"] = error.message
                continue
            self.done.setdefault(what, []).append(package.output)
            has_changed = True
        return has_changed

    def _write(self, verdict: Merged | Rebased, package: Patched, writer: Writer) -> str:
        name = verdict.patch.label
        if isinstance(verdict, Merged):
            writer.retire(verdict.patch)
            return f"retire {name}, which {package.version} has merged"
        if writer.placement_of_successor(verdict.patch) != Placement():
            raise CannotEdit("it is not applied with -p1 at the top; `pkggen patch edit` opens it")
        path = writer.replace(verdict.patch, verdict.text)
        self.rebased[path] = verdict
        what = f"rebase {name} from {verdict.base}"
        if path != name:
            what += f", as {path}"
        if verdict.moved:
            what += f"; it follows a move to {', '.join(verdict.moved)}"
        return what
