"""Carrying over where a clone's tree and Bazel come from, and its sums."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from posixpath import splitext

from pkggen.aur.adopt.draft import Draft, Group, is_valid, source_keys
from pkggen.aur.adopt.selection import this_series
from pkggen.editing.toml_text import literal
from pkggen.errors import PkggenError
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.srcinfo import Listed
from pkggen.pkgbuild.sums import wrong_sums
from pkggen.plan.output import Plan
from pkggen.plan.source import Pin, Source
from pkggen.sources.endings import SIGNATURE_ENDINGS
from pkggen.sources.fetch import Fetched
from pkggen.sources.lock import Lock
from pkggen.sources.pins import differences


def carry_tree(reading: Reading, plan: Plan, draft: Draft) -> None:
    ours, theirs, version = plan.source, reading.plan.source, str(plan.version)
    same = next((source for source in reading.sources.values() if _is_same(source, ours)), None)
    signature = _signature(same or theirs, reading) if draft.has("validpgpkeys") else None
    if same and (ours.signature or not signature):
        return
    if not (theirs := same or theirs).name:
        draft.differs.append(f"the source is now {ours.key}")
        return
    address = theirs.key
    # Whoever builds from a fork or a mirror, or checks signatures, means to go on with it.
    lasting = version in address and bool(signature or _project(address) != _project(ours.key))
    texts = source_keys(theirs) | ({"signature": signature} if isinstance(signature, str) else {})
    follows = "{version}" if lasting else version
    keys: dict[str, str | bool] = {
        k: literal(v).replace(version, follows) for k, v in texts.items()
    }
    if signature is True:
        keys["signature"] = True
    if not is_valid({"layer": [{"source": keys}]}):
        draft.lost.append(
            f"the source {address} is no archive, git tag or whole commit id; it is now {ours.key}"
        )
        return
    draft.layer("" if lasting else f"=={plan.version.numbers}", Group.SOURCE)["source"] = keys
    what = f"the source {address}{', with its signature' if signature else ''}"
    draft.kept.append(f"{what}, for {'later releases too' if lasting else 'this release'}")


def _is_same(theirs: Source, ours: Source) -> bool:
    same_sum = theirs.pin.sha512 and theirs.pin.sha512 == ours.pin.sha512
    same_commit = theirs.pin.commit and theirs.pin.commit == ours.pin.commit
    return bool(same_sum or same_commit) or _plain(theirs.key) == _plain(ours.key)


def _signature(source: Source, reading: Reading) -> str | bool | None:
    """As a layer gives it. makepkg pairs a signature with its source by their names."""
    for each in reading.script.info.sources(reading.script.machine):
        signed, ending = splitext(each.name)
        if each.name == source.name and "?signed" in (each.url or ""):
            return True
        if ending in SIGNATURE_ENDINGS and signed in (source.name, splitext(source.name)[0]):
            return each.url or each.name
    return None


def carry_bazel(reading: Reading, plan: Plan, draft: Draft) -> None:
    ours, theirs = (each.bazel.url if each.bazel else "" for each in (plan, reading.plan))
    if ours == theirs or not (
        plan.uses_bazel and is_valid({"layer": [{"source": {"url": theirs or ours}}]})
    ):
        return
    layer = draft.layer(this_series(plan), Group.TOOLS)
    # The variants share the download, and so any version that its address has.
    old, new = (max(v.bazel_version for v in each.variants) for each in (plan, reading.plan))
    if new and new != old:
        layer["bazel.version"] = new
    if not (ours and theirs and new) or ours.replace(old, new) != theirs:
        layer["bazel.url"] = literal(theirs or "")
    draft.kept.append(f"Bazel {new}" if theirs else "the Bazel on PATH")


def carry_pins(sources: Sequence[Listed], known: Lock, draft: Draft) -> dict[str, Pin]:
    """The known pins, filled in from the clone's sums. A published sum beats the clone's."""
    pins = {}
    for source in (source for source in sources if source.url and source.pin):
        key = (source.url or "").replace("?signed", "")
        pin = known.pin_of(key)
        if changed := differences(pin, source.pin):
            checksum, ours, theirs = changed[0]
            draft.differs.append(
                f"{source.name}: the clone's {checksum} {theirs[:16]}... is not the pinned "
                f"{ours[:16]}..., which is used; `pkggen fetch` shows whether that is right"
            )
        else:
            pins[key] = replace(pin, **{k: value for k, value in vars(source.pin).items() if value})
    if pins:
        draft.kept.append(f"the sums of its downloads ({len(pins)})")
    return pins


def confirm_sums(sources: Sequence[Listed], fetched: Mapping[str, Fetched | PkggenError]) -> None:
    """A lock holds only two kinds of sum, so a download must meet the clone's others now."""
    for source in (source for source in sources if not source.is_repository):
        if isinstance(got := fetched.get(source.url or ""), Fetched):
            others = {k: v for k, v in source.sums.items() if k not in ("sha256", "sha512")}
            with got.path.open("rb") as stream:
                for kind, right in wrong_sums(stream, others):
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
            with used.path.open("rb") as stream:
                if any(wrong_sums(stream, source.sums)):
                    yield f"{source.name} does not match the clone's sum, and is taken as it is"
        elif used and used.pin and source.sums and not source.pin:
            kinds = " and ".join(source.sums)
            yield f"{source.name} has pkggen's pin; only a download shows its {kinds}sum"


def _plain(address: str) -> str:
    return re.sub(r"\.git(?=#)|\?signed", "", address)


def _project(address: str) -> list[str]:
    """The host, owner and repository."""
    return re.sub(r"\.git\b", "", address.lower().partition("#")[0]).split("/")[2:5]
