"""Comparing two lists of commands: which have come, gone or moved, and what each one sees."""

from bisect import bisect, insort
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from pkggen.pkgbuild import order
from pkggen.pkgbuild.diff.commands import Commands, Item
from pkggen.pkgbuild.diff.difference import Difference, changed

Twins = dict[Item, Item]  # Each new item has the old one that it stands for.


def compare(old: Commands | None, new: Commands) -> Iterator[Difference]:
    old = old or Commands([])
    kept = _twins(old.items, new.items, lambda item: item.meaning)
    still_there = set(kept.values())
    gone = [item for item in old.items if item not in still_there]
    added = [item for item in new.items if item not in kept]
    altered = _twins(gone, added, lambda item: item.subject or item.text)
    successors = {before: after for after, before in altered.items()}
    for item in gone:
        if item in successors:
            yield from _altered(item, successors[item])
        else:
            yield _of_an_item(item, item.text, None, (item.line, None))
    for item in added:
        if item not in altered:
            yield _of_an_item(item, None, item.text, (None, item.line))
    yield from _reordered(kept, old.items)
    yield from _environments(old, new, kept)


def _of_an_item(
    item: Item, old: str | None, new: str | None, lines: tuple[int | None, int | None]
) -> Difference:
    [difference] = changed(item.topic, item.subject, old, new)
    return replace(difference, lines=lines)


def _twins(olds: Sequence[Item], news: Sequence[Item], key: Callable[[Item], str]) -> Twins:
    waiting: dict[str, deque[Item]] = {}
    for old in olds:
        waiting.setdefault(key(old), deque()).append(old)
    return {new: waiting[key(new)].popleft() for new in news if waiting.get(key(new))}


def _altered(old: Item, new: Item) -> Iterator[Difference]:
    if old.text != new.text:
        return changed(old.topic, old.subject, old.text, new.text)
    if old.subject:
        return changed(old.topic, old.subject, old.text, f"{old.text}, with other content")
    return changed(old.topic, "", old.meaning, new.meaning)


def _reordered(kept: Twins, olds: Sequence[Item]) -> Iterator[Difference]:
    """One move makes many pairs change places, so an item is named only once."""
    places = {item: at for at, item in enumerate(olds)}
    news = {old: new for new, old in kept.items()}
    passed: list[int] = []  # the old places of the items so far, in their order
    named: set[Item] = set()
    for new, old in kept.items():
        for place in passed[bisect(passed, places[old]) :]:
            other = news[olds[place]]
            if other in named or order.commute(_touched(new, old), _touched(other, kept[other])):
                continue
            first, second = other.subject or other.text, new.subject or new.text
            before, after = f"{second}, then {first}", f"{first}, then {second}"
            yield from changed(other.topic, "order", before, after)
            named |= {new, other}
            break
        insort(passed, places[old])


def _touched(new: Item, old: Item) -> order.Touched:
    """A patch may be at hand on just one side."""
    return old.touched if new.touched is None else new.touched


def _environments(old: Commands, new: Commands, kept: Twins) -> Iterator[Difference]:
    """First that of the compile. A command that sees another change is named with it."""
    said = set()
    for name in {**old.env, **new.env}:
        yield from changed("environment", name, old.env.get(name), new.env.get(name))
        said.add((name, old.env.get(name), new.env.get(name)))
    for after, before in kept.items():
        if before.env == after.env:
            continue
        for name in {**before.env, **after.env}:
            values = before.env.get(name), after.env.get(name)
            if (name, *values) not in said:
                said.add((name, *values))
                yield from changed("environment", name, *values)
    # A command that is new may see a value that no other does.
    seen = {(name, value) for name, _, value in said}
    for item in old.items:
        seen.update(item.env.items())
    for item in new.items:
        for name, value in item.env.items():
            if (name, value) not in seen:
                seen.add((name, value))
                yield from changed("environment", name, None, value)
