"""Trying a `sed -i`, or a generated PKGBUILD's edit, on what its files hold by then."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pkggen.bash.values import is_known
from pkggen.checks.edits import BadPattern, edited, run_sed
from pkggen.checks.finding import Finding
from pkggen.checks.pkgbuild.scene import Scene, Untried
from pkggen.checks.pkgbuild.srcdir import MAX_CHANGED
from pkggen.pkgbuild.usage import Sed
from pkggen.plan.actions import Edit
from pkggen.sources.network import MIB


@dataclass(frozen=True)
class Matched:
    """Takes back a finding: a script need match in only one turn of a loop, or in one tree."""

    origin: str
    fix: str


def check_sed(scene: Scene, sed: Sed) -> Iterator[Finding | Matched]:
    yield from (found for name in sed.files for found in _absent(scene, name))
    if not is_known(*sed.scripts):
        raise Untried("its script is computed")
    before = _contents(scene, sed.files)
    try:
        for path, content in before.items():
            scene.srcdir.changes[path] = _run(scene, sed, content, sed.scripts)
        idle = _idle(scene, sed, list(before.values())) if before else []
    except BadPattern as error:
        if "sandbox" in str(error):
            raise Untried("it reads or writes other files, or runs a program") from None
        yield scene.finding("edit", "sed", f"the script is refused by {error}", "correct it")
        return
    files = " or ".join(map(_in_tree, before))
    for script in sed.scripts if before else ():
        fix = f"correct {script}, or remove it"
        found = scene.finding("edit", files, f"sed matches nothing in {files}", fix)
        if script not in idle:
            yield Matched(found.origin, found.fix)
        else:
            yield found if len(idle) == len(sed.scripts) else replace(found, severity="warning")


def check_edit(scene: Scene, edit: Edit) -> Iterator[Finding]:
    yield from _absent(scene, edit.file)
    for path, content in _contents(scene, [edit.file]).items():
        try:
            after = edited(content, edit)
        except BadPattern as error:
            raise Untried(f"its pattern is refused by {error}") from None
        if after is None:
            message = f"{edit.file} has no match for {edit.find}"
            yield scene.finding("edit", edit.file, message, "correct it, or remove it")
        else:
            scene.srcdir.changes[path] = after


def _absent(scene: Scene, name: str) -> Iterator[Finding]:
    yield from scene.missing(scene.call.path(name))
    path, tree = scene.sure(scene.call.path(name)), scene.srcdir.tree
    if not tree.has(path):
        message = f"there is no {path} to edit{tree.moved(path)}"
        yield scene.finding("edit", _in_tree(path), message, "correct the path, or remove the call")


def _contents(scene: Scene, names: Sequence[str]) -> dict[str, bytes]:
    contents, size = {}, 0
    for path in (scene.sure(scene.call.path(name)) for name in names):
        if (content := scene.srcdir.tree.read(path)) is not None:
            contents[path] = content
            size += len(content)
        if size > MAX_CHANGED:
            raise Untried(f"its files are over the limit of {MAX_CHANGED // MIB} MiB")
    return contents


def _run(scene: Scene, sed: Sed, content: bytes, scripts: Sequence[str], *more: str) -> bytes:
    """With --sandbox, sed refuses any script that would run a program or touch a file."""
    scene.srcdir.require_room()
    words = (word for script in scripts for word in ("-e", script))
    return run_sed(content, "--sandbox", *sed.options, *more, *words, locale="C.UTF-8")


def _idle(scene: Scene, sed: Sed, contents: Sequence[bytes]) -> list[str]:
    """The scripts that match in none of the files."""

    def matches(content: bytes, before: Sequence[str], scripts: Sequence[str]) -> bool:
        seen = _run(scene, sed, content, before) if before else content
        # A substitution may match and still change nothing. T skips the = unless one has matched.
        return _run(scene, sed, seen, scripts) != seen or bool(
            _run(scene, sed, seen, [*scripts, "T", "="], "-n")
        )

    scripts = sed.scripts
    # Only substitutions and deletions stand alone; any other script may go on in the next -e.
    if not all(script[:1] == "s" or script.endswith("/d") for script in scripts[:-1]):
        return [] if any(matches(content, (), scripts) for content in contents) else list(scripts)
    return [
        script
        for at, script in enumerate(scripts)
        if not any(matches(content, scripts[:at], [script]) for content in contents)
    ]


def _in_tree(path: str) -> str:
    """Without the top folder, so that the copies of a tree give one finding."""
    return path.partition("/")[2] or path
