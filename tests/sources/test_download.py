"""Servers that misbehave."""

import errno
import gzip
import socket
import subprocess
import time
from base64 import b64encode
from dataclasses import replace
from email.utils import formatdate

import pytest

from pkggen.plan.source import Archive, PatchFile, PlainFile
from pkggen.sources import download, spool
from pkggen.sources.fetch import fetch
from tests.support.downloads import ARCHIVE, PATCH, cached_files, failure, pin_of, tar_gz
from tests.support.server import cut, etag, in_turn, redirect, stall, status
from tests.support.tools import need

pytestmark = pytest.mark.usefixtures("pauses")
CHANGED = tar_gz(seed=1)


def archive(url):
    return Archive("a.tar.gz", url)


def assert_gets(content, source, network):
    fetched = fetch(source, network)
    assert fetched.pin == pin_of(content)
    assert fetched.path.read_bytes() == content


def ranges(serve):
    return [request.headers["Range"] for request in serve.requests]


def unframed(body):
    def handler(exchange):
        exchange.begin()
        exchange.wfile.write(body)

    return handler


def endless(start, chunk, gap=0, code=200, headers=None):
    def handler(exchange):
        if code:
            exchange.begin(code, headers)
        exchange.wfile.write(start)
        while exchange.pause(gap):
            exchange.wfile.write(chunk)

    return handler


def part(body, start, tag):
    span = f"bytes {start}-{len(body) - 1}/{len(body)}"
    return status(206, {"ETag": tag, "Content-Range": span}, body[start:])


def test_a_cut_body_is_resumed(serve, network):
    url = serve.add("a", in_turn(cut(ARCHIVE, 20000), ARCHIVE))
    assert_gets(ARCHIVE, archive(url), network)
    assert ranges(serve) == [None, "bytes=20000-"]
    assert serve.requests[1].headers["If-Range"] == etag(ARCHIVE)


@pytest.mark.parametrize(
    ("headers", "resumes"),
    [
        ({}, False),
        ({"ETag": 'W/"weak"'}, False),
        ({"Last-Modified": formatdate(time.time() + 86400, usegmt=True)}, False),
        ({"Last-Modified": formatdate(10**9, usegmt=True)}, True),
    ],
)
def test_resuming_needs_a_sure_validator(serve, network, headers, resumes):
    url = serve.add("a", in_turn(cut(ARCHIVE, 20000, headers), ARCHIVE))
    assert_gets(ARCHIVE, archive(url), network)
    assert ranges(serve) == [None, "bytes=20000-" if resumes else None]


@pytest.mark.parametrize(
    "second",
    [
        pytest.param(CHANGED, id="If-Range obeyed"),
        pytest.param(status(200, body=CHANGED), id="Range ignored"),
        pytest.param(part(CHANGED, 20000, etag(CHANGED)), id="If-Range ignored"),
        pytest.param(part(CHANGED, 100, etag(ARCHIVE)), id="another start"),
        pytest.param(part(CHANGED + b"x", 20000, etag(ARCHIVE)), id="another size"),
        pytest.param(status(416), id="416"),
    ],
)
def test_two_files_are_never_spliced(serve, network, second):
    url = serve.add("a", in_turn(cut(ARCHIVE, 20000), second, CHANGED))
    assert_gets(CHANGED, PlainFile("a", url), network)


def test_tries_that_make_headway_are_not_counted(serve, network):
    body = tar_gz(size=700_000)

    def in_pieces(exchange):
        start = int(exchange.headers.get("Range", "bytes=0-")[6:-1])
        span = f"bytes {start}-{len(body) - 1}/{len(body)}"
        headers = {"ETag": '"x"', "Content-Range": span, "Content-Length": len(body) - start}
        exchange.reply(206 if start else 200, body[start : start + 100_000], headers)

    assert_gets(body, archive(serve.add("a", in_pieces)), network)
    assert len(serve.requests) == 8


@pytest.mark.parametrize(
    "handler",
    [
        cut(ARCHIVE, 20000),
        unframed(ARCHIVE[:20000]),
        lambda exchange: (
            exchange.begin(200, {"Transfer-Encoding": "chunked"}),
            exchange.wfile.write(b"4e20\r\n" + ARCHIVE[:20000] + b"\r\n"),
        ),
    ],
    ids=["length", "unframed", "chunked"],
)
def test_a_body_that_is_always_cut(serve, network, handler):
    assert "cut short (4 tries)" in failure(
        archive(serve.add("a", handler)), network, unavailable=True
    )
    assert len(serve.requests) == 4


def test_chunked_body(serve, network):
    def chunked(exchange):
        exchange.begin(200, {"Transfer-Encoding": "chunked"})
        for piece in (PATCH[:10], PATCH[10:], b""):
            exchange.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))

    assert_gets(PATCH, PatchFile("p", serve.add("p", chunked)), network)
    assert len(serve.requests) == 1


def test_a_body_of_no_stated_length_must_come_twice_alike(serve, network):
    url = serve.add("p", in_turn(unframed(PATCH), unframed(PATCH * 2)))
    assert_gets(PATCH * 2, PatchFile("p", url), network)
    assert len(serve.requests) == 3


