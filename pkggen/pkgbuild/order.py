"""Whether the order of two actions matters: it does unless they are known to touch other files."""

import posixpath
import re

from pkggen.bash.values import is_known
from pkggen.pkgbuild import usage
from pkggen.pkgbuild.trees import Tree
from pkggen.plan.actions import Action, Edit, Patch

_NAMED = re.compile(r"^(?:---|\+\+\+|\*\*\*|diff --git \S+|rename from) ([^\s]+)", re.MULTILINE)

Touched = frozenset[str] | None  # paths from the top of the tree; None for any


def touched(pipe: usage.Pipe, action: Action, tree: Tree) -> Touched:
    if isinstance(action, Edit):
        return frozenset([action.file])
    if isinstance(action, Patch):
        return _of_a_patch(action)
    paths: list[str] = []
    for call in pipe:
        names = usage.files_named(call)
        if names is None or not is_known(call.folder, *names):
            return None
        paths += map(call.path, names)
    return frozenset(tree.inside(path) or path for path in paths)


def commute(one: Touched, other: Touched) -> bool:
    if one is None or other is None or "." in one | other:
        return False
    return not any(
        f"{a}/".startswith(f"{b}/") or f"{b}/".startswith(f"{a}/") for a in one for b in other
    )


def _of_a_patch(patch: Patch) -> Touched:
    placement = patch.placement
    if placement.copy_to:
        return frozenset([placement.copy_to])
    if not patch.source.path:
        return None
    names = set(_NAMED.findall(patch.source.path.read_text(errors="replace"))) - {"/dev/null"}
    inside = (name.split("/", placement.strip)[-1] for name in names)
    return frozenset(posixpath.normpath(f"{placement.dir or '.'}/{name}") for name in inside)
