"""Pins, mirrors, the cache and downloads side by side."""

import os
import pty
import shutil
import signal
import threading
import tracemalloc
from contextlib import suppress
from dataclasses import replace

import pytest

from pkggen.plan.source import Archive, PatchFile, Pin, PlainFile
from pkggen.sources.fetch import Fetched, Unavailable, fetch, fetch_all
from pkggen.sources.network import Network, default_cache
from pkggen.sources.pins import Mismatch
from pkggen.sources.progress import show_progress
from tests.support.downloads import (
    ARCHIVE,
    PATCH,
    cached_files,
    failure,
    pin_of,
    start_fetch,
    tar_gz,
)
from tests.support.server import in_turn, status

PIN, CHANGED = pin_of(ARCHIVE), tar_gz(seed=1)


@pytest.fixture
def source(serve):
    return Archive("a.tar.gz", serve.add("a.tar.gz", ARCHIVE))


def halfway(reached):
    def handler(exchange):
        exchange.reply(200, ARCHIVE[:20000], {"Content-Length": len(ARCHIVE)})
        reached.set()
        exchange.pause()

    return handler


def test_locate_takes_the_longest_prefix(tmp_path):
    network = Network(tmp_path, mirrors=(("a://x/", "b://"), ("a://x/y/", "c://"), ("c:", "d:")))
    located = [network.locate(url) for url in ("a://x/1", "a://x/y/1", "e://a://x/")]
    assert located == ["b://1", "c://1", "e://a://x/"]


def test_default_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PKGGEN_CACHE", "")
    assert default_cache() == tmp_path / "pkggen"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PKGGEN_CACHE", "mine")
    assert default_cache() == tmp_path / "mine"


@pytest.mark.parametrize("text", ["soon", "0", "-1", "nan", "inf"])
def test_a_bad_timeout(source, network, text, monkeypatch):
    monkeypatch.setenv("PKGGEN_TIMEOUT", text)
    assert "PKGGEN_TIMEOUT" in failure(source, network, unavailable=False)


@pytest.mark.parametrize("known", [Pin(), Pin(sha256=PIN.sha256), Pin(PIN.sha512.upper()), PIN])
def test_a_pin_is_completed_and_the_download_kept(serve, source, network, known):
    fetched = fetch(replace(source, pin=known), network)
    assert (fetched.pin, fetched.path.read_bytes()) == (PIN, ARCHIVE)
    assert fetch(replace(source, pin=known, name="other"), network) == fetched
    assert fetch(source, replace(network, offline=True)) == fetched
    assert len(serve.requests) == 1


@pytest.mark.parametrize("key", ["sha512", "sha256", "size"])
def test_each_known_value_must_match(serve, source, network, key):
    wrong = getattr(pin_of(PATCH), key)
    fetch(source, network)
    message = failure(replace(source, pin=replace(PIN, **{key: wrong})), network, unavailable=False)
    assert f"pinned {key}: {wrong}" in message
    assert f"actual {key}: {getattr(PIN, key)}" in message
    assert "`pkggen bump VERSION --repin`" in message
    assert "index" not in message
    assert len(serve.requests) == 2


def test_a_github_patch_names_the_likely_cause(serve, network):
    serve.add("o/r/commit/abc123.patch", PATCH.replace(b"1234567..89abcde", b"12345678..89abcdef"))
    url = "https://github.com/o/r/commit/abc123.patch"
    mirrored = replace(network, mirrors=(("https://github.com", serve.url),))
    message = failure(PatchFile("p", url, pin=pin_of(PATCH)), mirrored, unavailable=False)
    assert "longer `index` hashes" in message


def test_a_pin_is_trusted_over_the_cache(serve, source, network):
    fetch(source, network)
    serve.add("a.tar.gz", CHANGED)
    assert fetch(replace(source, pin=pin_of(CHANGED)), network).path.read_bytes() == CHANGED


def test_a_pin_belongs_to_its_url(serve, source, network):
    fetch(source, network)
    newer = replace(source, url=serve.add("2/a.tar.gz", CHANGED), pin=PIN)
    assert "does not match" in failure(newer, network, unavailable=False)


def test_a_cached_file_is_not_taken_for_a_confirmed_patch(source, network):
    fetch(PlainFile(source.name, source.url), network)
    assert "not a patch" in failure(PatchFile(source.name, source.url), network, unavailable=False)


