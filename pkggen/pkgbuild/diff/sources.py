"""Differences in two PKGBUILDs' sources, and in how they are verified."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest

from pkggen.pkgbuild.diff.difference import Difference, Pair, changed
from pkggen.pkgbuild.fields import SUMS
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.srcinfo import Listed
from pkggen.plan.source import Source


@dataclass(frozen=True, eq=False)
class _Entry:
    listed: Listed
    source: Source
    role: str  # It is "main", "bazel", "patch" for one that is applied, or empty.

    @property
    def address(self) -> str:
        return self.listed.url or self.listed.name


def of_sources(pair: Pair) -> Iterator[Difference]:
    """That a patch has come, gone or changed is left to the trees that apply it."""
    olds, news = _entries(pair.old), _entries(pair.new)
    twins = _twins(pair, olds, news)
    for new in news:
        if old := twins.get(new):
            yield from _of_twins(pair, old, new)
        elif new.role != "patch":
            yield from changed("sources", "", None, new.address)
    taken = set(twins.values())
    for old in olds:
        if old not in taken and old.role != "patch":
            yield from changed("sources", "", old.address, None)
    before, after = _miscounts(pair.old), _miscounts(pair.new)
    for key in {**before, **after}:
        yield from changed("sources", key, before.get(key), after.get(key))
    if before or after or not (pair.old.trace.lists_all_inputs and pair.new.trace.lists_all_inputs):
        yield from _of_unpaired_sums(pair)


def _of_unpaired_sums(pair: Pair) -> Iterator[Difference]:
    """It is not known which source each sum belongs to."""
    old, new = pair.old.pkgbuild.written, pair.new.pkgbuild.written
    for key in (f"{kind}sums" for kind in SUMS):
        before = old.all(key, machine=pair.old.pkgbuild.machine)
        after = new.all(key, machine=pair.new.pkgbuild.machine)
        for number, texts in enumerate(zip_longest(before, after), 1):
            yield from changed("sources", f"{key}, entry {number}", *texts)


def _entries(reading: Reading) -> list[_Entry]:
    trace = reading.trace
    roles = {patch.source.name: "patch" for patch in trace.patches}
    if trace.main:
        roles[trace.main.name] = "main"
    if trace.bazel:
        roles[trace.bazel.name] = "bazel"
    listed = reading.pkgbuild.info.sources(reading.pkgbuild.machine)
    return [_Entry(each, reading.sources[each.name], roles.get(each.name, "")) for each in listed]


def _twins(pair: Pair, olds: list[_Entry], news: list[_Entry]) -> dict[_Entry, _Entry]:
    """For each new entry, the old one whose place it takes. The surest signs come first."""

    def role(entry: _Entry) -> str:
        return entry.role if entry.role in ("main", "bazel") else ""

    def name(entry: _Entry) -> str:
        return entry.listed.name

    def address(entry: _Entry) -> str:
        return pair.unversioned(entry.address)

    def new_name(entry: _Entry) -> str:
        return pair.patch_names.get(entry.listed.name, "")

    twins: dict[_Entry, _Entry] = {}
    for of_old, of_new in ((role, role), (name, name), (new_name, name), (address, address)):
        taken = set(twins.values())
        left = {of_old(old): old for old in reversed(olds) if old not in taken}
        left.pop("", None)
        for new in news:
            if new not in twins and of_new(new) in left:
                twins[new] = left.pop(of_new(new))
    return twins


def _of_twins(pair: Pair, old: _Entry, new: _Entry) -> Iterator[Difference]:
    name = new.listed.name
    is_patch = old.role == new.role == "patch"
    is_same_place = old.address == new.address
    if not is_patch:
        yield from changed("sources", "", old.address, new.address)
    if is_same_place and not new.role:
        yield from changed("sources", "name", old.listed.name, name)
    has_same_bytes = old.source.pin == new.source.pin
    if old.source.path and new.source.path:
        if is_same_place and not is_patch:
            yield from changed("sources", name, _sum_of_file(old), _sum_of_file(new))
    elif is_same_place and (old.source.path or new.source.path):
        yield from changed("sources", name, _sum_of_file(old), _sum_of_file(new))
    before, after = old.listed.sums, new.listed.sums
    if bool(before) != bool(after):
        yield from changed("sources", name, _sums(before), _sums(after))
    elif new.source.path:
        # The file's own bytes are compared, so only a sum that has changed without them counts.
        if has_same_bytes:
            yield from _of_shared_kinds(name, before, after)
    elif is_same_place:
        if before.keys() == after.keys():
            yield from _of_shared_kinds(name, before, after)
        else:
            yield from changed("sources", name, _sums(before), _sums(after))
    elif is_patch and not any(before.get(kind) == value for kind, value in after.items()):
        yield from changed("sources", "", old.address, new.address)


def _of_shared_kinds(
    name: str, before: Mapping[str, str], after: Mapping[str, str]
) -> Iterator[Difference]:
    kinds = [kind for kind in before if kind in after and before[kind] != after[kind]]
    if kinds:
        kind = kinds[-1]
        yield from changed("sources", name, f"{kind} {before[kind]}", f"{kind} {after[kind]}")


def _sum_of_file(entry: _Entry) -> str:
    return f"sha512 {entry.source.pin.sha512}" if entry.source.path else "missing"


def _sums(sums: Mapping[str, str]) -> str:
    return ", ".join(f"{kind} {value}" for kind, value in sums.items()) or "SKIP"


def _miscounts(reading: Reading) -> dict[str, str]:
    """The lists of sums that do not go with their sources, which makepkg refuses."""
    base, found = reading.pkgbuild.info.base, {}
    for suffix in ("", f"_{reading.pkgbuild.machine}"):
        count = len(base.get(f"source{suffix}", ()))
        lists = {key: base[key] for kind in SUMS if (key := f"{kind}sums{suffix}") in base}
        if count and not any(lists.values()):
            found[f"source{suffix}"] = "has no sums"
        for key, sums in lists.items():
            if sums and len(sums) != count:
                found[key] = f"has {len(sums)} entries for {count} sources"
    return found
