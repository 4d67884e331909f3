"""Sources that are missing, wrong or out of reach, and patches whose address can change."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pkggen.bash.values import is_known, shown
from pkggen.checks.advice import wrong_sum
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, unchecked
from pkggen.checks.inputs import Obtained
from pkggen.errors import PkggenError
from pkggen.plan.actions import Patch
from pkggen.plan.source import PatchFile, Source
from pkggen.sources.fetch import Unavailable
from pkggen.trace.arguments import may_make_any_file

NAME = "source"
_NO_TREE = "nothing was compared with the tree"
_COMMIT = r"[0-9a-f]{7,40}"
_FIXED = re.compile(
    rf"/commits?/{_COMMIT}\b|/compare/{_COMMIT}\.\.\.?{_COMMIT}\b|[?&;]id={_COMMIT}|/[0-9a-f]{{40}}/"
)
# Such a word is a branch only where a forge puts one. Debian has a section that is called main.
_BRANCH = r"(/(raw|blob|plain|tree|branch|archive)/|[?&;]\w+=)(master|main|develop|trunk|HEAD)\b"
_MOVING = {
    r"/(pulls?|merge_requests|pull-requests)/\d+": "a pull request",
    r"/compare/": "a comparison",
    rf"/commit/[^/?]+\.(patch|diff)|refs/heads/|{_BRANCH}": "a branch",
    # Anything but a commit, or what looks like a release's tag.
    rf"(githubusercontent\.com/[^/]+/[^/]+|\w/(-/)?raw)/(?!{_COMMIT}/|refs/tags/|tag/|v?\d)": (
        "a branch"
    ),
}


def check(case: Case, obtained: Sequence[Obtained], need_main: bool) -> Iterator[Finding]:
    """`need_main` makes it an error that the main source cannot be downloaded."""
    own = {patch.source.key: patch for patch in case.build.all_patches}
    of_others = {patch.source.key for patch in case.trace.patches} - own.keys()
    for each in obtained:
        source = each.input.source
        if source.key in of_others:
            continue
        patch = own.get(source.key)
        if source.is_missing and not each.is_stand_in:
            yield _missing(case, source)
        if each.wrong_sum:
            yield wrong_sum(source, *each.wrong_sum)
        if each.error and each.input.is_main:
            yield from _no_tree(case, each, each.error, need_main)
        elif each.error:
            yield _not_had(case, source, each.error, patch)
        if patch or isinstance(source, PatchFile):
            yield from _moving_address(patch.label if patch else shown(source.name), source)
        if patch and patch.placement.copy_to and each.file:
            yield unchecked(f"{patch.label} is only copied, for the build to apply", "patch")


def _missing(case: Case, source: Source) -> Finding:
    name = shown(source.name)
    if not is_known(source.name):
        return unchecked(f"{name}: its name is computed")
    for timeline in case.trace.timelines:
        for call in timeline.calls:
            if not call.phase and may_make_any_file(call):
                return unchecked(f'there is no file "{name}", but {call.origin} may make it')
    message = f'there is no file "{name}"'
    return Finding("error", name, message, case.advice.put_file(), origin=source.origin)


def _no_tree(case: Case, main: Obtained, error: PkggenError, is_needed: bool) -> Iterator[Finding]:
    source = main.input.source
    if not isinstance(error, Unavailable):
        if main.is_stand_in:
            yield Finding("error", source.name, error.message, error.fix, origin=source.origin)
        else:
            yield case.advice.refused(source, error)
        yield unchecked(_NO_TREE)
    elif is_needed and source.url and source.is_tree:
        fix = ", or ".join(filter(None, [error.fix, "give an archive or a folder with --source"]))
        yield Finding("error", source.name, error.message, fix, origin=source.origin)
        yield unchecked(_NO_TREE)
    else:
        yield unchecked(f"{_NO_TREE}: {error.message}")


def _not_had(case: Case, source: Source, error: PkggenError, patch: Patch | None) -> Finding:
    if not isinstance(error, Unavailable):
        refusal = case.advice.refused(source, error)
        return replace(refusal, subject=patch.label) if patch else refusal
    if not patch:
        return unchecked(f"{shown(source.name)}: {error.message}")
    message, fix = f"{patch.label} was not tried: {error.message}", error.fix or "check its URL"
    return Finding("warning", patch.label, message, fix, check="patch", origin=str(patch.origin))


def _moving_address(name: str, source: Source) -> Iterator[Finding]:
    url = source.url or ""
    if _FIXED.search(url) or not is_known(url):
        return
    for form, what in _MOVING.items():
        if re.search(form, url):
            message = f"{name} comes from {what}, which can change: {url}"
            fix = "pin a commit, as in .../commit/HASH.patch, or keep a copy as a local file"
            yield Finding("warning", name, message, fix, check="patch-url", origin=source.origin)
            return