def test_repin_ignores_the_cache_and_the_pin(serve, source, network):
    fetch(source, network)
    serve.add("a.tar.gz", CHANGED)
    for _ in range(2):
        (fetched,) = fetch_all([replace(source, pin=PIN)], network, repin=True).values()
        assert fetched.pin == pin_of(CHANGED)
    assert fetch(source, network) == fetched
    assert len(serve.requests) == 3
    (offline,) = fetch_all([source], replace(network, offline=True), repin=True).values()
    assert isinstance(offline, Unavailable)


def test_offline_asks_nobody(serve, source, network):
    assert "offline" in failure(source, replace(network, offline=True), unavailable=True)
    assert not serve.requests
    assert not network.cache.exists()


def test_a_mirror_never_passes_for_upstream(serve, other, source, network):
    other.add("a.tar.gz", CHANGED)
    mirrored = replace(network, mirrors=((serve.url, other.url),))
    offline = replace(network, offline=True)
    assert fetch(source, mirrored).pin == pin_of(CHANGED)
    failure(source, offline, unavailable=True)
    assert fetch(replace(source, pin=pin_of(CHANGED)), offline).path.read_bytes() == CHANGED
    assert fetch(source, network).pin == PIN
    assert fetch(source, mirrored).pin == pin_of(CHANGED)
    assert (len(serve.requests), len(other.requests)) == (1, 1)


def test_a_folder_as_mirror_with_no_fall_back(serve, source, network, tmp_path):
    folder = tmp_path / "my mirrör"
    folder.mkdir()
    mirrored = replace(network, mirrors=((serve.url, folder.as_uri()),))
    assert "no such file" in failure(source, mirrored, unavailable=True)
    (folder / "a.tar.gz").write_bytes(ARCHIVE[:-1])
    assert "cut short" in failure(source, mirrored, unavailable=False)
    (folder / "a.tar.gz").write_bytes(ARCHIVE)
    assert fetch(source, mirrored).pin == PIN
    assert not serve.requests


@pytest.mark.parametrize("tail", ["..", "%2e%2e%2fx", ".pin.json", "x" * 400, "", "é ?a=/b"])
def test_any_url_stays_inside_its_entry(serve, network, tail):
    url = f"{serve.url}/d/{tail}"
    mirrored = replace(network, mirrors=((url, serve.add("p", PATCH)),))
    path = fetch(PatchFile("../../x", url), mirrored).path
    assert path.resolve().parents[3] == network.cache
    assert path.read_bytes() == PATCH


def rewrite(path, change):
    before = path.stat()
    path.write_bytes(change(path.read_bytes()))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


