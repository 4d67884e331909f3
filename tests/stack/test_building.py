"""`build` on several packages, into a signed repository that real pacman installs from."""

import os
import re
import shlex
import shutil
import sys
from hashlib import sha256
from itertools import count

import pytest

from pkggen.build.arch import pacman
from pkggen.stack import switch
from tests.support import real
from tests.support.building import build, build_environment
from tests.support.checking import write_files
from tests.support.cli import ROOT, pkggen, snapshot
from tests.support.debian import calls
from tests.support.needs import need
from tests.support.packages import pacman_package
from tests.support.roots import arch_root, stand_ins
from tests.support.signing import signer
from tests.support.stack import by_hand, pacman_with_signatures
from tests.support.workspace import tarball

SPLIT = """\
pkgname=(a a-doc)
package_a() { provides=(base=1); install -Dm644 /dev/null "$pkgdir/usr/share/a/file"; }
package_a-doc() { :; }"""


@pytest.fixture(scope="module")
def key():
    with signer() as made:
        yield made


def results(done):
    table = done.stdout.partition("PACKAGE  ")[2].splitlines()[1:]
    return [tuple(line.split(maxsplit=1)) for line in table]


@pytest.mark.slow
def test_after_a_failure_the_others_go_on_and_the_same_command_resumes(tmp_path):
    work = tmp_path / "work"
    by_hand(work, "a", "depends=(b)")
    by_hand(work, "b", build="false")
    by_hand(work, "c")
    done = build(work, "--all", status=1)
    assert sorted(results(done)) == [
        ("a", "skipped, since it needs b"),
        ("b", "failed"),
        ("c", "built"),
    ]
    assert "these are not installed for the builds that need them: b" in done.stderr
    by_hand(work, "b")
    assert results(build(work, "c", "a", "b")) == [
        ("c", "already built"),
        ("b", "built"),
        ("a", "built"),
    ]


@pytest.mark.slow
def test_real_sdists_go_to_a_signed_repository(tmp_path, key):
    """`scripts/try-stack` does the same with five."""
    need("pyproject-build", "repo-add")
    work, repository = write_files(tmp_path / "work", {}), tmp_path / "repo"
    for requirement in ("astunparse==1.6.3", "six==1.17.0"):
        name, url = requirement.partition("=")[0], real.sdist(requirement).as_uri()
        pkggen(work, "init", "--new", name, "--from", url, mirror="")
    args = ("--all", "--sign", "--repo", repository / "lab.db.tar.zst")
    options = {"env": {"GNUPGHOME": str(key.home)}, "mirror": ""}
    assert results(build(work, *args, **options)) == [("six", "built"), ("astunparse", "built")]

    outside = [f"--assume-installed={name}" for name in ("python", "python-wheel")]
    user = (tmp_path / "user", repository, key)
    done = pacman_with_signatures(*user, "-Sy", *outside, "python-astunparse")
    assert done.returncode == 0, done.stdout + done.stderr
    assert list(tmp_path.glob("user/root/usr/lib/python3*/site-packages/six.py"))

    before = snapshot(repository)
    assert {result for _, result in results(build(work, *args, **options))} == {"already built"}
    assert snapshot(repository) == before
    assert "is signed, and its signature" in build(work, "--all", *args[2:], status=1).stderr
    (repository / "lab.db.tar.zst.sig").write_bytes(key.sign(b"other"))
    assert pacman_with_signatures(*user, "-Syy").returncode


@pytest.mark.slow
def test_the_manuals_workflow(tmp_path, monkeypatch, key):
    """With a stand-in for makechrootpkg, which no registry has."""
    programs, work = stand_ins(tmp_path / "bin", monkeypatch), tmp_path / "work"
    manual = '[any]\nsource = "manual"\nmanual = "1.0"\n'
    write_files(by_hand(work, "a", SPLIT), {".nvchecker.toml": manual})
    write_files(by_hand(work, "b", "depends=(base)"), {".nvchecker.toml": manual})
    write_files(
        by_hand(work, "c", "makedepends=(b)"), {".nvchecker.toml": manual.replace(".0", ".1")}
    )
    roots = arch_root(tmp_path / "roots", {}, pacman_package(tmp_path, "other"))
    monkeypatch.setattr("pkggen.build.arch.root._ROOTS", tmp_path)
    roots.rename(tmp_path / f"extra-{os.uname().machine}")
    monkeypatch.chdir(work)
    env = build_environment(tmp_path / "cache") | {"GNUPGHOME": str(key.home)}
    commands = re.findall(r"(?m)^ +- run: pkggen (.*)", (ROOT / "docs/stack.md").read_text())
    assert [line.split()[0] for line in commands] == ["outdated", "bump", "check", "build"]
    for line in commands:
        line = line.replace("/srv/repo", str(tmp_path / "repo"))
        done = pkggen(work, *shlex.split(line), env=env, mirror="")
    assert results(done) == [("a", "built"), ("b", "built"), ("c", "built")]
    installed = [
        [word.rpartition("/")[2].partition("-1")[0] for word in words if ".pkg.tar" in word]
        for words in calls(programs / "makechrootpkg")
    ]
    assert installed == [[], ["a"], ["b", "a"]]
    assert list(tmp_path.glob("repo/c-1.1-1-any.pkg.tar*.sig"))