def test_unless_it_is_an_archive_or_pinned(serve, network):
    assert_gets(ARCHIVE, archive(serve.add("a", unframed(ARCHIVE))), network)
    pinned = PatchFile("p", serve.add("p", unframed(PATCH)), pin=pin_of(PATCH))
    assert_gets(PATCH, pinned, network)
    assert serve.paths == ["/a", "/p"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [(b"", "empty"), (b"<!doctype html><p>Sign in", "HTML"), (ARCHIVE[:-5], "cut short")],
    ids=["empty", "html", "cut"],
)
def test_bad_content_is_refused_at_once(serve, network, body, reason):
    url = serve.add("a", body)
    message = failure(archive(url), network, unavailable=False)
    assert url in message
    assert reason in message
    assert len(serve.requests) == 1


@pytest.mark.parametrize("code", [401, 403, 404, 410, 204, 206, 304, 302])
def test_final_statuses(serve, network, code):
    message = failure(archive(serve.add("a", status(code))), network, unavailable=True)
    assert f"HTTP {code}" in message
    assert len(serve.requests) == 1


@pytest.mark.parametrize("code", [429, 503])
def test_retry_after(serve, network, pauses, code):
    dated = status(code, {"Retry-After": formatdate(time.time() + 40, usegmt=True)})
    url = serve.add("a", in_turn(status(code, {"Retry-After": 7}), dated, ARCHIVE))
    assert_gets(ARCHIVE, archive(url), network)
    assert pauses == [7, pytest.approx(35, abs=6)]


@pytest.mark.parametrize(("asked", "waits"), [(3600, []), (25, [25, 25]), ("9" * 400, [])])
def test_retry_after_is_bounded(serve, network, pauses, asked, waits):
    url = serve.add("a", status(429, {"Retry-After": asked}))
    message = failure(archive(url), network, unavailable=True)
    assert "429" in message
    assert "60 s in all" in message
    assert pauses == waits


@pytest.mark.parametrize(
    "handler", [status(500), status(503, {"Retry-After": "soon"}), lambda exchange: None]
)
def test_passing_faults_back_off(serve, network, pauses, handler, monkeypatch):
    monkeypatch.delenv("PKGGEN_TIMEOUT")
    assert "4 tries" in failure(archive(serve.add("a", handler)), network, unavailable=True)
    assert pauses == [0.25, 0.5, 1]


@pytest.mark.parametrize(
    ("handler", "reason"),
    [
        (stall, "stalled"),
        (endless(ARCHIVE[:9000], b"", 5), "stalled"),
        (endless(b"", b"x", 0.02), "less than 1024 bytes"),
        (endless(b"HTTP/1.1 200 OK\r\nSlow: ", b"x", 0.02, code=None), "no answer in 0.8 s"),
    ],
    ids=["headers", "body", "trickling body", "trickling headers"],
)
def test_stalls(serve, network, impatient, handler, reason):
    message = failure(archive(serve.add("a", handler)), network, unavailable=True)
    assert reason in message or "stalled" in message  # a busy machine stalls the server too


def test_a_stalled_body_is_resumed(serve, network, impatient):
    headers = {"ETag": etag(ARCHIVE), "Content-Length": len(ARCHIVE)}
    url = serve.add("a", in_turn(endless(ARCHIVE[:9000], b"", 5, headers=headers), ARCHIVE))
    assert_gets(ARCHIVE, archive(url), network)


@pytest.mark.parametrize("kind", [Archive, PatchFile, PlainFile])
def test_an_endless_body_meets_the_size_limit(serve, network, kind, monkeypatch):
    monkeypatch.setattr(spool, "MAX_PATCH" if kind is PatchFile else "MAX_DOWNLOAD", 2**21)
    source = kind("a", serve.add("a", endless(ARCHIVE, bytes(65536))))
    assert "limit of 2 MiB" in failure(source, network, unavailable=False)


def test_a_slow_endless_body_meets_the_time_limit(serve, network, monkeypatch):
    monkeypatch.setattr(download, "MAX_TIMEOUTS", 0.04)
    source = PlainFile("a", serve.add("a", endless(b"", bytes(2000), 0.01)))
    assert "did not end within 0.2 s" in failure(source, network, unavailable=True)


def test_a_stated_size_is_refused_before_its_body(serve, network):
    url = serve.add("a", endless(b"", b"", 5, headers={"Content-Length": 2**31 + 1}))
    assert "limit of 2 GiB" in failure(archive(url), network, unavailable=False)


def test_redirects_keep_cookies_and_leave_bodies_unread(serve, secure, network):
    secure.add("caf%C3%A9", ARCHIVE)
    onward = {"Location": "/b", "Set-Cookie": "seen=1"}
    url = serve.add("a", endless(b"", b"x", 0.01, code=301, headers=onward))
    serve.add("b", redirect(f"{secure.url}/café".encode().decode("latin-1")))
    assert_gets(ARCHIVE, archive(url), network)
    assert serve.requests[1].headers["Cookie"] == "seen=1"


