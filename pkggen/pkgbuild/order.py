"""Whether the order of two commands matters: it does unless they are known to touch other files."""

from pkggen.bash.values import is_known
from pkggen.pkgbuild.trees import Tree
from pkggen.plan.actions import Patch
from pkggen.sources.diff_headers import files_of
from pkggen.trace import arguments
from pkggen.trace.usage import Pipe

Touched = frozenset[str] | None  # paths from the top of the tree; None for any

# What these do to the shell holds for all that follows.
_OF_THE_SHELL = ("set", "shopt", "umask", "ulimit", "ls")


def touched_by_commands(pipe: Pipe, tree: Tree) -> Touched:
    paths: set[str] = set()
    for call in pipe:
        names = arguments.files_named(call)
        if names is None or call.program in _OF_THE_SHELL or call.conditions:
            return None
        if not is_known(call.folder, *names):
            return None
        paths.update(map(call.path, names))
    return frozenset(tree.inside(path) or path for path in paths)


def touched_by_patch(patch: Patch) -> Touched:
    placement = patch.placement
    if placement.copy_to:
        return frozenset([placement.copy_to])
    if not patch.source.path:
        return None
    return frozenset(files_of(patch.source.path.read_bytes(), placement.strip, placement.dir or ""))


def commute(one: Touched, other: Touched) -> bool:
    if one is None or other is None or "." in one or "." in other:
        return False
    return not any(_overlap(first, second) for first in one for second in other)


def _overlap(one: str, other: str) -> bool:
    """Whether they are one path, or one lies in the other."""
    return f"{one}/".startswith(f"{other}/") or f"{other}/".startswith(f"{one}/")
