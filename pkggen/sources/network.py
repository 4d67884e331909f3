"""Where downloads come from and go to, and how long and large they may be."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from pkggen.errors import PkggenError

MIB = 1024**2
GIB = 1024**3
MAX_DOWNLOAD = 2 * GIB
MAX_PATCH = 64 * MIB
TRIES = 4
# One download may last this many time-outs, which is an hour by default.
MAX_TIMEOUTS = 240
_DEFAULT_TIMEOUT = 15.0
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


class Unavailable(PkggenError):
    """The source could not be had. That says nothing against its pin."""


@dataclass(frozen=True)
class Network:
    cache: Path
    offline: bool = False
    mirrors: tuple[tuple[str, str], ...] = ()
    cache_only: bool = False  # as offline, but the user has not asked for that

    def locate(self, url: str) -> str:
        """Where to ask for `url`: the longest FROM prefix is rewritten to its TO."""
        matching = [mirror for mirror in self.mirrors if url.startswith(mirror[0])]
        if not matching:
            return url
        prefix, target = max(matching, key=lambda mirror: len(mirror[0]))
        return target + url.removeprefix(prefix)


def default_cache() -> Path:
    try:
        folder = Path(os.environ.get("PKGGEN_CACHE") or user_cache_path("pkggen")).expanduser()
    except RuntimeError:
        raise PkggenError(
            "there is no home folder to keep the cache in", "set HOME, or PKGGEN_CACHE"
        ) from None
    return folder.absolute()


def timeout() -> float:
    """The seconds for which a server may stay silent."""
    text = os.environ.get("PKGGEN_TIMEOUT")
    try:
        seconds = float(text or _DEFAULT_TIMEOUT)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 86400:
        raise PkggenError(
            f'PKGGEN_TIMEOUT is "{text}"', "give a number of seconds, above 0 and up to 86400"
        )
    return seconds


def redact(text: str) -> str:
    """`text` without the user names and passwords of the URLs in it."""
    return _CREDENTIALS.sub("", text)


def unavailable(url: str, reason: str, fix: str = "") -> Unavailable:
    return Unavailable(redact(f"cannot download {url}: {reason}"), fix)


def refused(url: str, reason: str, fix: str = "check the source's URL") -> PkggenError:
    return PkggenError(redact(f"refused {url}: {reason}"), fix)
