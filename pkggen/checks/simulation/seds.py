"""Trying a `sed -i`, or a recipe's edit, on what its files hold by then."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pkggen.bash.values import is_known
from pkggen.checks.advice import quoted
from pkggen.checks.finding import Finding
from pkggen.checks.simulation.attempt import Attempt, NotTried, in_tree
from pkggen.checks.simulation.edits import BadPattern, edited, how_to_fix, run_sed
from pkggen.checks.simulation.nodes import Folder, Link, read, size_of
from pkggen.checks.simulation.srcdir import MAX_CHANGED
from pkggen.checks.tree import MAX_FILE
from pkggen.plan.actions import Edit
from pkggen.sources.network import MIB
from pkggen.trace.actions import action_of
from pkggen.trace.arguments import Sed


@dataclass(frozen=True)
class Matched:
    """Takes back a finding: a script need match in only one turn of a loop, or in one tree."""

    origin: str
    fix: str


def check_sed(attempt: Attempt, sed: Sed) -> Iterator[Finding | Matched]:
    for name in sed.files:
        yield from _absent(attempt, name, "remove the call")
    if not is_known(*sed.scripts):
        raise NotTried("its script is computed")
    before = _contents(attempt, sed.files)
    if not before:
        return
    try:
        after = {path: _run(attempt, sed, content, sed.scripts) for path, content in before.items()}
        idle = _idle(attempt, sed, before, after)
    except BadPattern as error:
        if "sandbox" in str(error):
            raise NotTried("it reads or writes other files, or runs a program") from None
        yield attempt.finding("edit", "sed", f"the script is refused by {error}", "correct it")
        return
    for path, content in after.items():
        if idle:
            attempt.require_known(path)
        if sed.backup:
            attempt.srcdir.put(path + sed.backup, before[path])
        attempt.srcdir.put(path, content)
    files = " or ".join(map(in_tree, before))
    message = "\n".join([f"sed matches nothing in {files}", *attempt.without])
    for script in sed.scripts:
        finding = attempt.finding("edit", files, message, f"correct {script}, or remove it")
        if script not in idle:
            yield Matched(finding.origin, finding.fix)
        elif len(idle) < len(sed.scripts):
            yield replace(finding, severity="warning")
        else:
            yield finding


def check_edit(attempt: Attempt, edit: Edit) -> Iterator[Finding]:
    drop = attempt.advice.drop(edit.origin, "edits", edit.find)
    yield from _absent(attempt, edit.file, drop)
    for path, content in _contents(attempt, [edit.file]).items():
        try:
            after = edited(content, edit)
        except BadPattern as error:
            if not action_of(attempt.call):
                raise NotTried(f"its pattern is refused by {error}") from None
            message = f"{quoted(edit.find)} is refused by {error}"
            yield attempt.finding("edit", edit.file, message, f"correct it, or {drop}")
            return
        if after is not None:
            attempt.srcdir.put(path, after)
            return
        attempt.require_known(path)
        verb = "has no match for" if edit.is_pattern else "does not contain"
        message = "\n".join([f"{edit.file} {verb} {quoted(edit.find)}", *attempt.without])
        yield attempt.finding("edit", edit.file, message, how_to_fix(content, edit, drop))


def _absent(attempt: Attempt, name: str, drop: str) -> Iterator[Finding]:
    path = attempt.path(name)
    if attempt.srcdir.get(path) is not None:
        return
    top, _, file = path.partition("/")
    tree = attempt.srcdir.get(top)
    if not (file and isinstance(tree, Folder)):
        yield from attempt.missing(attempt.call.path(name))
        attempt.require_known(path)
        return
    attempt.require_known(path)
    lines = [f"the tree has no {file} to edit{tree.tree.moved(file)}", *attempt.without]
    yield attempt.finding("edit", file, "\n".join(lines), f"correct the path, or {drop}")


def _contents(attempt: Attempt, names: Sequence[str]) -> dict[str, bytes]:
    """Of those that are there."""
    contents, size = {}, 0
    for path in map(attempt.path, names):
        node, unknown = attempt.srcdir.get(path), attempt.srcdir.unknown_at(path)
        if unknown and not unknown.is_likely_unchanged:
            raise NotTried(unknown.why)
        if node is None:
            continue
        if isinstance(node, Folder | Link):
            raise NotTried(f"{in_tree(path)} is a folder")
        if size_of(node) > MAX_FILE:
            raise NotTried(
                f"{in_tree(path)} is over the limit of {MAX_FILE // MIB} MiB for one file"
            )
        size += size_of(node)
        if size > MAX_CHANGED:
            raise NotTried(f"its files are over the limit of {MAX_CHANGED // MIB} MiB")
        contents[path] = read(node)
    return contents


def _run(attempt: Attempt, sed: Sed, content: bytes, scripts: Sequence[str], *more: str) -> bytes:
    """With --sandbox, sed refuses any script that would run a program or touch a file."""
    attempt.srcdir.require_room()
    if any("\0" in script for script in scripts):
        raise NotTried("its script has a NUL")
    options = [option for option in sed.options if option != "--follow-symlinks"]
    words = [word for script in scripts for word in ("-e", script)]
    return run_sed(content, "--sandbox", *options, *more, *words, locale="C.UTF-8")


def _idle(
    attempt: Attempt, sed: Sed, before: dict[str, bytes], after: dict[str, bytes]
) -> list[str]:
    """The scripts that match in none of the files."""

    def matches(earlier: Sequence[str], scripts: Sequence[str]) -> bool:
        for content in before.values():
            seen = _run(attempt, sed, content, earlier) if earlier else content
            if _run(attempt, sed, seen, scripts) != seen:
                return True
            # A substitution may match and still change nothing. T skips the = unless one has.
            if _run(attempt, sed, seen, [*scripts, "T", "="], "-n"):
                return True
        return False

    scripts = sed.scripts
    # Only substitutions and deletions stand alone; any other script may go on in the next -e.
    stand_alone = all(script.startswith("s") or script.endswith("/d") for script in scripts[:-1])
    if len(scripts) == 1 or not stand_alone:
        return [] if after != before or matches((), scripts) else list(scripts)
    return [script for at, script in enumerate(scripts) if not matches(scripts[:at], [script])]
