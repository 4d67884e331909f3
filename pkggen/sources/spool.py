"""A file being downloaded: written, summed and confirmed in one pass."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from pkggen.sources.content import BadContent, Content
from pkggen.sources.digests import Digests
from pkggen.sources.network import MAX_DOWNLOAD, MIB
from pkggen.sources.progress import Watch, format_size
from pkggen.sources.source import Kind, Pin

MAX_PATCH = 64 * MIB


class Spool:
    """A second thread writes and sums each chunk while the caller's unpacks it."""

    def __init__(self, path: Path, kind: Kind, watch: Watch) -> None:
        self._path, self._kind, self._watch = path, kind, watch
        self._file = path.open("wb")
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self.restart()

    def restart(self, total: int | None = None) -> None:
        """Forget what has arrived. `total` is the size to come, if that is known."""
        self._limit(total or 0)
        self._settle()
        self._file.seek(0)
        self._file.truncate()
        self._digests = Digests()
        self._content = Content(self._kind, self._path)
        self.size = 0
        self.total = total

    def write(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self._limit(self.size)
        self._watch.update(self.size, self.total)
        self._settle()
        self._writing = self._writer.submit(self._store, chunk)
        self._content.feed(chunk)

    def finish(self) -> Pin:
        self._settle()
        self._file.flush()
        self._content.finish()
        return self._digests.pin()

    def close(self) -> None:
        self._writer.shutdown()
        self._file.close()

    def _store(self, chunk: bytes) -> None:
        self._file.write(chunk)
        self._digests.update(chunk)

    def _settle(self) -> None:
        if self._writing:
            self._writing.result()

    def _limit(self, size: int) -> None:
        limit = MAX_PATCH if self._kind == "patch" else MAX_DOWNLOAD
        if size > limit:
            raise BadContent(f"it is larger than the limit of {format_size(limit)}")
