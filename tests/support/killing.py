"""Kill a command at random moments: `python -m tests.support.killing SEED COUNT FOLDER ARGS...`.

Each try runs in a fork, on its own copy of the workspace FOLDER in FOLDER.N, and is killed at a
moment drawn from the time that a whole run takes. Half are killed in their last writes instead,
which take too little of that time to be hit by chance. FOLDER.whole is a run that was left alone.
"""

import os
import random
import shutil
import signal
import sys
import time
from itertools import count
from pathlib import Path

from pkggen.cli import main

_CHANGES = {"os.rename", "os.remove", "os.mkdir", "subprocess.Popen"}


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
    seed, tries, folder, *args = sys.argv[1:]
    # Once in this process, so that the forks have nothing left to import.
    main(["-C", _copy(Path(folder), "warm"), *args], standalone_mode=False)
    seconds, changes = _run(_copy(Path(folder), "whole"), args)
    draw = random.Random(seed)
    for number in range(int(tries)):
        moment = (
            {"change": draw.randrange(changes)}
            if number % 2
            else {"seconds": draw.uniform(1e-4, seconds)}
        )
        _run(_copy(Path(folder), number), args, **moment)
