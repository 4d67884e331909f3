"""Running every check on the packages of one build."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from posixpath import basename

from pkggen.build.made import was_made_here
from pkggen.checks.finding import Finding
from pkggen.plan.output import Plan
from pkggen.sources.catalogue import Catalogue
from pkggen.verify.checks import CHECKS
from pkggen.verify.groups import Group, groups
from pkggen.verify.installed import Installed, Release, Toolchain, Trust
from pkggen.verify.package import PackageFile
from pkggen.verify.references import references_in
from pkggen.verify.references.reference import Reference, aliases
from pkggen.verify.result import Result, Verdict, results, some
from pkggen.verify.root import Root
from pkggen.verify.unpack import CannotUnpack, unpack
from pkggen.verify.verifier import Verifier


@dataclass(frozen=True)
class Job:
    verifier: Verifier
    packages: Sequence[PackageFile]
    cache: Path  # It records what `build` made.
    plan: Plan | None = None
    earlier: Sequence[PackageFile] = ()
    python: Path | None = None
    dbpath: Path | None = None
    run: bool = False  # whether to run the code of packages that were made elsewhere
    untidied: Path | None = None  # what `build` has kept from before makepkg's tidying


def verify(job: Job) -> Iterator[Result]:
    """Each result as it is known. Variants exclude each other, so each gets its own root."""
    plan, by_name = job.plan, {package.name: package for package in job.packages}
    variants = plan.variants if plan else ()
    for variant in variants:
        for package in variant.packages:
            if plan and package.name in by_name:
                verdict = job.verifier.metadata(plan, package, by_name[package.name])
                yield from results(package.name, verdict, variant.verification.waivers)
    waivers = [waiver for variant in variants for waiver in variant.verification.waivers]
    for verdict in job.verifier.together(job.packages):
        yield from results(plan.output if plan else job.packages[0].base, verdict, waivers)
    for group in groups(job.packages, plan, job.earlier):
        own = group.variant.verification.waivers if group.variant else ()
        with scratch_folder() as scratch:
            for verdict in _verdicts(job, group, scratch):
                yield from results(group.name, verdict, own)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    # /tmp is often in memory, and too small for a large package.
    place = None if "TMPDIR" in os.environ else "/var/tmp"
    with tempfile.TemporaryDirectory(prefix="pkggen-verify-", dir=place) as scratch:
        yield Path(scratch)


def _verdicts(job: Job, group: Group, scratch: Path) -> Iterator[Verdict]:
    verifier = job.verifier
    if absent := _absent(verifier, group):
        remedy = Finding("unchecked", "", f"give {', '.join(sorted(absent))} too")
        yield Verdict("install", verifier.install_title, [remedy])
        return
    findings, root = _install(verifier, group.packages, scratch)
    yield Verdict("install", verifier.install_title, findings)
    if root:
        installed = _installed(job, group, Release(group.packages, root), scratch)
        for check in (*verifier.checks, *CHECKS):
            yield from check(installed)


def _install(
    verifier: Verifier, packages: Sequence[PackageFile], scratch: Path
) -> tuple[list[Finding], Root | None]:
    try:
        root = unpack(packages, scratch / "root")
    except CannotUnpack as error:
        return [Finding("error", "", error.message)], None
    (database := scratch / "database").mkdir()
    findings = verifier.relations(packages, database)
    if any(finding.severity == "error" for finding in findings):
        return findings, None
    for package in packages:
        if scripts := verifier.scripts(package):
            left_out = f"verify never runs {package.name}'s {some(scripts)}"
            findings.append(Finding("note", package.name, left_out))
    return findings, root


def _trust(job: Job, group: Group) -> Trust:
    if all(was_made_here(package.path, job.cache) for package in group.packages):
        return "made here"
    return "asked" if job.run and group.variant else "none"  # Only a recipe has programs to run.


def _absent(verifier: Verifier, group: Group) -> set[str]:
    if not group.variant:
        return set()
    given = {package.name for package in group.packages}
    needs = {need for p in group.variant.packages if p.name in given for need in p.needs}
    return (needs | verifier.companions(group.variant, given)) - given


def _installed(job: Job, group: Group, release: Release, scratch: Path) -> Installed:
    verifier, earlier = job.verifier, None
    if group.earlier:
        earlier = Release(group.earlier, unpack(group.earlier, scratch / "earlier"))
    trust, toolchain = _trust(job, group), Toolchain()
    if job.plan and trust != "none":
        toolchain = verifier.toolchain(job.plan, job.python)
    layout = verifier.layout(release.machine)
    layout = layout.under(group.variant.prefix) if group.variant else layout
    named = references_in(release.root, layout, release.packages)
    return Installed(
        release=release,
        earlier=earlier,
        variant=group.variant,
        layout=layout,
        references=named,
        untidied=job.untidied,
        catalogue=_catalogue(job, release, named),
        is_native=verifier.is_native(release.machine),
        trust=trust,
        toolchain=toolchain,
        scratch=scratch,
        scripts=verifier.scripts,
    )


def _catalogue(job: Job, release: Release, named: Sequence[Reference]) -> Catalogue | None:
    """Of the millions of files that a distribution has, it keeps those that a check asks about."""
    places = (place for reference in named for place in reference.places)
    paths = {*release.root.entries, *(alias for place in places for alias in aliases(place))}
    names = {basename(reference.ending) for reference in named}

    def keep(path: str) -> bool:
        return ".so" in path or path in paths or path.rpartition("/")[2] in names

    found = job.verifier.catalogue(release.machine, job.dbpath, keep)
    # What an earlier release of these packages had says nothing about this one.
    own = {package.name for package in release.packages}
    return found and Catalogue([each for each in found.packages if each.name not in own])
