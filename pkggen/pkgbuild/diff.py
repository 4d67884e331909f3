"""How two PKGBUILDs build differently."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, groupby
from typing import Literal, get_args

from pkggen.pkgbuild import order, usage
from pkggen.pkgbuild.bash.values import shown, spelled
from pkggen.pkgbuild.reading import Reading, Work
from pkggen.pkgbuild.srcinfo import ATTRIBUTES, BUILD_RELATIONS, RELATIONS
from pkggen.pkgbuild.usage import Pipe
from pkggen.plan.actions import Command, Edit, Patch, WheelScript
from pkggen.plan.relation import Relation
from pkggen.plan.source import Source
from pkggen.plan.variant import Run, Variant

# In the order in which they are shown.
Topic = Literal[
    "version",
    "packages",
    "sources",
    "patches",
    "edits",
    "environment",
    "bazel",
    "commands",
    "relations",
    "metadata",
    "install",
]


@dataclass(frozen=True)
class Difference:
    topic: Topic
    subject: str  # the variable, key or file; empty for a command or an argument
    old: str | None  # None for something new
    new: str | None
    variants: tuple[str, ...] = ()  # each like "opt" or "opt/wheel"; none if it is in all of them
    packages: tuple[str, ...] = ()  # likewise


@dataclass(frozen=True)
class _Item:
    """One thing that a run or a package's function does."""

    topic: Topic
    subject: str
    text: str
    meaning: str  # Two items are the same if this is.
    touched: order.Touched = field(compare=False)


def differences(old: Reading, new: Reading) -> list[Difference]:
    found = [*_of_the_base(old, new), *_of_sources(old, new)]
    pairs = list(paired_runs(old, new))
    in_runs = {
        "/".join(filter(None, [variant.name, after.name or before.name])): list(
            _of_runs(old, new, (earlier, before), (variant, after))
        )
        for earlier, before, variant, after in pairs
    }
    found += (replace(each, variants=names) for each, names in _gathered(in_runs))
    shared = [name for name in new.packages if name in old.packages]
    in_packages = {name: list(_of_packages(old, new, name)) for name in shared}
    found += (replace(each, packages=names) for each, names in _gathered(in_packages))
    return sorted(found, key=lambda difference: get_args(Topic).index(difference.topic))


def paired_runs(old: Reading, new: Reading) -> Iterator[tuple[Variant, Run, Variant, Run]]:
    """Each old run beside the new one that makes the same packages."""
    for variant in new.plan.variants:
        names = {package.name for package in variant.packages}
        alike = [v for v in old.plan.variants if names.intersection(p.name for p in v.packages)]
        if len(old.plan.variants) == len(new.plan.variants) == 1:
            alike = list(old.plan.variants)
        for earlier in alike[:1]:
            by_name = {run.name: run for run in earlier.runs}
            for at in range(max(len(earlier.runs), len(variant.runs))):
                after = variant.runs[min(at, len(variant.runs) - 1)]
                before = earlier.runs[min(at, len(earlier.runs) - 1)]
                yield earlier, by_name.get(after.name, before), variant, after


def _gathered(
    by_place: Mapping[str, Sequence[Difference]],
) -> Iterator[tuple[Difference, tuple[str, ...]]]:
    """Each difference once, with the fewest names that say where it is."""
    for difference in dict.fromkeys(each for found in by_place.values() for each in found):
        places = [place for place, found in by_place.items() if difference in found]
        left = {place.partition("/")[0] for place in by_place if place not in places}
        names = (
            place if place.partition("/")[0] in left else place.partition("/")[0]
            for place in places
        )
        yield difference, tuple(dict.fromkeys(names)) if left else ()


def _changed(topic: Topic, subject: str, old: str | None, new: str | None) -> Iterator[Difference]:
    if old != new:
        yield Difference(topic, subject, old and shown(old), new and shown(new))


def _listed(
    topic: Topic, key: str, old: Mapping[str, str], new: Mapping[str, str]
) -> Iterator[Difference]:
    """The entries of a list whose order does not matter, each under what identifies it."""
    for name in {**old, **new}:
        yield from _changed(topic, key, old.get(name), new.get(name))


def _of_the_base(old: Reading, new: Reading) -> Iterator[Difference]:
    before, after = old.script.info, new.script.info
    yield from _changed("version", "", before.version, after.version)
    yield from _changed("metadata", "pkgbase", before.one("pkgbase"), after.one("pkgbase"))
    yield from _listed("packages", "", *({name: name for name in r.packages} for r in (old, new)))
    for key in (*BUILD_RELATIONS, "validpgpkeys"):
        topic: Topic = "relations" if key in BUILD_RELATIONS else "metadata"
        yield from _listed(topic, key, _entries(old, key, ""), _entries(new, key, ""))