DAMAGE = {
    "one byte": lambda path: rewrite(path, lambda data: data[:-1] + b"!"),
    "emptied": lambda path: path.write_bytes(b""),
    "deleted": lambda path: path.unlink(),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
    "entry is a file": lambda path: (shutil.rmtree(path.parent), path.parent.touch()),
    "record deleted": lambda path: path.with_name(".pin.json").unlink(),
    "record is rubbish": lambda path: path.with_name(".pin.json").write_bytes(b"\xff["),
    "record of another shape": lambda path: path.with_name(".pin.json").write_text("[1]"),
    "record's sum": lambda path: rewrite(
        path.with_name(".pin.json"), lambda data: data.replace(PIN.sha512[:8].encode(), b"0" * 8)
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry(serve, source, network, damage):
    fetched = fetch(source, network)
    DAMAGE[damage](fetched.path)
    failure(source, replace(network, offline=True), unavailable=True)
    assert fetch(source, network) == fetch(source, network) == fetched
    assert fetched.path.read_bytes() == ARCHIVE
    assert len(serve.requests) == 2


def test_downloads_run_side_by_side(serve, network):
    everyone = threading.Barrier(8, timeout=10)
    serve.add("p", lambda exchange: (everyone.wait(), exchange.answer(PATCH)))
    sources = [PatchFile(f"{n}.patch", f"{serve.url}/p?{n}") for n in range(8)]
    results = fetch_all([*sources, PatchFile("local"), *sources], network)
    assert list(results) == [source.key for source in sources]
    assert {got.pin for got in results.values()} == {pin_of(PATCH)}
    assert len(serve.requests) == 8


def test_after_one_failure_only_that_one_is_fetched(serve, network):
    sources = [PatchFile(str(n), serve.add(str(n), PATCH)) for n in range(20)]
    serve.add("3", in_turn(status(404), PATCH))
    failed = [key for key, got in fetch_all(sources, network).items() if type(got) is not Fetched]
    assert failed == [sources[3].key]
    assert {got.pin for got in fetch_all(sources, network).values()} == {pin_of(PATCH)}
    assert serve.paths[20:] == ["/3"]


def test_sources_that_share_a_url_must_all_match(source, network):
    twins = [source, replace(source, pin=PIN), replace(source, pin=pin_of(CHANGED))]
    assert type(fetch_all(twins, network)[source.key]) is Mismatch


def test_eight_processes_download_once(serve, source, network):
    serve.latency = 0.3
    processes = [start_fetch(source, network) for _ in range(8)]
    assert {process.communicate()[0] for process in processes} == {f"{PIN.sha512}\n"}
    assert len(serve.requests) == 1


@pytest.mark.parametrize(("how", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_stopped_in_mid_download(serve, source, network, how, code, monkeypatch):
    monkeypatch.setenv("PKGGEN_TIMEOUT", "600")
    reached = threading.Event()
    serve.add("a.tar.gz", in_turn(halfway(reached), ARCHIVE))
    with start_fetch(source, network) as process:
        assert reached.wait(30)
        process.send_signal(how)
        assert process.communicate(timeout=30) == ("", "")
    assert process.returncode == code
    failure(source, replace(network, offline=True), unavailable=True)
    assert fetch(source, network).pin == PIN
    assert len(cached_files(network)) == 2


def test_killed_at_each_change_to_the_cache(serve, source, network):
    """One process forks for each step of replacing an entry, and the fork dies before that step."""
    fetch(source, network)
    serve.add("a.tar.gz", CHANGED)
    script = f"""
import hashlib, itertools, os, shutil
import pkggen.sources.download
source, network = {source!r}, {network!r}
shutil.copytree(network.cache, saved := network.cache.with_name("saved"))
for step in itertools.count():
    shutil.rmtree(network.cache)
    shutil.copytree(saved, network.cache)
    if not os.fork():
        seen = itertools.count()
        def die(event, args):
            writes = event == "open" and args[2] & os.O_CREAT
            if writes or event in ("os.mkdir", "os.rename", "os.remove", "os.rmdir"):
                if next(seen) == step:
                    os.kill(os.getpid(), 9)
        sys.addaudithook(die)
        fetch_all([source], network, repin=True)
        os._exit(0)
    survived = os.wait()[1] == 0
    got = fetch_all([source], network)[source.key]
    print(got.pin.sha512, hashlib.sha512(got.path.read_bytes()).hexdigest())
    if survived:
        break
"""
    output, errors = start_fetch(source, network, after=script).communicate()
    outcomes = [tuple(line.split()) for line in output.splitlines()[1:]]
    assert len(outcomes) > 6, errors
    assert set(outcomes) == {(PIN.sha512,) * 2, (pin_of(CHANGED).sha512,) * 2}


def test_a_full_disk(source, network):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000))"
    output, errors = start_fetch(source, network, before=limit).communicate()
    assert f"in the cache {network.cache}: File too large" in output
    assert (errors, cached_files(network)) == ("", [])


def test_a_cache_that_cannot_be_made(source, network):
    network.cache.touch()
    assert "PKGGEN_CACHE" in failure(source, network, unavailable=False)


def test_a_warm_run_imports_nothing_heavy(source, network):
    fetch(source, network)
    heavy = "print({'requests', 'rich', 'tenacity', 'isal', 'subprocess'} & set(sys.modules))"
    assert start_fetch(source, network, after=heavy).communicate() == (f"{PIN.sha512}\nset()\n", "")


def test_a_download_is_never_held_whole(serve, source, network, tmp_path):
    fetch(source, network)
    (tmp_path / "big").write_bytes(tar_gz(size=30_000_000))
    big = replace(source, url=serve.add("big", tmp_path / "big"))
    tracemalloc.start()
    assert fetch(big, network) == fetch(big, network)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def test_one_line_for_each_download(serve, source, network, capsys, pauses):
    busy = serve.add("p", in_turn(status(429, {"Retry-After": 3}), PATCH))
    sources = [source, PatchFile("p", busy), PlainFile("gone", f"{serve.url}/gone")]
    for _ in range(2):
        with show_progress() as progress:
            fetch_all(sources, network, progress=progress)
    captured = capsys.readouterr()
    assert captured.out == ""
    assert sorted(captured.err.splitlines()) == [
        "downloaded a.tar.gz (60 KiB)",
        f"downloaded p ({len(PATCH)} bytes)",
        "p: HTTP 429 Too Many Requests, waiting 3 s",
    ]


def test_bars_on_a_terminal(source, network, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    process = start_fetch(replace(source, name="[/a].tgz"), network, stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert process.communicate()[0] == f"{PIN.sha512}\n"
    assert "━".encode() in shown
    assert b"downloaded [/a].tgz (60 KiB)" in shown
    assert b"\x1b[?25h" in shown  # the cursor is back
