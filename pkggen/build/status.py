"""Showing on stderr how far a builder is."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pkggen.build.log import ANALYSIS, Reader

_SECONDS_BETWEEN_LINES = 30
_HOUSEKEEPING = (
    *("Making", "Retrieving", "Validating", "Extracting", "Removing", "Checking"),
    *("Entering", "Leaving", "Tidying", "Finished", "dh_"),
    *("Locking", "Synchronizing"),
)


@contextmanager
def show_status(title: str) -> Iterator[Callable[[Reader], None]]:
    """A line for each stage. The action count is live on a terminal, and else a line at times."""
    stage, summary, counted = "", "", -float("inf")
    said = ""  # the last stage that got a line

    with _live_line() as live:

        def show(reader: Reader) -> None:
            nonlocal stage, said, summary, counted
            if reader.stage != stage:
                stage = reader.stage
                if _is_news(stage, said):
                    said = stage
                    say(f"{title}: {stage}")
            if reader.summary != summary:
                summary, counted = reader.summary, -float("inf")
                say(f"{title}: {summary}")
            if live:
                live(f"{title}: {stage} {reader.actions}")
            elif reader.actions and time.monotonic() - counted > _SECONDS_BETWEEN_LINES:
                counted = time.monotonic()
                say(f"{title}: {reader.actions}")

        yield show


def _is_news(stage: str, previous: str) -> bool:
    if previous.startswith(ANALYSIS):
        # After it makepkg goes through the packages, which are empty.
        return stage.startswith(ANALYSIS)
    return stage != previous and not stage.startswith(_HOUSEKEEPING)


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


@contextmanager
def _live_line() -> Iterator[Callable[[str], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        yield lambda text: status.update(Text(text))
