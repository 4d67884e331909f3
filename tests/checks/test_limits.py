"""No simulated command takes time, memory or disk without bound, or runs a program."""

import os
from itertools import count

import pytest

from pkggen import bounded
from pkggen.checks.simulation import srcdir
from tests.support.cli import pkggen
from tests.support.workspace import small_recipe
from tests.support.written import prepare, written

CD = "cd tiny-$pkgver"


def said(tmp_path, *lines):
    folder = written(tmp_path / "tiny", prepare(CD, *lines, "sed -i s/absent/x/ src/a.c"))
    done = pkggen(folder, "check", "--pkgbuild", folder)
    assert "no errors" in done.stdout, "what follows is not known, and so is no error"
    return done.stderr


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (":a;s/.*/&&&&&&&&/;p;ba", "sed wrote more than the limit of 64 MiB"),
        (":a;ba", f"sed took more than the limit of {bounded.CPU_SECONDS} s"),
        (":a;H;G;ba", "sed needs more than the limit of 1024 MiB of memory"),
    ],
)
def test_a_sed_that_does_not_end(tmp_path, script, reason):
    assert f"sed was not tried, since {reason}" in said(tmp_path, f"sed -i '{script}' src/a.c")


@pytest.mark.parametrize(
    ("limit", "lines", "reason"),
    [
        ("MAX_PATHS", ["for n in {1..40}; do cp -r src b; mv b src/$n; done"], "1,000 paths"),
        ("MAX_PATHS", ["mkdir a; for n in {1..40}; do cp -r a a/$n; done"], "1,000 paths"),
        ("MAX_NAMES", ["for n in {1..40}; do cp -r src b; mv b src/$n; done"], "names would be"),
        ("MAX_CHANGED", ["for n in {1..40}; do sed -i p src/a.c; done"], "files are over"),
    ],
)
def test_a_srcdir_that_doubles(tmp_path, monkeypatch, limit, lines, reason):
    monkeypatch.setattr(srcdir, limit, 1000)
    text = said(tmp_path, *lines)
    assert "line 9 and what follows it were not tried" in text
    assert reason in text


def test_all_the_commands_together_have_a_limit_of_time(tmp_path, monkeypatch):
    seconds = count(step=50)
    monkeypatch.setattr("os.times", lambda: os.times_result((0, 0, next(seconds), 0, 0)))
    assert "the commands take more than the limit of 120 s" in said(tmp_path, "mkdir a")


def test_a_recipes_edits_cannot_grow_a_file_without_bound(tmp_path):
    edits = [{"file": "a", "find": "x", "replace": "x" * 999 + str(n)} for n in range(5)]
    work = small_recipe(tmp_path / "work", {"a": "x\n"}, {"edits": edits})
    assert "a file of more than the limit of 64 MiB" in pkggen(work, "check", "small").stderr


@pytest.mark.parametrize("words", ["one $'{}\\1e\\n#'", "$'one\\1e {}\\n#' x"])
def test_an_edit_cannot_make_sed_run_a_program(tmp_path, words):
    """A PKGBUILD may call the function that a generated one makes its edits with."""
    call = "_edit_pattern src/a.c " + words.format(f"touch {tmp_path}/ran")
    assert "as it has the character U+0001" in said(tmp_path, call)
    assert not (tmp_path / "ran").exists()


def test_a_patch_cannot_fill_the_disk_with_copies(tmp_path):
    copy = "diff --git a/a b/{0}\nsimilarity index 100%\ncopy from a\ncopy to {0}\n"
    files = {"many.patch": "".join(map(copy.format, range(300)))}
    body = prepare(CD, "patch -p1 -i ../many.patch")
    folder = written(tmp_path, body, files, tree={"a": "x" * 2**20})
    notes = pkggen(folder, "check", "--pkgbuild", folder).stderr
    assert "many.patch was not tried, since its files are over the limit of 256 MiB" in notes
