"""Where a .SRCINFO does not say what its PKGBUILD does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pkggen.bash import syntax
from pkggen.bash.values import is_literal
from pkggen.pkgbuild.fields import is_field, is_of_the_sources
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.srcinfo import SrcInfo

_VERSION = ("pkgver", "pkgrel", "epoch")


@dataclass(frozen=True)
class Stale:
    key: str
    package: str  # empty for the base
    written: Sequence[str]
    stated: Sequence[str]

    def __str__(self) -> str:
        field = f"{self.key} of {self.package}" if self.package else self.key
        new, old = _only_in(self.written, self.stated), _only_in(self.stated, self.written)
        if new and old:
            return f"{field} has {new}, and .SRCINFO has {old}"
        if new:
            return f"{field} has {new}, and .SRCINFO does not"
        if old:
            return f"{field} does not have {old}, and .SRCINFO does"
        return f"{field} is in another order in .SRCINFO"


def stale(pkgbuild: Pkgbuild, srcinfo: SrcInfo) -> list[Stale]:
    """What the text computes is not compared."""
    found = list(_of_the_base(pkgbuild, srcinfo))
    if not pkgbuild.is_complete:
        return found
    # A package's field follows from the base's, which is then said once.
    said = {each.key for each in found if each.key in pkgbuild.written.base}
    for name, own in pkgbuild.written.packages.items():
        if name not in srcinfo.packages:
            continue
        for key in {**own, **srcinfo.packages[name]}:
            if key not in said and _counts(key, pkgbuild, name) and _is_plain(pkgbuild, name, key):
                found += _compare(
                    key, name, pkgbuild.written.all(key, name), srcinfo.all(key, name)
                )
    return found


def _of_the_base(pkgbuild: Pkgbuild, srcinfo: SrcInfo) -> Iterator[Stale]:
    written = pkgbuild.written.base
    stated = {**srcinfo.base, "pkgname": list(srcinfo.packages)}
    if pkgbuild.is_complete:
        keys = list({**written, **stated})
    else:
        keys = [key for key in _VERSION if key in written]
    for key in keys:
        if _counts(key, pkgbuild, ""):
            yield from _compare(key, "", written.get(key, ()), stated.get(key, ()))


def _counts(key: str, pkgbuild: Pkgbuild, package: str) -> bool:
    """makepkg leaves out the fields of a machine that `arch` lacks."""
    machine = key.partition("_")[2]
    return is_field(key) and (not machine or machine in pkgbuild.written.all("arch", package))


def _compare(
    key: str, package: str, written: Sequence[str], stated: Sequence[str]
) -> Iterator[Stale]:
    new, old = _as_printed(key, written), _as_printed(key, stated)
    if not is_literal(*new):
        return
    # makepkg on another machine, or an older one, may put other lists in another order.
    is_same = new == old if is_of_the_sources(key) else set(new) == set(old)
    if not is_same:
        yield Stale(key, package, new, old)


def _as_printed(key: str, values: Sequence[str]) -> list[str]:
    printed = [" ".join(value.split()) for value in values if value.strip()]
    return [] if key == "epoch" and printed == ["0"] else printed


def _is_plain(pkgbuild: Pkgbuild, package: str, key: str) -> bool:
    """makepkg does not run a package's function for .SRCINFO, but picks out its assignments.

    The two agree only if those stand in the function itself, outside any branch, and read nothing
    that the function sets.
    """
    phase = f"package_{package}"
    function = pkgbuild.functions.get(phase) or pkgbuild.functions["package"]
    setting = re.compile(rf"\b{re.escape(key)}\+?=")
    plain = []
    for statement in syntax.body_of(function):
        if isinstance(statement.node, syntax.Simple) and setting.match(statement.text):
            plain.append(statement)
    if len(plain) != len(setting.findall(function.text)):
        return False
    last = pkgbuild.lines.get((phase, key))
    if last and last not in [statement.line for statement in plain]:
        return False
    read = {name for statement in plain for name in re.findall(r"\$\{?(\w+)", statement.text)}
    return not any(name == "pkgname" or (phase, name) in pkgbuild.lines for name in read - {key})


def _only_in(values: Sequence[str], others: Sequence[str]) -> str:
    return " ".join(_short(value) for value in values if value not in others)


def _short(value: str) -> str:
    return f"{value[:12]}..." if re.fullmatch("[0-9a-f]{32,}", value) else value
