"""Git tags: listing them, fetching one, and the tar of it that makepkg sums."""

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
from pkggen.plan.source import Pin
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


def fetch_tag(url: str, tag: str, repository: Path, watch: Watch) -> Pin:
    """Make a bare repository that holds just this tag, and give the tag's pin."""
    ref, at = f"refs/tags/{tag}", f"--git-dir={repository}"
    try:
        _run(["check-ref-format", ref], _isolated(), watch)
    except _Failed:
        raise refused(url, f"{tag!r} cannot be the name of a tag", "check the tag") from None
    try:
        _run(["init", "--bare", "--template=", str(repository)], _isolated(), watch)
    except _Failed as error:
        raise OSError(0, str(error)) from None
    # As in makepkg's clone, the tree's own attributes may neither drop nor rewrite a file.
    (repository / "info").mkdir(exist_ok=True)
    (repository / "info/attributes").write_text("* -export-subst -export-ignore\n")
    _receive(url, tag, repository, watch)
    try:
        commit = _run([at, "rev-parse", "--verify", f"{ref}^{{commit}}"], _isolated(), watch)
        named = _run([at, "for-each-ref", "--format=%(tag)", ref], _isolated(), watch)
    except _Failed:
        raise refused(url, f"the tag {tag} is not of a commit", "check the tag") from None
    if named not in ("", tag):
        reason = f"the tag {tag} calls itself {named}, which makepkg takes for a forgery"
        raise refused(url, reason, f"use the tag {named}")
    with export(repository, tag, watch) as tar:
        return replace(stream_pin(tar), size=None, commit=commit)


def _receive(url: str, tag: str, repository: Path, watch: Watch) -> None:
    fetch = [f"--git-dir={repository}", "fetch", "--progress", "--no-tags", "--no-write-fetch-head"]
    wanted = ["--no-recurse-submodules", "--", url, f"refs/tags/{tag}:refs/tags/{tag}"]
    try:
        try:
            _run([*fetch, "--depth=1", *wanted], _as_user(url), watch)
        except _Failed as error:
            if "does not support shallow" not in str(error):
                raise
            _run([*fetch, *wanted], _as_user(url), watch)
    except _Failed as error:
        if trouble := _DISK_TROUBLE.search(str(error)):
            raise OSError(0, trouble[0]) from None
        if "couldn't find remote ref" in str(error):
            raise unavailable(url, f"it has no tag {tag}", "check the version") from None
        raise unavailable(url, str(error)) from None


def copy_tag(tag: str, origin: Path, repository: Path) -> None:
    """Give a bare repository the tag that another has, unless it has a tag of that name."""
    ref, at = f"refs/tags/{tag}", f"--git-dir={repository}"
    fetch = [at, "fetch", "--no-tags", "--update-shallow", "--", str(origin), f"{ref}:{ref}"]
    try:
        if not _run([at, "for-each-ref", ref], _isolated(), Watch()):
            _run(fetch, _isolated(), Watch())
    except _Failed as error:
        raise PkggenError(f"cannot add {tag} to {repository}: {error}", "move it away") from None


@contextmanager
def export(repository: Path, tag: str, watch: Watch | None = None) -> Iterator[IO[bytes]]:
    """The tag's tree as a temporary tar with no leading folder: the bytes that makepkg sums."""

    def supervise(activity: Activity) -> None:
        if watch:
            watch.raise_if_stopped()
        if activity.written > MAX_UNPACKED:
            raise _Failed(f"it unpacks to more than the limit of {format_size(MAX_UNPACKED)}")

    command = [f"--git-dir={repository}", "archive", "--format=tar", f"refs/tags/{tag}"]
    with tempfile.TemporaryFile() as tar:
        try:
            _run_into(tar, command, _isolated(), supervise)
        except _Failed as error:
            raise PkggenError(f"cannot read {tag} from {repository}: {error}") from None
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
