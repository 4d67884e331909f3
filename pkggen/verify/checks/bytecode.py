"""Python's compiled files fit their sources. If not, each start is slow, for every user."""

import re
import struct
from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict

_COMPILED = re.compile(r"(.*)/__pycache__/([^/]+?)\.cpython-\d+(?:\.opt-\d)?\.pyc")
_HEADER = struct.Struct("<4xIII")  # its flags, and then the source's time and size


def check(installed: Installed) -> Iterator[Verdict]:
    if compiled := [path for path in installed.root.files if path.endswith(".pyc")]:
        yield Verdict("bytecode", "Python's compiled files", _findings(installed, compiled))


def _findings(installed: Installed, compiled: list[str]) -> Iterator[Finding]:
    root = installed.root
    for found in filter(None, map(_COMPILED.fullmatch, compiled)):
        source, header = f"{found[1]}/{found[2]}.py", root.head(found[0], _HEADER.size)
        if source not in root.entries or source in root.links or len(header) < _HEADER.size:
            continue
        is_by_checksum, mtime, size = _HEADER.unpack(header)
        if is_by_checksum or not root.at(source).is_file():
            continue
        facts = root.at(source).stat()
        if (mtime, size) != (int(facts.st_mtime) & 0xFFFFFFFF, facts.st_size):
            message = f"{source} has changed since it was compiled"
            yield Finding("warning", source, message, "edit it before the wheel is installed")
