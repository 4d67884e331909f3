"""Where and how a PKGBUILD's commands put each patch to use."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from getopt import GetoptError, gnu_getopt
from typing import Any

from pkggen.maintain.adopt.clone import Clone, one_line
from pkggen.maintain.shell.trace import PKGDIR, SRCDIR, Call
from pkggen.maintain.shell.words import UNKNOWN
from pkggen.maintain.srcinfo import PATCH_ENDINGS
from pkggen.plan.output import Plan

# The options that a recipe's patch can express, or that do not change the result.
_SHORT = "p:d:i:F:r:NstfuElb"
_OF_GIT = "vq3"
_LONG = (
    *("strip=", "directory=", "input=", "fuzz=", "reject-file=", "forward", "batch", "force"),
    *("silent", "quiet", "verbose", "unified", "no-backup-if-mismatch", "remove-empty-files"),
    *("binary", "backup", "ignore-whitespace", "whitespace=", "index", "3way"),
)
_PREFIX = f"{PKGDIR}/usr"


@dataclass
class Use:
    name: str
    keys: dict[str, Any]  # strip, dir, stage, copy_to; later also run and split
    call: Call
    places: set[str] = field(default_factory=set)  # the trees or package functions that get it
    packages: list[str] = field(default_factory=list)  # those that it ends up in
    doubts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Uses:
    found: list[Use]  # in the order of the PKGBUILD
    unread: list[Call]  # commands that patch or prepare in a way that no key expresses


def find_uses(clone: Clone, plan: Plan, names: Collection[str]) -> Uses:
    """`names` are the sources that may be patches."""
    uses: dict[str, Use] = {}
    unread = []
    # A download that is copied and is no patch, such as a compiler, has no place in `patches`.
    downloads = (s.name for s in clone.sources if s.url and not s.name.endswith(PATCH_ENDINGS))
    copyable = set(names).difference(downloads)
    for call in clone.trace.calls:
        new = list(_applied(call, names) if _is_patching(call) else _copied(call, copyable))
        for use in new:
            first = uses.setdefault(use.name, use)
            first.places |= use.places
            if first.keys != use.keys:
                unread.append(call)
        if not (new or _copies_tree(call, uses.values()) or _is_routine(call)):
            unread.append(call)
    for use in uses.values():
        _narrow(use, plan, clone.trace.calls)
    return Uses(list(uses.values()), list({call.line: call for call in unread}.values()))


def _is_patching(call: Call) -> bool:
    program = posixpath.basename(call.argv[0])
    return program == "patch" or (program == "git" and bool({"apply", "am"} & {*call.argv}))


def _is_routine(call: Call) -> bool:
    """Building and packaging are the recipe's business; patching and editing are not."""
    if {"--dry-run", "--check"} & {*call.argv}:
        return True
    if _is_patching(call):
        return False
    chatter = call.argv[0] in ("echo", "printf", "msg", "msg2", "mkdir", "[", "[[", "test", "exit")
    return call.phase != "prepare" or (chatter and not call.stdout)


def _applied(call: Call, names: Collection[str]) -> Iterator[Use]:
    arguments, folder, by_git = list(call.argv[1:]), call.folder, call.argv[0].endswith("git")
    if by_git:
        folder = call.path(arguments[1]) if arguments[0] == "-C" else folder
        arguments = arguments[3 if arguments[0] == "-C" else 1 :]
    try:
        pairs, operands = gnu_getopt(arguments, _SHORT + _OF_GIT if by_git else _SHORT, list(_LONG))
    except GetoptError:
        return
    short = {"--strip": "-p", "--directory": "-d", "--input": "-i"}
    options = {short.get(option, option): value for option, value in pairs}
    strip = options.get("-p", "1" if by_git else "0")
    if (operands and not by_git) or not re.fullmatch("[0-9]{1,2}", strip):
        return
    folder = posixpath.normpath(posixpath.join(folder, options.get("-d", "")))
    if folder in (SRCDIR, PKGDIR):
        # The paths in it then start with the tree's own folder, or with usr.
        strip, folder = str(int(strip) + 1), _PREFIX if folder == PKGDIR else f"{SRCDIR}/*"
    for file in operands or [options.get("-i") or call.stdin or ""]:
        if use := _use(call, names, file, folder, "dir"):
            use.keys["strip"] = int(strip)
            if not by_git and "-p" not in options:
                use.doubts.append("it had no -p, so strip = 0 is a guess")
            yield use


