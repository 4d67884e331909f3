"""Running pkggen as a user would, but never towards the network."""

import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from pkggen.cli import main

ROOT = Path(__file__).parents[2]


def pkggen(folder, *args, status=0, mirror=None, env=None):
    """Run it in this process, on the workspace `folder`; `status` None accepts any.

    It is offline unless there is a `mirror`: the URL that stands in for every https:// host, as
    in MIRROR/github.com/..., or "" where the recipe itself names only loopback servers.
    """
    argv = _arguments(folder, args, mirror)
    result = CliRunner().invoke(main, argv, env=env, catch_exceptions=False, prog_name="pkggen")
    assert status in (None, result.exit_code), result.output
    return result


def start_pkggen(folder, *args, mirror=None, env=None, **popen):
    """The same in a process of its own, for signals, limits and long builds."""
    return subprocess.Popen(
        [sys.executable, "-m", "pkggen", *_arguments(folder, args, mirror)],
        env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **popen},
    )


def snapshot(folder):
    """Every file's bytes by relative path, to show that a command changed nothing."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def _arguments(folder, args, mirror):
    # Port 1 of loopback refuses at once, should a recipe name a real host after all.
    stand_in = (mirror or "http://127.0.0.1:1").rstrip("/")
    network = ["--offline"] if mirror is None else ["--mirror", f"https://={stand_in}/"]
    return ["-C", str(folder), *network, *map(str, args)]
