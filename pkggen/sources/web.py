"""One HTTP request, made as makepkg's curl makes it, and what each failure means."""

import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from http.client import responses
from urllib.parse import unquote_to_bytes, urljoin, urlsplit

import requests
import urllib3

from pkggen import __version__
from pkggen.errors import PkggenError
from pkggen.sources.network import MIB, TRIES, refused, timeout, unavailable

MAX_REDIRECTS = 20
MIN_SPEED = 1024  # bytes a second
_REDIRECTS = {301, 302, 303, 307, 308}
_PASSING = {408, 429, 500, 502, 503, 504}


class RetryableError(Exception):
    """A failure that another try may not meet."""

    def __init__(self, reason: str, wait: float | None = None) -> None:
        super().__init__(reason)
        self.wait = wait  # The server asked for a wait of this many seconds.


class Client(requests.Session):
    """Asks for one URL, as often as it takes."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self._url = url
        self._timeout = timeout()
        self.headers["User-Agent"] = f"pkggen/{__version__}"
        # curl asks for no encoding and undoes none.
        self.headers["Accept-Encoding"] = urllib3.util.SKIP_HEADER
        self.verify = ssl.get_default_verify_paths().cafile or True

    def get_redirect_target(self, resp: requests.Response) -> None:
        """`open` follows redirects itself: requests would read each one's body to its end."""

    def open(self, headers: Mapping[str, str]) -> requests.Response:
        """The answer at the end of the redirects, with its body unread."""
        url = self._url
        for _ in range(MAX_REDIRECTS + 1):
            response = self.ask(url, headers)
            status = response.status_code
            if status == 200 or (status in (206, 416) and "Range" in headers):
                return response
            response.close()
            if status not in _REDIRECTS or "Location" not in response.headers:
                raise self._status_error(response)
            url = self._redirect(url, response.headers["Location"])
        raise unavailable(self._url, f"it redirects more than {MAX_REDIRECTS} times")

    def body(self, response: requests.Response) -> Iterator[bytes]:
        """The body as it was sent. A trickle counts as a stall."""
        since, arrived = time.monotonic(), 0
        try:
            while chunk := response.raw.read1(MIB, decode_content=False):
                arrived += len(chunk)
                if arrived >= MIN_SPEED * self._timeout:
                    arrived = 0
                elif time.monotonic() - since > self._timeout:
                    raise RetryableError(f"the server sends less than {MIN_SPEED} bytes a second")
                yield chunk
                since = since if arrived else time.monotonic()
        except urllib3.exceptions.ReadTimeoutError:
            raise RetryableError(f"the server stalled for {self._timeout:g} s") from None
        except (urllib3.exceptions.HTTPError, OSError, ValueError):
            raise RetryableError("the body was cut short") from None

    def ask(self, url: str, headers: Mapping[str, str]) -> requests.Response:
        """One answer, which may be a redirect."""
        get = partial(
            self.get, url, headers=headers, auth=self._authorize, stream=True, timeout=self._timeout
        )
        try:
            return _within(TRIES * self._timeout, get)
        except TimeoutError:
            raise unavailable(self._url, f"no answer in {TRIES * self._timeout:g} s") from None
        except requests.ReadTimeout:
            raise RetryableError(f"the server stalled for {self._timeout:g} s") from None
        except requests.ConnectionError as error:
            raise self._connection_error(error) from None
        except requests.exceptions.InvalidHeader:
            raise unavailable(self._url, "the server's headers are malformed") from None
        except (ValueError, urllib3.exceptions.HTTPError):
            # The library's own words may quote a password.
            raise refused(
                self._url,
                "the URL, a redirect's or the proxy's is not a valid HTTP URL",
                "check the source's URL, the mirrors and the proxy variables",
            ) from None
        except OSError as error:
            raise unavailable(self._url, str(error)) from None

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Only the URL's own server gets its password. Like makepkg, this reads no .netrc."""
        own = urlsplit(self._url)
        if own.username is not None and _server(request.url or "") == _server(self._url):
            user, password = unquote_to_bytes(own.username), unquote_to_bytes(own.password or "")
            requests.auth.HTTPBasicAuth(user, password)(request)
        return request

    def _redirect(self, url: str, location: str) -> str:
        try:
            # http.client reads headers as Latin-1, and servers write UTF-8.
            target = urljoin(url, location.encode("latin-1").decode())
        except ValueError:
            raise unavailable(self._url, "it redirects to something that is not a URL") from None
        before, after = urlsplit(url).scheme, urlsplit(target).scheme
        if after not in ("https", before):
            raise refused(self._url, f"it redirects from {before} to {after}")
        return target

    def _status_error(self, response: requests.Response) -> RetryableError | PkggenError:
        status = response.status_code
        reason = f"HTTP {status} {responses.get(status, '')}".strip()
        if status in _PASSING:
            return RetryableError(reason, _retry_after(response.headers))
        hint = "check the version and the source's URL" if status in (404, 410) else ""
        return unavailable(self._url, reason, hint)

    def _connection_error(self, error: requests.ConnectionError) -> RetryableError | PkggenError:
        """A connection that broke is worth another try. One that cannot be made is not."""
        cause: BaseException = error
        while deeper := cause.__cause__ or cause.__context__:
            cause = deeper
        reason = getattr(cause, "strerror", None) or str(cause)
        if isinstance(error, requests.exceptions.ProxyError):
            return unavailable(
                self._url, f"the proxy failed: {reason}", "check the proxy variables"
            )
        if isinstance(cause, ssl.SSLCertVerificationError):
            return unavailable(
                self._url,
                f"its certificate is not trusted: {cause.verify_message}",
                "to trust a private authority, name its file in SSL_CERT_FILE",
            )
        if isinstance(error.args[0], urllib3.exceptions.ProtocolError):
            return RetryableError("the connection broke before an answer came")
        return unavailable(self._url, reason, "check the network, or use --mirror")


def _within(seconds: float, get: Callable[[], requests.Response]) -> requests.Response:
    """A socket's time-out covers neither a name look-up nor headers that trickle in."""
    answer: Future[requests.Response] = Future()

    def ask() -> None:
        try:
            answer.set_result(get())
        except BaseException as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    return answer.result(seconds)


def _server(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _moment(date: str) -> float | None:
    try:
        parsed = parsedate_tz(date)
        return mktime_tz(parsed) if parsed else None
    except (ValueError, OverflowError):
        return None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value)
    until = _moment(value)
    return until and max(0, until - (_moment(headers.get("Date", "")) or time.time()))


def validator(headers: Mapping[str, str]) -> str | None:
    """What is sure to change if the file does, for If-Range."""
    if etag := headers.get("ETag"):
        return None if etag.startswith("W/") else etag
    modified, now = _moment(headers.get("Last-Modified", "")), _moment(headers.get("Date", ""))
    # A fresh file could change again within the same second.
    return headers["Last-Modified"] if modified and now and now - modified >= 60 else None
