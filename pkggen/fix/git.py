"""git in a repository of pkggen's own, where no setting of the user's may change a byte."""

import os
from collections.abc import Mapping
from pathlib import Path

from pkggen.maintain.git import Git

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


def names_in(listing: bytes) -> list[str]:
    """Of what git prints with -z."""
    return list(filter(None, os.fsdecode(listing).split("\0")))