def test_what_would_stop_the_run_is_found_before_any_build(tmp_path, monkeypatch):
    need("pacman", "repo-add", "gpg")
    work = tmp_path / "work"
    by_hand(work, "a")
    by_hand(work, "b", "makedepends=(a)")

    def refusal(*args, status=1, **env):
        said = pkggen(work, "build", *args, status=status, env=env).stderr
        assert not list(work.glob("*/dist"))
        return said

    no_keys = str(write_files(tmp_path / "gnupg", {"gpg.conf": "no-autostart\n"}))
    assert "gpg cannot sign" in refusal("--all", "--sign", GNUPGHOME=no_keys)
    assert "end it in .db.tar.zst" in refusal("--all", "--repo", tmp_path / "lab")
    assert "built and verified" in refusal("a", "--repo", "a.db.tar", "--no-verify", status=2)
    assert "for a single output" in refusal("a", "b", "--at", "1", status=2)
    assert "name some, or give --all" in refusal(status=2)
    arch_root(tmp_path / "arch", {"glibc": "2-1"}, pacman_package(tmp_path, "other"))
    monkeypatch.setattr(pacman, "DATABASE", tmp_path / "arch/root/var/lib/pacman")
    assert "b needs a\n  give --chroot" in refusal("--all")
    by_hand(work, "a", "depends=(b)")
    assert "in a circle: a needs b, which needs a" in refusal("--all")


def test_a_kill_at_any_step_leaves_all_the_old_files_or_all_the_new(tmp_path):
    old, new = {"db": b"1", "db.sig": b"1"}, {"db": b"2", "db.sig": b"2", "package": b"2"}

    def seen(folder):
        return {name: (folder / name).read_bytes() for name in new if (folder / name).exists()}

    outcomes = []
    for step in count():
        folder = write_files(tmp_path / str(step), old)
        if not (child := os.fork()):
            _switch_until(step, folder, new)
        was_killed = os.waitpid(child, 0)[1]
        outcomes.append(seen(folder))
        switch.settle(folder)
        assert seen(folder) == outcomes[-1]
        assert not any(path.is_symlink() for path in folder.iterdir())
        shutil.rmtree(folder)
        if not was_killed:
            break
    assert outcomes == sorted(outcomes, key=len)
    assert all(each in (old, new) for each in outcomes)
    assert (outcomes[0], outcomes[-1]) == (old, new)


def _switch_until(step, folder, files):
    steps = count()
    sys.addaudithook(lambda event, _: event[:3] == "os." and next(steps) == step and os._exit(1))
    try:
        write_files(switch.start(folder), files)
        switch.finish(folder)
    finally:
        os._exit(0)


def test_a_repository_that_would_be_damaged_is_refused(tmp_path):
    need("repo-add")
    by_hand(tmp_path, "a")
    for name, message in (("lab.db", "would be lost"), ("a-1-1-any.pkg.tar.sig", "give --sign")):
        folder = write_files(tmp_path / f".with-{name}", {name: "theirs"})
        done = pkggen(tmp_path, "build", "a", "--repo", folder / "lab.db.tar.zst", status=1)
        assert message in done.stderr
        assert snapshot(folder) == {name: b"theirs"}


@pytest.mark.slow
def test_all_that_a_pkgbuild_reads_is_copied_and_counts_as_a_change(tmp_path):
    work, test = tmp_path / "work", '[[ $V == 1 ]] && cp -r "$startdir/conf" .'
    folder = write_files(by_hand(work, "a", ". ./vars", test), {"vars": "V=1", "conf/a": ""})
    build(work, "--all")
    assert "already built" in build(work, "--all").stdout
    (folder / "conf/a").chmod(0o755)
    assert "already built" not in build(work, "--all").stdout
    by_hand(work, "a", ". ../vars")
    assert "only its own folder is copied" in build(work, "--all", status=1).stderr


@pytest.mark.slow
def test_a_download_beside_the_pkgbuild_serves_if_it_has_its_sum(tmp_path):
    lines = f"source=(https://example.org/a.txt)\nsha256sums=({sha256(b'a').hexdigest()})"
    folder = write_files(by_hand(tmp_path, "a", lines), {"a.txt": "stale"})
    assert "cannot download" in build(folder, "--no-check", status=1).stderr
    build(write_files(folder, {"a.txt": "a"}))


@pytest.mark.slow
def test_what_is_already_built_is_held_to_the_same_rules(tmp_path):
    need("repo-add")
    work, repo = tmp_path / "work", ("--repo", tmp_path / "repo/lab.db.tar.zst")
    by_hand(work, "a", "depends=('b>=1')")
    by_hand(work, "b")
    by_hand(work, "c", "depends=(python-d)")
    recipe = 'name = "d"\noutput.d = { name = "python-d", version = "1.0", machine = "any" }\n'
    recipe += '[[layer]]\nsource.file = "d.tar.gz"\nsteps.install = ["d.sh"]\n'
    files = {"d.tar.gz": tarball({"a": ""}), "d.sh": 'install -D /dev/null "$DESTDIR$LICENSEDIR/a"'}
    write_files(work / "d", {"pkggen.toml": recipe, **files})
    build(work, "--all")

    by_hand(work, "b", "pkgver=0.9")
    write_files(work / "d", {"pkggen.toml": f'{recipe}verify.files = ["bin/gone"]\n'})
    found = dict(results(build(work, "--all", *repo, status=1)))
    assert found == {"a": "failed", "b": "built", "c": "skipped, since it needs d", "d": "failed"}
    assert [path.name[:2] for path in tmp_path.glob("repo/*.pkg.tar*")] == ["b-"]

    write_files(work / "d", {"pkggen.toml": "broken"})
    done = build(work, "c", "d", status=1)
    assert dict(results(done)) == {"c": "skipped, since it needs d", "d": "failed"}
    assert "d cannot be read, so its relations are not known" in done.stderr
