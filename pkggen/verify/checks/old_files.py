"""No file of the earlier release is gone."""

import re
import stat
from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict
from pkggen.verify.root import Root

# A release renames libz.so.1.3, zlib-1.3.dist-info, python3.11 and a.cpython-311.pyc.
_VERSION = re.compile(r"(?<=\.so)(\.\d+)+$|-[^/-]+(?=\.(dist|egg)-info)|\d+(\.\d+)+|cpython-\d+")


def check(installed: Installed) -> Iterator[Verdict]:
    if earlier := installed.earlier:
        now = {_VERSION.sub("*", path) for path in installed.root.entries}
        gone = (path for path in _files(earlier.root) if _VERSION.sub("*", path) not in now)
        # What a link to a folder now leads to is still there.
        gone = (path for path in gone if installed.root.resolve(path) not in installed.root.entries)
        findings = (Finding("warning", path, f"{path} is gone") for path in gone)
        yield Verdict("old-files", "no file is gone", findings)


def _files(root: Root) -> Iterator[str]:
    for path, entry in root.entries.items():
        if not stat.S_ISDIR(entry.mode) and "/.build-id/" not in path:
            yield path
