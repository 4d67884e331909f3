import gc
import os

import pytest
from hypothesis import settings

from tests.support import needs, speed

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """No test sees the settings or the cache of whoever runs it."""
    for name in [*os.environ]:
        if name.startswith("PKGGEN_") and name != "PKGGEN_TEST_CACHE":
            monkeypatch.delenv(name)
    monkeypatch.setenv("PKGGEN_CACHE", str(tmp_path_factory.mktemp("cache")))


def pytest_configure():
    gc.set_threshold(200_000)  # as the program does
    os.environ.update(speed.FOR_BAZEL | speed.without_makepkgs_lint())


def pytest_collection_modifyitems(items):
    """The files with slow tests start first, so that no core is left alone with one at the end."""
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow)


def pytest_terminal_summary(terminalreporter):
    reasons = [report.longrepr[2] for report in terminalreporter.stats.get("skipped", ())]
    for line in needs.summary(reasons):
        terminalreporter.write_line(line)
