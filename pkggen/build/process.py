"""Running builders and tools, and leaving no process behind."""

import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

from pkggen.build import user
from pkggen.build.log import NO_NETWORK, Reader
from pkggen.build.request import Request
from pkggen.build.status import show_status
from pkggen.errors import PkggenError

_POLL = 0.1
_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@dataclass(frozen=True)
class Launch:
    """How a program is started and ended."""

    as_caller: bool = False  # for a tool that changes to an ordinary user by itself
    through_sudo: bool = False
    patience: float = 5  # the seconds that it gets to clear up after SIGTERM


_PLAINLY = Launch()


@contextmanager
def interruptible() -> Iterator[None]:
    """In here a kill or a closed terminal cleans up as Ctrl-C does."""
    before = {number: signal.getsignal(number) for number in _INTERRUPTS}
    try:
        for number, handler in before.items():
            # What nohup or & ignores stays so, but not for children, which must be able to end.
            ignored = handler == signal.SIG_IGN
            signal.signal(number, (lambda *_: None) if ignored else signal.default_int_handler)
        yield
    finally:
        _restore(before)


def run_builder(
    argv: Sequence[str],
    folder: Path,
    env: Mapping[str, str],
    request: Request,
    title: str,
    on_stage: Callable[[str], None] = lambda _stage: None,
    launch: Launch = _PLAINLY,
) -> None:
    """Start `env` from `user.environment`. A failure raises, with its first real error."""
    reader = Reader()
    request.log.parent.mkdir(parents=True, exist_ok=True)
    # Into the file and not a pipe, whose end a daemon could hold open.
    with request.log.open("ab", buffering=0) as log, request.log.open("rb") as tail:
        log.write(f"$ {shlex.join(argv)}\n".encode())
        tail.seek(0, 2)
        options = {"cwd": folder, "env": env, "stdout": log, "stderr": log}
        options |= {} if launch.as_caller else user.identity()
        with (
            _started(argv, request.work, launch, umask=0o022, **options) as child,
            show_status(title) as show,
        ):
            for line in _follow(tail, child):
                reader.read(line)
                on_stage(reader.stage)
                show(reader)
    if child.returncode:
        stage = f" in {reader.stage}" if reader.stage else ""
        lines = reader.first_error()
        raise PkggenError(
            f"{title}: {Path(argv[0]).name} failed{stage}",
            "\n".join([*_explained(lines), f"the whole log is {request.log}"]),
        )


def _explained(lines: Sequence[str]) -> list[str]:
    """An error that names the stand-in proxy is a download that Bazel was denied."""
    if not any(NO_NETWORK in line for line in lines):
        return list(lines)
    refusal = f"Proxy address {NO_NETWORK} is not a valid URL"
    return [
        *(line.replace(refusal, "it is not in the cache") for line in lines),
        "this build has no network: run `pkggen build --analyze` with one first",
        "if you did, the tree gives no checksum for this download, and Bazel cannot cache it",
    ]


def run_tool(
    argv: Sequence[str | Path], timeout: float | None = None, **options: Any
) -> "subprocess.CompletedProcess[str]":
    """`subprocess.run` for text, but a timeout or an interrupt ends the tool's children too."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    with _started(argv, None, _PLAINLY, errors="replace", **options) as child:
        stdout, stderr = child.communicate(timeout=timeout)
    return subprocess.CompletedProcess(argv, child.returncode, stdout, stderr)


def output_of(argv: Sequence[str | Path], **options: Any) -> str:
    """What a quick question to a tool prints; nothing if it cannot answer."""
    try:
        done = run_tool(argv, timeout=60, **options)
    except (OSError, subprocess.TimeoutExpired):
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
    argv: Sequence[str | Path], work: Path | None, launch: Launch, **options: Any
) -> Iterator["subprocess.Popen[Any]"]:
    # An interrupt between the start and the `try` would leave the child running, so it waits.
    waiting: list[int] = []
    handlers = _handle_interrupts(lambda number, _frame: waiting.append(number))
    try:
        # In a session of its own, so that its family is still whole when Ctrl-C gets here. But
        # sudo remembers a password only for the terminal that gave it.
        with subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, start_new_session=not launch.through_sudo, **options
        ) as child:
            try:
                _restore(handlers)
                for number in waiting:
                    signal.raise_signal(number)
                yield child
            finally:
                _handle_interrupts(signal.SIG_IGN)
                _end(_family(child, work), launch.patience)
    finally:
        _restore(handlers)


def _handle_interrupts(handler: Any) -> dict[signal.Signals, Any]:
    """Give the handlers that they had."""
    return {number: signal.signal(number, handler) for number in _INTERRUPTS}


def _restore(handlers: Mapping[signal.Signals, Any]) -> None:
    for number, handler in handlers.items():
        signal.signal(number, handler)


def _family(child: "subprocess.Popen[Any]", work: Path | None) -> list[psutil.Process]:
    """The child and all below it. Bazel's server leaves the family, so is found by its folder."""
    heads = [child.pid] if child.poll() is None else []
    if work:
        marks = tuple(f"--{option}={work}/" for option in ("output_base", "workspace_directory"))
        for process in psutil.process_iter(["cmdline"]):
            if any(word.startswith(marks) for word in process.info["cmdline"] or ()):
                heads.append(process.pid)
    found = []
    for pid in heads:
        with suppress(psutil.Error):
            found += [head := psutil.Process(pid), *head.children(recursive=True)]
    return found


def _end(processes: Sequence[psutil.Process], patience: float) -> None:
    # Each signal, and the seconds that it gets. Only on SIGINT does fakeroot end its daemon.
    for number, grace in {signal.SIGINT: 1, signal.SIGTERM: patience, signal.SIGKILL: 5}.items():
        for process in processes:
            with suppress(psutil.Error):
                process.send_signal(number)
        deadline = time.monotonic() + grace
        while (processes := [p for p in processes if _alive(p)]) and time.monotonic() < deadline:
            time.sleep(_POLL)


def _alive(process: psutil.Process) -> bool:
    # In a container nobody may be reaping orphans, so a zombie counts as gone.
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
