"""Real Bazels, by major version: Debian's own, or conda-forge's through micromamba."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from tests.support.real import cached

_DEBIAN = Path("/usr/bin/bazel-4")
_CONDA_FORGE = {"5": "5.4.1", "6": "6.5.0", "7": "7.4.1"}
_TEN_YEARS = 10 * 365 * 24 * 3600


def bazel_for(major: str) -> Path | None:
    """None where neither has that major version."""
    if major == "4" and _DEBIAN.exists():
        return _DEBIAN
    if major not in _CONDA_FORGE or not shutil.which("micromamba"):
        return None
    version = _CONDA_FORGE[major]
    return cached(f"bazel-{version}", lambda folder: _install(version, folder)) / "bazel"


def version_of(bazel: Path) -> str:
    if bazel == _DEBIAN:
        # It calls itself "no_version".
        query = ["dpkg-query", "--show", "--showformat=${Version}", "bazel-bootstrap"]
        return subprocess.check_output(query, text=True).partition("+")[0]
    said = subprocess.check_output([bazel, "--version"], text=True, stderr=subprocess.DEVNULL)
    return said.split()[1].rstrip("-")


def _install(version: str, folder: Path) -> None:
    prefix = folder / "prefix"
    create = ["micromamba", "create", "--quiet", "--yes", "--prefix", prefix, "-c", "conda-forge"]
    subprocess.run([*create, f"bazel={version}"], check=True)
    # Bazel takes its installation for damaged unless the files are dated in the future.
    for path in prefix.glob("share/bazel/install/**/*"):
        os.utime(path, (time.time(), time.time() + _TEN_YEARS))
    launcher = folder / "bazel"
    launcher.write_text(
        f'#!/bin/sh\nexport JAVA_HOME="{prefix}/lib/jvm"\nexec "{prefix}/bin/bazel" "$@"\n'
    )
    launcher.chmod(0o755)
