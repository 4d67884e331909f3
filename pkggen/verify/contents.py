"""Reading what a package holds, with nothing unpacked."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from pkggen.sources.archive import MAX_UNPACKED
from pkggen.sources.faults import BadContent
from pkggen.sources.libarchive import Header, Reader, reading
from pkggen.sources.network import GIB, MIB

MAX_MEMBERS = 1_000_000
MAX_NAME = 4096  # Linux's PATH_MAX
MAX_METADATA = 16 * MIB

# Opens one of a package's tar archives. It raises BadContent, as do the functions below.
Opener = Callable[[Path], AbstractContextManager[Reader]]


@contextmanager
def open_tar(path: Path) -> Iterator[Reader]:
    with path.open("rb") as stream, reading(stream.fileno(), ("tar",)) as reader:
        yield reader


def list_members(reader: Reader) -> tuple[Header, ...]:
    members, size = [], 0
    for member in reader.headers():
        members.append(member)
        size += member.size
        if len(members) > MAX_MEMBERS:
            raise BadContent(f"it has more than the limit of {MAX_MEMBERS:,} members")
        if size > MAX_UNPACKED:
            raise BadContent(f"it unpacks to more than the limit of {MAX_UNPACKED // GIB} GiB")
        if max(len(member.name), len(member.target)) > MAX_NAME:
            raise BadContent(f"it has a path of more than the limit of {MAX_NAME} characters")
    return tuple(members)


def read_metadata(reader: Reader, *names: str) -> str:
    """The text of the first file that has one of these names."""
    for member in reader.headers():
        if member.name not in names or member.kind != "file":
            continue
        if member.size > MAX_METADATA:
            raise BadContent(f"its {names[0]} is over the limit of {MAX_METADATA // MIB} MiB")
        return b"".join(reader.chunks()).decode(errors="replace")
    raise BadContent(f"it has no {names[0]}")
