"""Sources as a formula states them: `url`, `resource` and `patch`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from pkggen.plan.actions import Patch
from pkggen.plan.source import Archive, GitTag, PatchFile, Source
from pkggen.shell.bash import comment, paragraphs
from pkggen.targets.homebrew import ruby
from pkggen.targets.homebrew.keg import Keg

_ENDING = r"\.(?:tar(?:\.(?:gz|xz|bz2|zst))?|tgz|zip)"
_GITHUB_ARCHIVE = re.compile(rf"(https://github\.com/[^/]+/[^/]+/archive/)([^/]+{_ENDING})")
_RELEASE = re.compile(rf"(?:^|/|[A-Za-z][-_])v?(\d+(?:\.\d+)+)(?:{_ENDING})?$")


def version_in(address: str) -> str | None:
    """The version that brew is sure to read from a URL or a tag."""
    match = _RELEASE.search(address)
    return match[1] if match else None


def place_in_tap(keg: Keg, source: Source) -> str:
    """Where the tap keeps a file of the maintainer's own."""
    return f"{'Patches' if isinstance(source, PatchFile) else 'Resources'}/{keg.name}/{source.name}"


def resources(keg: Keg) -> dict[str, Source]:
    """What `install` must stage itself, by the resource's name."""
    actions = [action for run in keg.plan.runs for action in keg.left_to_bash(run)]
    actions += [action for package in keg.plan.packages for action in package.actions]
    sources = [extra.source for extra in keg.variant.extras]
    sources += [action.source for action in actions if isinstance(action, Patch)]
    return {source.name: source for source in sources}


@dataclass(frozen=True)
class Downloads:
    keg: Keg
    copies: Mapping[str, str]  # by a source's key: a URL to use in place of its own

    def url(self, source: Source) -> str:
        if source.url is None:
            return quote(place_in_tap(self.keg, source), safe="/@+")
        # `brew audit` wants GitHub's longer spelling of a tag, which serves the same bytes.
        match = _GITHUB_ARCHIVE.fullmatch(source.url)
        is_tag = match and re.search(r"\d\.\d", match[2])
        own = f"{match[1]}refs/tags/{match[2]}" if match and is_tag else source.url
        return self.copies.get(source.key, own)

    def main(self) -> list[str]:
        source, version = self.keg.plan.source, str(self.keg.plan.version)
        is_plain = (
            version_in(source.tag if isinstance(source, GitTag) else self.url(source)) == version
        )
        stated = [] if is_plain else [f"version {ruby.string(version)}"]
        return [*self._url(source), *stated, *_sha256(source)]

    def blocks(self) -> list[str]:
        return paragraphs(
            *(
                ruby.block(f"resource {ruby.string(name)} do", self._url(source) + _sha256(source))
                for name, source in resources(self.keg).items()
            ),
            *map(self._patch, self.keg.patches),
        )

    def _patch(self, patch: Patch) -> list[str]:
        source, keys = patch.source, patch.placement
        if source.url:
            body = [f"url {ruby.string(self.url(source))}", *_sha256(source)]
            body += [f"directory {ruby.string(keys.dir)}"] if keys.dir else []
        else:
            body = [f"file {ruby.string(place_in_tap(self.keg, source))}"]
        opening = "patch do" if keys.strip == 1 else f"patch :p{keys.strip} do"
        return [*comment(patch.why), *ruby.block(opening, body)]

    def _url(self, source: Source) -> list[str]:
        url = self.url(source)
        word = ruby.string(url) if source.url else f'"file://#{{File.dirname(__dir__)}}/{url}"'
        if not isinstance(source, GitTag):
            return [f"url {word}" + ("" if isinstance(source, Archive) else ", using: :nounzip")]
        specs = {} if url.endswith(".git") else {"using": ":git"}
        specs["tag"] = ruby.string(source.tag)
        if source.pin.commit:
            specs["revision"] = ruby.string(source.pin.commit)
        *lines, last = (f"    {line}" for line in ruby.table(specs))
        return [f"url {word},", *lines, last.removesuffix(",")]


def _sha256(source: Source) -> list[str]:
    return [] if isinstance(source, GitTag) else [f'sha256 "{source.pin.sha256}"']