def _entries(reading: Reading, key: str, package: str) -> dict[str, str]:
    script = reading.script
    entries = [unversioned(e, reading) for e in script.info.all(key, package, script.machine)]
    names = [Relation.parse(entry).name if key in RELATIONS else entry for entry in entries]
    return {n if names.count(n) == 1 else e: e for n, e in zip(names, entries, strict=True)}


def unversioned(text: str, reading: Reading) -> str:
    """What only follows the version is no difference of its own."""
    versions = {reading.script.info.one("pkgver"), str(reading.plan.version)}
    for version in sorted(filter(lambda each: len(each) > 2, versions), key=len, reverse=True):
        text = re.sub(rf"(?<![\d.]){re.escape(version)}(?!\.?\d)", "$pkgver", text)
    return text


def _of_sources(old: Reading, new: Reading) -> Iterator[Difference]:
    """The patches that are applied are left to their runs."""
    before, after = ([*r.plan.inputs] for r in (old, new))
    for source in after:
        twin = next((s for s in before if _is_twin(s, old, source, new)), None)
        if twin is None:
            yield from _changed("sources", "", None, source.key or None)
            continue
        before.remove(twin)
        sums = _sums(twin, old), _sums(source, new)
        kinds = [kind for kind in sums[0] if kind in sums[1]]
        if twin.key != source.key:
            yield from _changed("sources", "", twin.key, source.key)
        elif any(sums[0][kind] != sums[1][kind] for kind in kinds):
            texts = (f"{kinds[0]} {each[kinds[0]][:12]}" for each in sums)
            yield Difference("sources", shown(source.name), *texts)  # type: ignore[arg-type]
    yield from (Difference("sources", "", shown(s.key), None) for s in before if s.name)


def _is_twin(one: Source, old: Reading, other: Source, new: Reading) -> bool:
    roles = ((old.plan.source, new.plan.source), (old.plan.bazel, new.plan.bazel))
    if any(one is first or other is second for first, second in roles):
        return (one, other) in roles
    return one.name == other.name or unversioned(one.key, old) == unversioned(other.key, new)


def _sums(source: Source, reading: Reading) -> Mapping[str, str]:
    if source.path and source.pin.sha512:
        return {"sha512": source.pin.sha512}
    listed = reading.script.info.sources(reading.script.machine)
    return next((each.sums for each in listed if each.name == source.name), {})


def _of_runs(
    old: Reading, new: Reading, was: tuple[Variant, Run], now: tuple[Variant, Run]
) -> Iterator[Difference]:
    before, after = was[1], now[1]
    works = old.runs[was[0].name, before.name], new.runs[now[0].name, after.name]
    yield from _of_work(old, new, *works, was[0].name, now[0].name)
    envs = [
        {n: unversioned(w.interpreter.mover.rooted(spelled(v)), r) for n, v in run.env.items()}
        for r, run, w in zip((old, new), (before, after), works, strict=True)
    ]
    for name in {**envs[0], **envs[1]}:
        yield from _changed("environment", name, envs[0].get(name), envs[1].get(name))
    options, targets = [], []
    for variant, run in (was, now):
        options.append(bazel_options(run))
        # Where only one side builds in two trees, its targets are shared between them.
        runs = [run] if len(was[0].runs) == len(now[0].runs) else variant.runs
        targets.append({t.text: t.text for each in runs for t in each.stated_bazel.targets})
    yield from _listed("bazel", "", *({option: option for option in each} for each in options))
    yield from _reordered_options(*options)
    yield from _listed("bazel", "", *targets)


def bazel_options(run: Run) -> list[str]:
    """Each in one word, and in its long spelling."""
    options: list[str] = []
    for word in run.stated_bazel.options:
        if options and "=" not in options[-1] and (word[:1] != "-" or options[-1].endswith("opt")):
            options[-1] += f"={word}"
        elif word != "--":
            options.append({"-c": "--compilation_mode", "-j": "--jobs"}.get(word, word))
    return options


def _reordered_options(old: Sequence[str], new: Sequence[str]) -> Iterator[Difference]:
    """Order counts among the values of one option, since the last one wins."""

    def name_of(option: str) -> str:
        name, _, value = option.partition("=")
        is_keyed = name.endswith(("_env", "define"))
        return f"{name}={value.partition('=')[0]}" if is_keyed else name

    for name in dict.fromkeys(map(name_of, new)):
        before, after = (
            " ".join(dict.fromkeys(o for o in each if name_of(o) == name and o in old and o in new))
            for each in (old, new)
        )
        yield from _changed("bazel", "order", before, after)


def _of_packages(old: Reading, new: Reading, name: str) -> Iterator[Difference]:
    for key in RELATIONS:
        yield from _listed("relations", key, _entries(old, key, name), _entries(new, key, name))
    for key in ATTRIBUTES:
        before, after = (" ".join(sorted(_entries(r, key, name).values())) for r in (old, new))
        yield from _changed("metadata", key, before or None, after or None)
    variants = (
        next(v.name for v in r.plan.variants if any(p.name == name for p in v.packages))
        for r in (old, new)
    )
    yield from _of_work(old, new, old.packages[name], new.packages[name], *variants)


