"""Differences in the patches, edits and commands of a run, or of a package's function."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby

from pkggen.bash.values import spelled
from pkggen.pkgbuild import order, usage
from pkggen.pkgbuild.actions import Done
from pkggen.pkgbuild.diff.declared import sums_of
from pkggen.pkgbuild.diff.difference import Difference, Pair, Topic, changed
from pkggen.pkgbuild.reading import Work
from pkggen.plan.actions import Command, Edit, Patch, WheelScript
from pkggen.plan.source import Source


@dataclass(frozen=True, eq=False)
class _Item:
    topic: Topic
    subject: str  # a patch's name
    text: str
    meaning: str  # Two items are the same if this is.
    touched: order.Touched


def of_work(pair: Pair, old: Work, new: Work) -> Iterator[Difference]:
    before, after = list(_items(pair, old, _renamed(pair))), list(_items(pair, new, {}))
    gone, added, kept = list(before), [], []
    for item in after:
        if same := next((each for each in gone if each.meaning == item.meaning), None):
            gone.remove(same)
            kept.append((same, item))
        else:
            added.append(item)
    for item in gone:
        twin = next((each for each in added if _is_twin(item, each)), None)
        if twin:
            added.remove(twin)
        if not twin or twin.text != item.text:
            yield from changed(item.topic, item.subject, item.text, twin.text if twin else None)
        elif item.subject:
            yield from changed(
                item.topic, item.subject, item.text, f"{item.text}, with other content"
            )
        else:
            yield from changed(item.topic, "", item.meaning, twin.meaning)
    for item in added:
        yield from changed(item.topic, item.subject, None, item.text)
    yield from _reordered(kept, before)


def _is_twin(old: _Item, new: _Item) -> bool:
    return old.subject == new.subject and bool(old.subject or old.text == new.text)


def _reordered(kept: Sequence[tuple[_Item, _Item]], before: list[_Item]) -> Iterator[Difference]:
    """Only the first two that have changed places are named, as one move shifts many."""
    places = {item: at for at, item in enumerate(before)}
    in_order = [places[old] for old, _ in kept]
    for one, other in combinations(kept, 2) if in_order != sorted(in_order) else ():
        # A patch may be at hand on just one side.
        files = (old.touched if new.touched is None else new.touched for old, new in (one, other))
        if places[one[0]] > places[other[0]] and not order.commute(*files):
            first, second = (new.subject or new.text for _, new in (one, other))
            yield from changed(
                one[1].topic, "order", f"{second}, then {first}", f"{first}, then {second}"
            )
            return


def _renamed(pair: Pair) -> dict[str, str]:
    """For each old patch: the name of the new one that has the same bytes, as far as is known."""

    def is_same(old: Source, new: Source) -> bool:
        before, after = sums_of(old, pair.old), sums_of(new, pair.new)
        agree = [before[kind] == after[kind] for kind in before if kind in after]
        return all(agree) if agree else old.key == new.key

    olds, news = (dict.fromkeys(patch.source for patch in each.plan.patches) for each in pair)
    renamed = {}
    for old in olds:
        twins = [new.name for new in news if is_same(old, new)]
        renamed[old.name] = old.name if old.name in twins else next(iter(twins), f"old {old.name}")
    return renamed


def _items(pair: Pair, work: Work, renamed: Mapping[str, str]) -> Iterator[_Item]:
    for _, block in groupby(work.done, lambda done: done.pipe[0].block):
        commands = []
        for done in block:
            match done.action:
                case Patch(source=source) as patch:
                    how = _placement(patch)
                    meaning = f"{renamed.get(source.name, source.name)} {how}"
                    yield _Item("patches", source.name, how, meaning, done.touched)
                case Edit() as edit:
                    text = f"{edit.file}: {spelled(edit.find)} to {spelled(edit.replace)}"
                    yield _Item("edits", "", text, f"{edit.is_pattern} {text}", done.touched)
                case WheelScript(script, flags):
                    text = " ".join([script, *(spelled(flag.text) for flag in flags)])
                    yield _Item("commands", "", text, text, None)
                # A build makes whichever folders it needs, but a package may ship an empty one.
                case Command(phase) if phase == "install" or not usage.makes_folders(done.pipe[0]):
                    commands.append(done)
        if commands:
            yield _of_commands(pair, commands, work)


def _placement(patch: Patch) -> str:
    place = patch.placement
    words = [f"copied to {place.copy_to}" if place.copy_to else f"-p{place.strip}"]
    if place.dir:
        words.append(f"-d {place.dir}")
    if place.stage == "package":
        words.append("in the installed files")
    return " ".join(words)


def _of_commands(pair: Pair, block: Sequence[Done], work: Work) -> _Item:
    commands = [done.action for done in block if isinstance(done.action, Command)]
    first, call = commands[0], block[0].pipe[0]
    meaning = pair.unversioned("; ".join(command.text for command in commands))
    meaning = re.sub(r"\$srcdir/stage-[\w.+-]+", "$STAGE", meaning)
    # It is shown as it is written, unless only its variables or its folder tell what it does.
    is_clear = "$" not in first.verbatim and work.interpreter.tree.inside(call.folder) == "."
    lines = (line.strip() for line in first.verbatim.split("\n"))
    verbatim = " ".join(line.removesuffix("\\").strip() for line in lines if line[:1] != "#")
    where = "check(): " if first.phase == "check" else ""
    topic: Topic = "edits" if first.is_edit else "commands"
    return _Item(
        topic="install" if first.phase == "install" else topic,
        subject="",
        text=where + (verbatim if is_clear or call.conditions or commands[1:] else meaning),
        meaning=where + meaning,
        touched=None if commands[1:] else block[0].touched,
    )
