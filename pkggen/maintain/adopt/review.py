"""Comparing a clone with what pkggen makes of it, for what the maintainer should look at."""

from collections.abc import Iterator

from pkggen.maintain.adopt.clone import Clone
from pkggen.maintain.adopt.relations import compare_relations
from pkggen.maintain.shell.words import UNKNOWN
from pkggen.maintain.srcinfo import SrcInfo
from pkggen.plan.output import Plan

_NO_KEY = ("install", "changelog", "backup", "groups", "validpgpkeys")


def differences(clone: Clone, ours: SrcInfo, plan: Plan) -> Iterator[str]:
    for key in ("pkgver", "pkgdesc", "url", "license", "arch"):
        old, new = (" ".join(info.all(key)) for info in (clone.info, ours))
        if old.rstrip("/") != new.rstrip("/"):
            yield f'{key} is "{new}", and was "{old}"'
    if added := [name for name in ours.packages if name not in clone.info.packages]:
        yield f"the recipe adds packages: {', '.join(added)}"
    yield from compare_relations(clone.info, ours, plan.machine)
    for name, values in _env(plan).items():
        old_values = [v for key, v in clone.trace.exports if key == name and UNKNOWN not in v]
        if old_values and set(old_values) != set(values):
            yield f"{name} is {_either(values)}, and was {_either(old_values)}"
    pins = {source.name: source.pin for source in plan.sources if source.path}
    for source in (source for source in clone.sources if source.name in pins):
        if source.pin.sha512 not in (None, pins[source.name].sha512):
            yield f"{source.name} does not match the clone's sum; the file is taken as it is"


def losses(clone: Clone, ours: SrcInfo, plan: Plan) -> Iterator[str]:
    if gone := [name for name in clone.info.packages if name not in ours.packages]:
        yield f"packages that the recipe does not have: {', '.join(gone)}"
    for key in _NO_KEY:
        values = (
            value for name in ("", *clone.info.packages) for value in clone.info.all(key, name)
        )
        if found := dict.fromkeys(values):
            yield f"{key}, which no recipe key holds: {', '.join(found)}"
    known = {"PATH", *_env(plan)}
    if unset := dict.fromkeys(name for name, _ in clone.trace.exports if name not in known):
        yield f"exports, which a layer's `env` can bring back: {', '.join(unset)}"


def _env(plan: Plan) -> dict[str, list[str]]:
    env: dict[str, list[str]] = {}
    for run in plan.runs:
        for name, value in run.env.items():
            env.setdefault(name, []).append(value)
    return env


def _either(values: list[str]) -> str:
    return " or ".join(f'"{value}"' for value in dict.fromkeys(values))
