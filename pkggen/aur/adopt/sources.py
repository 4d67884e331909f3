"""Copying where a clone's tree and Bazel come from, and its sums."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from posixpath import splitext

from pkggen.aur.adopt.report import Report
from pkggen.aur.adopt.selection import this_series
from pkggen.aur.adopt.settings import Section, Settings, is_valid_layer, source_keys
from pkggen.editing.toml_text import literal
from pkggen.errors import PkggenError
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.srcinfo import Listed
from pkggen.pkgbuild.sums import wrong_sums
from pkggen.plan.output import Plan
from pkggen.plan.source import Pin, PlainFile, Source
from pkggen.sources.endings import SIGNATURE_ENDINGS
from pkggen.sources.fetch import Fetched
from pkggen.sources.lock import Lock
from pkggen.sources.pins import differences


def copy_tree(reading: Reading, plan: Plan, settings: Settings) -> None:
    ours, version = plan.source, str(plan.version)
    same = next((source for source in reading.sources.values() if _is_same(source, ours)), None)
    theirs = same or reading.trace.main
    if not theirs:
        settings.report.differs.append(f"the source is now {ours.key}")
        return
    signature = _signature(theirs, reading) if settings.has("validpgpkeys") else None
    if same and (ours.signature or not signature):
        return
    address = theirs.key
    # Whoever builds from a fork or a mirror, or checks signatures, means to go on with it.
    lasting = version in address and bool(signature or _project(address) != _project(ours.key))
    texts = source_keys(theirs)
    if isinstance(signature, str):
        texts["signature"] = signature
    follows = "{version}" if lasting else version
    keys: dict[str, str | bool] = {
        k: literal(v).replace(version, follows) for k, v in texts.items()
    }
    if signature is True:
        keys["signature"] = True
    if not is_valid_layer({"source": keys}):
        settings.report.to_decide.append(
            f"the source {address} is no archive, git tag or whole commit id; it is now {ours.key}"
        )
        return
    settings.layer("" if lasting else f"=={plan.version.numbers}", Section.SOURCE)["source"] = keys
    what = f"the source {address}{', with its signature' if signature else ''}"
    settings.report.kept.append(
        f"{what}, for {'later releases too' if lasting else 'this release'}"
    )


def _is_same(theirs: Source, ours: Source) -> bool:
    same_sum = theirs.pin.sha512 and theirs.pin.sha512 == ours.pin.sha512
    same_commit = theirs.pin.commit and theirs.pin.commit == ours.pin.commit
    return bool(same_sum or same_commit) or _plain(theirs.key) == _plain(ours.key)


def _signature(source: Source, reading: Reading) -> str | bool | None:
    """As a layer gives it. makepkg pairs a signature with its source by their names."""
    for each in reading.pkgbuild.info.sources(reading.pkgbuild.machine):
        signed, ending = splitext(each.name)
        if each.name == source.name and "?signed" in (each.url or ""):
            return True
        if ending in SIGNATURE_ENDINGS and signed in (source.name, splitext(source.name)[0]):
            return each.url or each.name
    return None


def copy_bazel(reading: Reading, plan: Plan, settings: Settings) -> None:
    ours = plan.bazel.url if plan.bazel else ""
    theirs = reading.trace.bazel.url if reading.trace.bazel else ""
    if ours == theirs or not plan.uses_bazel:
        return
    if not is_valid_layer({"source": {"url": theirs or ours}}):
        return
    layer = settings.layer(this_series(plan), Section.COMPILE)
    # The variants share the download, and so any version that its address has.
    old = max(variant.bazel_version for variant in plan.variants)
    stated = reading.trace.builds[0].bazel_version
    new = stated.text if stated else ""
    if new and new != old:
        layer["bazel.version"] = new
    if not (ours and theirs and new) or ours.replace(old, new) != theirs:
        layer["bazel.url"] = literal(theirs or "")
    settings.report.kept.append(f"Bazel {new}" if theirs else "the Bazel on PATH")


def copy_pins(sources: Sequence[Listed], known: Lock, report: Report) -> dict[str, Pin]:
    """The known pins, filled in from the clone's sums. A published sum beats the clone's."""
    pins = {}
    for source in sources:
        if not (source.url and source.pin):
            continue
        key = source.url.replace("?signed", "")
        pin = known.pin_of(key)
        if changed := differences(pin, source.pin):
            checksum, ours, theirs = changed[0]
            report.to_decide.append(
                f"{source.name}: the clone's {checksum} {theirs[:16]}... is not the pinned "
                f"{ours[:16]}..., which is used; `pkggen fetch` shows whether that is right"
            )
        else:
            pins[key] = replace(pin, **{k: value for k, value in vars(source.pin).items() if value})
    if pins:
        report.kept.append(f"the sums of its downloads ({len(pins)})")
    return pins


def confirm_sums(sources: Sequence[Listed], fetched: Mapping[str, Fetched | PkggenError]) -> None:
    """A lock holds only two kinds of sum, so a download must meet the clone's others now."""
    for source in sources:
        got = fetched.get(source.url or "")
        if source.is_repository or not isinstance(got, Fetched):
            continue
        others = {kind: v for kind, v in source.sums.items() if kind not in ("sha256", "sha512")}
        if wrong := next(wrong_sums(PlainFile(source.name), got, others), None):
            kind, right = wrong
            raise PkggenError(
                f"{source.url} does not match the PKGBUILD's {kind}sum",
                f"stated: {source.sums[kind]}\nactual: {right}\n"
                "nothing was changed; if you trust the download, add --repin",
            )


def unconfirmed(sources: Sequence[Listed], plan: Plan) -> Iterator[str]:
    """Where the bytes that will be used are not shown to be those that the clone's sums name."""
    ours = {source.key: source for source in plan.sources}
    for source in sources:
        used = ours.get(source.url or source.name)
        if used and used.path:
            if any(wrong_sums(used, Fetched(used.path, used.pin), source.sums)):
                yield f"{source.name} does not match the clone's sum, and is taken as it is"
        elif used and used.pin and source.sums and not source.pin:
            kinds = " and ".join(source.sums)
            yield f"{source.name} has pkggen's pin; only a download shows its {kinds}sum"


def _plain(address: str) -> str:
    return re.sub(r"\.git(?=#)|\?signed", "", address)


def _project(address: str) -> list[str]:
    """The host, owner and repository."""
    return re.sub(r"\.git\b", "", address.lower().partition("#")[0]).split("/")[2:5]
