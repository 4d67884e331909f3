"""Changing a PKGBUILD's version and release number, where they are really set."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product

from pkggen.bash.assignments import Assignment, assignments, setting, spliced
from pkggen.pkgbuild.edits import CannotEdit
from pkggen.pkgbuild.handwritten import Handwritten, not_known

_PART = re.compile(r"\d+|[A-Za-z]+")
_MAX_TRIES = 256


def with_version(old: Handwritten, version: str) -> Handwritten:
    """`version` is the new pkgver, or upstream's spelling where a variable holds that."""
    if "pkgver" in old.pkgbuild.functions and version != old.info.one("pkgver"):
        where = old.pkgbuild.script.origin(old.pkgbuild.functions["pkgver"].line)
        raise not_known(str(where), "the version that pkgver() gives")
    new = _with_value(old, "pkgver", version)
    if new.info.one("pkgver") == old.info.one("pkgver"):
        return old
    if not re.fullmatch(r"[\w.+~@]+", new.info.one("pkgver"), re.ASCII):
        raise CannotEdit(
            f"{old.where('pkgver')}: makepkg refuses the pkgver {new.info.one('pkgver')}",
            "write it with letters, digits and . _ + alone",
        )
    return _with_value(_with_twin(old, _with_series(old, new)), "pkgrel", "1")


def with_next_release(old: Handwritten) -> Handwritten:
    """As Arch's own tools do it, 1.1 becomes 2."""
    whole = old.info.one("pkgrel").partition(".")[0]
    if not (whole.isascii() and whole.isdecimal()):
        raise CannotEdit(f"{old.where('pkgrel')}: pkgrel is no number", "correct it")
    return _with_value(old, "pkgrel", str(int(whole) + 1))


def _with_value(old: Handwritten, key: str, wanted: str) -> Handwritten:
    now = old.info.one(key)
    if now == wanted:
        return old
    places = _places(old, key)
    found = {}
    choices = [_values_for(each.literal or "", now, wanted, len(places)) for each in places]
    for values in islice(product(*choices), _MAX_TRIES):
        new = old.with_text(spliced(old.text, *map(setting, places, values)))
        is_upstreams = values == (wanted,) and new.info.one(key) != now
        if new.info.one(key) == wanted or is_upstreams:
            found[values] = new
    exact = [values for values, new in found.items() if new.info.one(key) == wanted]
    likeliest = _with_fewest_changes(exact, places) or list(found)
    if len(likeliest) != 1:
        names = " and ".join(dict.fromkeys(each.name for each in places)) or "its line"
        raise CannotEdit(
            f"{old.where(key)}: cannot tell what to edit for {key} to be {wanted}, "
            "so nothing was changed",
            f"set {names} yourself, and run this again for the sums and .SRCINFO",
        )
    return found[likeliest[0]]


def _with_fewest_changes(
    choices: Sequence[tuple[str, ...]], places: Sequence[Assignment]
) -> list[tuple[str, ...]]:
    """From 11 and 32, the version 11.32.1 is had as 11 and 32.1, and not as 11.32 and 1."""
    counts = {}
    for values in choices:
        counts[values] = sum(new != old.literal for new, old in zip(values, places, strict=True))
    return [values for values in choices if counts[values] == min(counts.values())]


def _places(old: Handwritten, key: str) -> list[Assignment]:
    """The literal assignments that the variable's value comes from."""
    last = _last_assignments(old)
    places, seen, waiting = [], set(), [key]
    while waiting:
        name = waiting.pop()
        if name in seen or name not in last:
            continue
        seen.add(name)
        if last[name].literal is None:
            waiting += re.findall(r"\$\{?(\w+)", last[name].value)
        else:
            places.append(last[name])
    return sorted(places, key=lambda each: each.word.start)


def _last_assignments(old: Handwritten) -> dict[str, Assignment]:
    """By name: the one that gives a variable its value, outside the functions."""
    lines = old.pkgbuild.lines
    return {a.name: a for a in assignments(old.text) if lines.get(("", a.name)) == a.word.line}


def _values_for(value: str, now: str, wanted: str, count: int) -> list[str]:
    """What a variable may become, when the version that it is a part of moves."""
    if now in value:
        return [value.replace(now, wanted)]
    values = list(_aligned(value, now, wanted))
    if count > 1:
        values += _in_a_longer(value, now, wanted)
    return list(dict.fromkeys(values)) or [wanted if count == 1 else value]


def _starts(value: str, version: str) -> list[int]:
    """Each place among the version's parts at which the value's stand."""
    own, parts = _PART.findall(value), _PART.findall(version)
    return [at for at in range(len(parts)) if own and parts[at : at + len(own)] == own]


def _aligned(value: str, now: str, wanted: str) -> Iterator[str]:
    """The value with the new version's parts in place of the old one's, and its own separators."""
    new, separators = _PART.findall(wanted), _PART.split(value)
    if len(new) == len(_PART.findall(now)):
        for start in _starts(value, now):
            parts = [*new[start : start + len(separators) - 1], ""]
            yield "".join(a + b for a, b in zip(separators, parts, strict=True))


def _in_a_longer(value: str, now: str, wanted: str) -> Iterator[str]:
    """The further parts may come after the value's, belong to it, or come before them."""
    new, size = list(_PART.finditer(wanted)), len(_PART.findall(value))
    more = len(new) - len(_PART.findall(now))
    for start in _starts(value, now) if more > 0 else ():
        for first, count in ((start, size), (start, size + more), (start + more, size)):
            yield wanted[new[first].start() : new[first + count - 1].end()]


def _with_series(old: Handwritten, new: Handwritten) -> Handwritten:
    """A variable like 9.7 moves with 9.7.3, if it stands only in addresses that have that too."""
    before, after = old.info.one("pkgver"), new.info.one("pkgver")
    for name in _last_assignments(new):
        series = _last_assignments(new)[name]
        count = len((series.literal or "").split("."))
        if count < 2 or not f"{before}.".startswith(f"{series.literal}."):
            continue
        other = new.with_text(
            spliced(new.text, setting(series, ".".join(after.split(".")[:count])))
        )
        rows = zip(_addresses(old), _addresses(new), _addresses(other), strict=False)
        following = [first != second for first, second, third in rows if second != third]
        if following and all(following):
            new = other
    return new


def _with_twin(old: Handwritten, new: Handwritten) -> Handwritten:
    """Some files state the version twice, and their addresses follow the second."""
    before, after = old.info.one("pkgver"), new.info.one("pkgver")
    moved = []
    for twin in _last_assignments(new).values():
        if _PART.findall(twin.literal or "") == _PART.findall(before):
            [value, *_] = _values_for(twin.literal or "", before, after, 1)
            other = new.with_text(spliced(new.text, setting(twin, value)))
            if _addresses(other) != _addresses(new):
                moved.append((twin, other))
    if not moved:
        return new
    twin, other = moved[0]
    if len(moved) == 1 and _addresses(new) == _addresses(old):
        return other
    raise CannotEdit(
        f"{old.where(twin.name)}: cannot tell whether {twin.name} moves with the version, "
        "so nothing was changed",
        "set pkgver and pkgrel yourself, and run this again for the sums and .SRCINFO",
    )


def _addresses(handwritten: Handwritten) -> list[str | None]:
    return [entry.listed.url for entry in handwritten.entries]
