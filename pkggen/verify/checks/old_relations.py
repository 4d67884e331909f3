"""How the relations differ from the earlier release's. Only a name that is gone is a doubt."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed, Release
from pkggen.verify.package import PackageFile
from pkggen.verify.result import Verdict

_KEYS = ("depends", "optdepends", "provides", "conflicts", "replaces")


def check(installed: Installed) -> Iterator[Verdict]:
    if installed.earlier:
        yield Verdict("old-relations", "relations", _findings(installed.earlier, installed.release))


def _findings(earlier: Release, release: Release) -> Iterator[Finding]:
    now = {package.name: package for package in release.packages}
    for old in earlier.packages:
        for name in sorted(old.names - release.names):
            yield Finding("warning", name, f"nothing is or provides {name} any more")
        if new := now.get(old.name):
            for key in _KEYS:
                before, after = _entries(old, key), _entries(new, key)
                changes = [f"-{text}" for each, text in before.items() if each not in after]
                changes += [f"+{text}" for each, text in after.items() if each not in before]
                if changes:
                    yield Finding("note", new.name, f"{new.name} {key}: {', '.join(changes)}")


def _entries(package: PackageFile, key: str) -> dict[str, str]:
    """By their text without the package's own version, which moves with every release."""
    return {
        relation.name if package.version in relation.version else relation.text: relation.text
        for relation in getattr(package, key)
    }
