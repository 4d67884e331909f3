"""Differences in what two PKGBUILDs declare: packages, sources, relations and other fields."""

from collections.abc import Iterator, Mapping

from pkggen.bash.tokens import tokens
from pkggen.pkgbuild import usage
from pkggen.pkgbuild.diff.difference import Difference, Pair, changed, listed
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.srcinfo import ATTRIBUTES, BUILD_RELATIONS, RELATIONS
from pkggen.plan.relation import Relation
from pkggen.plan.source import Source


def of_the_base(pair: Pair) -> Iterator[Difference]:
    before, after = (each.script.info for each in pair)
    yield from changed("version", "", before.version, after.version)
    yield from changed("metadata", "pkgbase", before.one("pkgbase"), after.one("pkgbase"))
    yield from listed("packages", "", *({name: name for name in each.packages} for each in pair))
    base = list(_entries(pair, "depends"))
    for key in BUILD_RELATIONS:
        # makepkg installs the base's depends for the build too.
        old, new = ({**each, **own} for each, own in zip(base, _entries(pair, key), strict=True))
        moved = {name for name in {**old, **new} if old.get(name) == new.get(name)}
        sides = ({n: e for n, e in own.items() if n not in moved} for own in _entries(pair, key))
        yield from listed("relations", key, *sides)
    yield from listed("metadata", "validpgpkeys", *_entries(pair, "validpgpkeys"))
    yield from listed("commands", "", *map(_not_followed, pair))
    yield from _of_sources(pair)


def of_a_package(pair: Pair, name: str) -> Iterator[Difference]:
    for key in RELATIONS:
        yield from listed("relations", key, *_entries(pair, key, name))
    for key in ATTRIBUTES:
        before, after = (" ".join(sorted(e.values())) or None for e in _entries(pair, key, name))
        yield from changed("metadata", key, before, after)
        if before and key == "install" and before == after:
            sums = (each.scriptlets.get(before, "missing")[:12] for each in pair)
            yield from changed("install", before, *(f"sha512 {each}" for each in sums))


def sums_of(source: Source, reading: Reading) -> Mapping[str, str]:
    if source.path and source.pin.sha512:
        return {"sha512": source.pin.sha512}
    stated = reading.script.info.sources(reading.script.machine)
    return next((each.sums for each in stated if each.name == source.name), {})


def _entries(pair: Pair, key: str, package: str = "") -> Iterator[dict[str, str]]:
    for script in (each.script for each in pair):
        entries = list(map(pair.unversioned, script.info.all(key, package, script.machine)))
        is_relation = key in (*RELATIONS, *BUILD_RELATIONS)
        names = [Relation.parse(entry).name if is_relation else entry for entry in entries]
        yield {n if names.count(n) == 1 else e: e for n, e in zip(names, entries, strict=True)}


def _not_followed(reading: Reading) -> dict[str, str]:
    """The commands outside any function, and the functions that no build runs."""
    script = reading.script
    outside = usage.pipes(call for call in script.calls if not call.phase)
    texts = [str(p[0]) for p in outside if not (usage.is_quiet(p) or usage.is_export(p[0]))]
    for name in ("pkgver", "verify"):
        if name in script.functions:
            code = (t for t in tokens(script.functions[name].text) if t.kind != "comment")
            texts.append(" ".join(token.text for token in code if token.text not in "\n;"))
    return {text: text for text in texts}


def _of_sources(pair: Pair) -> Iterator[Difference]:
    """The patches that are applied are left to their runs."""
    left = [source for source in pair.old.plan.inputs if source.name]
    for source in (source for source in pair.new.plan.inputs if source.name):
        twin = next((each for each in left if _is_twin(pair, each, source)), None)
        yield from changed("sources", "", twin.key if twin else None, source.key)
        if twin:
            left.remove(twin)
        if twin and twin.key == source.key:
            old, new = sums_of(twin, pair.old), sums_of(source, pair.new)
            for kind in [kind for kind in old if kind in new][:1]:
                yield from changed(
                    "sources", source.name, *(f"{kind} {s[kind]}" for s in (old, new))
                )
    for source in left:
        yield from changed("sources", "", source.key, None)


def _is_twin(pair: Pair, old: Source, new: Source) -> bool:
    roles = [
        (pair.old.plan.source, pair.new.plan.source),
        (pair.old.plan.bazel, pair.new.plan.bazel),
    ]
    if any(old == first or new == second for first, second in roles):
        return (old, new) in roles
    return old.name == new.name or pair.unversioned(old.key) == pair.unversioned(new.key)
