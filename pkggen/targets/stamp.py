"""The checksums that earlier versions of pkggen put on the last lines of an output's main file.

They are no longer written, since any two changes to a package conflicted on those lines.
"""

import hashlib
import re

_STAMP = re.compile(rb"\n(?:# pkggen:(?: [0-9a-f]{8})+\n)+\Z")


def is_stamped(main_file: bytes) -> bool:
    return b"\n# pkggen: " in main_file


def without_stamp(main_file: bytes) -> bytes:
    return _STAMP.sub(b"", main_file)


def vouches_for(main_file: bytes, name: str, content: bytes) -> bool:
    """Whether the main file's stamp has the checksum of this file."""
    stamp = _STAMP.search(main_file)
    checksum = hashlib.sha256(name.encode() + b"\0" + content).hexdigest()[:8]
    return bool(stamp and checksum.encode() in stamp[0].split())
