"""`--fix` on a hand-written PKGBUILD: its patches, and then its missing dependencies."""

from dataclasses import dataclass, field

from pkggen.aur.checking import check_file
from pkggen.checks.finding import Finding
from pkggen.checks.remedy import AddPackage
from pkggen.checks.report import Report
from pkggen.checks.tree import Tree
from pkggen.pkgbuild.edits import CannotEdit
from pkggen.pkgbuild.handwritten import NAME
from pkggen.recipe.workspace import Workspace
from pkggen.release.fix.outcome import ROUNDS, Fixed
from pkggen.release.fix.remedies import is_named_in
from pkggen.release.fix.verdicts import verdicts
from pkggen.release.handwritten.writer import TextWriter


def checked(writer: TextWriter, workspace: Workspace) -> Report:
    """The file as the draft has it."""
    return check_file(writer.draft.mirror / NAME, writer.file.label, workspace, writer.checker)


def fix_handwritten(writer: TextWriter, workspace: Workspace) -> Fixed:
    report = checked(writer, workspace)
    fixer = _Fixer(writer, Fixed([], report, report))
    if any(finding.check == "srcinfo" for finding in report.findings):
        writer.write(writer.file)
        fixer.note_done("write .SRCINFO anew")
        fixer.fixed.after = checked(writer, workspace)
    for _ in range(ROUNDS):
        # The other checks see what the patches leave, so those are settled first.
        if not (fixer.patches() or fixer.undo_unknown() or fixer.dependencies()):
            break
        fixer.fixed.after = checked(writer, workspace)
    return fixer.fixed


@dataclass
class _Fixer:
    writer: TextWriter
    fixed: Fixed
    tried: set[AddPackage] = field(default_factory=set)
    added: list[tuple[AddPackage, int]] = field(default_factory=list)  # each with its line
    text_before_those: str = ""

    def note_done(self, what: str) -> None:
        self.fixed.done[what] = [self.writer.file.name]

    def patches(self) -> bool:
        checker, name = self.writer.checker, self.writer.file.name
        if self.added:
            return False
        self.fixed.stuck[name] = []
        if not (faulty := self.fixed.faulty_patches(name)):
            return False
        package = self.writer.patched()
        tree = checker.tree(package.source, checker.source)
        if not isinstance(tree, Tree):
            return False
        found = verdicts(package, tree, faulty, checker.downloads(package.patches))
        return self.fixed.carry_out(found, package, self.writer)

    def dependencies(self) -> bool:
        count = len(self.added)
        self.text_before_those = self.text_before_those or self.writer.file.text
        # A patch that is stuck may be the very one that takes a requirement away.
        unsettled = b"".join(each.old for every in self.fixed.stuck.values() for each in every)
        for finding in self.fixed.after.errors:
            remedy = finding.remedy
            if not isinstance(remedy, AddPackage) or remedy in self.tried:
                continue
            if not is_named_in(finding.subject, unsettled.decode(errors="replace")):
                self.tried.add(remedy)
                self._add(remedy, _line_of(finding))
        return len(self.added) > count

    def undo_unknown(self) -> bool:
        """A package's name was only the usual one, if the repositories and the AUR lack it."""
        unknown = {f.subject for f in self.fixed.after.errors if f.check == "dependency"}
        if not any(remedy.name in unknown for remedy, _ in self.added):
            return False
        self.writer.write(self.writer.file.with_text(self.text_before_those))
        added, self.added = self.added, []
        for remedy, line in added:
            del self.fixed.done[_said(remedy)]
            if remedy.name in unknown:
                self.fixed.refused[_said(remedy)] = "it is in neither the repositories nor the AUR"
            else:
                self._add(remedy, line)
        return True

    def _add(self, remedy: AddPackage, line: int) -> None:
        try:
            self.writer.add_relation(remedy.key, remedy.name, remedy.package, line)
        except CannotEdit as error:
            self.fixed.refused[_said(remedy)] = error.message
            return
        self.added.append((remedy, line))
        self.note_done(_said(remedy))


def _said(remedy: AddPackage) -> str:
    return f"add {remedy.name} to {remedy.key}"


def _line_of(finding: Finding) -> int:
    number = finding.origin.rpartition(", line ")[2]
    return int(number) if number.isdecimal() else 0
