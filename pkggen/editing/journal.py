"""Writing files that belong together, so that the next run finishes what a kill has cut short."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from pkggen.editing.draft import Draft
from pkggen.errors import PkggenError
from pkggen.files import File, exclusive, write_together


class _Record(msgspec.Struct):
    job: str
    before: dict[str, bytes | None]
    after: dict[str, bytes]


@contextmanager
def writing(draft: Draft, job: str, cache: Path) -> Iterator[list[Path]]:
    """Write the draft's files. The job counts as done only when the block has ended."""
    files, place = draft.files(), _place(draft.root, cache)
    with exclusive(draft.root):
        draft.refuse_if_outdated({})
        if files:
            record = _Record(
                job, draft.before, {path.name: file.content for path, file in files.items()}
            )
            write_together({place: File(msgspec.json.encode(record))})
            try:
                write_together(files)
            except PkggenError:
                place.unlink()
                raise
    yield list(files)
    place.unlink(missing_ok=True)


def finish(root: Path, cache: Path) -> str:
    """Give the job that was cut short, if there was one and nobody has edited its files since."""
    place, job = _place(root, cache), ""
    with exclusive(root), suppress(FileNotFoundError, msgspec.DecodeError):
        record = msgspec.json.decode(place.read_bytes(), type=_Record)
        now = {name: _content(root / name) for name in record.after}
        is_untouched = all(now[name] in (record.before[name], record.after[name]) for name in now)
        # If none is written, the job has not begun, or someone has taken it back.
        if is_untouched and any(now[name] != record.before[name] for name in now):
            write_together({root / name: File(data) for name, data in record.after.items()})
            job = record.job
        place.unlink()
    return job


def _place(root: Path, cache: Path) -> Path:
    return cache / "journals" / hashlib.sha256(bytes(root.resolve())).hexdigest()


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
