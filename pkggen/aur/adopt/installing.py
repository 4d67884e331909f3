"""What a PKGBUILD's package functions install beyond the recipe's steps."""

import posixpath
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from pkggen.aur.adopt.report import line_list
from pkggen.aur.adopt.selection import Axes, alike, package_words, selecting
from pkggen.aur.adopt.settings import Section, Settings
from pkggen.aur.adopt.snippets import Copier, Snippet, step_text
from pkggen.bash.calls import Block, Call
from pkggen.bash.tokens import one_line
from pkggen.bash.values import PKGDIR, is_known
from pkggen.pkgbuild.operations import Command
from pkggen.pkgbuild.reading import Reading
from pkggen.plan.actions import Patch
from pkggen.plan.output import Plan
from pkggen.plan.variant import Package
from pkggen.trace import arguments, usage

# The recipe's steps do the same; they do not; it cannot be told; it changes nothing.
Verdict = Literal["covered", "beyond", "not known", "only checks"]


@dataclass(frozen=True)
class Installs:
    reading: Reading
    plan: Plan
    axes: Axes
    settings: Settings
    unfit: Collection[Patch]
    original: Reading | None = None  # as for Compile

    def copy(self) -> None:
        snippets: dict[str, list[Snippet]] = {}
        left: dict[Verdict, dict[int, str]] = {}  # the texts of those that are not copied, by line
        for package in self.plan.packages:
            if package.name not in self.reading.packages:
                continue
            copier = Copier(self.reading, self.reading.packages[package.name].tree)
            for block in self._blocks(package.name):
                verdict, statement = self._verdict(block.calls, package), block.statement
                if verdict == "beyond":
                    snippets.setdefault(package.name, []).append(copier.snippet(block))
                else:
                    left.setdefault(verdict, {})[statement.line] = one_line(statement.text)
        words = package_words(self.plan, self.axes)
        for own, names in alike(snippets):
            self._add_step(own, list(selecting(words, names)), names[0])
        self._report(left)

    def _blocks(self, package: str) -> list[Block]:
        """Those that no entry of `patches` stands for."""
        blocks = []
        for each in self.reading.packages[package].operations:
            if isinstance(each.action, Command) or each.action in self.unfit:
                blocks.append(each.call.block)
        return list(dict.fromkeys(blocks))

    def _verdict(self, calls: Sequence[Call], package: Package) -> Verdict:
        if self.original:
            return "covered" if all(map(self.original.pkgbuild.has, calls)) else "beyond"
        if any(map(usage.is_patching, calls)):
            return "beyond"
        if not any(map(arguments.may_make_any_file, calls)):
            return "only checks"
        return _by_its_paths(calls, package)

    def _report(self, left: dict[Verdict, dict[int, str]]) -> None:
        report = self.settings.report
        if unknown := left.get("not known"):
            report.to_decide.append(
                "the recipe's install steps replace these; if one did more, give it a step:"
            )
            report.to_decide += [f"  line {line}: {unknown[line]}" for line in sorted(unknown)]
        if lines := sorted({*left.get("covered", ()), *left.get("only checks", ())}):
            report.differs.append(
                f"the recipe's install steps take the place of {line_list(lines)}"
            )

    def _add_step(self, snippets: list[Snippet], whens: list[str], package: str) -> None:
        settings = self.settings
        if not self.original:
            snippets = [Snippet(f'cd "$STAGE/{self._link_to_the_tree(package)}"'), *snippets]
        name = "-".join(["install", *dict.fromkeys(" ".join(whens).split())])
        text = step_text(snippets, "What the package installs beyond the recipe's steps.")
        file = settings.add_step(name, text)
        for when in whens:
            layer = settings.layer(when if self.original else f"{when} !prebuilt", Section.INSTALL)
            layer.setdefault("steps.install", []).append(file)
            settings.add_sources(layer, [source for each in snippets for source in each.sources])

    def _link_to_the_tree(self, package: str) -> str:
        """An install step has only $STAGE, so the build leaves a link there. Give its name."""
        tree = self.reading.packages[package].tree
        run = next(run for (_, run), work in self.reading.runs.items() if work.tree is tree)
        if run not in [each.name for each in self.plan.runs]:
            run = ""
        link = f"tree-{run}" if run else "tree"
        about = "The install steps of this package read from the tree."
        text = step_text([Snippet(f'ln -sfn "$PWD" "$STAGE/{link}"')], about)
        layer = self.settings.layer(f"{run} !prebuilt", Section.INSTALL)
        layer["steps.build"] = [self.settings.add_step(f"link-{link}", text)]
        return link


def _by_its_paths(calls: Sequence[Call], package: Package) -> Verdict:
    """The recipe's `verify` table says what its steps install, and so where they are at work."""
    verify = package.verify
    files = [*verify.files, *verify.absent, *(f"lib/{name}.so*" for name in verify.libraries)]
    if any("LICENSEDIR" in step.text for step in package.install):
        files.append(f"share/licenses/{package.name}/LICENSE")
    areas = list(files)
    areas += ["/".join(file.split("/")[:2]) for file in verify.files if file.startswith("include/")]
    if any(program.language == "Python" for program in package.smoke):
        areas.append("lib/python*")
    verdicts = {_of_a_path(path, call, files, areas) for call in calls for path in _paths(call)}
    return verdicts.pop() if len(verdicts) == 1 else "not known"


def _paths(call: Call) -> Sequence[str | None]:
    """What the command makes or changes. None stands for what cannot be told."""
    if not arguments.may_make_any_file(call):
        return []
    if copy := arguments.transfer(call):
        destination = call.path(copy.destination)
        # Without -D or -T, a name with no ending is a folder as a rule.
        is_file = "." in posixpath.basename(destination) or arguments.options_of(call) & {"D", "T"}
        if copy.is_into or not (is_file or call.program == "ln"):
            return [f"{destination}/{posixpath.basename(name)}" for name in copy.sources]
        return [destination]
    names = call.written or arguments.files_named(call)
    return [call.path(name) for name in names] if names else [None]


def _of_a_path(path: str | None, call: Call, files: Sequence[str], areas: Sequence[str]) -> Verdict:
    if not (path and path.startswith(f"{PKGDIR}/")):
        return "not known"
    inside = path.removeprefix(f"{PKGDIR}/usr/")
    if any(fnmatchcase(inside, glob) for glob in files):
        return "covered"
    if path == f"{PKGDIR}/usr" or any(f"{area}/".startswith(f"{inside}/") for area in areas):
        return "covered" if arguments.makes_folders(call) else "not known"
    if call.program == "rm" or _may_be_in(inside, areas):
        return "not known"
    return "beyond"


def _may_be_in(path: str, areas: Sequence[str]) -> bool:
    if any(fnmatchcase(path, area) or fnmatchcase(path, f"{area}/*") for area in areas):
        return True
    # A pattern or a computed name may stand for what the recipe installs in the same folder.
    folder = path
    while not is_known(folder):
        folder = posixpath.dirname(folder)
    if folder == path:
        return False
    return not folder or any(area.startswith(f"{folder}/") for area in areas)
