"""Timing whole commands, in turns, so that a busy machine slows both sides alike."""

import os
import statistics
import subprocess
import sys
import tempfile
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
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            command.argv, cwd=command.folder, env=env, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            sys.exit(f"{command.argv} failed:\n{errors.read()}")
    return Cost(seconds, usage.ru_maxrss / 1024)
