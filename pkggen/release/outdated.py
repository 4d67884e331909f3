"""Finding an output's newer releases among upstream's git tags, or as nvchecker would."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from pkggen.bash.values import is_known
from pkggen.errors import PkggenError
from pkggen.pkgbuild.handwritten import Handwritten, not_known
from pkggen.plan.output import Plan
from pkggen.plan.source import GitTag
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.release.queries.entries import FILE, Query, checked, from_addresses, in_the_clone
from pkggen.sources.git import list_tags
from pkggen.sources.network import Network
from pkggen.version import Version

# Later than any release, to learn where a recipe takes future ones from.
_FUTURE = Version("9999.0.0")


@dataclass(frozen=True)
class Feed:
    """Where releases are tagged."""

    git: str
    tag: str  # with {version} in it

    def tag_of(self, version: Version) -> str:
        return self.tag.replace("{version}", str(version))

    def versions(self, tags: Iterable[str]) -> set[Version]:
        """The releases that these tags name."""
        pattern = re.compile("(.+)".join(map(re.escape, self.tag.split("{version}"))))
        found = set()
        for match in filter(None, map(pattern.fullmatch, tags)):
            with suppress(PkggenError, IndexError):
                found.add(Version.parse(match[1]))
        return found


@dataclass(frozen=True)
class Tags:
    """Asks each repository once, however many outputs follow it."""

    network: Network
    warnings: list[str] = field(default_factory=list)
    _listed: dict[str, list[str] | PkggenError] = field(default_factory=dict)

    def versions(self, feed: Feed) -> set[Version]:
        if feed.git not in self._listed:
            try:
                self._listed[feed.git] = list_tags(feed.git, self.network)
            except PkggenError as error:
                self._listed[feed.git] = error
        if isinstance(tags := self._listed[feed.git], PkggenError):
            raise tags
        return feed.versions(tags)


def feed_of(plan: Plan) -> Feed | None:
    """The plan's own repository if it builds a tag, which may be a fork's; or else upstream's."""
    source = plan.source
    if isinstance(source, GitTag) and source.url and str(plan.version) in source.tag:
        return Feed(source.url, source.tag.replace(str(plan.version), "{version}"))
    return Feed(plan.upstream.git, plan.upstream.tag) if plan.upstream.git else None


def query_of(workspace: Workspace, plan: Plan) -> Query | None:
    """What is asked in place of a feed of tags."""
    if plan.upstream.nvchecker is not None:
        return checked(plan.name, plan.upstream.nvchecker, f"{plan.recipe}: upstream.nvchecker")
    if feed_of(plan):
        return None
    is_its_folder = workspace.output_folder(plan.output) == workspace.root
    own = in_the_clone(workspace.root, plan.name) if is_its_folder else None
    return own or from_addresses([plan.source], str(plan.version))


def _answered(query: Query, version: Version, network: Network, pre: bool) -> list[Version]:
    """Only the latest has to be a version that a recipe can have."""
    *earlier, latest = _newer_than(str(version), query, network, pre) or [""]
    found = []
    for text in earlier:
        with suppress(PkggenError):
            found.append(Version.parse(text))
    return [*found, Version.parse(latest, query.origin)] if latest else []


def newer_than_handwritten(file: Handwritten, network: Network, *, pre: bool = False) -> list[str]:
    version = file.declared.one("pkgver")
    if not is_known(version):
        raise not_known(file.where("pkgver"), "pkgver")
    sources = [entry.source for entry in file.entries if is_known(entry.listed.text)]
    if not (query := in_the_clone(file.folder, file.name) or from_addresses(sources, version)):
        raise PkggenError(
            f"{file.where('source')}: no address there tells where releases are listed",
            f"add a {FILE} that tells where to look",
        )
    return _newer_than(version, query, network, pre)


def _newer_than(version: str, query: Query, network: Network, pre: bool) -> list[str]:
    # This import keeps nvchecker out of a bump to a given version.
    from pkggen.release.queries.newer import newer_than

    return newer_than(version, query, network, pre=pre)


def newer(workspace: Workspace, plan: Plan, tags: Tags, *, pre: bool = False) -> list[Version]:
    """Oldest first. A release counts only if the repository that it would come from has it."""
    if query := query_of(workspace, plan):
        return _answered(query, plan.version, tags.network, pre)
    if (own := feed_of(plan)) is None:
        raise PkggenError(
            f"{plan.output}: the {plan.recipe} recipe does not say where releases are tagged",
            'give it an [upstream] table, with git = "URL"',
        )

    def feed_at(version: Version) -> Feed:
        try:
            return feed_of(resolve(workspace, plan.output, at=version)) or own
        except PkggenError:
            # It is newer all the same, and `bump` will say what the recipe lacks for it.
            return own

    found = []
    feeds = list(dict.fromkeys([own, feed_at(_FUTURE)]))
    for feed in feeds:
        try:
            versions = tags.versions(feed)
        except PkggenError as error:
            if feed == own:
                raise
            tags.warnings.append(f"{plan.output} may have later releases: {error.message}")
            continue
        for version in (v for v in versions if plan.version < v and (pre or not v.pre)):
            if (theirs := feed_at(version)) == feed:
                found.append(version)
            elif theirs not in feeds:
                feeds.append(theirs)
    return sorted(found)


def latest(workspace: Workspace, output: str, tags: Tags) -> Version:
    """The newest release, or the output's own version if there is none newer."""
    plan = resolve(workspace, output)
    return max(newer(workspace, plan, tags), default=plan.version)
