"""Getting remote sources, from the cache or else side by side from the network."""

import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue

from pkggen.errors import PkggenError
from pkggen.plan.source import GitSource, Pin, Source
from pkggen.sources.cache import Fetched, Shelf
from pkggen.sources.network import Network, Unavailable, redact, unavailable
from pkggen.sources.pins import require_match
from pkggen.sources.progress import Progress, Watch

__all__ = ["Fetched", "Unavailable", "fetch", "fetch_all"]

AT_ONCE = 16
_GRACE = 0.3  # Stopped downloads get this many seconds to tidy up.


def fetch(source: Source, network: Network) -> Fetched:
    return _fetch(source, network, Watch(source.name), anew=False)


def fetch_all(
    sources: Iterable[Source],
    network: Network,
    *,
    repin: bool = False,
    anew: bool = False,
    progress: Progress | None = None,
) -> dict[str, Fetched | PkggenError]:
    """Each remote source or its error, by key and in the order given.

    `anew` ignores the cache. `repin` ignores both the cache and the pins.
    """
    alike: dict[str, list[Source]] = {}
    for source in sources:
        if source.url:
            alike.setdefault(source.key, []).append(replace(source, pin=Pin()) if repin else source)
    stop = threading.Event()
    waiting: SimpleQueue[str] = SimpleQueue()
    finished: SimpleQueue[tuple[str, Fetched | BaseException]] = SimpleQueue()

    def work() -> None:
        while not stop.is_set():
            try:
                key = waiting.get_nowait()
            except Empty:
                return
            watch = Watch(alike[key][0].name, progress or Progress(), stop)
            try:
                finished.put((key, _fetch_alike(alike[key], network, watch, repin or anew)))
            except BaseException as error:
                finished.put((key, error))

    for key in alike:
        waiting.put(key)
    # The threads are daemons, since Ctrl-C must not wait for a silent server.
    workers = [threading.Thread(target=work, daemon=True) for _ in range(min(len(alike), AT_ONCE))]
    results: dict[str, Fetched | PkggenError] = {}
    try:
        for worker in workers:
            worker.start()
        while len(results) < len(alike):
            key, result = finished.get()
            if not isinstance(result, Fetched | PkggenError):
                raise result
            results[key] = result
    finally:
        stop.set()
        deadline = time.monotonic() + _GRACE
        for worker in filter(threading.Thread.is_alive, workers):
            worker.join(max(0, deadline - time.monotonic()))
    return {key: results[key] for key in alike}


def _fetch_alike(sources: list[Source], network: Network, watch: Watch, anew: bool) -> Fetched:
    """One download for sources that share a key. It must match the pin of each."""
    first = max(sources, key=lambda source: bool(source.pin))
    fetched = _fetch(first, network, watch, anew)
    for source in sources:
        require_match(source, fetched.pin, network.locate(source.url or ""))
    return fetched


def _fetch(source: Source, network: Network, watch: Watch, anew: bool) -> Fetched:
    if not source.url:
        raise PkggenError(f"{source.name} is a local file, and cannot be downloaded")
    shelf, origin = Shelf(source, network), network.locate(source.url)
    if not anew and (cached := shelf.find(source.pin)):
        return cached
    if network.offline:
        reason = "--repin must download it anew" if anew else "the cache has no good copy"
        raise unavailable(source.key, f"offline, and {reason}", "run again without --offline")
    if network.cache_only:
        raise Unavailable(f"{source.name} is not in the cache", "`pkggen fetch` downloads it")
    fetched = None
    try:
        with shelf.staging() as path:
            if not anew and (cached := shelf.find(source.pin)):
                return cached  # Another process got it while this one waited.
            pin = _download(source, origin, path, watch)
            require_match(source, pin, origin)
            fetched = shelf.keep(path, pin)
            return fetched
    except OSError as error:
        raise PkggenError(
            redact(f"cannot save {source.key} in the cache {network.cache}: {error.strerror}"),
            "check that folder's permissions and space, or name another in PKGGEN_CACHE",
        ) from error
    finally:
        watch.progress.finish(watch.name, succeeded=fetched is not None)


def _download(source: Source, origin: str, path: Path, watch: Watch) -> Pin:
    """The imports are late, to keep requests and isal out of a run that downloads nothing."""
    if isinstance(source, GitSource):
        from pkggen.sources.git import fetch_tree

        return fetch_tree(source, origin, path, watch)
    from pkggen.sources.download import download

    return download(source, origin, path, watch)
