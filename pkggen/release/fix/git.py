"""git in a repository of pkggen's own, where no setting of the user's may change a byte."""

import os
from collections.abc import Mapping
from pathlib import Path

from pkggen.editing.git import Git

_SETTINGS = {
    "core.attributesFile": os.devnull,
    "core.excludesFile": os.devnull,
    "core.fsync": "none",
    "core.quotePath": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "merge.conflictStyle": "diff3",
    "user.name": "pkggen",
    "user.email": "pkggen@localhost",
}
_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_DEFAULT_HASH": "sha1",
    "GIT_DEFAULT_REF_FORMAT": "files",
    "GIT_DIFF_OPTS": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_CONFIG_COUNT": str(len(_SETTINGS)),
    **{f"GIT_CONFIG_KEY_{number}": key for number, key in enumerate(_SETTINGS)},
    **{f"GIT_CONFIG_VALUE_{number}": value for number, value in enumerate(_SETTINGS.values())},
}
# With these, git writes a diff that GNU patch can apply.
DIFF = ("diff", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--unified=3")


def git(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> bytes:
    return Git(folder).run(*arguments, stdin=stdin, env={**_ENVIRONMENT, **(env or {})})


def write_rules(repository: Path) -> None:
    """A tree's own .gitattributes must not convert a byte, and patch's leavings are no change."""
    (repository / "info").mkdir()
    (repository / "info/attributes").write_text("* -text -filter -ident -working-tree-encoding\n")
    (repository / "info/exclude").write_text("*.orig\n*.rej\n")


def names_in(listing: bytes) -> list[str]:
    """Of what git prints with -z."""
    return list(filter(None, os.fsdecode(listing).split("\0")))
