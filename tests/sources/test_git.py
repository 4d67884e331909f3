import os
import random
import re
import signal
import subprocess
import tarfile
import threading
from dataclasses import replace

import pytest

from pkggen.errors import PkggenError
from pkggen.plan.source import GitCommit, GitTag, Pin
from pkggen.sources.fetch import Unavailable, fetch, fetch_all
from pkggen.sources.git import export, list_tags
from tests.support.downloads import failure, start_fetch
from tests.support.server import redirect, stall, status
from tests.support.tools import need, run_makepkg

FILES = {
    ".gitattributes": "hidden export-ignore\nstamp export-subst\n*.bat eol=crlf\nid ident\n",
    "hidden": "kept all the same\n",
    "stamp": "$Format:%h %d$\n",
    "run.bat": "one\ntwo\n",
    "id": "$Id$\n",
    "src/é.c": "int main;\n" * 20000,
}


def git(folder, *args):
    identity = ["-c", "user.name=pkggen", "-c", "user.email=pkggen@example.org"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-C", folder, *identity, *args]
    return subprocess.check_output(command, env=environment, text=True).strip()


@pytest.fixture
def upstream(tmp_path):
    """The tags `light` and `v1` (annotated) are of the second of three commits."""
    need("git")
    folder = tmp_path / "work" / "upstream"
    (folder / "src").mkdir(parents=True)
    git(folder, "init", "-q")
    git(folder, "commit", "-q", "--allow-empty", "-m", "first")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    git(folder, "-c", "core.safecrlf=false", "add", ".")
    git(folder, "commit", "-q", "-m", "second")
    git(folder, "tag", "light")
    git(folder, "tag", "-a", "v1", "-m", "release")
    git(folder, "commit", "-q", "--allow-empty", "-m", "third")
    return folder


@pytest.fixture
def source(upstream):
    return GitTag("tree", upstream.as_uri(), tag="v1")


def test_the_sums_are_those_of_makepkg_7(upstream, source, network):
    pins = [fetch(replace(source, tag=tag), network).pin for tag in ("v1", "light")]
    (upstream.parent / "PKGBUILD").write_text(
        "pkgname=a pkgver=1 pkgrel=1 arch=(any) sha256sums=(SKIP SKIP) sha512sums=(SKIP SKIP)\n"
        f"source=('a::git+{source.url}#tag=v1' 'b::git+{source.url}#tag=light')\n"
        "package() { :; }\n"
    )
    # Debian's makepkg 7.0.0 cannot make a clone (it says `---mirror`), but updates and sums one.
    for name in ("a", "b"):
        git(upstream.parent, "clone", "-q", "--mirror", source.url, name)
    result = run_makepkg(upstream.parent, "-g", version=7)
    assert result.returncode == 0, result.stderr
    sums = re.findall(r"'(\w+)'", result.stdout)
    assert sums == [pin.sha256 for pin in pins] + [pin.sha512 for pin in pins]


def test_only_the_tag_is_fetched(upstream, source, network):
    git(upstream, "branch", "v1")
    fetched = fetch(source, network)
    assert fetched.pin.commit == git(upstream, "rev-parse", "light")
    assert git(fetched.path, "rev-list", "--all") == fetched.pin.commit
    assert git(fetched.path, "for-each-ref", "--format=%(refname)") == "refs/tags/v1"
    with export(fetched.path, "v1") as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
        files = {item.name: tar.extractfile(item).read() for item in tar if item.isfile()}
    assert files.keys() == FILES.keys()
    assert files["stamp"] == FILES["stamp"].encode()
    assert fetch(replace(source, pin=fetched.pin), replace(network, offline=True)) == fetched


def test_export_may_be_left_early_and_reports_failure(source, network):
    repository = fetch(source, network).path
    with export(repository, "v1") as stream, stream:
        assert stream.read(3) == b"pax"
    with export(repository, "v1") as stream:
        assert stream.read(17) == b"pax_global_header"
    with pytest.raises(PkggenError, match="cannot read v2"), export(repository, "v2") as stream:
        tarfile.open(fileobj=stream, mode="r|")  # noqa: SIM115


def test_the_users_settings_change_nothing(upstream, source, network, tmp_path, monkeypatch):
    plain = fetch(source, network).pin
    home = tmp_path / "home"
    (home / "git").mkdir(parents=True)
    (home / "git/attributes").write_text("* text eol=crlf\n")
    (home / "git/config").write_text(
        "[core]\nautocrlf=true\n[tar]\numask=077\n[safe]\nbareRepository=explicit\n"
    )
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'tar.umask=027'")
    monkeypatch.setenv("GIT_DIR", str(home))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(home))
    assert fetch(source, replace(network, cache=tmp_path / "second")).pin == plain
    assert list(home.iterdir()) == [home / "git"]


def test_a_moved_tag(upstream, source, network, tmp_path):
    pinned = replace(source, pin=fetch(source, replace(network, cache=tmp_path / "first")).pin)
    git(upstream, "tag", "-f", "v1")
    moved = git(upstream, "rev-parse", "HEAD")
    message = failure(pinned, network, unavailable=False)
    for words in (pinned.pin.commit, moved, "has been moved", "--repin"):
        assert words in message
    assert fetch_all([pinned], network, repin=True)[source.key].pin.commit == moved
    assert fetch(replace(source, pin=Pin(commit=moved)), network).pin.sha512


