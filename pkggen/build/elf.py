"""What an ELF file tells the dynamic linker."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile


@dataclass(frozen=True)
class Dynamic:
    soname: str | None
    search_path: tuple[str, ...]  # RUNPATH and RPATH


def read_dynamic(path: Path) -> Dynamic | None:
    """None if it is no ELF file."""
    with path.open("rb") as stream:
        if stream.read(4) != b"\x7fELF":
            return None
        try:
            segments: Any = ELFFile(stream).iter_segments("PT_DYNAMIC")
            tags = [tag for segment in segments for tag in segment.iter_tags()]
        except ELFError:
            return None
    paths = (getattr(tag, kind, "") for tag in tags for kind in ("runpath", "rpath"))
    return Dynamic(
        next((tag.soname for tag in tags if hasattr(tag, "soname")), None),
        tuple(entry for path_list in paths if path_list for entry in path_list.split(":")),
    )
