"""Git: listing tags, fetching one tag or commit, and the tar of it that makepkg sums."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from pkggen.errors import PkggenError
from pkggen.plan.source import GitCommit, GitSource, Pin
from pkggen.sources.archive import MAX_UNPACKED
from pkggen.sources.checksums import stream_pin
from pkggen.sources.git_runner import Activity, GitFailed, run_git
from pkggen.sources.network import (
    MAX_DOWNLOAD,
    MAX_TIMEOUTS,
    TRIES,
    Network,
    refused,
    timeout,
    unavailable,
)
from pkggen.sources.progress import Watch, format_size

# These variables of git's say how to reach a server. Others, such as the GIT_DIR that a hook
# inherits, would point git at the user's own repository.
_FOR_SERVERS = ("GIT_CONFIG_", "GIT_SSL_", "GIT_SSH", "GIT_PROXY_", "GIT_HTTP_", "GIT_EXEC_PATH")
_SETTINGS = (
    "core.abbrev=no",
    f"core.attributesFile={os.devnull}",
    f"core.hooksPath={os.devnull}",
    "credential.interactive=false",
    "fetch.unpackLimit=1",
    "gc.auto=0",
    "maintenance.auto=false",
)
_RECEIVED = re.compile(rb"Receiving objects:[^\r\n]*, ([\d.]+) ([KMG])iB")
_UNITS = {b"K": 1024, b"M": 1024**2, b"G": 1024**3}
_NEEDS_HISTORY = re.compile("does not support shallow|unadvertised object")
_NO_SUCH_TREE = re.compile("couldn't find remote ref|not our ref|nonexistent object")
_DISK_TROUBLE = re.compile("No space left|quota exceeded|File too large|Read-only file system")


class _Failed(Exception):
    """git failed. The text is its reason."""


def list_tags(url: str, network: Network) -> list[str]:
    origin = network.locate(url)
    if network.offline:
        raise unavailable(origin, "tags cannot be listed offline")
    try:
        listing = _run(["ls-remote", "--tags", "--refs", "--", origin], _as_user(origin), Watch())
    except _Failed as error:
        raise unavailable(origin, str(error)) from None
    return re.findall(r"\trefs/tags/(.+)", listing)


def fetch_tree(source: GitSource, url: str, repository: Path, watch: Watch) -> Pin:
    """Make a bare repository that holds this tag or commit, as `url` has it, and give its pin."""
    ref, at = source.ref, f"--git-dir={repository}"
    kind, _, name = source.fragment.partition("=")
    try:
        _run(["check-ref-format", ref], _isolated(), watch)
    except _Failed:
        raise refused(url, f"{name!r} cannot be the name of a tag", "check the tag") from None
    try:
        _run(["init", "--bare", "--template=", str(repository)], _isolated(), watch)
    except _Failed as error:
        raise OSError(0, str(error)) from None
    # As in makepkg's clone, the tree's own attributes may neither drop nor rewrite a file.
    (repository / "info").mkdir(exist_ok=True)
    (repository / "info/attributes").write_text("* -export-subst -export-ignore\n")
    try:
        _receive(source, url, repository, watch)
    except _Failed as error:
        if trouble := _DISK_TROUBLE.search(str(error)):
            raise OSError(0, trouble[0]) from None
        if _NO_SUCH_TREE.search(str(error)):
            fix = "check the version" if kind == "tag" else "check the commit"
            raise unavailable(url, f"it has no {kind} {name}", fix) from None
        raise unavailable(url, str(error)) from None
    try:
        commit = _run([at, "rev-parse", "--verify", f"{ref}^{{commit}}"], _isolated(), watch)
        named = _run([at, "for-each-ref", "--format=%(tag)", ref], _isolated(), watch)
    except _Failed:
        raise refused(url, f"the tag {name} is not of a commit", "check the tag") from None
    if named not in ("", name):
        reason = f"the tag {name} calls itself {named}, which makepkg takes for a forgery"
        raise refused(url, reason, f"use the tag {named}")
    with export(repository, ref, watch) as tar:
        return replace(stream_pin(tar), size=None, commit=commit)


def _receive(source: GitSource, url: str, repository: Path, watch: Watch) -> None:
    """Just the one commit, where the server allows that."""
    at, is_commit = f"--git-dir={repository}", isinstance(source, GitCommit)
    fetch = [at, "fetch", "--progress", "--no-tags", "--no-write-fetch-head"]
    fetch.append("--no-recurse-submodules")
    wanted = source.commit if isinstance(source, GitCommit) else source.ref
    try:
        _run([*fetch, "--depth=1", "--", url, f"{wanted}:{source.ref}"], _as_user(url), watch)
    except _Failed as error:
        if not _NEEDS_HISTORY.search(str(error)):
            raise
        refs = "refs/*:refs/all/*" if is_commit else f"{wanted}:{wanted}"
        _run([*fetch, "--", url, refs], _as_user(url), watch)
        if is_commit:
            _run([at, "update-ref", source.ref, wanted], _isolated(), watch)


def copy_ref(ref: str, origin: Path, repository: Path) -> None:
    """Give a bare repository the ref that another has, unless it has one of that name."""
    at = f"--git-dir={repository}"
    fetch = [at, "fetch", "--no-tags", "--update-shallow", "--", str(origin), f"{ref}:{ref}"]
    try:
        if not _run([at, "for-each-ref", ref], _isolated(), Watch()):
            _run(fetch, _isolated(), Watch())
    except _Failed as error:
        raise PkggenError(f"cannot add {ref} to {repository}: {error}", "move it away") from None


@contextmanager
def export(repository: Path, ref: str, watch: Watch | None = None) -> Iterator[IO[bytes]]:
    """The ref's tree as a temporary tar with no leading folder: the bytes that makepkg sums."""

    def supervise(activity: Activity) -> None:
        if watch:
            watch.raise_if_stopped()
        if activity.written > MAX_UNPACKED:
            raise _Failed(f"it unpacks to more than the limit of {format_size(MAX_UNPACKED)}")

    command = [f"--git-dir={repository}", "archive", "--format=tar", ref]
    with tempfile.TemporaryFile() as tar:
        try:
            _run_into(tar, command, _isolated(), supervise)
        except _Failed as error:
            raise PkggenError(f"cannot read {ref} from {repository}: {error}") from None
        yield tar


