"""Where a .SRCINFO does not say what its PKGBUILD does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pkggen.bash import syntax
from pkggen.bash.values import is_literal
from pkggen.pkgbuild.script import Script
from pkggen.pkgbuild.srcinfo import SrcInfo

_VERSION = ("pkgver", "pkgrel", "epoch")


@dataclass(frozen=True)
class Stale:
    key: str
    package: str  # empty for the base
    written: Sequence[str]
    stated: Sequence[str]

    def __str__(self) -> str:
        where = f" of {self.package}" if self.package else ""
        sides = ((self.written, self.stated), (self.stated, self.written))
        new, old = (" ".join(_short(v) for v in one if v not in other) for one, other in sides)
        if not (new or old):
            return f"{self.key}{where} is in another order in .SRCINFO"
        if new and old:
            return f"{self.key}{where} has {new}, and .SRCINFO has {old}"
        if new:
            return f"{self.key}{where} has {new}, and .SRCINFO does not"
        return f"{self.key}{where} does not have {old}, and .SRCINFO does"


def stale(script: Script, srcinfo: SrcInfo) -> Iterator[Stale]:
    """What the text computes is not compared."""
    stated = {**srcinfo.base, "pkgname": list(srcinfo.packages)}
    written, machines = script.written.base, script.written.all("arch")
    for key in {**written, **stated} if script.is_complete else _VERSION:
        machine = key.partition("_")[2]
        if (script.is_complete or key in written) and (not machine or machine in machines):
            yield from _compare(key, "", written.get(key, ()), stated.get(key, ()))
    for name, own in script.written.packages.items() if script.is_complete else ():
        for key in {**own, **srcinfo.packages[name]} if name in srcinfo.packages else ():
            if _is_plainly_set(script, name, key):
                values = (info.all(key, name) for info in (script.written, srcinfo))
                if key not in written or not any(
                    _compare(key, "", written[key], stated.get(key, ()))
                ):
                    yield from _compare(key, name, *values)


def _compare(
    key: str, package: str, written: Sequence[str], stated: Sequence[str]
) -> Iterator[Stale]:
    new, old = ([" ".join(v.split()) for v in values if v.strip()] for values in (written, stated))
    if key == "epoch":
        new, old = ([value for value in values if value != "0"] for values in (new, old))
    # makepkg on another machine, or an older one, may put other lists in another order.
    is_ordered = key.startswith("source") or "sums" in key
    if is_literal(*new) and (new != old if is_ordered else {*new} != {*old}):
        yield Stale(key, package, new, old)


def _is_plainly_set(script: Script, package: str, key: str) -> bool:
    """makepkg does not run a package's function for .SRCINFO, but picks out its assignments.

    The two agree only if those stand in the function itself, outside any branch, and read nothing
    that the function sets.
    """
    definition = script.functions.get(f"package_{package}") or script.functions["package"]
    setting = re.compile(rf"\b{re.escape(key)}\+?=")
    body = syntax.body_of(definition)
    plain = [
        each for each in body if isinstance(each.node, syntax.Simple) and setting.match(each.text)
    ]
    last = script.lines.get((f"package_{package}", key))
    if len(plain) != len(setting.findall(definition.text)) or last not in (
        None,
        *(s.line for s in plain),
    ):
        return False
    read = {name for each in plain for name in re.findall(r"\$\{?(\w+)", each.text)}
    own = {name for phase, name in script.lines if phase == f"package_{package}"} - {key}
    return read.isdisjoint({*own, "pkgname"})


def _short(value: str) -> str:
    return f"{value[:12]}..." if re.fullmatch("[0-9a-f]{32,}", value) else value
