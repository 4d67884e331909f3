"""What a PKGBUILD's package functions install beyond the recipe's steps."""

import posixpath
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from pkggen.aur.adopt import steps
from pkggen.aur.adopt.draft import Draft, Group
from pkggen.aur.adopt.selection import Axes, alike, package_words, selecting
from pkggen.aur.adopt.steps import Carrier, Snippet
from pkggen.bash.calls import Call
from pkggen.bash.syntax import Statement
from pkggen.bash.values import PKGDIR, is_known
from pkggen.pkgbuild import usage
from pkggen.pkgbuild.reading import Reading
from pkggen.plan.actions import Command, Patch
from pkggen.plan.output import Plan
from pkggen.plan.variant import Package

Verdict = Literal["covered", "beyond", "in doubt"]


@dataclass(frozen=True)
class Installs:
    reading: Reading
    plan: Plan
    axes: Axes
    draft: Draft
    unfit: Collection[Patch]
    original: Reading | None = None  # as for Compile

    def carry(self) -> list[Statement]:
        """Give the commands of which it is not known whether the recipe's steps cover them."""
        snippets: dict[str, list[Snippet]] = {}
        doubts: dict[int, Statement] = {}
        for package in (p for p in self.plan.packages if p.name in self.reading.packages):
            work = self.reading.packages[package.name]
            carrier = Carrier(self.reading, work.interpreter.tree)
            wanted = (
                d for d in work.done if isinstance(d.action, Command) or d.action in self.unfit
            )
            for block in dict.fromkeys(done.pipe[0].block for done in wanted):
                verdict = self._verdict(block.calls, package)
                if verdict == "beyond":
                    snippets.setdefault(package.name, []).append(carrier.snippet(block))
                elif verdict == "in doubt":
                    doubts[block.statement.line] = block.statement
        words = package_words(self.plan, self.axes)
        for first, names in alike(snippets):
            self._add_step(snippets[first], list(selecting(words, names)), first)
        return [doubts[line] for line in sorted(doubts)]

    def _verdict(self, calls: Sequence[Call], package: Package) -> Verdict:
        if self.original:
            return "covered" if all(map(self.original.script.has, calls)) else "beyond"
        return "beyond" if any(map(usage.is_patching, calls)) else _by_its_paths(calls, package)

    def _add_step(self, snippets: list[Snippet], whens: list[str], package: str) -> None:
        tree = self.reading.packages[package].interpreter.tree
        run = next(
            run for (_, run), work in self.reading.runs.items() if work.interpreter.tree == tree
        )
        run = run if any(each.name == run for each in self.plan.runs) else ""
        link = "-".join(filter(None, ["tree", run]))
        if not self.original:
            # An install step has only $STAGE, so the build leaves a link to its tree there.
            snippets = [Snippet(f'cd "$STAGE/{link}"'), *snippets]
            text = steps.step_text(
                "The install steps of this package read from the tree.",
                [Snippet(f'ln -sfn "$PWD" "$STAGE/{link}"')],
            )
            layer = self.draft.layer(f"{run} !prebuilt", Group.INSTALL)
            layer["steps.build"] = [self.draft.step(f"link-{link}", text)]
        name = "-".join(["install", *dict.fromkeys(" ".join(whens).split())])
        file = self.draft.step(
            name, steps.step_text("What the package installs beyond the recipe's steps.", snippets)
        )
        for when in whens:
            layer = self.draft.layer(when if self.original else f"{when} !prebuilt", Group.INSTALL)
            layer.setdefault("steps.install", []).append(file)
            self.draft.add_sources(layer, (source for each in snippets for source in each.sources))


def _by_its_paths(calls: Sequence[Call], package: Package) -> Verdict:
    """The recipe's `verify` table says what its steps install, and so where they are at work."""
    verify = package.verify
    files = [*verify.files, *verify.absent, *(f"lib/{name}.so*" for name in verify.libraries)]
    if any("LICENSEDIR" in step.text for step in package.install):
        files.append(f"share/licenses/{package.name}/LICENSE")
    areas = [
        *files,
        *("/".join(f.split("/")[:2]) for f in verify.files if f.startswith("include/")),
    ]
    if any(program.language == "Python" for program in package.smoke):
        areas.append("lib/python*")
    verdicts = {_of_a_path(path, call, files, areas) for call in calls for path in _paths(call)}
    return verdicts.pop() if len(verdicts) == 1 else "in doubt"


def _paths(call: Call) -> list[str | None]:
    """What the command makes or changes. None stands for what cannot be told."""
    if usage.is_quiet((call,)):
        return []
    if copy := usage.transfer(call):
        destination = call.path(copy.destination)
        # Without -D or -T, a name with no ending is a folder as a rule.
        is_file = "." in posixpath.basename(destination) or any(
            w[:1] == "-" and {*"DT"} & {*w} for w in call.argv
        )
        if copy.is_into or not (is_file or call.program == "ln"):
            return [f"{destination}/{posixpath.basename(name)}" for name in copy.sources]
        return [destination]
    names = call.written if call.written else usage.files_named(call)
    return [None] if not names else [*map(call.path, names)]


def _of_a_path(path: str | None, call: Call, files: Sequence[str], areas: Sequence[str]) -> Verdict:
    if not (path and path.startswith(f"{PKGDIR}/")):
        return "in doubt"
    inside = path.removeprefix(f"{PKGDIR}/usr/")
    if any(fnmatchcase(inside, glob) for glob in files):
        return "covered"
    holds_an_area = inside == f"{PKGDIR}/usr" or any(
        f"{a}/".startswith(f"{inside}/") for a in areas
    )
    if holds_an_area and usage.makes_folders(call):
        return "covered"
    is_in_an_area = any(fnmatchcase(inside, a) or fnmatchcase(inside, f"{a}/*") for a in areas)
    # A pattern or a computed name may stand for what the recipe installs in the same folder.
    folder = inside
    while not is_known(folder):
        folder = posixpath.dirname(folder)
    may_be = folder != inside and (not folder or any(a.startswith(f"{folder}/") for a in areas))
    is_removal = call.program == "rm"
    return "in doubt" if holds_an_area or is_in_an_area or may_be or is_removal else "beyond"
