"""Every user can read the files and run the programs, and not everyone can write."""

import stat
from collections.abc import Iterator
from posixpath import dirname

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict

_PROGRAMS = ("/usr/bin", "/usr/sbin", "/bin", "/sbin")
# These programs act as root on what they read there, and so trust no file that a group may write.
_READ_BY_ROOT = {"/etc/logrotate.d": "logrotate", "/etc/cron.d": "cron", "/etc/sudoers.d": "sudo"}


def check(installed: Installed) -> Iterator[Verdict]:
    yield Verdict("mode", "file modes", _findings(installed))


def _findings(installed: Installed) -> Iterator[Finding]:
    for path, entry in installed.root.entries.items():
        mode = entry.mode
        if stat.S_ISLNK(mode):
            continue
        has = f"{path} has mode {stat.S_IMODE(mode):o}"
        if mode & stat.S_IWOTH and not (stat.S_ISDIR(mode) and mode & stat.S_ISVTX):
            yield Finding("error", path, f"{has}, so anyone can write to it")
        elif mode & stat.S_IWGRP and dirname(path) in _READ_BY_ROOT:
            message = f"{has}, and {_READ_BY_ROOT[dirname(path)]} passes over such a file"
            yield Finding("warning", path, message, "let only its owner write to it")
        elif path.endswith("/chrome-sandbox") and not mode & stat.S_ISUID:
            message = f"{has}, so Chromium does not start where users may make no namespaces"
            yield Finding("warning", path, message, "give it mode 4755")
        elif verb := _denied(path, mode):
            # Secrets, a service's state and set-ID programs are often closed on purpose.
            is_meant = path.startswith(("/etc/", "/var/")) or mode & (stat.S_ISUID | stat.S_ISGID)
            yield Finding(
                "warning" if is_meant else "error", path, f"{has}, so users cannot {verb} it"
            )


def _denied(path: str, mode: int) -> str | None:
    if not mode & stat.S_IROTH:
        return "read"
    if stat.S_ISDIR(mode):
        return None if mode & stat.S_IXOTH else "enter"
    return "run" if dirname(path) in _PROGRAMS and not mode & stat.S_IXOTH else None
