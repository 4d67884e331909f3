"""Timing whole commands, in turns, so that a busy machine slows both sides alike."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.cli import ROOT
from tests.support.tools import as_user


@dataclass(frozen=True)
class Command:
    argv: list
    folder: Path
    env: dict = field(default_factory=dict)
    before: Callable[[], object] = lambda: None  # not timed
    status: int = 0


@dataclass(frozen=True)
class Cost:
    seconds: float
    mib: float


def pkggen(folder, *args, before=lambda: None):
    env = {"PYTHONPATH": ROOT, "PKGGEN_CACHE": folder / "cache"}
    return Command([sys.executable, "-m", "pkggen", *args], folder, env, before)


def makepkg(folder, *args, before=lambda: None):
    return Command(as_user(["makepkg", *args]), folder, {"HOME": folder}, before)


def race(commands, rounds):
    """The median time and the peak memory of each, after one round that warms the caches."""
    costs = [[_run(command) for command in commands] for _ in range(rounds + 1)][1:]
    return [
        Cost(statistics.median(cost.seconds for cost in runs), max(cost.mib for cost in runs))
        for runs in zip(*costs, strict=True)
    ]


def _run(command):
    command.before()
    env = {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8"} | command.env
    # Through GNU time, since a child of this process would count this one's memory as its own.
    argv = ["time", "--format=%M", *command.argv]
    start = time.perf_counter()
    done = subprocess.run(
        argv, cwd=command.folder, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    seconds = time.perf_counter() - start
    if done.returncode != command.status:
        sys.exit(f"{command.argv} failed:\n{done.stderr.decode()}")
    return Cost(seconds, int(done.stderr.split()[-1]) / 1024)
