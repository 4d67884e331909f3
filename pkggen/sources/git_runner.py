"""Running git: the one place that starts it, watches it and ends it."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from pkggen.errors import PkggenError
from pkggen.sources.network import redact

_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
_POLL = 0.05  # seconds
_LOG_TAIL = 64 * 1024


class GitFailed(Exception):
    """git ended with an error status."""

    def __init__(self, log: bytes) -> None:
        super().__init__()
        self.lines = printable_lines(log)


@dataclass(frozen=True)
class Activity:
    """What git has done so far."""

    seconds: float
    silent_seconds: float
    written: int  # This counts the bytes of both its output and its log.
    log: bytes  # This is only the end of a long log.


def run_git(
    arguments: Sequence[str],
    environment: Mapping[str, str],
    output: IO[bytes],
    supervise: Callable[[Activity], None],
    *,
    folder: Path | None = None,
    stdin: bytes = b"",
) -> None:
    """Run git into the file `output`, and rewind that. `supervise` ends git by raising.

    git has its own session and no pipes, so it ends its step even if pkggen is killed, and leaves
    no lock file behind. With no terminal, neither it nor ssh can prompt.
    """
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as log:
        given.write(stdin)
        given.seek(0)
        try:
            process = subprocess.Popen(
                ["git", *arguments],
                cwd=folder,
                env={**environment, **_NO_PROMPTS},
                stdin=given,
                stdout=output,
                stderr=log,
                start_new_session=True,
            )
        except OSError as error:
            raise PkggenError(f"cannot run git: {error.strerror}", "install git") from None
        except ValueError:
            raise PkggenError("an argument for git holds a NUL character", "remove it") from None
        try:
            _wait(process, output, log, supervise)
        finally:
            _end(process)
        output.seek(0)
        if process.returncode:
            raise GitFailed(_tail(log))


def printable_lines(log: bytes) -> list[str]:
    """A server writes to git's log too, so control codes are dropped, and so are passwords."""
    lines = redact(log.decode(errors="replace")).splitlines()
    cleaned = ("".join(filter(str.isprintable, line)).strip() for line in lines)
    return [line for line in cleaned if line]


def _wait(
    process: "subprocess.Popen[bytes]",
    output: IO[bytes],
    log: IO[bytes],
    supervise: Callable[[Activity], None],
) -> None:
    started = heard = time.monotonic()
    before = 0
    while process.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL)
        now, written = time.monotonic(), _size(output) + _size(log)
        if written > before:
            heard, before = now, written
        supervise(Activity(now - started, now - heard, written, _tail(log)))


def _end(process: "subprocess.Popen[bytes]") -> None:
    """End git and all that it started. On the first signal, git removes its lock files."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.returncode is None:
            with suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(process.pid, number)
                process.wait(2)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _tail(log: IO[bytes]) -> bytes:
    """Read without seeking, since git writes at the same file offset."""
    return os.pread(log.fileno(), _LOG_TAIL, max(0, _size(log) - _LOG_TAIL))
