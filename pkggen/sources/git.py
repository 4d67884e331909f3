"""Git tags: listing them, fetching one, and the tar of it that makepkg sums."""

import os
import re
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from pkggen.errors import PkggenError
from pkggen.sources.digests import Digests
from pkggen.sources.network import (
    MAX_DOWNLOAD,
    MAX_TIMEOUTS,
    MIB,
    TRIES,
    Network,
    refused,
    timeout,
    unavailable,
)
from pkggen.sources.progress import Watch, format_size
from pkggen.sources.source import Pin

# Of git's variables, those that say how to reach a server. Others, such as the GIT_DIR that a
# hook inherits, would point git at the user's own repository.
_FOR_SERVERS = ("GIT_CONFIG_", "GIT_SSL_", "GIT_SSH", "GIT_PROXY_", "GIT_HTTP_", "GIT_EXEC_PATH")
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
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
    # As in makepkg's clone: the tree's own attributes may neither drop nor rewrite a file.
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
    digests = Digests()
    with export(repository, tag) as tar:
        while chunk := tar.read(MIB):
            watch.sleep(0)
            digests.update(chunk)
    return replace(digests.pin(), size=None, commit=commit)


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


@contextmanager
def export(repository: Path, tag: str) -> Iterator[IO[bytes]]:
    """The tag's tree as a tar stream with no leading folder: the bytes that makepkg sums."""
    command = [f"--git-dir={repository}", "archive", "--format=tar", f"refs/tags/{tag}"]
    with tempfile.TemporaryFile() as log, _git(command, _isolated(), log) as process:
        assert process.stdout
        try:
            yield process.stdout
        finally:
            # A reader may stop early. One that met the end must learn if it was the true end.
            at_end = not process.stdout.closed and not process.stdout.read(1)
            if at_end and process.wait():
                log.seek(0)
                raise PkggenError(f"cannot read {tag} from {repository}: {_reason(log.read())}")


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
    # Later than pkggen's own time-out: this ends a git that a killed pkggen left behind.
    seconds = str(1 + round(2 * TRIES * timeout()))
    orphan = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": seconds}
    return orphan | _environment(_FOR_SERVERS) | _NO_PROMPTS | protocols


@contextmanager
def _git(
    arguments: Sequence[str], environment: Mapping[str, str], stderr: int | IO[bytes]
) -> Iterator["subprocess.Popen[bytes]"]:
    """In a session of its own: ssh finds no terminal to ask on, and one signal ends them all."""
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        process = subprocess.Popen(
            ["git", *settings, *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
        )
    except OSError as error:
        raise PkggenError(f"cannot run git: {error.strerror}", "install git") from None
    except ValueError:
        raise PkggenError("a git URL or tag holds a NUL character", "remove it") from None
    with process:
        try:
            yield process
        finally:
            if process.returncode is None:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)


def _run(arguments: Sequence[str], environment: Mapping[str, str], watch: Watch) -> str:
    output, log = bytearray(), b""
    with _git(arguments, environment, subprocess.PIPE) as process:
        for stream, chunk in _listen(process, watch):
            if stream is process.stdout:
                output += chunk
                size = len(output)
            else:
                log = (log + chunk)[-8192:]
                if size := _received(chunk):
                    watch.update(size)
            if size > MAX_DOWNLOAD:
                raise _Failed(f"it is larger than the limit of {format_size(MAX_DOWNLOAD)}")
        if process.wait():
            raise _Failed(_reason(log))
    return output.decode(errors="replace").strip()


def _listen(process: "subprocess.Popen[bytes]", watch: Watch) -> Iterator[tuple[object, bytes]]:
    """What git writes, until it is done, silent for too long, or no longer waited for."""
    # git gets one try, so it gets the patience of all a download's tries.
    patience, allowed = TRIES * timeout(), MAX_TIMEOUTS * timeout()
    started = heard = time.monotonic()
    with selectors.DefaultSelector() as selector:
        for stream in filter(None, (process.stdout, process.stderr)):
            selector.register(stream, selectors.EVENT_READ)
        while selector.get_map():
            watch.sleep(0)
            ready = selector.select(0.05)
            if not ready and process.poll() is not None and not selector.select(0):
                return  # something that git started, such as an ssh master, keeps a pipe open
            for key, _ in ready:
                heard = time.monotonic()
                if chunk := os.read(key.fd, 65536):
                    yield key.fileobj, chunk
                else:
                    selector.unregister(key.fileobj)
            if time.monotonic() - heard > patience:
                raise _Failed(f"the server stalled for {patience:g} s")
            if time.monotonic() - started > allowed:
                raise _Failed(f"it did not end within {allowed:g} s")


def _received(progress: bytes) -> int:
    amounts = _RECEIVED.findall(progress)
    if not amounts:
        return 0
    number, unit = amounts[-1]
    return int(float(number) * (1 << 10 * (b"KMG".index(unit) + 1)))


def _reason(log: bytes) -> str:
    """The first error in git's log. The server writes there too, so control codes are dropped."""
    lines = log.decode(errors="replace").splitlines()
    errors = [line for line in lines if line.startswith(("fatal: ", "error: ", "ssh: "))]
    line = next(iter(errors or lines[-1:]), "git failed")
    line = re.sub(r"^(fatal|error): (unable to access '.*?': )?", "", line)
    return "".join(filter(str.isprintable, line))
