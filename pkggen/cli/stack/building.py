"""`build`: each member after those that it needs, and then into the repository."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import click

from pkggen.build.arch import pacman
from pkggen.build.manifest import read_manifest
from pkggen.cli.building import Options, build_handwritten, build_output, is_built, verify_again
from pkggen.cli.report import echo_table, report, shown, warn
from pkggen.cli.stack.members import Member, Stack, attempt
from pkggen.errors import PkggenError
from pkggen.stack import faults
from pkggen.stack.graph import Graph, Node
from pkggen.stack.repository import Repository, open_repository
from pkggen.stack.signing import Signer, ready_signer


def build_members(
    stack: Stack,
    members: Sequence[Member],
    opts: Options,
    database: Path | None,
    sign: bool,
    may_skip: bool,
) -> None:
    """All that would stop the run as a whole is found before the first compile."""
    by_node = {member.node: member for member in (*stack.members, *members)}
    graph = Graph(list(by_node), stack.graph.machine)
    order = [by_node[node] for node in graph.order([member.node for member in members])]
    _refuse_namesakes(order, graph.machine)
    if len(order) > 1:
        warn(faults.unreadable(graph))
    repository = open_repository(database, sign) if database else None
    run = _Run(graph, by_node, opts, repository, ready_signer() if sign else None)
    if may_skip:
        run.done.update(member for member in order if run.is_built(member))
    if not opts.chroot:
        _require_installed(graph, [member for member in order if member not in run.done])
    if len(order) == 1:
        run.make(order[0])
        return
    for member in order:
        run.attempt(member)
    echo_table([("PACKAGE", "RESULT"), *((m.label, run.results[m]) for m in order)])
    if run.lacking:
        raise PkggenError(
            f"{len(run.lacking)} of {len(order)} packages failed or were skipped",
            "fix what failed, and run the same command to go on from there",
        )


@dataclass(frozen=True)
class _Run:
    graph: Graph
    by_node: dict[Node, Member]
    opts: Options
    repository: Repository | None
    signer: Signer | None
    done: set[Member] = field(default_factory=set)  # built before this run, from the same files
    lacking: set[Node] = field(default_factory=set)  # failed or skipped
    results: dict[Member, str] = field(default_factory=dict)

    def is_built(self, member: Member) -> bool:
        try:
            return is_built(member.app, member.file or member.output or "", self.opts)
        except (PkggenError, OSError):  # Its build will say what is wrong.
            return False

    def attempt(self, member: Member) -> None:
        needed = self.graph.reached_from([member.node])
        if absent := [node.label for node in needed if node in self.lacking]:
            self.results[member] = f"skipped, since it needs {', '.join(absent)}"
        elif error := attempt(member, self.make):
            report("error", str(error))
            self.results[member] = "failed"
        else:
            self.results[member] = "already built" if member in self.done else "built"
            return
        self.lacking.add(member.node)

    def make(self, member: Member) -> None:
        self._require_siblings(member)
        if member in self.done:
            click.echo(f"{member.label} is already built from these files; --clean builds it anew")
        else:
            self._build(member)
        packages = list(self._packages(member).values())
        is_new = member in self.done and self.repository and self.repository.lacks(packages)
        if is_new and member.output:  # What its recipe tells verify may have changed since.
            verify_again(member.app, member.output, packages, self.opts)
        if self.signer:
            for path in filter(self.signer.sign_if_needed, packages):
                click.echo(f"signed {shown(path)}")
        if self.repository and packages:
            added = self.repository.add(packages, self.signer)
            warn(added.warnings)
            for path in added.packages:
                click.echo(f"added {path.name} to {shown(self.repository.database)}")
        elif self.repository or (self.signer and not packages):
            warn([f"{member.label} builds no pacman package, so none is signed or added"])

    def _require_siblings(self, member: Member) -> None:
        for need in self.graph.needs(member.node):
            if not (self.graph.offer_for(need.relation) or self.opts.no_check):
                finding = faults.unmet(self.graph, member.node, need)
                if finding.severity == "error":
                    raise PkggenError(f"{finding.origin}: {finding.message}", finding.fix)

    def _build(self, member: Member) -> None:
        opts = self.opts
        if opts.chroot:
            packages = dict.fromkeys([*opts.chroot.packages, *self._earlier_results(member)])
            opts = replace(opts, chroot=replace(opts.chroot, packages=tuple(packages)))
        if member.file:
            build_handwritten(member.app, member.file, opts)
        else:
            build_output(member.app, member.output or "", opts)

    def _earlier_results(self, member: Member) -> Iterator[Path]:
        """A sibling that was never built is left to the root's repositories."""
        for offer in self.graph.packages_for(member.node):
            sibling = self.by_node[offer.node]
            if sibling.fault or not (path := self._packages(sibling).get(offer.package)):
                continue
            if not self.is_current(sibling):
                warn([f"{sibling.label} has changed since {path.name} was built, which is used"])
            yield path

    def is_current(self, sibling: Member) -> bool:
        as_it_is = replace(self, opts=replace(self.opts, clean=False, chroot=None))
        return sibling in self.results or as_it_is.is_built(sibling)

    def _packages(self, member: Member) -> dict[str, Path]:
        folder = self.opts.folder or member.app.root / "dist"
        name = member.file.name if member.file else member.output or ""
        return read_manifest(folder, name).packages(folder)


def _refuse_namesakes(members: Sequence[Member], machine: str) -> None:
    for finding in faults.namesakes(Graph([member.node for member in members], machine)):
        raise PkggenError(f"{finding.origin}: {finding.message}", "rename one, or build just one")


def _require_installed(graph: Graph, members: Sequence[Member]) -> None:
    """Nothing is ever installed on the user's system, so a sibling must be there already."""
    needs = {
        member.label: [need.relation.text for need in graph.needs(member.node) if not need.package]
        for member in members
    }
    wanted = sorted({entry for entries in needs.values() for entry in entries})
    if not wanted:
        return
    if not pacman.is_arch():
        report(
            "note",
            f"pacman does not manage this machine, so these are not installed for the builds that "
            f"need them: {', '.join(wanted)}",
        )
        return
    absent = set(pacman.not_installed(wanted))
    lines = [
        f"{label} needs {e}" for label, entries in needs.items() for e in entries if e in absent
    ]
    if lines:
        raise PkggenError(
            "nothing was built, since these packages of the workspace are not installed here",
            "\n".join([*lines, "give --chroot, which installs them in a clean root"]),
        )
