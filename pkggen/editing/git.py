"""Running git in the maintainer's own repository, with their settings and hooks."""

import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.sources.git_runner import Activity, GitFailed, printable_lines, run_git

FILE, PROGRAM, LINK, SUBMODULE = "100644", "100755", "120000", "160000"

# A hook inherits these, and they would point git at another repository or index.
_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


@dataclass(frozen=True)
class Blob:
    content: bytes
    mode: str = FILE


Tree = Mapping[str, Blob]  # The keys are paths.


class GitError(PkggenError):
    """git ran, and failed."""


@dataclass(frozen=True)
class Git:
    folder: Path

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> bytes:
        """Give what git prints. `env` is laid over the user's environment."""

        def supervise(activity: Activity) -> None:
            if timeout is not None and activity.seconds > timeout:
                raise GitError(f"git {arguments[0]} did not end within {timeout:g} s", "try again")

        environment = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}
        environment.update(env or {})
        with tempfile.TemporaryFile() as output:
            try:
                run_git(arguments, environment, output, supervise, folder=self.folder, stdin=stdin)
            except GitFailed as error:
                said = [*error.lines, *printable_lines(output.read())]
                raise GitError(f"git {arguments[0]} failed", "\n".join(said)) from None
            return output.read()

    def ask(self, *arguments: str) -> str:
        """git's answer, or nothing if it has none."""
        try:
            return os.fsdecode(self.run(*arguments)).strip()
        except GitError:
            return ""

    def commit_of(self, ref: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", f"{ref}^{{commit}}") or None

    def tree(self, commit: str | None) -> dict[str, Blob]:
        if commit is None:
            return {}
        listing = os.fsdecode(self.run("ls-tree", "-r", "-z", commit))
        entries = re.findall(r"(\d+) (\w+) (\w+)\t([^\0]+)\0", listing)
        wanted = "".join(f"{name}\n" for _, kind, name, _ in entries if kind == "blob")
        stream, at, tree = self.run("cat-file", "--batch", stdin=wanted.encode()), 0, {}
        for mode, kind, _, path in entries:
            start = end = at
            if kind == "blob":
                start = stream.index(b"\n", at) + 1
                end = start + int(stream[at:start].split()[-1])
                at = end + 1
            tree[path] = Blob(stream[start:end], mode)
        return tree

    def tracked(self) -> list[str]:
        if not (self.folder / ".git").exists():
            return []
        return list(filter(None, os.fsdecode(self.run("ls-files", "-z")).split("\0")))
