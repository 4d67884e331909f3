"""Every link leads to a file of the packages, or of one that they depend on."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict


def check(installed: Installed) -> Iterator[Verdict]:
    yield Verdict("link", "no dangling link", _findings(installed))


def _findings(installed: Installed) -> Iterator[Finding]:
    root = installed.root
    for path, target in root.links.items():
        end = root.resolve(path)
        if end in root.entries or end == "/dev/null" or (end and _is_brought(installed, path, end)):
            continue
        if end and not installed.variant:
            # It may lead into a package of the same build that was not given.
            yield Finding("warning", path, f"{path} points to {target}, outside these packages")
        else:
            yield Finding("error", path, f"{path} points to {target}, which is not there")


def _is_brought(installed: Installed, link: str, end: str) -> bool:
    owners = (
        {each.name for each in installed.catalogue.owners(end)} if installed.catalogue else None
    )
    return bool(owners and owners & installed.brought(installed.release.owner(link), optional=True))
