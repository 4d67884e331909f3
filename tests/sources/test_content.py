import bz2
import gzip
import io
import lzma
import random
import subprocess
import textwrap
import tracemalloc
import zipfile
from contextlib import suppress
from functools import cache, partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pkggen.plan.source import Archive, PatchFile, PlainFile
from pkggen.sources import archive
from pkggen.sources.content import confirm
from pkggen.sources.faults import BadContent, CutShort
from pkggen.sources.progress import Stopped, Watch
from tests.support.downloads import ARCHIVE, PATCH, compressed, tar_of

TAR = tar_of(random.Random(0).randbytes(9000) + b"text " * 200_000)
PACKERS = {
    "gz": gzip.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "bz2": lambda data: bz2.compress(data, 1),
    "zst": partial(compressed, "zstd"),
    "lz": partial(compressed, "lzip"),
}


def zip_of(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("top/data", data)
    return buffer.getvalue()


FORMS = [*PACKERS, "zip"]


@cache
def packed(name):
    return zip_of(TAR) if name == "zip" else PACKERS[name](TAR)


KINDS = {"archive": Archive, "patch": PatchFile, "file": PlainFile}


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    path = tmp_path_factory.mktemp("content") / "download"

    def judge(kind, data):
        path.write_bytes(data)
        confirm(path, KINDS[kind]("a"), Watch())
        return "whole"

    return judge


@pytest.mark.parametrize("name", FORMS)
def test_whole_archives(judge, name):
    assert judge("archive", packed(name)) == "whole"


def test_plain_tar_and_twice_gzipped(judge):
    assert judge("archive", TAR) == judge("archive", gzip.compress(ARCHIVE)) == "whole"


@pytest.mark.parametrize("name", PACKERS)
def test_several_streams_and_padding(judge, name):
    first, second = PACKERS[name](TAR[:20480]), PACKERS[name](TAR[20480:])
    padding = b"" if name == "zst" else bytes(8)  # bsdtar refuses padding after zstd.
    assert judge("archive", first + second + padding) == "whole"
    with pytest.raises(CutShort):
        judge("archive", first)


@pytest.mark.parametrize("keep", [20, 5000, -9, -1])
@pytest.mark.parametrize("name", FORMS)
def test_cut_archives(judge, name, keep):
    with pytest.raises(CutShort):
        judge("archive", packed(name)[:keep])


@pytest.mark.parametrize("name", FORMS)
def test_damaged_archives(judge, name):
    data = bytearray(packed(name))
    data[5000] ^= 1
    with pytest.raises(BadContent, match=r"damaged|not a tar"):
        judge("archive", bytes(data))


@pytest.mark.parametrize("data", [PATCH, gzip.compress(PATCH), bytes(10240), b'{"error": 1}'])
def test_what_is_no_archive(judge, data):
    with pytest.raises(BadContent, match="not a tar or zip"):
        judge("archive", data)


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("keep", [512, 1024, 1030])
def test_a_tar_needs_its_end_mark(judge, pack, keep):
    with pytest.raises(CutShort):
        judge("archive", pack(tar_of(b"text")[:keep]))


@pytest.mark.parametrize("times", ["once", "inner", "outer"])
def test_every_checksum_of_gzip_is_confirmed(judge, times):
    def spoilt(data):
        return data[:-8] + bytes(4) + data[-4:]

    forms = {
        "once": spoilt(ARCHIVE),
        "inner": gzip.compress(spoilt(ARCHIVE)),
        "outer": spoilt(gzip.compress(ARCHIVE + bytes(300_000))),
    }
    with pytest.raises(BadContent, match="checksum"):
        judge("archive", forms[times])


def test_a_list_of_files_is_no_archive(judge):
    with pytest.raises(BadContent, match="not a tar or zip"):
        judge("archive", b"#mtree\n./a type=file\n")


def test_confirming_ends_when_nobody_waits_for_it(tmp_path):
    (tmp_path / "a").write_bytes(packed("gz"))
    watch = Watch()
    watch.stop.set()
    with pytest.raises(Stopped):
        confirm(tmp_path / "a", Archive("a"), watch)


def test_rubbish_after_the_archive(judge):
    with pytest.raises(BadContent, match="damaged"):
        judge("archive", ARCHIVE + b"<html>a proxy's footer</html>")


@pytest.mark.parametrize("name", FORMS)
def test_limit_on_unpacked_size(judge, name, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED", 500_000)
    with pytest.raises(BadContent, match="unpacks to more"):
        judge("archive", packed(name))


@pytest.mark.parametrize("name", ["gz", "xz"])
def test_unpacking_holds_little_at_a_time(judge, name):
    data = PACKERS[name](tar_of(bytes(20_000_000)))
    tracemalloc.start()
    judge("archive", data)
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


@pytest.mark.parametrize("data", [b"Some words\n", b"@@ -1 +1 @@\n-a\n+b\n", gzip.compress(PATCH)])
def test_what_is_no_patch(judge, data):
    with pytest.raises(BadContent, match="not a patch"):
        judge("patch", data)


def test_a_patch_cut_anywhere(judge):
    """Before its last line of context, which patch can do without."""
    for size in range(PATCH.rindex(b" }") + 1):
        with pytest.raises(BadContent):
            judge("patch", PATCH[:size])


NAMES = "--- a/f\n+++ b/f\n"
IN_THE_MIDDLE = NAMES + "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c"


@pytest.mark.parametrize(
    ("patch", "is_taken"),
    [
        (IN_THE_MIDDLE, True),
        (IN_THE_MIDDLE.replace("\n", "\r\n"), True),
        (textwrap.indent(IN_THE_MIDDLE, "  "), True),
        (IN_THE_MIDDLE + "\n-- \n2.39.5", True),
        (NAMES + "@@ -2,2 +2,2 @@\n b\n-c\n+C\n\\ No newline at end of file", True),
        (NAMES + "@@ -2,2 +2,2 @@\n b\n-c\n+C", False),
        (NAMES + "@@ -2,2 +2 @@\n b\n-c", False),
        (NAMES + "@@ -1,3 +1,3 @@\n a\n-b", False),
    ],
)
def test_a_patch_with_no_last_newline_fares_as_with_real_patch(judge, tmp_path, patch, is_taken):
    (tmp_path / "f").write_text("a\nb\nc\n")
    real = subprocess.run(["patch", "-Nsp1", "--batch"], input=patch.encode(), cwd=tmp_path)
    assert (real.returncode == 0) == is_taken
    if is_taken:
        assert judge("patch", patch.encode()) == "whole"
    else:
        with pytest.raises(CutShort):
            judge("patch", patch.encode())


def test_a_patch_cut_in_the_first_line_of_a_later_hunk(judge):
    with pytest.raises(CutShort):
        judge("patch", PATCH + b"@@ -20,3 +2")


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.sampled_from([*FORMS, "patch"]),
    st.integers(-150, 150),
    st.binary(min_size=1, max_size=6),
)
def test_damage_raises_nothing_else(judge, name, at, noise):
    data = bytearray(PATCH if name == "patch" else packed(name))
    data[at : at + len(noise) or None] = noise
    with suppress(BadContent):
        assert judge("patch" if name == "patch" else "archive", bytes(data)) == "whole"
