"""Showing downloads as they run, and stopping them."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress


class Progress:
    """Hears of each download, from that download's thread. This one shows nothing."""

    def update(self, name: str, done: int, total: int | None) -> None:
        """So many bytes have arrived."""

    def note(self, name: str, text: str) -> None:
        """Something that explains a pause."""

    def finish(self, name: str, succeeded: bool) -> None:
        """The download is over."""

    def close(self) -> None:
        """Give the terminal back."""


class _Lines(Progress):
    def __init__(self) -> None:
        self._sizes: dict[str, int] = {}

    def update(self, name: str, done: int, total: int | None) -> None:
        self._sizes[name] = done

    def note(self, name: str, text: str) -> None:
        self._say(f"{name}: {text}")

    def finish(self, name: str, succeeded: bool) -> None:
        size = self._sizes.pop(name, 0)
        if succeeded:
            self._say(f"downloaded {name} ({format_size(size)})" if size else f"downloaded {name}")

    def _say(self, line: str) -> None:
        sys.stderr.write(f"{line}\n")  # With one write, threads do not mix their lines.


class _Bars(_Lines):
    """A bar for each running download, below the lines of the finished ones."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.RLock()
        self._bars: rich.progress.Progress | None = None
        self._tasks: dict[str, rich.progress.TaskID] = {}
        self._closed = False

    def update(self, name: str, done: int, total: int | None) -> None:
        super().update(name, done, total)
        with self._lock:
            if self._closed:
                return
            self._bars = self._bars or _start_bars()
            if name not in self._tasks:
                self._tasks[name] = self._bars.add_task(name, total=total)
            self._bars.update(self._tasks[name], completed=done, total=total)

    def finish(self, name: str, succeeded: bool) -> None:
        with self._lock:
            if self._bars and name in self._tasks:
                self._bars.remove_task(self._tasks.pop(name))
        super().finish(name, succeeded)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._bars:
                self._bars.stop()


def _start_bars() -> "rich.progress.Progress":
    from rich import console, progress

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn(binary_units=True),
        progress.TransferSpeedColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bars.start()
    return bars


@contextmanager
def show_progress() -> Iterator[Progress]:
    """Bars on stderr if it is a terminal, and in any case one line for each download."""
    progress = _Bars() if sys.stderr.isatty() else _Lines()
    try:
        yield progress
    finally:
        progress.close()


def format_size(size: float) -> str:
    if size < 1024:
        return f"{size} bytes"
    for unit in ("KiB", "MiB", "GiB"):  # noqa: B007
        size /= 1024
        if size < 1024:
            break
    return f"{round(size, 1):g} {unit}"


class Stopped(Exception):
    """Nobody waits for this download any more."""


@dataclass(frozen=True)
class Watch:
    """One download's line to whoever waits for it: progress goes out, a stop comes in."""

    name: str = ""
    progress: Progress = field(default_factory=Progress)
    stop: threading.Event = field(default_factory=threading.Event)

    def update(self, done: int, total: int | None = None) -> None:
        self.raise_if_stopped()
        self.progress.update(self.name, done, total)

    def raise_if_stopped(self) -> None:
        if self.stop.is_set():
            raise Stopped

    def sleep(self, seconds: float) -> None:
        if self.stop.wait(seconds):
            raise Stopped
