"""Sources as a formula states them: `url`, `resource` and `patch`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from pkggen.bash.writing import comment
from pkggen.plan.actions import Patch
from pkggen.plan.source import Archive, GitCommit, GitSource, GitTag, PatchFile, Source
from pkggen.targets.homebrew import ruby
from pkggen.targets.homebrew.keg import Keg
from pkggen.targets.homebrew.ruby import string
from pkggen.targets.homebrew.variables import staged

_ENDING = r"\.(?:tar(?:\.(?:gz|xz|bz2|zst))?|tgz|zip)"
_GITHUB_ARCHIVE = re.compile(rf"(https://github\.com/[^/]+/[^/]+/archive/)([^/]+{_ENDING})")
_RELEASE = re.compile(rf"(?:^|/|[A-Za-z][-_])v?(\d+(?:\.\d+)+)(?:{_ENDING})?$")


@dataclass(frozen=True)
class Download:
    url: str  # with the options that follow it
    sha256: str  # empty for a git source


@dataclass(frozen=True)
class Resource:
    name: str
    download: Download
    is_tree: bool
    place: str  # where `install` stages it


@dataclass(frozen=True, kw_only=True)
class PatchBlock:
    """It has either a file of the tap, or a URL and its checksum."""

    comment: tuple[str, ...]
    strip: str  # empty for :p1, which is brew's default
    file: str
    url: str
    sha256: str
    directory: str


def version_in(address: str) -> str | None:
    """The version that brew is sure to read from a URL or a tag."""
    match = _RELEASE.search(address)
    return match[1] if match else None


def place_in_tap(keg: Keg, source: Source) -> str:
    """Where the tap keeps a file of the maintainer's own."""
    return f"{'Patches' if isinstance(source, PatchFile) else 'Resources'}/{keg.name}/{source.name}"


@dataclass(frozen=True)
class Downloads:
    keg: Keg
    copies: Mapping[str, str]  # by a source's key: a URL to use in place of its own

    def download(self, source: Source) -> Download:
        url = self._url(source)
        word = string(url) if source.url else f'"file://#{{File.dirname(__dir__)}}/{url}"'
        if isinstance(source, GitSource):
            return Download(f"{word},\n{_git_options(source, url)}", "")
        if not isinstance(source, Archive):
            word += ", using: :nounzip"
        return Download(word, _sha256(source))

    def version(self) -> str:
        """Empty where brew reads it from the source, since `brew audit` then refuses it."""
        source, version = self.keg.plan.source, str(self.keg.plan.version)
        if isinstance(source, GitCommit):
            return string(version)
        address = source.tag if isinstance(source, GitTag) else self._url(source)
        return "" if version_in(address) == version else string(version)

    def resources(self) -> tuple[Resource, ...]:
        """The extra sources, and the patches that bash applies."""
        keg = self.keg
        actions = [action for run in keg.plan.runs for action in keg.left_to_bash(run)]
        actions += [action for package in keg.plan.packages for action in package.actions]
        sources = [extra.source for extra in keg.variant.extras]
        sources += [action.source for action in actions if isinstance(action, Patch)]
        return tuple(
            Resource(string(name), self.download(source), source.is_tree, staged(source))
            for name, source in {source.name: source for source in sources}.items()
        )

    def patch(self, patch: Patch) -> PatchBlock:
        source, placement = patch.source, patch.placement
        return PatchBlock(
            comment=tuple(comment(patch.why)),
            strip="" if placement.strip == 1 else f":p{placement.strip}",
            file="" if source.url else string(place_in_tap(self.keg, source)),
            url=string(self._url(source)) if source.url else "",
            sha256=_sha256(source),
            directory=string(placement.dir) if placement.dir else "",
        )

    def _url(self, source: Source) -> str:
        if source.url is None:
            return quote(place_in_tap(self.keg, source), safe="/@+")
        # `brew audit` wants GitHub's longer spelling of a tag, which serves the same bytes.
        match = _GITHUB_ARCHIVE.fullmatch(source.url)
        is_tag = match and re.search(r"\d\.\d", match[2])
        own = f"{match[1]}refs/tags/{match[2]}" if match and is_tag else source.url
        return self.copies.get(source.key, own)


def _git_options(source: GitSource, url: str) -> str:
    options = {} if url.endswith(".git") else {"using": ":git"}
    if isinstance(source, GitTag):
        options["tag"] = string(source.tag)
    if source.pin.commit:
        options["revision"] = string(source.pin.commit)
    return "\n".join(ruby.table(options)).removesuffix(",")


def _sha256(source: Source) -> str:
    return string(source.pin.sha256 or "")
