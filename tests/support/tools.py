"""Run the real tools that judge pkggen's output, as root or not."""

import os
import stat
import subprocess
import tempfile
from pathlib import Path

from tests.support import real, speed
from tests.support.needs import need

NOBODY = 65534


def as_user(argv):
    """The command line that runs argv as an ordinary user."""
    drop = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    return [*(drop if os.geteuid() == 0 else []), *map(str, argv)]


def make_reachable(path):
    """Let as_user's user through the private folders that pytest puts above path."""
    if os.geteuid() != 0:
        return
    path = Path(path).resolve()
    temp = Path(tempfile.gettempdir()).resolve()
    for folder in (path, *path.parents):
        if folder.is_dir() and (temp in folder.parents or folder == path):
            # pytest takes group and other bits off its top folder whenever another run
            # starts, so this is done again before each command.
            folder.chmod(stat.S_IMODE(folder.stat().st_mode) | stat.S_IXOTH | stat.S_IXGRP)


def make_writable(folder):
    """Give a folder and all in it to as_user's user."""
    if os.geteuid() == 0:
        make_reachable(folder)
        subprocess.run(["chown", "-RhP", f"{NOBODY}:{NOBODY}", folder], check=True)


def run_as_user(folder, argv, env=None):
    """Run argv in folder as an ordinary user, with text captured and the status unchecked.

    The environment is a fixed one with env laid over it. HOME is FOLDER.home, beside the
    folder, so that a second run finds Bazel's output again.
    """
    folder = Path(folder).resolve()
    home = folder.with_name(f"{folder.name}.home")
    home.mkdir(exist_ok=True)
    # A repository that a test made belongs to root, and git would refuse to clone it.
    (home / ".gitconfig").write_text("[safe]\ndirectory = *\n")
    make_writable(folder)
    make_writable(home)
    base = {"PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "HOME": home, "LC_ALL": "C.UTF-8"}
    base |= speed.FOR_BAZEL
    base["USER"] = "nobody" if os.geteuid() == 0 else os.environ.get("USER", "builder")
    try:
        return subprocess.run(
            as_user(argv),
            cwd=folder,
            env={name: str(value) for name, value in {**base, **(env or {})}.items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    finally:
        if os.geteuid() == 0:
            # Git refuses a repository that another user owns.
            os.chown(folder, 0, 0)
            if (folder / ".git").exists():
                subprocess.run(["chown", "-RhP", "0:0", folder / ".git"], check=True)


def run_makepkg(folder, *args, env=None, version=6):
    """Run Debian 12's makepkg 6, or sid's 7.1, in folder: see run_as_user."""
    need("makepkg")
    program = {6: lambda: "makepkg", 7: real.makepkg7}[version]()
    is_judging = "--printsrcinfo" in args or "--verifysource" in args
    quick = {} if is_judging else speed.without_makepkgs_lint()
    return run_as_user(folder, [program, *args], quick | (env or {}))
