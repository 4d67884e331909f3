"""Running a builder: as an ordinary user, into the log, and leaving no process behind."""

import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

from pkggen.build import user
from pkggen.build.log import Reader
from pkggen.build.request import Request
from pkggen.build.status import show_status
from pkggen.errors import PkggenError

_POLL = 0.1
_GRACE = 5


def run_builder(
    argv: Sequence[str],
    folder: Path,
    env: Mapping[str, str],
    request: Request,
    title: str,
    on_stage: Callable[[str], None] = lambda _stage: None,
) -> None:
    """Start `env` from `user.environment`. A failure raises, with its first real error."""
    reader = Reader()
    request.log.parent.mkdir(parents=True, exist_ok=True)
    # Into the file and not a pipe, whose end a daemon could hold open.
    with request.log.open("ab", buffering=0) as log, request.log.open("rb") as tail:
        log.write(f"$ {shlex.join(argv)}\n".encode())
        tail.seek(0, 2)
        with _started(argv, folder, env, log, request.work) as child, show_status(title) as show:
            for line in _follow(tail, child):
                reader.read(line)
                on_stage(reader.stage)
                show(reader)
    if child.returncode:
        stage = f" in {reader.stage}" if reader.stage else ""
        raise PkggenError(
            f"{title}: {Path(argv[0]).name} failed{stage}",
            "\n".join([*reader.first_error(), f"the whole log is {request.log}"]),
        )


def output_of(argv: Sequence[str | Path]) -> str:
    """What a quick question to a tool prints; nothing if it cannot answer."""
    try:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60
        )
    except (OSError, UnicodeDecodeError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.strip()


def _follow(log: IO[bytes], child: "subprocess.Popen[bytes]") -> Iterator[str]:
    pending = b""
    while True:
        ended = child.poll() is not None
        chunk = log.read(1 << 20)
        *lines, pending = (pending + chunk).replace(b"\r", b"\n").split(b"\n")
        pending = pending[:4096]
        yield from (line.decode(errors="replace") for line in lines)
        if not chunk and ended:
            yield pending.decode(errors="replace")
            return
        if not chunk:
            time.sleep(_POLL)


@contextmanager
def _started(
    argv: Sequence[str], folder: Path, env: Mapping[str, str], log: IO[bytes], work: Path
) -> Iterator["subprocess.Popen[bytes]"]:
    # A kill or a closed terminal must end the builder as Ctrl-C does.
    ends = (signal.SIGTERM, signal.SIGHUP)
    handlers = {end: signal.getsignal(end) for end in (*ends, signal.SIGINT)}
    for end in ends:
        if handlers[end] == signal.SIG_DFL:
            signal.signal(end, signal.default_int_handler)
    child = None
    try:
        child = subprocess.Popen(
            argv,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            umask=0o022,
            **user.identity(),
        )
        yield child
    finally:
        for end in handlers:
            signal.signal(end, signal.SIG_IGN)
        _end(_family(child, work))
        for end, handler in handlers.items():
            signal.signal(end, handler)


def _family(child: "subprocess.Popen[bytes] | None", work: Path) -> list[psutil.Process]:
    """The builder and all below it. Bazel's server leaves the family, so is found by its folder."""
    marks = tuple(f"--{option}={work}/" for option in ("output_base", "workspace_directory"))
    running = child.pid if child and child.poll() is None else None
    found = []
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or ()
        if process.pid == running or any(word.startswith(marks) for word in words):
            with suppress(psutil.Error):
                found += [process, *process.children(recursive=True)]
    return found


def _end(processes: Sequence[psutil.Process]) -> None:
    for end in (signal.SIGTERM, signal.SIGKILL):
        for process in processes:
            with suppress(psutil.Error):
                process.send_signal(end)
        deadline = time.monotonic() + _GRACE
        while (processes := [p for p in processes if _alive(p)]) and time.monotonic() < deadline:
            time.sleep(_POLL)


def _alive(process: psutil.Process) -> bool:
    # In a container nobody may be reaping orphans, so a zombie counts as gone.
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