def _copied(call: Call, names: Collection[str]) -> Iterator[Use]:
    operands = _operands(call, "cp", "install", "ln", "mv")
    for file in operands[:-1]:
        target, name = call.path(operands[-1]), posixpath.basename(file)
        # A folder and a file look alike here, but a file's name has an ending as a rule.
        to_file = "." in posixpath.basename(target) and _tree(posixpath.dirname(target))
        if operands[-1].endswith("/") or operands[2:] or (not to_file and "." in name):
            target = f"{target}/{name}"
        if use := _use(call, names, file, target, "copy_to"):
            yield use


def _use(call: Call, names: Collection[str], file: str, path: str, key: str) -> Use | None:
    name, tree = posixpath.basename(file), _tree(path)
    if tree:
        keys, place, inside = {}, tree, path.removeprefix(f"{SRCDIR}/{tree}")
    elif f"{path}/".startswith(f"{_PREFIX}/"):
        keys, place, inside = {"stage": "package"}, call.phase, path.removeprefix(_PREFIX)
    else:
        return None
    if name not in names or UNKNOWN in inside:
        return None
    doubts = [] if call.certain else ["its condition was not carried over"]
    return Use(name, keys | ({key: inside[1:]} if inside else {}), call, {place}, doubts=doubts)


def _operands(call: Call, *programs: str) -> list[str]:
    if call.argv[0] not in programs:
        return []
    words = zip(call.argv, call.argv[1:], strict=False)
    return [word for before, word in words if word[:1] != "-" and before not in ("-m", "-Dm")]


def _tree(path: str) -> str:
    """The folder of $srcdir that a path lies in."""
    return path.split("/")[2] if path.startswith(f"{SRCDIR}/") else ""


def _copies_tree(call: Call, uses: Collection[Use]) -> bool:
    """A copy of a tree has the patches that the tree had until then."""
    paths = [call.path(word) for word in _operands(call, "cp", "mv", "rsync")]
    if len(paths) != 2 or any(posixpath.dirname(path) != SRCDIR for path in paths):
        return False
    old, new = map(_tree, paths)
    for use in uses:
        use.places |= {new} if old in use.places else set()
    return True


def _narrow(use: Use, plan: Plan, calls: Sequence[Call]) -> None:
    """From the trees or functions that have a patch, to its packages and its run or split."""
    use.packages = [package.name for package in plan.packages]
    if use.keys.get("stage"):
        _narrow_installed(use, plan)
        return
    built = {_tree(call.folder) for call in calls if call.phase != "prepare"} - {""}
    if built <= use.places or "*" in use.places:
        return
    inside = [call for call in calls if _tree(call.folder) in use.places]
    phases = {call.phase for call in inside}
    variants = [v for v in plan.variants if any(f"package_{p.name}" in phases for p in v.packages)]
    if run := _only_run(plan, {word for call in inside for word in call.argv}):
        use.keys["run"] = run
    if 0 < len(variants) < len(plan.variants):
        use.packages = [package.name for variant in variants for package in variant.packages]
    elif not run:
        use.doubts.append(f"it went only to {', '.join(sorted(use.places))}, and now to every tree")


def _narrow_installed(use: Use, plan: Plan) -> None:
    having = [package for package in plan.packages if f"package_{package.name}" in use.places]
    if not having:
        return
    split = having[0].split
    use.keys |= {"split": split} if split else {}
    if any(package.split != split for package in having):
        use.doubts.append(f"only the {split} packages get it")
    variants = (variant for variant in plan.variants if any(p in having for p in variant.packages))
    use.packages = [package.name for variant in variants for package in variant.packages]


def _only_run(plan: Plan, words: set[str]) -> str | None:
    """The run whose Bazel targets are among the words, if no other's are."""
    runs = {
        run.name
        for run in plan.runs
        if run.name and run.bazel and any(target.text in words for target in run.bazel.targets)
    }
    return runs.pop() if len(runs) == 1 else None


def shown(call: Call) -> str:
    """A command, for a message."""
    files = (("<", call.stdin), (">", call.stdout))
    words = [*call.argv, *(f"{sign} {file}" for sign, file in files if file)]
    text = one_line(" ".join(words)).replace("/$", "$").replace(UNKNOWN, "...")
    return f"line {call.line}: {text if len(text) <= 80 else text[:77] + '...'}"
