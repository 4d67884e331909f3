"""`publish` vouches for what users will download."""

import json

import pytest

from tests.support.aur import GIT_ENV, aur_repository, git, stand_in_patch, tagged_repository
from tests.support.cli import pkggen, snapshot
from tests.support.server import Server, status
from tests.support.signing import signer
from tests.support.workspace import configure, tarball

ARCHIVE, PATCH = tarball({"README": "one\n"}), stand_in_patch("fix")
SERVED = {"archive": "example.org/a-1.0.tar.gz", "patch": "example.org/fix.patch"}
SERVED |= {"signature": f"{SERVED['archive']}.sig"}


@pytest.fixture(scope="module")
def upstream():
    with signer() as made:
        yield made


@pytest.fixture
def serve(upstream):
    with Server() as server:
        contents = {"archive": ARCHIVE, "patch": PATCH, "signature": upstream.sign(ARCHIVE)}
        for kind, path in SERVED.items():
            server.add(path, contents[kind])
        yield server


@pytest.fixture
def clone(tmp_path, monkeypatch, upstream, serve):
    """Rendered, with every source pinned and in the cache."""
    for name, value in {**GIT_ENV, "GNUPGHOME": str(tmp_path)}.items():
        monkeypatch.setenv(name, value)
    git(tmp_path, "clone", "--quiet", aur_repository(tmp_path / "aur", "a"))
    urls = {kind: f"https://{path}" for kind, path in SERVED.items()}
    layer = {
        "description": "A",
        "license": "MIT",
        "source": {"url": urls["archive"], "signature": urls["signature"]},
        "validpgpkeys": [upstream.fingerprint],
        "patches": [{"url": urls["patch"]}],
    }
    folder = configure(tmp_path / "a", {"name": "a", "output": {"a": {}}, "layer": [layer]})
    upstream.export_to(folder)
    pkggen(folder, "bump", "1.0", "--render", "--no-check", mirror=serve.url)
    return folder


def refusal(clone, *args, mirror):
    before = snapshot(clone) | snapshot(clone.parent / "aur")
    said = pkggen(clone, *args, status=1, mirror=mirror).stderr
    assert snapshot(clone) | snapshot(clone.parent / "aur") == before
    return said


def test_a_mirrors_answer_counts(clone, serve):
    asked = len(serve.requests)
    assert "pushed to" in pkggen(clone, "publish", "--push", mirror=serve.url).stdout
    assert {f"/{path}" for path in SERVED.values()} < {r.path for r in serve.requests[asked:]}


@pytest.mark.parametrize("args", [["--push"], ["--no-check"]])
@pytest.mark.parametrize("kind", SERVED)
def test_a_source_that_has_gone_stops_it_though_the_cache_has_it(clone, serve, kind, args):
    serve.add(SERVED[kind], status(404))
    said = refusal(clone, "publish", *args, mirror=serve.url)
    assert f"{SERVED[kind]}: " in said
    assert "nothing was committed or pushed" in said


def test_other_bytes_stop_it_and_the_cache_keeps_the_pinned_ones(clone, serve):
    serve.add(SERVED["patch"], stand_in_patch("other"))
    assert "fix.patch does not match its pin" in refusal(clone, "publish", mirror=serve.url)
    pkggen(clone, "fetch")


@pytest.mark.parametrize("is_online", [True, False])
def test_a_signature_that_is_no_longer_good_stops_it(clone, serve, upstream, is_online):
    revocation = upstream.home / f"openpgp-revocs.d/{upstream.fingerprint}.rev"
    with (clone / f"keys/pgp/{upstream.fingerprint}.asc").open("ab") as file:
        file.write(revocation.read_bytes().replace(b":-----BEGIN", b"-----BEGIN"))
    assert "has been revoked" in refusal(clone, "publish", mirror=serve.url if is_online else None)


def test_offline_it_commits_and_the_push_is_confirmed_later(clone, serve):
    assert "a push confirms every download" in refusal(clone, "publish", "--push", mirror=None)
    done = pkggen(clone, "publish")
    assert "committed" in done.stdout
    assert "not confirmed that users can download a-1.0.tar.gz, fix-" in done.stderr
    serve.add(SERVED["archive"], status(404))
    assert "404" in refusal(clone, "publish", "--push", mirror=serve.url)


def test_a_tag_needs_its_pin(clone, tmp_path):
    hosts = tmp_path / "hosts"
    tagged_repository(hosts / "example.org/a.git", "v1.0")
    layer = {"source": {"git": "https://example.org/a.git", "tag": "v{version}"}}
    configure(clone, {"name": "a", "output": {"a": {}}, "layer": [layer]})
    pkggen(clone, "render")
    assert "error: the tag v1.0 of" in refusal(clone, "publish", mirror=hosts.as_uri())
    pkggen(clone, "bump", "1.0", "--render", "--no-check", mirror=hosts.as_uri())
    pkggen(clone, "publish", "--push", "--no-check", mirror=hosts.as_uri())


def test_what_adoption_could_not_write_must_be_merged_first(clone, serve):
    (clone / "pkggen.toml.new").touch()
    said = refusal(clone, "publish", mirror=serve.url)
    assert "error: the package lacks what pkggen.toml.new holds" in said


@pytest.mark.parametrize("gone", ["signature", "archive"])
def test_no_pin_changes_without_a_good_signature(clone, serve, upstream, gone):
    args = ("bump", "1.0", "--repin", "--no-check")
    serve.add(SERVED[gone], status(404))
    assert "they are kept" in pkggen(clone, *args, mirror=serve.url).stderr
    serve.add(SERVED["archive"], tarball({"README": "two\n"}))
    serve.add(SERVED["signature"], upstream.sign(b"other"))
    serve.add(SERVED[gone], status(404))
    assert "the signature of a-1.0.tar.gz cannot be" in refusal(clone, *args, mirror=serve.url)


@pytest.mark.parametrize(("base", "is_taken"), [("a", False), ("other", True)])
def test_a_name_that_another_base_has(clone, serve, base, is_taken):
    answer = {"results": [{"Name": "a", "PackageBase": base, "Version": "1-1"}]}
    serve.add("aur.archlinux.org/rpc", json.dumps(answer).encode())
    done = pkggen(clone, "publish", "--no-check", mirror=serve.url, status=int(is_taken))
    assert ("the AUR has a already, as a package of other" in done.stderr) == is_taken
    assert "was not asked" not in done.stderr
