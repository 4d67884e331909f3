"""What this machine has for a build, and what it lacks."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from pkggen.build import user
from pkggen.plan.output import Plan

MIB = 1024**2
# A large C++ file takes about this much to compile.
_MIB_PER_JOB = 2048
_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory() -> int:
    """In MiB. In a container, its limit."""
    sizes = [psutil.virtual_memory().total]
    for limit in _LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(limit).read_text()))
    return min(sizes) // MIB


def default_ram() -> int:
    """The rest is left for Bazel's own server, and for the user."""
    return memory() * 3 // 4


def default_jobs(ram: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, ram // _MIB_PER_JOB))


def missing_programs(programs: Iterable[str], work: Path) -> list[str]:
    path = user.environment(work)["PATH"]
    return [name for name in dict.fromkeys(programs) if not shutil.which(name, path=path)]


def shortages(plan: Plan, work: Path) -> Iterator[str]:
    """Warnings only, since a recipe's figures are estimates."""
    disk, free = sum(run.disk for run in plan.runs), shutil.disk_usage(work).free // MIB // 1024
    if free < disk:
        yield f"the build may need {disk} GiB of disk; {work} has {free} GiB free"
    if memory() < (ram := max(run.memory for run in plan.runs)) * 1024 * 0.9:
        yield f"the build may need {ram} GiB of memory; this machine has {memory() / 1024:.1f} GiB"
