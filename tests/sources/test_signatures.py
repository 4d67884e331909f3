import gzip
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support import real
from tests.support.arch import assert_accepted, makepkg
from tests.support.aur import GIT_ENV, git, tagged_repository
from tests.support.cli import pkggen, snapshot
from tests.support.signing import signer
from tests.support.tools import run_as_user
from tests.support.workspace import configure, tarball

ARCHIVE = tarball({"README": "signed\n"})


@pytest.fixture(scope="module")
def upstream():
    with signer() as made:
        yield made


@pytest.fixture(scope="module")
def stranger():
    with signer() as made:
        yield made


@pytest.fixture(autouse=True)
def keyring(monkeypatch):
    # The agent's socket needs a short path.
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        monkeypatch.setenv("GNUPGHOME", home)
        yield Path(home)


def recipe(tmp_path, key, source, target="arch", **layer):
    keys = {"description": "A", "license": "MIT", "source": source, "validpgpkeys": [key], **layer}
    return configure(
        tmp_path / "work", {"name": "a", "output": {"a": {"target": target}}, "layer": [keys]}
    )


def signed(tmp_path, key, signature, name="a-1.0.tar.gz.asc", **more):
    (tmp_path / "a-1.0.tar.gz").write_bytes(ARCHIVE)
    (tmp_path / name).write_bytes(signature)
    urls = {"url": "a-{version}.tar.gz", "signature": name.replace("1.0", "{version}")}
    return recipe(tmp_path, key, {k: f"{tmp_path.as_uri()}/{v}" for k, v in urls.items()}, **more)


def bump(folder, status=0):
    return pkggen(folder, "bump", "1.0", "a", "--render", "--no-check", mirror="", status=status)


def makepkg_verifies(folder, key):
    key.export_to(folder)
    run_as_user(folder, ["gpg", "--no-autostart", "--import", *folder.glob("keys/pgp/*")])
    return "signatures with gpg" in makepkg(folder, "--verifysource").stdout


@pytest.mark.parametrize(
    ("name", "content"),
    [("a-1.0.tar.gz.asc", ARCHIVE), ("a-1.0.tar.sign", gzip.decompress(ARCHIVE))],
    ids=["of the archive", "of its tar"],
)
def test_bump_and_makepkg_verify_a_signature(tmp_path, upstream, keyring, name, content):
    as_gpg_prints_it = " ".join(upstream.fingerprint[n : n + 4] for n in range(0, 40, 4)).lower()
    folder = signed(tmp_path, as_gpg_prints_it, upstream.sign(content), name)
    assert f"gpg --recv-keys {upstream.fingerprint}" in bump(folder, status=1).stderr
    upstream.export_to(folder)
    assert f"a-1.0.tar.gz is signed by {upstream.fingerprint}" in bump(folder).stdout
    assert not any(path.stat().st_size > 100 for path in keyring.glob("pubring*"))
    assert_accepted(folder / "out/a")
    assert f"!/keys/pgp/{upstream.fingerprint}.asc" in (folder / "out/a/.gitignore").read_text()
    assert makepkg_verifies(folder / "out/a", upstream)


def test_the_key_may_be_in_the_users_keyring(tmp_path, upstream):
    folder = signed(tmp_path, upstream.fingerprint, upstream.sign(ARCHIVE))
    subprocess.run(
        ["gpg", "--no-autostart", "--import"], input=upstream.gpg("--export"), check=True
    )
    assert "is signed by" in bump(folder).stdout


def test_the_keyring_may_be_one_that_keyboxd_keeps(tmp_path, upstream, monkeypatch):
    folder = signed(tmp_path, upstream.fingerprint, upstream.sign(ARCHIVE))
    key = upstream.gpg("--export")
    monkeypatch.setenv("PATH", str(real.gnupg_2_4()), prepend=":")
    stop = ["gpgconf", "--kill", "all"]
    # The daemon's socket needs a short path.
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        monkeypatch.setenv("GNUPGHOME", home)
        Path(home, "common.conf").write_text("use-keyboxd\n")
        subprocess.run(["gpg", "--import"], input=key, check=True)
        subprocess.run(stop, check=True)
        try:
            assert Path(home, "public-keys.d/pubring.db").exists()
            assert "is signed by" in bump(folder).stdout
        finally:
            subprocess.run(stop, check=True)


@pytest.mark.parametrize(
    "fault", ["does not match", "not in validpgpkeys", "finds none", "revoked"]
)
def test_a_bad_signature_changes_nothing(tmp_path, upstream, stranger, fault):
    signature = {
        "does not match": upstream.sign(b"other"),
        "not in validpgpkeys": stranger.sign(ARCHIVE),
        "finds none": b"Some words",
    }.get(fault, upstream.sign(ARCHIVE))
    folder = signed(tmp_path, upstream.fingerprint, signature)
    upstream.export_to(folder)
    with (folder / f"keys/pgp/{upstream.fingerprint}.asc").open("ab") as file:
        if fault == "revoked":
            revocation = upstream.home / f"openpgp-revocs.d/{upstream.fingerprint}.rev"
            file.write(revocation.read_bytes().replace(b":-----BEGIN", b"-----BEGIN"))
        # That the file holds another key too does not make that key valid.
        file.write(stranger.gpg("--export", "--armor"))
    before = snapshot(folder)
    assert fault in bump(folder, status=1).stderr
    assert snapshot(folder) == before


def test_a_signed_tag(tmp_path, upstream):
    repository = tagged_repository(tmp_path / "a", "v0.9")
    env = os.environ | GIT_ENV | {"GNUPGHOME": str(upstream.home)}
    argv = ["git", "tag", "-u", upstream.fingerprint, "-m", "1.0", "v1.0"]
    subprocess.run(argv, cwd=repository, env=env, check=True)
    source = {"git": repository.as_uri(), "tag": "v{version}", "signature": True}
    folder = recipe(tmp_path, upstream.fingerprint, source)
    upstream.export_to(folder)
    assert "a is signed by" in bump(folder).stdout
    assert "?signed#tag=v1.0" in (folder / "out/a/.SRCINFO").read_text()
    assert "finds none" in pkggen(folder, "bump", "0.9", "a", mirror="", status=1).stderr
    assert git(repository, "tag") == "v0.9\nv1.0"


def test_a_signature_needs_a_key_and_gpg(tmp_path, upstream, monkeypatch):
    folder = signed(tmp_path, upstream.fingerprint, upstream.sign(ARCHIVE), validpgpkeys=[])
    assert "validpgpkeys names no key" in bump(folder, status=1).stderr
    signed(tmp_path, "0xDEADBEEF", b"")
    assert "whole fingerprint" in bump(folder, status=1).stderr
    signed(tmp_path, upstream.fingerprint, upstream.sign(ARCHIVE))
    monkeypatch.setattr(shutil, "which", lambda _name: None)
    assert "install gnupg" in bump(folder, status=1).stderr


def test_another_target_says_that_it_goes_without(tmp_path, upstream):
    more = {"target": "script", "backup": ["etc/a"], "install": "absent", "prefix": "/opt/a"}
    said = bump(signed(tmp_path, upstream.fingerprint, b"unread", **more)).stderr
    for key in ("signature", "validpgpkeys", "backup", "install", "prefix"):
        assert re.search(rf"pkggen.toml, line \d+: only a PKGBUILD has a place for {key}, so", said)
