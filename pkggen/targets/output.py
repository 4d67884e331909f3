"""An output's files, and what its user should hear about them."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from pkggen.bash.writing import quote
from pkggen.errors import PkggenError
from pkggen.files import File
from pkggen.links import follow
from pkggen.plan.output import Plan
from pkggen.plan.source import Checkout, GitSource, GitTag, SignatureFile
from pkggen.targets.target import Previous, target_of
from pkggen.targets.traits import traits_of


def render(plan: Plan, previous: Previous = lambda _name: None) -> dict[str, File]:
    """The output's files by relative path: the same bytes on any machine."""
    target, plan = target_of(plan), plan.on(plan.per_machine[0].machine)
    for source in plan.sources:
        if isinstance(source, Checkout) and not traits_of(plan.target).takes_checkouts:
            raise PkggenError(
                f"{source.origin}: the {plan.target} target cannot use a checkout",
                "give a url, or git with a tag or commit",
            )
        if isinstance(source, GitSource | Checkout) or target.can_pin(source):
            continue
        if source.url and isinstance(source, SignatureFile):
            continue
        if source.url:
            raise PkggenError(
                f"{plan.output}: the lock has no {target.checksum} for {source.url}",
                _how_to_pin(plan),
            )
        raise PkggenError(
            f'{source.origin}: there is no file "{source.name}"',
            "put it beside that file, or take it out of the layer",
        )
    return dict(target.render(plan, previous))


def build_checksum(plan: Plan) -> str:
    """Of all that goes into a build. A PKGBUILD holds its sources' sums, but not its scripts."""
    files = render(plan)
    if not traits_of(plan.target).goes_to_aur:
        return hashlib.sha256(repr((files, [s.pin for s in plan.sources])).encode()).hexdigest()
    attached = [file for p in plan.packages for file in (p.scriptlet, p.changelog) if file]
    contents = [files[target_of(plan).main_file(plan)].content, *(f.content for f in attached)]
    return hashlib.sha256(repr(contents).encode()).hexdigest()


def render_warnings(plan: Plan) -> Iterator[str]:
    yield from plan.warnings
    for each in plan.per_machine:
        yield from (warning for part in each.components for warning in part.warnings)
    yield from target_of(plan).warnings(plan)
    for source in plan.sources:
        if isinstance(source, GitTag) and not target_of(plan).can_pin(source):
            yield f"the tag {source.tag} of {source.url} is not pinned; {_how_to_pin(plan)}"
    if absent := [source.name for source in plan.sources if source.is_missing]:
        yield f"{plan.output} cannot be built until you supply {', '.join(absent)}"
    variants = (variant for each in plan.per_machine for variant in each.variants)
    if missing := dict.fromkeys(fix.name for v in variants for fix in v.missing_fixes):
        yield (
            f"{plan.output} {plan.version} lacks fixes that other packagers needed: "
            f"{', '.join(missing)}\n"
            f"  `pkggen explain {plan.output} known_fixes --at {plan.version}` describes each"
        )


def _how_to_pin(plan: Plan) -> str:
    """With the command line's settings, since they may choose the source."""
    given = (f"{key}={c.text}" for key, c in plan.settings.items() if c.origin == "--set")
    options = "".join(f" --set {quote(text)}" for text in given)
    return f"run `pkggen bump {plan.version} {plan.output}{options}`"


def reader(folder: Path) -> Previous:
    return lambda name: follow(folder / name).read_bytes() if (folder / name).is_file() else None


def is_current(path: Path, file: File) -> bool:
    if file.is_link:
        return path.is_symlink() and os.fsencode(path.readlink()) == file.content
    if not path.is_file() or path.read_bytes() != file.content:
        return False
    return not file.executable or os.access(path, os.X_OK)
