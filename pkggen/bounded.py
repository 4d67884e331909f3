"""Running a tool on a stranger's input, within limits of time, memory and disk."""

import re
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from pkggen.errors import PkggenError

CPU_SECONDS = 5  # Counted on the processor, so that a busy machine gives the same answers.
WAIT_SECONDS = 120
MEMORY_MIB = 1024
FILE_MIB = 64

# macOS cannot limit memory. -v counts KiB, and -f blocks of 512 bytes.
_LIMITED = (
    f"ulimit -c 0; ulimit -t {CPU_SECONDS}; ulimit -f {FILE_MIB * 2048}; "
    f'ulimit -v {MEMORY_MIB * 1024} 2>/dev/null; exec "$@"'
)
_NO_MEMORY = re.compile(rb"(?i)memory exhausted|out of memory|(cannot|couldn't) allocate")


class OverLimit(PkggenError):
    """The tool was stopped, so nothing is known of what it would have done."""


def run_bounded(
    argv: Sequence[str | Path],
    env: Mapping[str, str],
    stdin: bytes = b"",
    folder: Path | None = None,
) -> "subprocess.CompletedProcess[bytes]":
    name = Path(argv[0]).name
    # Files and not pipes, so that the limit on a file's size holds for what it prints.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            status = subprocess.run(
                ["/bin/sh", "-c", _LIMITED, name, *argv],
                input=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=env,
                timeout=WAIT_SECONDS,
            ).returncode
        except subprocess.TimeoutExpired:
            raise OverLimit(f"{name} did not end within {WAIT_SECONDS} s") from None
        stdout.seek(0)
        stderr.seek(0)
        said = stderr.read()
        _raise_if_stopped(name, status, said)
        return subprocess.CompletedProcess(argv, status, stdout.read(), said)


def _raise_if_stopped(name: str, status: int, said: bytes) -> None:
    if status == -signal.SIGXFSZ:
        raise OverLimit(f"{name} wrote more than the limit of {FILE_MIB} MiB")
    if status in (-signal.SIGXCPU, -signal.SIGKILL):
        raise OverLimit(f"{name} took more than the limit of {CPU_SECONDS} s")
    if status and _NO_MEMORY.search(said):
        raise OverLimit(f"{name} needs more than the limit of {MEMORY_MIB} MiB of memory")
    if status < 0:
        raise OverLimit(f"{name} was ended by the signal {-status}")
