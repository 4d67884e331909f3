"""The address of a release's archive, made to serve the next release too."""

import re
from collections.abc import Iterator

from pkggen.bash.values import with_version
from pkggen.errors import PkggenError
from pkggen.plan.source import Archive, Pin
from pkggen.sources.fetch import fetch
from pkggen.sources.network import Network
from pkggen.starting.guess import Found
from pkggen.version import Version

# PyPI has each file at a path made of its checksum, and also at one made of its name.
_BY_CHECKSUM = re.compile(r"(.*/packages)/[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{20,}/(([^/]+)-\d[^/]*)")


def archive_at(url: str) -> Archive:
    return Archive(url.rpartition("/")[2], url, origin="--from")


def version_in(url: str) -> str:
    """The last thing in its path that looks like one."""
    return "".join(re.findall(r"\d+(?:\.\d+)+", url.partition("://")[2].partition("/")[2])[-1:])


def is_of_pypi(url: str) -> bool:
    return bool(_BY_CHECKSUM.fullmatch(url)) or "/packages/source/" in url


def following(url: str, pin: Pin, version: Version, network: Network) -> Found[str]:
    """With {version} in it. Another address is taken only if it gives the same bytes."""
    for other in _by_name(url):
        try:
            if fetch(archive_at(other), network).pin.sha512 == pin.sha512:
                url = other
        except PkggenError:
            break
    start, slash, path = url.replace("{", "%7B").partition("://")
    host, _, path = path.partition("/")
    general = with_version(path, str(version), "{version}")
    general = with_version(general, str(version.pep440), "{pep440}")
    # A short version could be any number, unless it ends the file's name.
    at_the_end = rf"(?<=-){re.escape(str(version))}(?=\.(tar|zip|tgz)[.\w]*$)"
    general = re.sub(at_the_end, "{version}", general)
    template = f"{start}{slash}{host}/{general}"
    if _BY_CHECKSUM.fullmatch(url) or general == path:
        return Found(template, "that the next release is at this address too, which is unlikely")
    return Found(template)


def at_version(template: str, version: Version) -> str:
    return template.replace("{version}", str(version)).replace("{pep440}", str(version.pep440))


def _by_name(url: str) -> Iterator[str]:
    if found := _BY_CHECKSUM.fullmatch(url):
        packages, file, project = found.groups()
        yield f"{packages}/source/{project[0]}/{project}/{file}"
