"""A loopback HTTP server for tests and benchmarks.

with Server(latency=0.15) as serve:
    url = serve.add("/a.tar.gz", path)
    serve.add("/busy.patch", in_turn(status(503, {"Retry-After": "1"}), patch_bytes))
"""

import hashlib
import re
import sys
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@dataclass(frozen=True)
class Request:
    path: str
    headers: Message


class Exchange(BaseHTTPRequestHandler):
    """What a handler gets: the request, with ways to answer it. The connection then closes."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.requests.append(Request(self.path, self.headers))
        self.pause(self.server.latency)
        routes = self.server.routes
        self.answer(routes.get(self.path, routes.get(self.path.partition("?")[0], status(404))))
        self.close_connection = True

    do_CONNECT = do_POST = do_GET

    def answer(self, content):
        """Call a handler, or serve bytes or a file as a good server does, with ETag and Range."""
        if callable(content):
            content(self)
            return
        size = content.stat().st_size if isinstance(content, Path) else len(content)
        code, start, headers = 200, 0, {"ETag": etag(content)}
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        if wanted and self.headers.get("If-Range", headers["ETag"]) == headers["ETag"]:
            code, start = 206, int(wanted[1])
            if start >= size:
                self.reply(416, headers={"Content-Range": f"bytes */{size}"})
                return
            headers["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
        self.begin(code, {**headers, "Content-Length": size - start})
        if isinstance(content, Path):
            with content.open("rb") as stream:
                self.connection.sendfile(stream, start)
        else:
            self.wfile.write(content[start:])

    def begin(self, code=200, headers=None):
        """Send the status and just these headers. Write the body to `wfile`."""
        self.send_response(code)
        for name, value in {"Connection": "close", **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def reply(self, code=200, body=b"", headers=None):
        self.begin(code, {"Content-Length": len(body), **(headers or {})})
        self.wfile.write(body)

    def pause(self, seconds=None):
        """Wait that long, or until the server closes. True if it is still open."""
        return not self.server.closing.wait(seconds)

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """`latency` is in seconds for each request; `tls` is a server's `ssl.SSLContext`."""

    request_queue_size = 128

    def __init__(self, latency=0.0, tls=None):
        super().__init__(("127.0.0.1", 0), Exchange)
        if tls:
            self.socket = tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.latency = latency
        self.routes = {}
        self.requests = []
        self.closing = threading.Event()

    def add(self, path, content):
        """Serve bytes, a Path or a handler (a function of an Exchange), and give its URL."""
        path = path if "://" in path else "/" + path.lstrip("/")
        self.routes[path] = content
        return self.url + path

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # clients may hang up
            super().handle_error(request, client_address)


def etag(content):
    if isinstance(content, Path):
        return f'"{content.stat().st_mtime_ns:x}-{content.stat().st_size:x}"'
    return f'"{hashlib.sha256(content).hexdigest()[:16]}"'


def status(code, headers=None, body=b""):
    return lambda exchange: exchange.reply(code, body, headers)


def redirect(location):
    return status(302, {"Location": location})


def cut(body, at, headers=None):
    """Promise all of `body`, and hang up after `at` bytes."""
    headers = {"ETag": etag(body)} if headers is None else headers
    return status(200, {"Content-Length": len(body), **headers}, body[:at])


def stall(exchange):
    exchange.pause()


def in_turn(*contents):
    """One content for each request; the last stays."""
    queue = list(contents)
    return lambda exchange: exchange.answer(queue.pop(0) if len(queue) > 1 else queue[0])
