"""A file being downloaded: written and summed as it arrives, and confirmed at its end."""

from pathlib import Path

from pkggen.plan.source import PatchFile, Pin, Source
from pkggen.sources.checksums import Checksums
from pkggen.sources.content import confirm
from pkggen.sources.faults import BadContent
from pkggen.sources.network import MAX_DOWNLOAD, MAX_PATCH
from pkggen.sources.progress import Watch, format_size


class Spool:
    def __init__(self, path: Path, source: Source, watch: Watch) -> None:
        self._path, self._source, self._watch = path, source, watch
        self._file = path.open("wb")
        self.restart()

    def restart(self, total: int | None = None) -> None:
        """Forget what has arrived. `total` is the size to come, if that is known."""
        self._limit(total or 0)
        self._file.seek(0)
        self._file.truncate()
        self._checksums = Checksums()
        self.size = 0
        self.total = total

    def write(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self._limit(self.size)
        self._watch.update(self.size, self.total)
        self._file.write(chunk)
        self._checksums.update(chunk)

    def finish(self) -> Pin:
        self._file.flush()
        confirm(self._path, self._source, self._watch)
        return self._checksums.pin()

    def close(self) -> None:
        self._file.close()

    def _limit(self, size: int) -> None:
        limit = MAX_PATCH if isinstance(self._source, PatchFile) else MAX_DOWNLOAD
        if size > limit:
            raise BadContent(f"it is larger than the limit of {format_size(limit)}")