def _of_work(
    old: Reading, new: Reading, was: Work, now: Work, *variants: str
) -> Iterator[Difference]:
    same = _same_patches(old, new)
    before = list(_items(was, old, variants[0], same))
    after = list(_items(now, new, variants[1], {}))
    left, kept = dict(enumerate(before)), []
    added = []
    for item in after:
        at = next((n for n, other in left.items() if other.meaning == item.meaning), None)
        if at is None:
            added.append(item)
        else:
            kept.append((at, item, left.pop(at)))
    for item in left.values():
        twin = next((a for a in added if item.subject and a.subject == item.subject), None)
        if twin:
            added.remove(twin)
        text = twin.text if twin else None
        if text == item.text:
            text = f"{text}, with other content"
        yield Difference(
            item.topic, item.subject if item.topic == "patches" else "", item.text, text
        )
    yield from (
        Difference(i.topic, i.subject if i.topic == "patches" else "", None, i.text) for i in added
    )
    for (at, first, earlier), (other_at, second, other) in combinations(kept, 2):
        files = (
            a.touched if a.touched is not None else b.touched
            for a, b in ((first, earlier), (second, other))
        )
        if at > other_at and not order.commute(*files):
            names = [item.subject or item.text for item in (second, first)]
            yield Difference(
                first.topic, "order", ", then ".join(names), ", then ".join(names[::-1])
            )
            return


def _same_patches(old: Reading, new: Reading) -> dict[str, str]:
    """The new name of each old source that has the same bytes, as far as that is known."""

    def is_same(one: Source, other: Source) -> bool:
        sums = _sums(one, old), _sums(other, new)
        agree = [sums[0][kind] == sums[1][kind] for kind in sums[0] if kind in sums[1]]
        return all(agree) if agree else one.key == other.key

    same = {}
    for source in {patch.source for patch in old.plan.patches}:
        twins = [patch.source.name for patch in new.plan.patches if is_same(source, patch.source)]
        same[source.name] = (
            source.name if source.name in twins else next(iter(twins), f"old {source.name}")
        )
    return same


def _items(
    work: Work, reading: Reading, variant: str, renamed: Mapping[str, str]
) -> Iterator[_Item]:
    for _, alike in groupby(work.done, lambda done: done.pipe[0].passage):
        commands = []
        for pipe, action, touched in alike:
            if isinstance(action, Patch):
                name, how = action.source.name, _placement(action)
                yield _Item(
                    "patches", shown(name), how, f"{renamed.get(name, name)} {how}", touched
                )
            elif isinstance(action, Edit):
                text = f"{action.file}: {spelled(action.find)} to {spelled(action.replace)}"
                yield _Item("edits", "", text, f"{action.is_pattern} {text}", touched)
            elif isinstance(action, WheelScript):
                text = " ".join([action.script, *(spelled(flag.text) for flag in action.flags)])
                yield _Item("commands", action.script, text, text, None)
            # A build makes whichever folders it needs, but a package may ship an empty one.
            elif isinstance(action, Command) and (
                action.phase == "install" or not usage.makes_folders(pipe[0])
            ):
                commands.append((pipe, action, touched))
        if commands:
            yield _of_commands(commands, work, reading, variant)


def _placement(patch: Patch) -> str:
    place = patch.placement
    words = [f"copied to {place.copy_to}" if place.copy_to else f"-p{place.strip}"]
    if place.dir:
        words.append(f"-d {place.dir}")
    if place.stage == "package":
        words.append("in the installed files")
    return " ".join(words)


def _of_commands(
    commands: Sequence[tuple[Pipe, Command, order.Touched]],
    work: Work,
    reading: Reading,
    variant: str,
) -> _Item:
    """The commands of one passage."""
    pipe, first, touched = commands[0]
    meaning = meaning_of([command for _, command, _ in commands], reading, variant)
    # It is shown as it is written, unless only its variables or its folder tell what it does.
    is_clear = "$" not in first.verbatim and work.interpreter.tree.inside(pipe[0].folder) == "."
    is_compound = pipe[0].conditions or commands[1:]
    text = " ".join(first.verbatim.split("\n")) if is_clear or is_compound else meaning
    topic: Topic = "edits" if first.is_edit else "commands"
    where = "check(): " if first.phase == "check" else ""
    return _Item(
        topic="install" if first.phase == "install" else topic,
        subject="",
        text=where + re.sub(r"\s{2,}", " ", shown(text)),
        meaning=where + meaning,
        touched=None if commands[1:] else touched,
    )


def meaning_of(commands: Sequence[Command], reading: Reading, variant: str) -> str:
    """What is the same for commands that do the same, in any variant and at any version."""
    text = unversioned("; ".join(command.text for command in commands), reading)
    return text.replace(f"$srcdir/stage-{variant}", "$STAGE")
