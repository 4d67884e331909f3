"""Getting one file whole, through cuts, stalls and busy servers."""

import re
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

import requests
import tenacity

from pkggen.plan.source import Archive, Pin, Source
from pkggen.sources.faults import BadContent, CutShort
from pkggen.sources.network import MAX_TIMEOUTS, MIB, TRIES, refused, timeout, unavailable
from pkggen.sources.pins import differences
from pkggen.sources.progress import Watch
from pkggen.sources.spool import Spool
from pkggen.sources.web import Client, RetryableError, validator

MAX_WAIT = 60  # One download obeys Retry-After for this many seconds in all.
_HEADWAY = 64 * 1024  # A resumed try that brings this much is not counted.


def download(source: Source, url: str, path: Path, watch: Watch) -> Pin:
    """Save `url` as `path`, confirmed to be of the source's kind, and give its pin."""
    scheme = url.partition("://")[0].lower()
    if scheme not in ("https", "http", "file"):
        raise refused(url, "only https://, http:// and file:// URLs can be downloaded")
    try:
        with closing(Spool(path, source, watch)) as spool:
            if scheme == "file":
                for chunk in _read_local(url):
                    spool.write(chunk)
                return spool.finish()
            with Client(url) as client:
                return _Transfer(source, url, client, spool, watch).run()
    except BadContent as error:
        raise refused(url, str(error)) from None


def _read_local(url: str) -> Iterator[bytes]:
    path = Path(unquote(url.partition("://")[2].removeprefix("localhost")))
    try:
        if not path.is_absolute() or not path.is_file():
            raise unavailable(url, "there is no such file")
        with path.open("rb") as stream:
            while chunk := stream.read(MIB):
                yield chunk
    except OSError as error:
        raise unavailable(url, str(error.strerror)) from None


class _Transfer:
    """The tries at one URL, and what each leaves to the next."""

    def __init__(self, source: Source, url: str, client: Client, spool: Spool, watch: Watch):
        self._source, self._url = source, url
        self._client, self._spool, self._watch = client, spool, watch
        self._allowed = MAX_TIMEOUTS * timeout()
        self._started = time.monotonic()
        self._tries = TRIES
        self._waited = 0.0
        self._validator: str | None = None  # It is set while what has arrived can be resumed.
        self._unconfirmed: Pin | None = None

    def run(self) -> Pin:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(RetryableError),
            stop=lambda state: state.attempt_number >= self._tries,
            wait=self._pause,
            sleep=self._watch.sleep,
            reraise=True,
        )
        try:
            return retrying(self._try)
        except RetryableError as error:
            reason = f"{error} ({self._tries} tries)"
            raise unavailable(self._url, reason, "try again later, or use --mirror") from None

    def _pause(self, state: tenacity.RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        assert isinstance(error, RetryableError)
        left = self._tries - state.attempt_number
        if not error.wait or not left:
            return min(timeout() / 60, 0.25) * 2.0 ** (TRIES - 1 - left)
        self._waited += error.wait
        if self._waited > MAX_WAIT:
            raise unavailable(
                self._url,
                f"{error}, and the server asks for a wait of {error.wait:.0f} s",
                f"pkggen waits {MAX_WAIT} s in all; try again later, or use --mirror",
            )
        self._watch.progress.note(self._watch.name, f"{error}, waiting {error.wait:.0f} s")
        return error.wait

    def _try(self) -> Pin:
        spool, headers = self._spool, {}
        if self._validator and spool.size:
            headers = {"Range": f"bytes={spool.size}-", "If-Range": self._validator}
        with self._client.open(headers) as response:
            if response.status_code == 200:
                spool.restart(response.raw.length_remaining)
                self._validator = validator(response.headers)
            elif not self._continues(response):
                self._validator = None
                raise RetryableError("the server did not resume where the body was cut")
            self._receive(response)
        self._validator = None
        if spool.total is None and not response.raw.chunked:
            return self._finish_unframed()
        return spool.finish()

    def _continues(self, response: requests.Response) -> bool:
        """Whether this is the rest of the same file. Some servers obey Range but not If-Range."""
        headers, spool = response.headers, self._spool
        span = re.fullmatch(r"bytes (\d{1,18})-\d+/(\d{1,18})", headers.get("Content-Range", ""))
        if response.status_code != 206 or not span:
            return False
        start, total = map(int, span.groups())
        same = self._validator in (headers.get("ETag"), headers.get("Last-Modified"))
        if not same or start != spool.size or spool.total not in (None, total):
            return False
        spool.total = total
        return True

    def _receive(self, response: requests.Response) -> None:
        spool, before = self._spool, self._spool.size
        try:
            for chunk in self._client.body(response):
                spool.write(chunk)
                if time.monotonic() - self._started > self._allowed:
                    reason = f"it did not end within {self._allowed:g} s"
                    raise unavailable(self._url, reason, "on a slow line, raise PKGGEN_TIMEOUT")
            if spool.total not in (None, spool.size):
                raise RetryableError("the body was cut short")
        except RetryableError:
            if before and spool.size - before >= _HEADWAY:
                self._tries += 1
            raise

    def _finish_unframed(self) -> Pin:
        """A body that ends when the connection does looks the same whole or cut.

        An archive shows which it is, and so does a pin. Anything else must come twice alike.
        """
        try:
            pin = self._spool.finish()
        except CutShort as error:
            raise RetryableError(str(error)) from None
        known = self._source.pin
        is_archive = isinstance(self._source, Archive)
        vouched = is_archive or (known and not differences(known, pin))
        if vouched or pin == self._unconfirmed:
            return pin
        self._unconfirmed = pin
        raise RetryableError("the server states no length, and sends something else each time")
