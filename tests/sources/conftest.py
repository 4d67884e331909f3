import os
import socket
import ssl

import pytest
import trustme

from pkggen.sources.network import Network
from pkggen.sources.progress import Watch
from tests.support.server import Server


@pytest.fixture
def network(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith(("_proxy", "_ca_bundle")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PKGGEN_TIMEOUT", "5")
    return Network(tmp_path / "the caché")


@pytest.fixture
def impatient(network, monkeypatch):
    monkeypatch.setenv("PKGGEN_TIMEOUT", "0.2")


@pytest.fixture
def pauses(monkeypatch):
    """The waits between tries, noted and not waited."""
    noted, sleep = [], Watch.sleep

    def note(watch, seconds):
        if seconds:
            noted.append(seconds)
        sleep(watch, 0)

    monkeypatch.setattr(Watch, "sleep", note)
    return noted


@pytest.fixture
def serve():
    with Server() as server:
        yield server


@pytest.fixture
def other():
    with Server() as server:
        yield server


@pytest.fixture
def secure(network, tmp_path, monkeypatch):
    """An https server that pkggen and git trust."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    for name in ("SSL_CERT_FILE", "GIT_SSL_CAINFO"):
        monkeypatch.setenv(name, str(tmp_path / "ca.pem"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with Server(tls=context) as server:
        yield server


@pytest.fixture
def closed_url():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
