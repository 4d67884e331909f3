"""Carrying over where a clone's tree and Bazel come from, and its sums."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pkggen.maintain.adopt.draft import Draft, is_valid, literal, this_series
from pkggen.maintain.srcinfo import Listed
from pkggen.plan.output import Plan
from pkggen.plan.source import Pin
from pkggen.sources.lock import Lock
from pkggen.sources.pins import differences

_TREE = re.compile(r"^git[+:]|\.(tar(\.\w+)?|tgz|zip)$")


def carry_tree(sources: Sequence[Listed], plan: Plan, draft: Draft) -> str | None:
    """Give the name of the clone's main source."""
    ours = plan.source
    trees = [s for s in sources if s.url and (_TREE.search(s.url) or _TREE.search(s.name))]
    for source in (*trees, *sources):
        same_sum = source.pin.sha512 and source.pin.sha512 == ours.pin.sha512
        if same_sum or _plain(source.url or source.name) == _plain(ours.key):
            return source.name
    if not trees:
        draft.differs.append(f"the source is now {ours.key}")
        return None
    address, version = trees[0].url or "", str(plan.version)
    # Whoever builds from a fork or a mirror means to go on with it.
    lasting = version in address and _project(address) != _project(ours.key)
    template = literal(address).replace(version, "{version}" if lasting else version)
    tagged = re.fullmatch(r"git\+([^#?]+)(?:\?signed)?#tag=([^?]+)(?:\?signed)?", template)
    keys = {"git": tagged[1], "tag": tagged[2]} if tagged else {"url": template}
    if not is_valid({"layer": [{"source": keys}]}):
        draft.lost.append(f"the source {address} is no archive or git tag; it is now {ours.key}")
    elif lasting:
        draft.layer("", "Your source, in place of the recipe's.")["source"] = keys
        draft.kept.append(f"the source {template}, for later releases too")
    else:
        draft.layer(f"=={plan.version.numbers}", "This release's source.")["source"] = keys
        draft.kept.append(f"the source {address}, for this release")
    return trees[0].name


def carry_bazel(sources: Sequence[Listed], plan: Plan, draft: Draft) -> str | None:
    """Give the name of the clone's Bazel download."""
    if not plan.bazel:
        return None
    url = plan.bazel.url or ""
    # The variants share the download, and so any version that its address has.
    version = max(variant.bazel_version for variant in plan.variants)
    pattern = r"(\d[\w.]*)".join(map(re.escape, url.split(version) if version else [url]))
    for source in sources:
        if match := re.fullmatch(pattern, source.url or ""):
            if source.url != url:
                layer = draft.layer(this_series(plan), "The Bazel that this series was built with.")
                layer["bazel.version"] = match[1]
                draft.kept.append(f"Bazel {match[1]}, where the recipe has {version}")
            return source.name
    draft.differs.append(f"the recipe downloads Bazel {version}")
    return None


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


def _plain(address: str) -> str:
    return re.sub(r"\.git(?=#)|\?signed", "", address)


def _project(address: str) -> list[str]:
    """The host, owner and repository."""
    return re.sub(r"\.git\b", "", address.lower().partition("#")[0]).split("/")[2:5]
