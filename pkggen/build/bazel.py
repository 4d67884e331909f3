"""Telling Bazel about this machine, from outside the rendered files."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from pkggen.build import user
from pkggen.build.request import Request
from pkggen.build.work import shared_folder
from pkggen.errors import PkggenError


def with_bazel(env: Mapping[str, str], request: Request) -> dict[str, str]:
    """Write the .bazelrc in `env`'s home, and put the Bazel of --bazel first on its PATH."""
    rc = Path(env["HOME"], ".bazelrc")
    rc.touch(0o600)  # a remote's URL may hold a password
    rc.write_text("".join(f"{line}\n" for line in _rc_lines(request, env["PATH"])))
    user.hand_over(rc)
    if request.bazel is None:
        return dict(env)
    if not user.can_reach(request.bazel):
        raise PkggenError(
            f"--bazel: the user that builds, nobody, cannot run {request.bazel}",
            "move it to a folder that any user can reach, and make it executable for all",
        )
    launcher = user.make_folder(request.work / "bin") / "bazel"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(str(request.bazel))} "$@"\n')
    launcher.chmod(0o755)
    return {**env, "PATH": f"{launcher.parent}{os.pathsep}{env['PATH']}"}


def _rc_lines(request: Request, path: str) -> list[str]:
    flags = {
        "jobs": request.jobs,
        "local_ram_resources": request.ram,
        "repository_cache": shared_folder(request.work, "bazel-repositories"),
        "remote_cache": request.remote_cache,
        "remote_executor": request.remote_executor,
        # Without the work folder in it, so that actions are the same from any folder.
        "action_env=PATH": path,
        "announce_rc": "no",
        "curses": "no",
        "color": "no",
    }
    # Bazel cannot have both a disk cache and an executor, and a remote cache does its job.
    if not (request.remote_cache or request.remote_executor):
        flags["disk_cache"] = shared_folder(request.work, "bazel-actions")
    own = [] if user.drops_root() else [f"try-import {shlex.quote(str(Path.home() / '.bazelrc'))}"]
    return own + [f"build {shlex.quote(f'--{k}={v}')}" for k, v in flags.items() if v is not None]
