import bz2
import gzip
import io
import lzma
import random
import subprocess
import tarfile
import tempfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pkggen.checks.tree import index, listing
from pkggen.checks.tree.source import local_tree, strip_of
from pkggen.errors import PkggenError
from pkggen.plan.source import Archive
from pkggen.sources import archive
from pkggen.sources.content import confirm
from pkggen.sources.faults import BadContent
from pkggen.sources.network import Network
from pkggen.sources.progress import Watch
from tests.support.checking import tar_of, write_files
from tests.support.cli import snapshot, start_pkggen
from tests.support.downloads import compressed
from tests.support.tools import need
from tests.support.workspace import configure

FILES = {
    "empty": b"",
    "deep/" * 30 + "long name.txt": b"far down\n",
    "naïve": b"x" * 512,
    "across/blocks": random.Random(1).randbytes(2 * index.BLOCK + 7),
    "last": b"end",
}


def zipped(files=FILES):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
        file.mkdir("top")
        for name, content in files.items():
            file.writestr(f"top/{name}", content)
    return packed.getvalue()


def member(name, kind=tarfile.REGTYPE, target=""):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, target
    return info


def opened(folder, content):
    (folder / "archive").write_bytes(content)
    return reopened(folder)


def reopened(folder):
    return local_tree(folder / "archive", Network(folder / "cache", offline=True), None)


def contents(tree):
    return {path: tree.read(path) for path in tree.paths(bool)}


