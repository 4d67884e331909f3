"""Which of the releases that upstream lists are newer, by an entry's options."""

import re
from collections.abc import Sequence
from functools import cmp_to_key

import structlog
from nvchecker.core import apply_list_options, substitute_version

from pkggen.errors import PkggenError
from pkggen.pkgbuild.vercmp import vercmp
from pkggen.release.queries import web
from pkggen.release.queries.entries import Query
from pkggen.sources.git import list_tags
from pkggen.sources.network import Network, Unavailable

_PRE_RELEASE = re.compile(r"(?i)\d[._~-]?(?:rc|alpha|beta|pre|dev|[ab]\d)")


def newer_than(current: str, query: Query, network: Network, *, pre: bool = False) -> list[str]:
    """Oldest first. None is later than the one that nvchecker takes for the latest."""
    # nvchecker would print its log among the results. Its errors come back as values too.
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    try:
        names = [name for name in _listed(query, network, pre) if _counts(name, query)]
        if not (pre or query.keys.get("use_pre_release")):
            names = [name for name in names if not _PRE_RELEASE.search(name)]
        latest = apply_list_options([*names], query.keys, query.name)
        versions = {name: substitute_version(name, query.keys) for name in names}
    except (re.error, ValueError, NotImplementedError) as error:
        raise PkggenError(f"{query.origin}: {error}", "correct its options") from None
    if latest is None:
        raise PkggenError(f"{query.origin}: no release is listed", "correct it, or try --pre")
    last = versions[str(latest)]
    if not _is_like(last, current):
        raise PkggenError(
            f"{query.origin}: the latest release, {last}, cannot be compared with {current}",
            "give it a `prefix`, an `include_regex` or a `from_pattern`",
        )
    alike = {version for version in versions.values() if _is_like(version, current)}
    later = [each for each in alike if _order(current, each) < 0 <= _order(last, each)]
    return sorted(later, key=cmp_to_key(_order))


def _listed(query: Query, network: Network, pre: bool) -> Sequence[str]:
    if query.keys["source"] == "git":
        return list_tags(str(query.keys["git"]), network)
    if network.offline and query.keys["source"] != "manual":
        raise Unavailable(f"{query.origin}: releases cannot be listed offline")
    return web.versions(query, network, pre)


def _counts(name: str, query: Query) -> bool:
    return apply_list_options([name], query.keys, query.name) is not None


def _is_like(version: str, current: str) -> bool:
    """pacman would call v2 older than 1, so both must start alike: with a digit, as a rule."""
    starts = {re.split(r"\d", each)[0] for each in (version, current)}
    return len(starts) == 1 and version.isprintable()


def _order(one: str, other: str) -> int:
    """To pacman a hyphen starts the release number, and a colon ends the epoch."""
    spelled = [re.sub(r"[-:](?=\d)", ".", each).replace("-", "") for each in (one, other)]
    return vercmp(*spelled)
