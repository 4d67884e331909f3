"""The releases in a git clone of TensorFlow, as folders."""

import os
import re
import subprocess
from pathlib import Path

from pkggen.version import Version

OLDEST = Version("2.3.0")


def first_of_each_series(clone: Path) -> dict[str, str]:
    """The tag of each minor release, by its version. 2.16 starts at 2.16.1."""
    tags = subprocess.check_output(["git", "-C", clone, "tag"], text=True).split()
    versions = sorted(Version.parse(tag) for tag in tags if re.fullmatch(r"v\d+\.\d+\.\d+", tag))
    series: dict[tuple[int, ...], Version] = {}
    for version in versions:
        if not version < OLDEST:
            series.setdefault(version.release.release[:2], version)
    return {str(version): f"v{version}" for version in series.values()}


def export(clone: Path, revision: str, folder: Path) -> None:
    """Write the tree of a revision, and leave the clone as it is."""
    folder.mkdir()
    env = {**os.environ, "GIT_INDEX_FILE": f"{folder}.index"}
    git = ["git", "-C", clone, f"--work-tree={folder}"]
    subprocess.run([*git, "read-tree", revision], env=env, check=True)
    # A partial clone may lack large test data. Unlike `git archive`, this goes on without it.
    subprocess.run([*git, "checkout-index", "--all"], env=env, stderr=subprocess.DEVNULL)
    if b"\r\n" in (folder / "configure").read_bytes():
        _undo_windows(folder)


def _undo_windows(folder: Path) -> None:
    """A tree that was committed from Windows has other line endings, and no run bits."""
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink() and b"\0" not in (data := path.read_bytes()):
            path.write_bytes(data.replace(b"\r\n", b"\n"))
            if data.startswith(b"#!"):
                path.chmod(0o755)
