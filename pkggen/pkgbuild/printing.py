"""The .SRCINFO that `makepkg --printsrcinfo` would print, worked out without running anything."""

import re
from collections.abc import Sequence

from pkggen.bash.values import is_literal
from pkggen.pkgbuild.fields import SUMS
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.handwritten import Handwritten, not_known
from pkggen.pkgbuild.overrides import assigning, function_of, value_after

# Each in makepkg's order.
_SUMS = tuple(f"{kind}sums" for kind in SUMS)
_RELATIONS = ("depends", "optdepends", "provides", "conflicts", "replaces")
_TEXTS = ("pkgdesc", "pkgver", "pkgrel", "epoch", "url", "install", "changelog")
_OF_THE_BASE = (
    *(*_TEXTS, "arch", "groups", "license", "checkdepends", "makedepends", *_RELATIONS),
    *("noextract", "options", "backup", "source", "validpgpkeys", *_SUMS),
)
_OF_A_PACKAGE = (
    *("pkgdesc", "url", "install", "changelog", "arch", "groups", "license", "checkdepends"),
    *(*_RELATIONS, "options", "backup"),
)
_OF_A_MACHINE = (
    *("source", "provides", "conflicts", "depends", "replaces", "optdepends", "makedepends"),
    *("checkdepends", *_SUMS),
)


def srcinfo_of(handwritten: Handwritten) -> bytes:
    handwritten.require_known()
    pkgbuild, base = handwritten.pkgbuild, handwritten.info.base
    lines = [f"pkgbase = {handwritten.info.one('pkgbase')}"]
    for key in (*_OF_THE_BASE, *_for_machines(base.get("arch", ()))):
        values = base.get(key, ())
        if key in _TEXTS:
            values = [value for value in values[:1] if value]
        lines += _lines(key, values)
    for name in base["pkgname"]:
        lines += ["", f"pkgname = {name}"]
        arch = _overridden(pkgbuild, name, "arch") or base.get("arch", ())
        for key in (*_OF_A_PACKAGE, *_for_machines(arch)):
            lines += _lines(key, _overridden(pkgbuild, name, key))
    return "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")


def _for_machines(arch: Sequence[str]) -> list[str]:
    return [f"{key}_{machine}" for machine in arch if machine != "any" for key in _OF_A_MACHINE]


def _lines(key: str, values: Sequence[str]) -> list[str]:
    spaced = [re.sub(r"\s+", " ", value, flags=re.ASCII).strip(" ") for value in values]
    return [f"\t{key} = {value}" for value in spaced]


def _overridden(pkgbuild: Pkgbuild, package: str, key: str) -> Sequence[str]:
    """The package's own value, if it has one. An empty list is printed as one empty value."""
    statements = assigning(function_of(pkgbuild, package), key, as_array=key not in _TEXTS)
    if not statements:
        return ()
    shell = pkgbuild.top.copy()
    shell.set("pkgname", [package])
    value = value_after(statements, key, shell, tuple(pkgbuild.written.base.get(key, ())))
    if not is_literal(*value):
        raise not_known(str(pkgbuild.script.origin(statements[0].line)), f"{key} of {package}")
    return value or [""]
