"""Small sources to download, and ways to look at what came of it."""

import gzip
import hashlib
import io
import random
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import pkggen
from pkggen.errors import PkggenError
from pkggen.plan.source import Pin
from pkggen.sources.fetch import Unavailable, fetch
from tests.support.tools import need

PATCH = b"""\
From 0000000000000000000000000000000000000000 Mon Sep 17 00:00:00 2001
Subject: [PATCH] Greet the world

---
diff --git a/hello.c b/hello.c
index 1234567..89abcde 100644
--- a/hello.c
+++ b/hello.c
@@ -1,3 +1,3 @@
 int main() {
-  puts("hello");
+  puts("hello, world");
 }
"""


def tar_of(content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        member = tarfile.TarInfo("top/data")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def compressed(program, content):
    """What a real compressor, such as zstd or lzip, makes of the content."""
    need(program)
    return subprocess.run([program, "-c"], input=content, capture_output=True, check=True).stdout


def tar_gz(seed=0, size=50_000):
    """Its size depends on `size` alone."""
    return gzip.compress(tar_of(random.Random(seed).randbytes(size)), 0, mtime=0)


ARCHIVE = tar_gz()


def pin_of(content):
    return Pin(
        hashlib.sha512(content).hexdigest(), hashlib.sha256(content).hexdigest(), len(content)
    )


def cached_files(network):
    return sorted(path for path in network.cache.rglob("*") if path.is_file())


def failure(source, network, *, unavailable):
    """The text of the error that fetching must raise."""
    before = cached_files(network)
    with pytest.raises(PkggenError) as caught:
        fetch(source, network)
    assert isinstance(caught.value, Unavailable) == unavailable, caught.value
    assert cached_files(network) == before
    return str(caught.value)


def start_fetch(source, network, before="", after="", **options):
    """Fetch in a process of its own, which prints the sha512 or the error."""
    script = f"""
import signal, sys
from pathlib import PosixPath
from pkggen.sources.fetch import Fetched, fetch_all
from pkggen.sources.network import Network
from pkggen.sources.progress import show_progress
from pkggen.plan.source import Archive, GitTag, PatchFile, Pin, PlainFile
signal.signal(signal.SIGINT, signal.default_int_handler)
{before}
try:
    with show_progress() as progress:
        (result,) = fetch_all([{source!r}], {network!r}, progress=progress).values()
except KeyboardInterrupt:
    sys.exit(130)
print(result.pin.sha512 if isinstance(result, Fetched) else result)
{after}
"""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    root = Path(pkggen.__file__).parent.parent
    return subprocess.Popen([sys.executable, "-c", script], cwd=root, text=True, **options)
