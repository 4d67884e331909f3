"""Confirming what a package's users will download."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pkggen.bash.values import shown
from pkggen.errors import PkggenError
from pkggen.pkgbuild.downloads import verified, why_not_fetched
from pkggen.pkgbuild.handwritten import Handwritten
from pkggen.plan.output import Plan
from pkggen.plan.source import GitTag
from pkggen.sources.fetch import Fetched, fetch_all
from pkggen.sources.network import Network
from pkggen.sources.progress import show_progress
from pkggen.sources.signatures import verify_signature


@dataclass(frozen=True)
class Confirmation:
    faults: list[PkggenError]
    unconfirmed: list[str]  # These were not asked for, as when offline.


def confirm_downloads(plan: Plan, network: Network) -> Confirmation:
    """Each is downloaded anew: the cache does not show that a server still has it."""
    with show_progress() as progress:
        results = fetch_all(plan.sources, network, anew=not network.offline, progress=progress)
    faults = [*_unpinned(plan), *_bad_signatures(plan, results)]
    if not network.offline:
        failures = [result for result in results.values() if isinstance(result, PkggenError)]
        return Confirmation([*failures, *faults], [])
    return Confirmation(faults, [source.name for source in plan.sources if source.url])


def confirm_entries(file: Handwritten, network: Network) -> Confirmation:
    """The same for a hand-written PKGBUILD, whose SKIP is its maintainer's choice."""
    left = [
        e for e in file.entries if e.source.url and (network.offline or why_not_fetched(e.source))
    ]
    faults = []
    try:
        verified([entry for entry in file.entries if entry not in left], network, anew=True)
    except PkggenError as error:
        faults.append(error)
    return Confirmation(faults, list(dict.fromkeys(shown(entry.source.name) for entry in left)))


def _unpinned(plan: Plan) -> Iterator[PkggenError]:
    """`render` lets only a tag through without a pin. Whoever can move it could change the code."""
    for source in plan.sources:
        if isinstance(source, GitTag) and not source.pin:
            yield PkggenError(
                f"the tag {source.tag} of {source.url} is not pinned",
                f"run `pkggen bump {plan.version} {plan.output} --render`",
            )


def _bad_signatures(
    plan: Plan, results: Mapping[str, Fetched | PkggenError]
) -> Iterator[PkggenError]:
    for source in plan.sources:
        try:
            verify_signature(source, results)
        except PkggenError as error:
            yield error
