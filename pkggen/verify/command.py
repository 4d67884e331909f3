"""Running a program against the installed packages, and saying how it failed."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pkggen.build import user
from pkggen.build.process import run_tool

_TIMEOUT = 900


class Failed(Exception):
    def __init__(self, output: str, status: int = 1) -> None:
        self.output, self.status = output, status

    @property
    def ending(self) -> str:
        """The signal that ended it, or else its first errors."""
        lines = [line for line in self.output.splitlines() if not line.startswith("qemu")]
        errors = [line for line in lines if re.search(r"error[: ]|Error:|undefined", line)]
        said = [line[:400] for line in errors[:3] or lines[-3:]]
        if self.status < 0:
            said.insert(0, signal.strsignal(-self.status) or f"signal {-self.status}")
        return "\n".join(said) or f"it ended with status {self.status}"


class TimedOut(Failed):
    pass


@dataclass(frozen=True)
class Bench:
    """A folder to run programs in, and the user who runs them."""

    folder: Path
    as_nobody: bool

    @property
    def environment(self) -> dict[str, str]:
        own = {"LANGUAGE": "en", "TMPDIR": str(self.folder)}
        if not self.as_nobody:
            return {**os.environ, **own}
        # Root's variables may hold secrets.
        return {"PATH": user.search_path(), "HOME": str(self.folder), "LANG": "C.UTF-8", **own}


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]
    bench: Bench
    env: Mapping[str, str] = field(default_factory=dict)

    def run(self) -> str:
        """What it printed. Raises Failed."""
        env = {**self.bench.environment, **self.env}
        identity = user.identity() if self.bench.as_nobody else {}
        try:
            done = run_tool(self.argv, _TIMEOUT, cwd=self.bench.folder, env=env, **identity)
        except subprocess.TimeoutExpired:
            raise TimedOut(f"it did not end in {_TIMEOUT} seconds") from None
        except OSError as error:
            raise Failed(str(error)) from error
        if done.returncode:
            raise Failed(done.stderr.strip(), done.returncode)
        return done.stdout