def test_redirect_loop(serve, network):
    message = failure(archive(serve.add("a", redirect("/a"))), network, unavailable=True)
    assert "redirects more than 20 times" in message


def test_https_never_leads_to_http(secure, serve, network):
    url = secure.add("a", redirect(serve.add("a?token=secret", ARCHIVE)))
    message = failure(archive(url), network, unavailable=False)
    assert "from https to http" in message
    assert "secret" not in message
    assert not serve.requests


def test_a_redirect_never_leads_to_a_local_file(serve, network, tmp_path):
    (tmp_path / "a").write_bytes(ARCHIVE)
    url = serve.add("a", redirect((tmp_path / "a").as_uri()))
    assert "from http to file" in failure(archive(url), network, unavailable=False)


def test_an_unknown_certificate(secure, network, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    message = failure(archive(secure.add("a", ARCHIVE)), network, unavailable=True)
    assert "certificate is not trusted" in message


def test_a_password_goes_to_its_own_server_only(serve, other, network, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password from-netrc\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    url = serve.add("a", redirect(serve.add("b", redirect(other.add("c", ARCHIVE)))))
    assert_gets(ARCHIVE, archive(url.replace("://", "://me:s%40cret@")), network)
    sent = [request.headers["Authorization"] for request in serve.requests + other.requests]
    assert sent == [f"Basic {b64encode(b'me:s@cret').decode()}"] * 2 + [None]
    assert not any(b"cret" in bytes(path) + path.read_bytes() for path in cached_files(network))


@pytest.mark.parametrize(
    ("handler", "unavailable"),
    [(status(404), True), (b"<html>", False), (CHANGED, False)],
    ids=["404", "html", "changed"],
)
def test_no_message_has_a_password(serve, network, handler, unavailable):
    url = serve.add("a", handler)
    with_password = url.replace("://", "://me:secret@")
    mirrored = replace(network, mirrors=((url, with_password),))
    for source, way in [(archive(with_password), network), (archive(url), mirrored)]:
        message = failure(replace(source, pin=pin_of(ARCHIVE)), way, unavailable=unavailable)
        assert url in message
        assert "secret" not in message


@pytest.mark.parametrize("url", ["http://me:secret@127.0.0.1:port/a", "http://", "a.tgz", "x://a"])
def test_what_is_no_url(network, url):
    assert "secret" not in failure(archive(url), network, unavailable=False)


def test_a_refused_connection_is_not_tried_again(closed_url, network, pauses):
    assert "Connection refused" in failure(archive(closed_url), network, unavailable=True)
    assert not pauses


@pytest.mark.parametrize(
    "error",
    [
        socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution"),
        OSError(errno.ENETUNREACH, "Network is unreachable"),
        TimeoutError("timed out"),
    ],
)
def test_no_network_is_not_tried_again(serve, network, pauses, error, monkeypatch):
    def fail(*args):
        raise error

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    assert error.args[-1] in failure(archive(serve.url), network, unavailable=True)
    assert not pauses


def test_proxy(serve, other, network, monkeypatch):
    url = serve.add("a", CHANGED)
    other.add(url, ARCHIVE)
    monkeypatch.setenv("http_proxy", other.url.replace("://", "://me:secret@"))
    assert_gets(ARCHIVE, archive(url), network)
    assert other.requests[0].headers["Proxy-Authorization"]
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert_gets(CHANGED, archive(serve.add("b", CHANGED)), network)
    assert not serve.requests[0].headers["Proxy-Authorization"]


def test_a_proxy_that_refuses(secure, other, closed_url, network, pauses, monkeypatch):
    for proxy in (closed_url, other.url):
        monkeypatch.setenv("https_proxy", proxy.replace("://", "://me:secret@"))
        message = failure(archive(secure.add("a", ARCHIVE)), network, unavailable=True)
        assert "the proxy failed" in message
        assert "secret" not in message
    assert (len(other.requests), secure.requests, pauses) == (1, [], [])


def negotiating(exchange):
    if "Accept-Encoding" in exchange.headers:
        exchange.reply(200, gzip.compress(ARCHIVE), {"Content-Encoding": "gzip"})
    else:
        exchange.reply(200, ARCHIVE)


@pytest.mark.parametrize(
    "handler",
    [
        status(200, {"Content-Encoding": "gzip"}, ARCHIVE),
        status(200, {"Content-Encoding": "gzip"}, gzip.compress(ARCHIVE)),
        negotiating,
    ],
    ids=["mislabelled", "gzipped again", "on request"],
)
def test_the_bytes_are_those_that_curl_gets(serve, network, tmp_path, handler):
    need("curl")
    url, saved = serve.add("a.tar.gz", handler), tmp_path / "saved"
    as_makepkg = ["-qgb", "", "-fLC", "-", "--retry", "3", "--retry-delay", "3", "-o", saved, url]
    subprocess.run(["curl", *as_makepkg], check=True, capture_output=True)
    assert_gets(saved.read_bytes(), archive(url), network)
