"""Differences in the fields that two PKGBUILDs declare, apart from their sources."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pkggen.bash.values import is_known, spelled
from pkggen.pkgbuild.diff.difference import Difference, Pair, changed, listed
from pkggen.pkgbuild.fields import ATTRIBUTES, BUILD_RELATIONS, RELATIONS, is_relation
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.srcinfo import Fields
from pkggen.plan.relation import Relation


def of_the_base(pair: Pair) -> Iterator[Difference]:
    old, new = pair.old.pkgbuild, pair.new.pkgbuild
    yield from changed("version", "", old.info.version, new.info.version)
    yield from changed("metadata", "pkgbase", old.info.one("pkgbase"), new.info.one("pkgbase"))
    yield from listed("packages", "", _package_names(pair.old), _package_names(pair.new))
    for key in BUILD_RELATIONS:
        yield from _of_the_build(pair, key)
    for key in ("validpgpkeys", "noextract"):
        before, after = _entries(pair, pair.old, key), _entries(pair, pair.new, key)
        yield from listed("metadata", key, before, after)
    for key in (*RELATIONS, *ATTRIBUTES):
        # A package that keeps the base's value shows a change of it.
        if not (_is_inherited(pair.old, key) and _is_inherited(pair.new, key)):
            yield from _of_a_field(pair, key, "", "")
    yield from _computed(pair, old.written.base, new.written.base)
    for name in {**pair.old.attachments, **pair.new.attachments}:
        yield from _of_an_attachment(pair, name)


def of_a_package(pair: Pair, old: str | None, new: str) -> Iterator[Difference]:
    """A package that is new is compared with the old base."""
    for key in (*RELATIONS, *ATTRIBUTES):
        yield from _of_a_field(pair, key, old or "", new)
    before, after = pair.old.pkgbuild.written.packages, pair.new.pkgbuild.written.packages
    yield from _computed(pair, before.get(old or "", {}), after.get(new, {}))
    if old is not None and (old in before) != (new in after):
        yield from listed("install", "", _function(old in before), _function(new in after))


def _function(is_there: bool) -> dict[str, str]:
    return {"": "the package's function"} if is_there else {}


def _package_names(reading: Reading) -> dict[str, str]:
    names = reading.pkgbuild.info.base.get("pkgname") or list(reading.packages)
    twice = [f"{name} again" for name, count in Counter(names).items() if count > 1]
    return {name: name for name in (*names, *twice)}


def _is_inherited(reading: Reading, key: str) -> bool:
    return any(key not in own for own in reading.pkgbuild.info.packages.values())


def _of_the_build(pair: Pair, key: str) -> Iterator[Difference]:
    """makepkg installs the base's depends for the build too, so an entry may move there."""
    before, after = _entries(pair, pair.old, key), _entries(pair, pair.new, key)
    all_before = _entries(pair, pair.old, "depends") | before
    all_after = _entries(pair, pair.new, "depends") | after
    for name in {**before, **after}:
        if all_before.get(name) != all_after.get(name):
            yield from changed("relations", key, before.get(name), after.get(name))


def _of_a_field(pair: Pair, key: str, old: str, new: str) -> Iterator[Difference]:
    before, after = _entries(pair, pair.old, key, old), _entries(pair, pair.new, key, new)
    if is_relation(key):
        yield from listed("relations", key, before, after)
    elif before != after:
        texts = " ".join(sorted(before)), " ".join(sorted(after))
        if texts[0] == texts[1]:  # Only the quotes tell them apart.
            texts = _as_bash(sorted(before)), _as_bash(sorted(after))
        yield from changed("metadata", key, texts[0] or None, texts[1] or None)


def _entries(pair: Pair, reading: Reading, key: str, package: str = "") -> dict[str, str]:
    """A relation stands under its package's name, so that a new bound is one difference."""
    entries = reading.pkgbuild.info.all(key, package, reading.pkgbuild.machine)
    if key == "noextract":
        entries = [_role(reading, entry) for entry in entries]
    entries = [pair.unversioned(entry) for entry in entries]
    if not is_relation(key):
        return {entry: entry for entry in entries}
    names = [Relation.parse(entry).name for entry in entries]
    counts = Counter(names)
    found = {}
    for name, entry in zip(names, entries, strict=True):
        found[name if counts[name] == 1 else entry] = entry
    return found


def _role(reading: Reading, name: str) -> str:
    """The names of these two change with each of their releases."""
    source = reading.sources.get(name)
    if source and source == reading.trace.bazel:
        return "Bazel"
    if source and source == reading.trace.main:
        return "the main source"
    return name


def _computed(pair: Pair, old: Fields, new: Fields) -> Iterator[Difference]:
    """For these, .SRCINFO has supplied the values so far, and it may be stale."""
    for key in {**old, **new}:
        before, after = old.get(key, ()), new.get(key, ())
        if not is_known(*before, *after):
            texts = pair.unversioned(_as_bash(before)), pair.unversioned(_as_bash(after))
            yield from changed("metadata", key, texts[0] or None, texts[1] or None)


def _as_bash(values: Sequence[str]) -> str:
    return " ".join(map(spelled, values))


def _of_an_attachment(pair: Pair, name: str) -> Iterator[Difference]:
    """One that only one side names shows in the field or the command that names it."""
    texts = []
    for reading in (pair.old, pair.new):
        if name in reading.attachments:
            texts.append(f"sha512 {reading.attachments[name][:12]}")
        elif name in reading.pkgbuild.text:
            texts.append("missing")
    if len(texts) == 2:
        yield from changed("install", name, *texts)