def test_a_damaged_repository(source, network):
    fetched = fetch(source, network)
    (pack,) = fetched.path.glob("objects/pack/*.pack")
    pack.unlink()
    failure(source, replace(network, offline=True), unavailable=True)
    assert fetch(source, network) == fetched
    git(fetched.path, "fsck")


def test_tags_that_cannot_be_used(upstream, source, network):
    git(upstream, "update-ref", "refs/tags/renamed", "refs/tags/v1")
    git(upstream, "tag", "tree", "HEAD^{tree}")
    assert "has no tag v2" in failure(replace(source, tag="v2"), network, unavailable=True)
    reasons = {"renamed": "forgery", "tree": "not of a commit", "v*": "name of", "a:b": "name of"}
    for tag, reason in reasons.items():
        assert reason in failure(replace(source, tag=tag), network, unavailable=False)


def test_a_url_is_never_an_option(source, network, tmp_path):
    url = f"--upload-pack=touch {tmp_path}/ran"
    failure(replace(source, url=url), network, unavailable=True)
    with pytest.raises(Unavailable):
        list_tags(url, network)
    assert not (tmp_path / "ran").exists()


def test_list_tags(serve, source, network):
    mirrored = replace(network, mirrors=((serve.url, source.url),))
    assert list_tags(serve.url, mirrored) == ["light", "v1"]
    with pytest.raises(Unavailable, match="offline"):
        list_tags(source.url, replace(network, offline=True))


def test_a_server_of_plain_files(serve, upstream, source, network):
    git(upstream, "update-server-info")
    for path in filter(os.path.isfile, (upstream / ".git").rglob("*")):
        serve.add(str(path.relative_to(upstream / ".git")), path)
    assert fetch(replace(source, url=serve.url), network).pin == fetch(source, network).pin


def test_git_never_asks(serve, source, network, tmp_path, monkeypatch):
    asker = tmp_path / "ask"
    asker.write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    asker.chmod(0o755)
    monkeypatch.setenv("GIT_ASKPASS", str(asker))
    monkeypatch.setenv("SSH_ASKPASS", str(asker))
    serve.add("info/refs", status(401, {"WWW-Authenticate": 'Basic realm="x"'}))
    said = failure(replace(source, url=serve.url), network, unavailable=True)
    assert "prompts disabled" in said or "unable to get password" in said  # by git's version
    with_password = replace(source, url=serve.url.replace("://", "://me:secret@"))
    assert "secret" not in failure(with_password, network, unavailable=True)
    assert not (tmp_path / "asked").exists()


def test_https_never_leads_to_http(secure, serve, source, network):
    secure.add("info/refs", redirect(f"{serve.url}/info/refs?service=git-upload-pack"))
    assert '"http"' in failure(replace(source, url=secure.url), network, unavailable=True)
    assert secure.requests
    assert not serve.requests


def test_no_server_and_a_silent_one(serve, closed_url, source, network, monkeypatch):
    assert "connect" in failure(replace(source, url=closed_url), network, unavailable=True)
    monkeypatch.setenv("PKGGEN_TIMEOUT", "0.1")
    serve.add("info/refs", stall)
    with pytest.raises(Unavailable, match="stalled"):
        list_tags(serve.url, network)


def test_ctrl_c_ends_git_too(serve, source, network, monkeypatch):
    monkeypatch.setenv("PKGGEN_TIMEOUT", "600")
    asked, hung_up = threading.Event(), threading.Event()
    serve.add("info/refs", lambda exchange: (asked.set(), exchange.rfile.read(), hung_up.set()))
    with start_fetch(replace(source, url=serve.url), network) as process:
        assert asked.wait(30)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert hung_up.wait(30)


def test_the_size_limit(upstream, source, network, monkeypatch):
    (upstream / "noise").write_bytes(random.Random(0).randbytes(300_000))
    git(upstream, "add", "noise")
    git(upstream, "commit", "-q", "-m", "fourth")
    git(upstream, "tag", "-f", "v1")
    monkeypatch.setattr("pkggen.sources.git.MAX_DOWNLOAD", 100 * 1024)
    assert "limit of 100 KiB" in failure(source, network, unavailable=True)


def test_without_git(source, network, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "install git" in failure(source, network, unavailable=False)


@pytest.mark.parametrize("protocol", ["0", "2"])
def test_a_commit_that_no_ref_names_has_the_sums_of_its_tag(
    upstream, source, network, monkeypatch, protocol
):
    """The old protocol gives no commit by itself, so the history is fetched."""
    pin = fetch(source, network).pin
    git(upstream, "tag", "-d", "v1", "light")
    for name, value in {"COUNT": "1", "KEY_0": "protocol.version", "VALUE_0": protocol}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    by_commit = GitCommit("tree", source.url, commit=pin.commit)
    assert fetch(by_commit, network).pin == pin
    with pytest.raises(Unavailable, match=f"has no commit {'1' * 40}"):
        fetch(replace(by_commit, commit="1" * 40), network)