FORMS = {
    "ustar": lambda: tar_of(FILES, tar_format=tarfile.USTAR_FORMAT),
    "gnu": lambda: tar_of(FILES, tar_format=tarfile.GNU_FORMAT),
    "dot": lambda: tar_of(FILES, top="./top/"),
    "flat": lambda: tar_of(FILES, top=""),
    "gzip": lambda: gzip.compress(tar_of(FILES)),
    "gzip twice": lambda: gzip.compress(gzip.compress(tar_of(FILES))),
    "gzip in parts": lambda: b"".join(
        map(gzip.compress, (tar_of(FILES)[:999], tar_of(FILES)[999:]))
    ),
    "xz": lambda: lzma.compress(tar_of(FILES), preset=0),
    "bzip2": lambda: bz2.compress(tar_of(FILES)),
    "zstd": lambda: compressed("zstd", tar_of(FILES)),
    "zip": zipped,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_file_comes_back_and_half_an_archive_is_refused(tmp_path, form):
    content = FORMS[form]()
    assert contents(opened(tmp_path, content)) == FILES
    with pytest.raises(PkggenError, match=r"cut short|damaged"):
        opened(tmp_path, content[: len(content) // 2])


PIPED = ["-z", "-j", "-J", "--lzip", "--lzma", "--lz4", "-Z", "--format=zip", "--format=newc"]


@pytest.mark.parametrize(
    "command",
    [
        *(f"bsdtar {option} -cf - top >archive" for option in PIPED),
        *(f"bsdtar {option} -cf archive top" for option in ("--zstd", "--format=7zip")),
        "bsdtar -czf archive top && echo >>archive",
        "bsdtar -cjf archive top && echo signature >>archive",
        "bsdtar -cf archive top && echo >>archive",
        "bsdtar -cf - top | xz | gzip >archive",
        "tar --sparse --format=gnu -cf archive top",
        "tar --sparse --format=pax -cf archive top",
    ],
)
def test_whatever_bsdtar_unpacks_is_read(tmp_path, command):
    need("bsdtar", "xz")
    top = write_files(tmp_path / "top", FILES)
    for name in ("second", "third"):
        (top / name).hardlink_to(top / "last")
    with (top / "sparse").open("wb") as sparse:
        sparse.seek(100_000)
        sparse.write(b"between holes")
        sparse.truncate(300_000)
    script = f"{command} && mkdir out && bsdtar -xf archive -C out"
    subprocess.run(["sh", "-c", script], cwd=tmp_path, check=True)
    confirm(tmp_path / "archive", Archive("archive"), Watch())
    assert contents(reopened(tmp_path)) == snapshot(tmp_path / "out/top") == snapshot(top)


def tiny_workspace(folder, content):
    layer = {"source": {"file": "a.zip"}, "patches": [{"file": "a.patch"}]}
    configure(folder, {"name": "tiny", "output": {"tiny": {"version": "1.0"}}, "layer": [layer]})
    patch = "--- a/naïve\n+++ b/naïve\n@@ -1 +1 @@\n-old\n+new\n"
    return write_files(folder, {"a.zip": content, "a.patch": patch})


def test_a_zips_names_are_read_in_the_c_locale(tmp_path):
    tiny_workspace(tmp_path, zipped({"naïve": "old\n"}))
    process = start_pkggen(tmp_path, "check", "tiny", env={"LC_ALL": "C"})
    said = "".join(process.communicate())
    assert process.returncode == 0, said
    assert "a.patch" in said


def test_only_reading_an_archive_needs_libarchive(tmp_path):
    tiny_workspace(tmp_path, zipped())
    missing = {"LIBARCHIVE": str(tmp_path / "no such library")}
    render = start_pkggen(tmp_path, "render", "tiny", env=missing)
    assert render.communicate()[0]
    assert render.returncode == 0
    said = "".join(start_pkggen(tmp_path, "check", "tiny", env=missing).communicate())
    assert "cannot load libarchive" in said
    assert all(manager in said for manager in ("pacman -S", "apt install", "brew install"))
    assert "Traceback" not in said


@pytest.mark.parametrize("top", ["", "./", "any name/", "./top/"])
def test_a_build_unpacks_the_tree_that_check_sees(tmp_path, top):
    need("bsdtar")
    files = {"a": b"a", "sub/b": b"b"}
    assert contents(opened(tmp_path, tar_of(files, top=top))) == files
    strip = strip_of(tmp_path / "archive", Archive("pinned.tar.gz"))
    out = write_files(tmp_path / "out", {})
    subprocess.run(
        ["bsdtar", "-xf", "../archive", f"--strip-components={strip}"], cwd=out, check=True
    )
    assert snapshot(out) == files
    assert contents(local_tree(tmp_path / "archive", Network(tmp_path / "cache"), strip)) == files


def test_what_macos_adds_to_an_archive_is_no_second_top_folder():
    assert listing.top_depth(["top/a", "._top", "__MACOSX/top/._a"]) == 1


def test_links_are_followed_inside_the_tree(tmp_path):
    more = [
        member("tiny-1.2/soft", tarfile.SYMTYPE, "a"),
        member("tiny-1.2/a/up", tarfile.SYMTYPE, "../hard"),
        member("tiny-1.2/hard", tarfile.LNKTYPE, "tiny-1.2/a/file"),
        member("tiny-1.2/loop", tarfile.SYMTYPE, "loop"),
    ]
    tree = opened(tmp_path, tar_of({"a/file": "text"}, more=more))
    assert [tree.text(path) for path in ("soft/file", "soft/up", "loop")] == ["text", "text", None]


@pytest.mark.parametrize("target", ["{folder}/outside", "../outside", "a/../../outside"])
def test_an_archives_link_is_not_followed_out_of_it(tmp_path, target):
    write_files(tmp_path, {"outside": "not the tree's"})
    link = member("tiny-1.2/INSTALL", tarfile.SYMTYPE, target.format(folder=tmp_path))
    tree = opened(tmp_path, tar_of({"a/file": "text"}, more=[link]))
    assert contents(tree) == {"a/file": b"text"}
    assert not tree.has("INSTALL")
    assert tree.read("INSTALL") is None


def test_a_folders_link_is_not_followed_out_of_it(tmp_path):
    write_files(tmp_path, {"outside": "not the tree's", "tree/a": "a", "tree/.git/HEAD": ""})
    (tmp_path / "tree/absolute").symlink_to(tmp_path / "outside")
    (tmp_path / "tree/relative").symlink_to("../outside")
    tree = local_tree(tmp_path / "tree", Network(tmp_path), None)
    assert contents(tree) == {"a": b"a"}
    assert tree.read("absolute") is tree.read("relative") is None


@pytest.mark.parametrize(
    "bad",
    [
        member("tiny-1.2/../../x"),
        member("/x"),
        member("tiny-1.2/x", tarfile.LNKTYPE, "../x"),
    ],
)
def test_a_member_that_points_outside_is_refused(tmp_path, bad):
    with pytest.raises(PkggenError, match="points outside the tree"):
        opened(tmp_path, tar_of({"a": "a"}, more=[bad]))
    assert not list((tmp_path / "cache/trees").iterdir())


def test_sizes_past_the_limits_are_refused(tmp_path, monkeypatch):
    huge = member("top/huge")
    huge.size = 17 << 30
    with pytest.raises(PkggenError, match="limit of 16 GiB"):
        opened(tmp_path, huge.tobuf(tarfile.GNU_FORMAT))
    with pytest.raises(PkggenError, match="limit of 4096 bytes"):
        opened(tmp_path, tar_of({"n" * 5000: ""}))
    with pytest.raises(PkggenError, match="limit of 32 MiB"):
        opened(tmp_path, tar_of({"big": bytes(33 << 20)})).read("big")
    monkeypatch.setattr(listing, "MAX_MEMBERS", 3)
    with pytest.raises(PkggenError, match="limit of 3 members"):
        opened(tmp_path, tar_of(FILES))


@pytest.mark.parametrize("place", [0, 300_000, -30, -3, None])
def test_a_damaged_index_is_made_anew(tmp_path, place):
    opened(tmp_path, tar_of(FILES))
    (kept,) = (tmp_path / "cache/trees").iterdir()
    data = bytearray(kept.read_bytes())
    if place is None:
        data.clear()
    else:
        data[place] ^= 0xFF
    kept.write_bytes(data)
    assert contents(reopened(tmp_path)) == FILES


def test_it_works_without_a_cache(tmp_path):
    (tmp_path / "cache").write_text("in the way")
    assert contents(opened(tmp_path, tar_of(FILES))) == FILES


def test_a_changed_archive_is_read_again_and_old_indexes_go(tmp_path):
    for number in range(index.KEPT + 2):
        text = "x" * 20_000 * number
        assert opened(tmp_path, tar_of({"a": text})).text("a") == text
    assert len(list((tmp_path / "cache/trees").iterdir())) == index.KEPT


@settings(max_examples=150)
@given(st.dictionaries(st.integers(0, 3000), st.integers(0, 255), max_size=4))
def test_a_damaged_tar_is_read_or_refused(damage):
    data = bytearray(tar_of({"n" * 200: "text", "b": "more"}))
    for place, byte in damage.items():
        data[place] = byte
    try:
        with tempfile.TemporaryFile(buffering=0) as file:
            file.write(data)
            listed = list(archive.members(file, len))
    except BadContent:
        assert damage
    else:
        assert [found.size for found in listed] == [4, 4]
