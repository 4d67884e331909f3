"""What has become of a patch in a new tree. Nothing else may say that upstream has merged one."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pkggen.checks.effect import Change, doubt_by_history
from pkggen.checks.patches import text_of, try_on
from pkggen.checks.readers.patch import Trial
from pkggen.checks.tree import Tree
from pkggen.errors import PkggenError
from pkggen.plan.actions import Patch
from pkggen.release.fix.patched import Base, Patched
from pkggen.release.fix.rebase import Merge, rebase
from pkggen.version import Version


@dataclass(frozen=True)
class Fate:
    """A patch that "rebases" is still needed, and git can carry it over with no conflict."""

    answer: Literal["applies", "rebases", "merged", "not known"]
    reason: str = ""  # why it is not known
    base: Version | None = None  # the last release that it applied to, if that was looked for
    merge: Merge | None = None  # from there


def fate_of(
    patch: Patch,
    file: Path,
    tree: Tree,
    package: Patched,
    left_out: Collection[str] = (),
) -> Fate:
    """Try a patch on a tree of the package, which need not have the patch any longer.

    The tree has the patches before it, but for those whose labels are `left_out`.
    """
    trial = try_on(tree, patch, file)
    if trial.outcome == "applies":
        return Fate("applies")
    try:
        base = package.base_of(patch, left_out)
    except PkggenError as error:
        # It would look merged, too, if it only undid a patch that is left out.
        if trial.outcome == "already applied" and not left_out:
            return Fate("merged")
        return Fate("not known", error.message)
    return fate_since(base, text_of(patch, file), trial, tree, (str(package.version), patch.label))


def fate_since(base: Base, patch: bytes, trial: Trial, tree: Tree, labels: tuple[str, str]) -> Fate:
    """Of a patch that does not apply as it is. The labels name the new release and the patch."""
    version = labels[0]
    try:
        merge = rebase(patch, base.tree, base.trial, tree, labels)
    except PkggenError as error:
        return Fate("not known", error.message)
    unknown = Fate("not known", base=base.version, merge=merge)
    if merge.gone:
        return replace(unknown, reason=f"{version} has no {', '.join(merge.gone)}")
    if merge.conflicts:
        # git also finds a conflict where upstream took the patch, and changed more beside it.
        untouched = Change(merge.rebased.before, merge.rebased.before)
        is_applied = trial.outcome == "already applied"
        if is_applied and not doubt_by_history(merge.ours, untouched, base.tree, tree):
            return Fate("merged", base=base.version)
        return replace(
            unknown, reason=f"it conflicts with {version} in {', '.join(merge.conflicts)}"
        )
    if doubt := doubt_by_history(merge.ours, merge.rebased, base.tree, tree):
        return replace(unknown, reason=f"{version} may not have merged it: {doubt}")
    if merge.diff:
        return Fate("rebases", base=base.version, merge=merge)
    return Fate("merged", base=base.version)
