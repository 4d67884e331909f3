"""An update keeps a user's edits of each file of settings."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.checks.placed_files import is_a_setting
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict


def check(installed: Installed) -> Iterator[Verdict]:
    settings = list(filter(is_a_setting, installed.root.files))
    if settings or any(package.backup for package in installed.release.packages):
        yield Verdict("backup", "an update keeps the settings", _findings(installed, settings))


def _findings(installed: Installed, settings: list[str]) -> Iterator[Finding]:
    key = installed.layout.backup_key
    for path in settings:
        if path not in installed.release.owner(path).backup:
            message = f"{key} lacks {path}, so an update overwrites a user's edits of it"
            yield Finding("warning", path, message, f"add {path[1:]} to {key}")
    if installed.variant:  # The check of its files says this.
        return
    for package in installed.release.packages:
        for path in package.backup:
            if path not in installed.root.entries:
                yield Finding("warning", path, f"{path} is in {key}, and not in the package")
