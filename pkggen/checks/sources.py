"""Local files that are missing, and patches whose address can change what it serves."""

import re
from collections.abc import Iterator

from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Result

_COMMIT = r"[0-9a-f]{7,40}"
_FIXED = re.compile(
    rf"/commits?/{_COMMIT}\b|/compare/{_COMMIT}\.\.\.?{_COMMIT}\b|[?&;]id={_COMMIT}|/[0-9a-f]{{40}}/"
)
_MOVING = {
    r"/(pulls?|merge_requests|pull-requests)/\d+": "a pull request",
    r"/compare/": "a comparison",
    r"/commit/[^/?]+\.(patch|diff)|refs/heads/|[/=](master|main|develop|trunk|HEAD)([/&]|$)": (
        "a branch"
    ),
    # Anything but a commit, or what looks like a release's tag.
    rf"(githubusercontent\.com/[^/]+/[^/]+|\w/(-/)?raw)/(?!{_COMMIT}/|refs/tags/|tag/|v?\d)": (
        "a branch"
    ),
}


def check(case: Case) -> Iterator[Result]:
    patches = case.variant.patches
    extras = (extra.source for extra in case.variant.extras)
    for source in (case.plan.source, *extras, *(patch.source for patch in patches)):
        if source.is_missing:
            message = f'there is no file "{source.name}"'
            fix = "put it beside your recipe or pkggen.toml, and commit it"
            yield Finding("source", "error", source.name, source.origin, message, fix)
    for patch in patches:
        yield from moving_address(patch.label, patch.source.url or "", str(patch.origin))


def moving_address(name: str, url: str, origin: str) -> Iterator[Finding]:
    moving = next((what for form, what in _MOVING.items() if re.search(form, url)), None)
    if moving and not _FIXED.search(url):
        message = f"{name} comes from {moving}, which can change: {url}"
        fix = "pin a commit, as in .../commit/HASH.patch, or keep a copy as a local file"
        yield Finding("patch-url", "warning", name, origin, message, fix)
