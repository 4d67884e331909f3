import pytest

from tests.support import byhand
from tests.support.aur import GIT_ENV
from tests.support.server import Server


@pytest.fixture
def small(tmp_path, monkeypatch):
    for name, value in GIT_ENV.items():
        monkeypatch.setenv(name, value)
    with Server() as server:
        yield byhand.small(tmp_path / "small", server)