def _environment(kept: tuple[str, ...]) -> dict[str, str]:
    names = [name for name in os.environ if not name.startswith("GIT_") or name.startswith(kept)]
    return {name: os.environ[name] for name in names} | {"LC_ALL": "C"}


def _isolated() -> dict[str, str]:
    """No setting of the user's may change a sum."""
    return _environment(("GIT_EXEC_PATH",)) | {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
    }


def _as_user(url: str) -> dict[str, str]:
    """The user's proxies, certificates and keys apply. The protocols bind redirects too."""
    unencrypted = "" if url.lower().startswith("https:") else ":http:git"
    protocols = {"GIT_ALLOW_PROTOCOL": f"https:ssh:file{unencrypted}"}
    # This is later than pkggen's own time-out. It ends a git that a killed pkggen left behind.
    seconds = str(1 + round(2 * TRIES * timeout()))
    orphan = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": seconds}
    return orphan | _environment(_FOR_SERVERS) | {"GCM_INTERACTIVE": "never"} | protocols


def _run(arguments: Sequence[str], environment: Mapping[str, str], watch: Watch) -> str:
    with tempfile.TemporaryFile() as output:
        _run_into(output, arguments, environment, partial(_keep_within_limits, watch))
        return output.read().decode(errors="replace").strip()


def _run_into(
    output: IO[bytes],
    arguments: Sequence[str],
    environment: Mapping[str, str],
    supervise: Callable[[Activity], None],
) -> None:
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        run_git([*settings, *arguments], environment, output, supervise)
    except GitFailed as error:
        raise _Failed(_reason(error.lines)) from None


def _keep_within_limits(watch: Watch, activity: Activity) -> None:
    watch.raise_if_stopped()
    if received := _received(activity.log):
        watch.update(received)
    if max(received, activity.written) > MAX_DOWNLOAD:
        raise _Failed(f"it is larger than the limit of {format_size(MAX_DOWNLOAD)}")
    # git gets one try, so it gets the patience of all a download's tries.
    patience, allowed = TRIES * timeout(), MAX_TIMEOUTS * timeout()
    if activity.silent_seconds > patience:
        raise _Failed(f"the server stalled for {patience:g} s")
    if activity.seconds > allowed:
        raise _Failed(f"it did not end within {allowed:g} s")


def _received(progress: bytes) -> int:
    amounts = _RECEIVED.findall(progress)
    if not amounts:
        return 0
    number, unit = amounts[-1]
    return int(float(number) * _UNITS[unit])


def _reason(lines: list[str]) -> str:
    """The first error in git's log."""
    errors = [line for line in lines if line.startswith(("fatal: ", "error: ", "ssh: "))]
    line = next(iter(errors or lines[-1:]), "git failed")
    return re.sub(r"^(fatal|error): (unable to access '.*?': )?", "", line)
