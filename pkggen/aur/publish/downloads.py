"""Confirming what a package's users will download."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.source import GitTag
from pkggen.sources.fetch import Fetched, fetch_all
from pkggen.sources.network import Network
from pkggen.sources.progress import show_progress
from pkggen.sources.signatures import verify_signature


@dataclass(frozen=True)
class Confirmation:
    faults: list[PkggenError]
    unconfirmed: list[str]  # Offline, these were not asked for.


def confirm_downloads(plan: Plan, network: Network) -> Confirmation:
    """Each is downloaded anew: the cache does not show that a server still has it."""
    with show_progress() as progress:
        results = fetch_all(plan.sources, network, anew=not network.offline, progress=progress)
    faults = [*_unpinned(plan), *_bad_signatures(plan, results)]
    if not network.offline:
        failures = [result for result in results.values() if isinstance(result, PkggenError)]
        return Confirmation([*failures, *faults], [])
    return Confirmation(faults, [source.name for source in plan.sources if source.url])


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
