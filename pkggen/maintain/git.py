"""Running git in the maintainer's own repository, with their settings and hooks."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.sources.git_runner import Activity, GitFailed, printable_lines, run_git

# A hook inherits these, and they would point git at another repository or index.
_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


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

    def tracked(self) -> list[str]:
        if not (self.folder / ".git").exists():
            return []
        return list(filter(None, os.fsdecode(self.run("ls-files", "-z")).split("\0")))
