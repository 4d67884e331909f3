"""Running git in the maintainer's own repository, with their settings and hooks."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.sources.network import redact

# A hook inherits these, and they would point git at another repository or index.
_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_QUIET = {"GIT_TERMINAL_PROMPT": "0", "SSH_ASKPASS_REQUIRE": "never", "GIT_ASKPASS": ""}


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
        """git has its own session and no pipes, so it ends its step even if pkggen is killed.

        A git that died with pkggen would leave its lock files behind. With no terminal, neither
        it nor ssh can prompt.
        """
        inherited = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile() as log,
        ):
            given.write(stdin)
            given.seek(0)
            try:
                process = subprocess.Popen(
                    ["git", *arguments],
                    cwd=self.folder,
                    env={**inherited, **_QUIET, **(env or {})},
                    stdin=given,
                    stdout=output,
                    stderr=log,
                    start_new_session=True,
                )
            except OSError as error:
                raise PkggenError(f"cannot run git: {error.strerror}", "install git") from None
            status = _wait(process, arguments[0], timeout)
            output.seek(0)
            log.seek(0)
            if status:
                raise GitError(f"git {arguments[0]} failed", _printable(log.read() + output.read()))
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


def _wait(process: "subprocess.Popen[bytes]", verb: str, timeout: float | None) -> int:
    try:
        return process.wait(timeout)
    except subprocess.TimeoutExpired:
        raise GitError(f"git {verb} did not end within {timeout:g} s", "try again") from None
    finally:
        if process.returncode is None:
            # On this signal git removes its lock files.
            with suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(2)


def _printable(log: bytes) -> str:
    """A server writes to the log too, so control codes are dropped."""
    lines = redact(log.decode(errors="replace")).splitlines()
    return "\n".join(filter(None, ("".join(filter(str.isprintable, s)).strip() for s in lines)))
