"""Moving a hand-written PKGBUILD to a release, and renewing the sums that this outdates."""

from collections.abc import Iterator
from dataclasses import dataclass

from pkggen.errors import PkggenError
from pkggen.pkgbuild.downloads import obtain, unpinned, why_not_fetched
from pkggen.pkgbuild.edits.sums import unused_sums, with_sums
from pkggen.pkgbuild.edits.version import with_version
from pkggen.pkgbuild.fields import SUMS
from pkggen.pkgbuild.handwritten import Entry, Handwritten
from pkggen.pkgbuild.printing import srcinfo_of
from pkggen.pkgbuild.srcinfo import Listed
from pkggen.pkgbuild.sums import sums_of
from pkggen.plan.source import GitCommit
from pkggen.sources.network import Network


@dataclass(frozen=True)
class Bumped:
    file: Handwritten
    summed: list[str]  # the names of the sources whose sums were renewed
    signers: dict[str, str]  # by a source's name
    warnings: list[str]


def bumped(old: Handwritten, version: str, network: Network, *, repin: bool = False) -> Bumped:
    old.require_known()
    new = with_version(old, version)
    srcinfo_of(new)  # What would refuse at the end does so before any download.
    _require_a_sum_for_each(new)
    moved = [entry for entry in new.entries if _has_moved(entry.listed, old)]
    if new.text != old.text:
        _require_new_code(old, new, moved)
    due = new.entries if repin else moved
    warnings = list(_left_alone(new, due))
    if new.text != old.text and not moved and any(entry.listed.url for entry in new.entries):
        warnings.append("no source follows the version, so see that the build gets the new release")
    due = [entry for entry in due if not why_not_fetched(entry.source)]
    # An address that stays may serve other bytes now, which the cache would hide.
    stays = any(entry.listed.url in _addresses(old) for entry in moved)
    anew = repin or (stays and new.text != old.text)
    found, signers = obtain((unpinned(entry.source) for entry in due), network, anew=anew)
    renewals = [(e, sums_of(e.source, found[e.source.key], e.listed.sums)) for e in due]
    summed = [entry.listed.name for entry, sums in renewals if sums != entry.listed.sums]
    return Bumped(with_sums(new, renewals), list(dict.fromkeys(summed)), signers, warnings)


def _has_moved(listed: Listed, old: Handwritten) -> bool:
    """Whether it is new, or still has the sum that .SRCINFO gives another address.

    The second is what an edit by hand leaves, such as that of a commit.
    """
    if listed.text not in [entry.listed.text for entry in old.entries]:
        return True
    stated = [each for machine in old.stated.all("arch") for each in old.stated.sources(machine)]
    if not stated or listed.text in [each.text for each in stated]:
        return False
    return any(each.sums == listed.sums for each in stated)


def _addresses(handwritten: Handwritten) -> set[str]:
    return {entry.listed.url for entry in handwritten.entries if entry.listed.url}


def _require_a_sum_for_each(new: Handwritten) -> None:
    for entry in new.entries:
        base, listed = entry.pkgbuild.written.base, entry.listed
        for key in filter(base.get, map(listed.key_of, SUMS)):
            if len(base[key]) != len(base[listed.key]) or not base[key][listed.at]:
                raise PkggenError(
                    f"{new.where(key)}: {key} does not have one sum for each entry of "
                    f"{listed.key}, so nothing was changed",
                    "add or remove a sum; for a new source write 0, and give --repin",
                )


def _require_new_code(old: Handwritten, new: Handwritten, moved: list[Entry]) -> None:
    """A new version of the same main source would only relabel the old release."""
    main = next(iter(new.entries), None)
    if main is None or main in moved or not main.listed.url:
        return
    if isinstance(main.source, GitCommit):
        fix = "give it the new release's commit first, and run this again"
    elif not moved or old.info.one("pkgver") in main.listed.text:
        fix = "write $pkgver in it; or edit it first, and run this again"
    else:
        return
    raise PkggenError(
        f"{main.source.origin}: the address of {main.listed.name} does not follow the version, "
        "so nothing was changed",
        fix,
    )


def _left_alone(new: Handwritten, due: list[Entry]) -> Iterator[str]:
    for entry in due:
        if not (why := why_not_fetched(entry.source)):
            continue
        if entry.listed.sums:
            raise PkggenError(
                f"{entry.source.origin}: cannot renew the sum of {entry.listed.name}: {why}",
                "give it an https:// address, or use `updpkgsums`",
            )
        yield f"{entry.listed.name} was not looked for: {why}"
    if due and (lines := unused_sums(new)):
        numbers = ", ".join(map(str, lines))
        yield f"no machine reads the sum on line {numbers}, so see whether it needs renewing"
