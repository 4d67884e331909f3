"""An output's files: rendering them, and comparing them with a folder."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.files import File, write_together
from pkggen.plan.output import Plan
from pkggen.plan.source import Checkout, GitTag
from pkggen.shell.bash import quote
from pkggen.targets.stamp import is_untouched, stamped
from pkggen.targets.target import Previous, Target, target_of
from pkggen.tomlfile import MAX_BYTES


@dataclass(frozen=True)
class Change:
    path: Path
    old: bytes | None
    new: File
    backup: Path | None  # where `old` goes, if it is not pkggen's own
    # With the main file: what its old stamp vouches for, and is no longer rendered.
    stale: tuple[Path, ...] = ()


def render(plan: Plan, previous: Previous = lambda _name: None) -> dict[str, File]:
    """The output's files by relative path: the same bytes on any machine."""
    target = target_of(plan)
    for source in plan.sources:
        if isinstance(source, Checkout) and plan.target not in ("arch", "script"):
            raise PkggenError(
                f"{source.origin}: the {plan.target} target cannot use a checkout",
                "give a url or git tag",
            )
        if isinstance(source, GitTag | Checkout) or target.can_pin(source):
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
    return stamped(target.render(plan, previous), target.main_file(plan), target)


def render_warnings(plan: Plan) -> Iterator[str]:
    for part in (plan, *plan.components):
        yield from part.warnings
    yield from target_of(plan).warnings(plan)
    for source in plan.sources:
        if isinstance(source, GitTag) and not target_of(plan).can_pin(source):
            yield f"the tag {source.tag} of {source.url} is not pinned; {_how_to_pin(plan)}"
    if absent := [source.name for source in plan.sources if source.is_missing]:
        yield f"{plan.output} cannot be built until you supply {', '.join(absent)}"
    if missing := dict.fromkeys(fix.name for v in plan.variants for fix in v.missing_fixes):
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
    return lambda name: (folder / name).read_bytes() if (folder / name).is_file() else None


def changes(plan: Plan, folder: Path) -> list[Change]:
    """What `render` would change in the folder."""
    target, read = target_of(plan), reader(folder)
    main_file = read(target.main_file(plan)) or b""
    found = []
    files = render(plan, read)
    for name, file in files.items():
        path, old = folder / name, read(name)
        if old == file.content and (not file.executable or os.access(path, os.X_OK)):
            continue
        # Nothing is lost where only the part that `render` carries over, or the mode, differs.
        safe = (
            old is None
            or old == file.content
            or not target.generated_part(name, old)
            or is_untouched(name, old, main_file, target)
        )
        is_main = name == target.main_file(plan)
        stale = tuple(_stale(folder, files, main_file, target)) if is_main else ()
        found.append(Change(path, old, file, None if safe else _backup(path, old), stale))
    # The main file goes last: until then its old stamp still vouches for the old files.
    return sorted(found, key=lambda change: change.path == folder / target.main_file(plan))


def write(changed: Sequence[Change], first: Mapping[Path, File]) -> None:
    """Copies come before what replaces them, so that a kill cannot lose a user's work."""
    copies = {change.backup: File(change.old or b"") for change in changed if change.backup}
    write_together({**first, **copies, **{change.path: change.new for change in changed}})
    for path in (path for change in changed for path in change.stale):
        path.unlink(missing_ok=True)


def _stale(
    folder: Path, files: Mapping[str, File], main_file: bytes, target: Target
) -> Iterator[Path]:
    """Only in subfolders such as debian/: at the top lie a maintainer's own patches."""
    for top in {name.partition("/")[0] for name in files if "/" in name}:
        for path in sorted((folder / top).rglob("*")):
            name = str(path.relative_to(folder))
            small = name not in files and path.is_file() and path.stat().st_size < MAX_BYTES
            if small and is_untouched(name, path.read_bytes(), main_file, target):
                yield path


def _backup(path: Path, content: bytes | None) -> Path:
    """NAME.orig, then NAME.orig.2: the first that is free or already holds this content."""
    copies = (Path(f"{path}.orig" + f".{number}" * (number > 1)) for number in count(1))
    return next(
        copy
        for copy in copies
        if not os.path.lexists(copy) or (copy.is_file() and copy.read_bytes() == content)
    )
