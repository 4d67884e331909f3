"""The last line of an output's main file, which tells pkggen's files from edited ones.

It travels with the files, so a co-maintainer's fresh clone can tell them apart too.
"""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace

from pkggen.files import File
from pkggen.targets.target import Target

_STAMP = re.compile(rb"\n(?:# pkggen:(?: [0-9a-f]{8})+\n)+\Z")
_PER_LINE = 8


def stamped(files: Mapping[str, File], main_name: str, target: Target) -> dict[str, File]:
    digests = [_digest(name, file.content, target) for name, file in files.items()]
    lines = (digests[start : start + _PER_LINE] for start in range(0, len(digests), _PER_LINE))
    stamp = "\n" + "".join(f"# pkggen: {' '.join(line)}\n" for line in lines)
    main = files[main_name]
    return {**files, main_name: replace(main, content=main.content + stamp.encode())}


def is_stamped(main_file: bytes) -> bool:
    return b"\n# pkggen: " in main_file


def is_untouched(name: str, content: bytes, main_file: bytes, target: Target) -> bool:
    """Whether the file is as pkggen wrote it, going by the main file that lies beside it."""
    stamp = _STAMP.search(main_file)
    if stamp and content == main_file:
        content = content[: stamp.start()]
    return bool(stamp and _digest(name, content, target).encode() in stamp[0].split())


def _digest(name: str, content: bytes, target: Target) -> str:
    generated = target.generated_part(name, content)
    return hashlib.sha256(name.encode() + b"\0" + generated).hexdigest()[:8]
