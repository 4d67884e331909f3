"""A package's git repository: its commits as the AUR sees them, and making one more."""

import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pkggen.editing.git import Blob, Git, GitError
from pkggen.errors import PkggenError
from pkggen.sources.network import redact, timeout

BRANCH = "master"

_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_TIMEOUTS = 8  # A whole fetch or push, which is small, may last this many time-outs.


@dataclass(frozen=True)
class Remote:
    name: str
    url: str  # Pushes go here.

    @property
    def repository(self) -> str:
        path = self.url.rstrip("/").removesuffix("/.git").removesuffix(".git")
        return re.split("[/:]", path)[-1]

    def __str__(self) -> str:
        return redact(self.url)


class Repository(Git):
    @property
    def git_folder(self) -> Path:
        return Path(os.fsdecode(self.run("rev-parse", "--absolute-git-dir")).rstrip("\n"))

    def require_ready(self) -> None:
        for marker in _UNFINISHED:
            if (self.git_folder / marker).exists():
                raise PkggenError(
                    "git is in the middle of a merge, rebase or the like",
                    "finish or abort it first; `git status` says how",
                )
        branch = self.ask("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
        if branch != BRANCH:
            verb = "switch" if self.commit_of(f"refs/heads/{BRANCH}") else "branch -m"
            raise PkggenError(
                f"the AUR takes only the branch {BRANCH}, and this is {branch or 'no branch'}",
                f"run `git {verb} {BRANCH}`",
            )

    def remote(self) -> Remote | None:
        """The remote that `git push` would choose, or else the only one."""
        names = self.ask("remote").split()
        keys = (f"branch.{BRANCH}.pushRemote", "remote.pushDefault", f"branch.{BRANCH}.remote")
        choices = [*(self.ask("config", key) for key in keys), "origin"]
        if len(names) == 1:
            choices += names
        name = next((name for name in choices if name in names), None)
        return Remote(name, self.ask("remote", "get-url", "--push", "--", name)) if name else None

    def fetch(self, remote: Remote) -> str | None:
        """The commit that the remote's branch is at now. No ref here moves."""
        ref, patience = f"refs/heads/{BRANCH}", _TIMEOUTS * timeout()
        listing = self.run("ls-remote", "--", remote.url, ref, timeout=patience).decode()
        match = re.search(rf"^(\w+)\t{ref}$", listing, re.MULTILINE)
        if match and not self.commit_of(match[1]):
            options = ("--quiet", "--no-tags", "--no-write-fetch-head")
            self.run("fetch", *options, "--", remote.url, ref, timeout=patience)
        return match[1] if match else None

    def commits(self, tip: str | None, without: str | None) -> list[str]:
        """The commits that lead to `tip` and not to `without`."""
        excluded = [f"^{without}"] if without else []
        return self.run("rev-list", tip, *excluded, "--").decode().split() if tip else []

    def commit(self, parent: str | None, files: Mapping[str, Blob | None], message: str) -> None:
        """Commit just these files, None being a removal, whatever else is staged.

        The user's index gets them first. A kill then leaves them staged, and never an index
        that would undo the commit.
        """
        gone = f"0 {'0' * len(parent or '0' * 40)}"
        entries = {
            path: f"{blob.mode} {self._store(blob)}" if blob else gone
            for path, blob in files.items()
        }
        update = os.fsencode("".join(f"{entry}\t{path}\0" for path, entry in entries.items()))
        before = self.run("--literal-pathspecs", "ls-files", "--stage", "-z", "--", *files)
        with tempfile.TemporaryDirectory(prefix="pkggen-") as scratch:
            own_index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
            self.run("read-tree", parent or "--empty", env=own_index)
            self.run("update-index", "-z", "--index-info", stdin=update, env=own_index)
            self.run("update-index", "-z", "--index-info", stdin=update)
            try:
                self.run("commit", "--quiet", "--file=-", stdin=os.fsencode(message), env=own_index)
            except GitError:
                cleared = os.fsencode("".join(f"{gone}\t{path}\0" for path in files))
                self.run("update-index", "-z", "--index-info", stdin=cleared + before)
                raise

    def push(self, remote: Remote) -> None:
        ref = f"refs/heads/{BRANCH}"
        options = ("--quiet", "--no-follow-tags")
        self.run("push", *options, "--", remote.name, f"{ref}:{ref}", timeout=_TIMEOUTS * timeout())

    def _store(self, blob: Blob) -> str:
        # No filter may change line endings: the PKGBUILD has the sums of these very bytes.
        stored = self.run("hash-object", "-w", "--no-filters", "--stdin", stdin=blob.content)
        return stored.decode().strip()
