import bz2
import gzip
import io
import lzma
import random
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from pkggen.sources import content
from pkggen.sources.content import BadContent, Content, CutShort
from tests.support.downloads import ARCHIVE, PATCH, tar_of

TAR = tar_of(random.Random(0).randbytes(9000) + b"text " * 200_000)
PACKERS = {
    "gz": gzip.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "bz2": lambda data: bz2.compress(data, 1),
    "zst": zstandard.ZstdCompressor(write_checksum=True).compress,
}


def zip_of(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("top/data", data)
    return buffer.getvalue()


PACKED = {name: pack(TAR) for name, pack in {**PACKERS, "zip": zip_of}.items()}


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    path = tmp_path_factory.mktemp("content") / "download"

    def judge(kind, data, step=1000):
        path.write_bytes(data)
        check = Content(kind, path)
        for start in range(0, len(data), step):
            check.feed(data[start : start + step])
        check.finish()
        return "whole"

    return judge


@pytest.mark.parametrize("step", [1, 1000, 10**7])
@pytest.mark.parametrize("name", PACKED)
def test_whole_archives(judge, name, step):
    assert judge("archive", PACKED[name], step) == "whole"


def test_plain_tar_and_twice_gzipped(judge):
    assert judge("archive", TAR) == judge("archive", gzip.compress(ARCHIVE)) == "whole"


@pytest.mark.parametrize("step", [1, 777, 10**7])
@pytest.mark.parametrize("name", PACKERS)
def test_several_streams_and_padding(judge, name, step):
    first, second = PACKERS[name](TAR[:20480]), PACKERS[name](TAR[20480:])
    assert judge("archive", first + second + bytes(8), step) == "whole"
    with pytest.raises(CutShort):
        judge("archive", first, step)


@pytest.mark.parametrize("keep", [20, 5000, -9, -1])
@pytest.mark.parametrize("name", PACKED)
def test_cut_archives(judge, name, keep):
    with pytest.raises(CutShort):
        judge("archive", PACKED[name][:keep])


@pytest.mark.parametrize("name", PACKED)
def test_damaged_archives(judge, name):
    data = bytearray(PACKED[name])
    data[5000] ^= 1
    with pytest.raises(BadContent, match=r"damaged|not a tar"):
        judge("archive", bytes(data))


@pytest.mark.parametrize("data", [PATCH, gzip.compress(PATCH), bytes(10240), b'{"error": 1}'])
def test_what_is_no_archive(judge, data):
    with pytest.raises(BadContent, match="not a tar or zip"):
        judge("archive", data)


def test_rubbish_after_the_archive(judge):
    with pytest.raises(BadContent, match="damaged"):
        judge("archive", ARCHIVE + b"<html>a proxy's footer</html>")


@pytest.mark.parametrize("name", PACKED)
def test_limit_on_unpacked_size(judge, name, monkeypatch):
    monkeypatch.setattr(content, "MAX_UNPACKED", 500_000)
    with pytest.raises(BadContent, match="unpacks to more"):
        judge("archive", PACKED[name])


@pytest.mark.parametrize("name", ["gz", "xz"])
def test_unpacking_holds_little_at_a_time(judge, name):
    packed = PACKERS[name](tar_of(bytes(20_000_000)))
    tracemalloc.start()
    judge("archive", packed, 10**7)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000


@pytest.mark.parametrize("kind", ["archive", "patch", "file"])
@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"\n\n<!DOCTYPE html>\n<pre>\n" + PATCH, "HTML"),
        (b'\xef\xbb\xbf<?xml version="1.0"?>\n<!-- a\nb --><HTML lang="en">', "HTML"),
        (b"<h1>Sign in</h1>" * 1000, "HTML"),
    ],
    ids=["empty", "doctype", "xhtml", "fragment"],
)
def test_refused_for_every_kind(judge, kind, data, reason):
    with pytest.raises(BadContent, match=reason):
        judge(kind, data)


@pytest.mark.parametrize("data", [b"\x7fELF\0", b"<?xml version='1.0'?><project/>", b"x"])
def test_a_file_may_be_anything_else(judge, data):
    assert judge("file", data) == "whole"


@pytest.mark.parametrize(
    "data",
    [
        PATCH,
        PATCH + b"-- \n2.39.5\n\n" + PATCH,
        PATCH.replace(b"\n", b"\r\n"),
        PATCH.replace(b" }\n", b"\n"),
        PATCH + b"\\ No newline at end of file\n",
        b"--- a\n+++ b\n@@ -1 +1 @@\n-<html>\n+<html lang='\xe9'>\n",
        b"--- /dev/null\n+++ b\n@@ -0,0 +1 @@\n+new\n",
        b"diff --git a/x b/y\nsimilarity index 100%\nrename from x\nrename to y\n",
        b"diff --git a/x b/x\nold mode 100644\nnew mode 100755\n",
        b"*** a\n--- b\n***************\n*** 1 ****\n! x\n--- 1 ----\n! y\n",
    ],
    ids=range(10),
)
def test_patches(judge, data):
    assert judge("patch", data) == "whole"


@pytest.mark.parametrize("data", [b"Not Found\n", b"@@ -1 +1 @@\n-a\n+b\n", gzip.compress(PATCH)])
def test_what_is_no_patch(judge, data):
    with pytest.raises(BadContent, match="not a patch"):
        judge("patch", data)


def test_a_patch_cut_anywhere(judge):
    for size in range(len(PATCH)):
        with pytest.raises(BadContent):
            judge("patch", PATCH[:size])


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.sampled_from([*PACKED, "patch"]),
    st.integers(-150, 150),
    st.binary(min_size=1, max_size=6),
)
def test_damage_raises_nothing_else(judge, name, at, noise):
    data = bytearray(PACKED.get(name, PATCH))
    data[at : at + len(noise) or None] = noise
    with suppress(BadContent):
        assert judge("patch" if name == "patch" else "archive", bytes(data)) == "whole"
