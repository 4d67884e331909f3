"""Kill a command again and again, each time in a fork and on its own copy of the workspace."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

from pkggen.cli import main
from tests.support.cli import ROOT

_CHANGES = {"os.rename", "os.remove", "os.mkdir", "subprocess.Popen"}


def killed_runs(folder, *args, step=1, by_the_clock=0):
    """The workspace after a whole run, and after each killed one.

    A run is killed just before its last change to a file, and before every `step`th of the others.
    `by_the_clock` more are killed at moments drawn from the time that a whole run takes.
    """
    argv = [sys.executable, "-m", __name__, str(step), str(by_the_clock), folder, "--offline"]
    done = subprocess.run([*argv, *args], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    return Path(f"{folder}.whole"), sorted(folder.parent.glob(f"{folder.name}.killed-*"))


def _run(folder, args, seconds=None, change=None):
    """The seconds that it took, and the changes to files that it made."""
    start, (ours, theirs) = time.monotonic(), os.pipe()
    if not (child := os.fork()):
        os.setsid()
        numbers = count()

        def hook(event, _):
            if event in _CHANGES:
                os.write(theirs, b".")
                if next(numbers) == change:
                    os.killpg(0, signal.SIGKILL)

        sys.addaudithook(hook)
        signal.signal(signal.SIGALRM, lambda *_: os.killpg(0, signal.SIGKILL))
        signal.setitimer(signal.ITIMER_REAL, seconds or 0)
        try:
            main(["-C", str(folder), *args])
        finally:
            os._exit(0)
    os.close(theirs)
    os.waitpid(child, 0)
    with os.fdopen(ours, "rb") as pipe:
        return time.monotonic() - start, len(pipe.read())


def _copy(folder, name):
    return shutil.copytree(folder, f"{folder}.{name}", symlinks=True)


if __name__ == "__main__":
    step, by_the_clock, folder, *args = sys.argv[1:]
    # Once in this process, so that the forks have nothing left to import.
    main(["-C", _copy(Path(folder), "warm"), *args], standalone_mode=False)
    seconds, changes = _run(_copy(Path(folder), "whole"), args)
    draw = random.Random(1)
    moments = [{"change": number} for number in range(changes - 1, -1, -int(step))]
    moments += ({"seconds": draw.uniform(1e-4, seconds)} for _ in range(int(by_the_clock)))
    for number, moment in enumerate(moments):
        _run(_copy(Path(folder), f"killed-{number}"), args, **moment)
