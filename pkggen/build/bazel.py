"""Telling Bazel about this machine, from outside the rendered files."""

import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from pkggen.build import user
from pkggen.build.log import NO_NETWORK
from pkggen.build.process import output_of
from pkggen.build.request import Release, Request
from pkggen.build.status import say
from pkggen.build.work import shared_folder
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan

# Every Bazel refuses such a proxy without opening a socket, and so do the git, curl and pip that
# its repository rules run. Bazel's own flag against downloads binds only Bazel, and is newer.
_PROXIES = {"http_proxy": NO_NETWORK, "https_proxy": NO_NETWORK, "no_proxy": ""}
_NO_DOWNLOADS = _PROXIES | {name.upper(): value for name, value in _PROXIES.items()}
# The pattern outranks a strategy that a tree or a --config sets, for all actions or for a kind.
_REMOTELY = ("--spawn_strategy=remote,local", "--strategy_regexp=.*=remote,local")
_TAKES_LOCAL_RESOURCES = (7, 4)
_REFUSES_LOCAL_RAM_RESOURCES = (9, 0)


def with_bazel(env: Mapping[str, str], request: Request) -> dict[str, str]:
    """Write the .bazelrc in `env`'s home, and put the Bazel of --bazel first on its PATH."""
    own = [] if user.drops_root() else [f"try-import {shlex.quote(str(Path.home() / '.bazelrc'))}"]
    actions = shared_folder(request.work, "bazel-actions")
    # The PATH is without the work folder, so that actions are the same from any folder.
    flags = [
        *flags_for(request, repository_cache(request), actions),
        f"--action_env=PATH={env['PATH']}",
    ]
    write_rc(Path(env["HOME"], ".bazelrc"), flags, own)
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


def repository_cache(request: Request) -> Path:
    """Bazel finds a download there by its checksum, so all builds can share it."""
    return shared_folder(request.work, "bazel-repositories")


def write_rc(rc: Path, flags: Iterable[str], first: Iterable[str] = ()) -> None:
    rc.touch(0o600)  # a remote's URL may hold a password
    lines = [*first, *(f"build {shlex.quote(flag)}" for flag in flags)]
    rc.write_text("".join(f"{line}\n" for line in lines))
    user.hand_over(rc)


def flags_for(request: Request, repositories: Path, actions: Path) -> list[str]:
    """The folders are those of the two caches, as Bazel will see them."""
    flags = [f"--jobs={request.jobs}"]
    if memory := memory_flag(request.bazel_releases):
        flags.append(f"{memory}={request.ram}")
    elif "ram" in request.chosen:
        say("note: --ram only limits the jobs, since no flag suits every Bazel that may run here")
    flags += [f"--repository_cache={repositories}", "--announce_rc=no", "--curses=no", "--color=no"]
    if request.remote_cache:
        flags.append(f"--remote_cache={request.remote_cache}")
    if request.remote_executor:
        flags += [f"--remote_executor={request.remote_executor}", *_REMOTELY]
    if request.remote_cache or request.remote_executor:
        # Steps read files that are no target's own, which Bazel 7 would leave on the server.
        flags.append("--remote_download_outputs=all")
    else:
        # Bazel cannot have both a disk cache and an executor, and a remote cache does its job.
        flags.append(f"--disk_cache={actions}")
    if request.network.offline:
        flags += [f"--repo_env={name}={value}" for name, value in _NO_DOWNLOADS.items()]
    return flags


def memory_flag(releases: Collection[Release]) -> str | None:
    """The one that all these releases take, if there is one."""
    if releases and max(releases) < _REFUSES_LOCAL_RAM_RESOURCES:
        return "--local_ram_resources"
    if releases and min(releases) >= _TAKES_LOCAL_RESOURCES:
        return "--local_resources=memory"
    return None


def possible_releases(plan: Plan, given: Path | None, work: Path) -> frozenset[Release]:
    """Of the Bazels that may run. One that is not pinned is the stated one, or the one on PATH."""
    parts = [part for part in (plan, *plan.components) if part.uses_bazel]
    if parts and given:
        return installed_release(given, work)
    stated = releases_in(variant.bazel_version for part in parts for variant in part.variants)
    if all(part.bazel for part in parts):
        return stated
    return stated | installed_release(Path("bazel"), work)


def installed_release(bazel: Path, work: Path) -> frozenset[Release]:
    """None if there is no such program. A launcher must not download a Bazel just to answer."""
    env = user.environment(work) | _NO_DOWNLOADS
    program = shutil.which(bazel, path=env["PATH"])
    said = (
        output_of([program, "--version"], cwd=work, env=env, **user.identity()) if program else ""
    )
    # Debian 12's Bazel 4 does not know its own version.
    return releases_in([said.replace("no_version", "4.0")])


def releases_in(texts: Iterable[str]) -> frozenset[Release]:
    found = (re.search(r"(\d{1,9})\.(\d{1,9})", text) for text in texts)
    return frozenset((int(match[1]), int(match[2])) for match in found if match)
