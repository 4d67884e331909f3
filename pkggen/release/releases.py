"""Saying which releases there are, when `bump` is given one that cannot be found."""

from bisect import bisect
from collections.abc import Collection

from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.source import GitTag
from pkggen.release.outdated import Feed, Tags, feed_of
from pkggen.sources.lock import Lock
from pkggen.sources.network import redact
from pkggen.version import Version

_SHOWN_EACH_SIDE = 5


def no_such_release(plan: Plan, lock: Lock, tags: Tags) -> PkggenError | None:
    """For a main source that has no pin and could not be had. None if its tag is not the cause."""
    if (feed := feed_of(plan)) is None:
        return None
    what, tag = f"{plan.output} {plan.version}", feed.tag_of(plan.version)
    try:
        versions = tags.versions(feed)
    except PkggenError as error:
        if not isinstance(plan.source, GitTag):
            return None
        prefix = f"git+{feed.git}#tag="
        pinned = feed.versions(key.removeprefix(prefix) for key in lock.pin)
        return PkggenError(
            f"{what} is not known to exist: the lock has no pin for the tag {tag}",
            f"{error.message}\n{_listing('the tags that have a pin', feed, pinned, plan.version)}",
        )
    if plan.version in versions:
        return None
    return PkggenError(
        redact(f"{what} does not exist: {feed.git} has no tag {tag}"),
        _listing("the nearest tags there", feed, versions, plan.version),
    )


def _listing(heading: str, feed: Feed, versions: Collection[Version], wanted: Version) -> str:
    related = sorted(v for v in versions if not v.pre or v.release == wanted.release)
    middle = bisect(related, wanted)
    nearest = related[max(0, middle - _SHOWN_EACH_SIDE) : middle + _SHOWN_EACH_SIDE]
    return f"{heading}: {', '.join(map(feed.tag_of, nearest)) or 'none'}"
