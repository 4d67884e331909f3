"""Adoption keeps the compile. Real bash, with its programs stubbed, runs both PKGBUILDs."""

import hashlib
import re
import shutil
import subprocess
import textwrap
import tomllib

import pytest

from pkggen.cli.commands import render
from pkggen.pkgbuild.people import people
from tests.support import miniature, stubbed
from tests.support.aur import commit_all, edit, git, hand_kept, stand_in_patch
from tests.support.checking import checked, diff
from tests.support.cli import pkggen, snapshot
from tests.support.server import Server
from tests.support.tools import run_makepkg

FRAMEWORK = "//tensorflow:libtensorflow_framework.so"
WHEEL = "//tensorflow/tools/pip_package:wheel"
ANSWERS = {"nproc": "8", "python": "3.11", "uname": "Linux"}
BAZEL = '-opt-rocm"\n  bazel build'
ARRAY = """_a=(-s); [ -n "$(nproc)" ] && _a+=('--copt=a b' -k); _a+=($(uname) -c opt)"""
EXPORT = "  export TF_NEED_KAFKA=1\n"


@pytest.fixture
def clone(tmp_path):
    return hand_kept(tmp_path / "clone", "2.15.0")


def compiles(folder, pkgbuild, answers=ANSWERS):
    """Each Bazel's arguments and environment, and the calls of the program `mine`."""
    calls = stubbed.calls(folder, pkgbuild, {"PATH": "/nowhere"}, answers)

    def env(call):
        path = call.env["PATH"].replace("/src/bin:", "").replace("/src/tools:", "")
        return {k: v for k, v in call.env.items() if k not in ("PWD", "OLDPWD", "_")} | {
            "PATH": path
        }

    bazels = (call for call in calls if call.argv[0] == "bazel" and "build" in call.argv)
    mine = [(call.argv, env(call)) for call in calls if call.argv[0] == "mine"]
    return [([word for word in call.argv if word != FRAMEWORK], env(call)) for call in bazels], mine


def decisions(report):
    section = re.search(r"needs your decision:\n((?:  .*\n)*)", report)
    return section[1].splitlines() if section else []


def adopted(clone, unproved=()):
    """The report, once bash has found no difference."""
    old, said = (clone / "PKGBUILD").read_text(), pkggen(clone, "render")
    new = (clone / "PKGBUILD").read_text()
    for answers in (ANSWERS, {}):
        assert compiles(clone.parent, new, answers) == compiles(clone.parent, old, answers)
    assert compiles(clone.parent, old)[0]
    differs = said.stdout.partition("differs:\n")[2].partition("the recipe adds")[0]
    for line in differs.strip().splitlines():
        assert line.endswith("the install steps need") or " comes from " in line
    usual = re.compile("install steps replace these|^    |no command that was kept")
    others = [
        line.split("=")[0].strip() for line in decisions(said.stdout) if not usual.search(line)
    ]
    assert others == list(unproved)
    assert "to remove" not in said.stderr
    return said.stdout


@pytest.mark.parametrize("release", ["2.3.0", "2.11.0", "2.17.0", "2.20.0"])
def test_each_release_reaches_bazel_as_before(tmp_path, release):
    assert "the compile: its patches" in adopted(hand_kept(tmp_path / "clone", release))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (BAZEL, f"{BAZEL} --copt=-DMINE='a b' --config=late --define '{{version}}=1'"),
        (BAZEL, f"{BAZEL} --config=avx_linux --config=mkl --platforms //p:x -c opt"),
        (BAZEL, f"{BAZEL} --jobs=$(nproc)"),
        (BAZEL, BAZEL.replace("bazel build", f'{ARRAY}\n  bazel build "${{_a[@]}}"')),
        (BAZEL, BAZEL.replace("bazel", '_n=1; [ -z "$(nproc)" ] || { mine; _n=2; }\n  bazel -$_n')),
        (BAZEL, '-opt-rocm"\n  A=1 bazel --batch build'),
        (
            BAZEL,
            '-opt-rocm"\n  export A=1; mine; export A=2; unset TF_NEED_KAFKA\n  bazel build',
        ),
        (EXPORT, '  _py() { python -V; }\n  export V=$(_py) W="$HOME/a b" X=\'$y\' Y="{series}"\n'),
        (
            EXPORT,
            "  export CC=a; export B=$(uname)$CC; export CC=b\n  PATH=/opt/b:$PATH\n",
        ),
        (
            EXPORT,
            '  local n=$(nproc)\n  if [ -n "$n" ]; then export J=$n K=1; else export K=2; fi\n',
        ),
        (
            "prepare() {\n",
            'export TOP=1\nprepare() {\n  export PATH="$srcdir/tools:$PATH"; export P=$(nproc)\n',
        ),
        (
            "build_pip_package\n}",
            'build_pip_package\n  _w=(a "b c"); export LATE=1; mine "${_w[@]}" $pkgrel\n}',
        ),
        (
            "_libraries() {",
            'check() {\n  cd "$srcdir/$_tree-rocm"\n  T=1 mine --test\n}\n_libraries() {',
        ),
    ],
)
def test_what_no_key_expresses_goes_into_steps(clone, old, new):
    edit(clone / "PKGBUILD", old, new)
    adopted(clone)


def test_what_is_kept_but_not_proved_the_same_is_named(clone):
    edit(
        clone / "PKGBUILD", EXPORT, "  _set() { [ -z $(uname) ] && return; export U=1; }\n  _set\n"
    )
    adopted(clone, unproved=["environment: ~ U"])


@pytest.mark.parametrize(
    "line", ["_out=$(mine a)", 'echo "$(mine b)"', "[[ $(mine c) != no ]] || return 1"]
)
def test_a_statement_that_seems_idle_is_kept(clone, line):
    edit(clone / "PKGBUILD", BAZEL, BAZEL.replace("bazel", f"{line}\n  bazel"))
    adopted(clone)
    assert line.removesuffix(" || return 1") in (clone / "PKGBUILD").read_text()


def test_one_tree_or_two_and_the_systems_bazel_stay(tmp_path):
    clone = hand_kept(tmp_path / "clone", "2.20.0")
    for variant in ("rocm", "opt-rocm"):
        wheel = f'  cd "$srcdir/python-$_tree-{variant}"\n  bazel build {WHEEL}\n'
        edit(clone / "PKGBUILD", wheel, "")
    edit(clone / "PKGBUILD", "python-$_tree-", "$_tree-")
    edit(
        clone / "PKGBUILD",
        "build //tensorflow:lib",
        f"build {WHEEL} //tensorflow:lib",
    )
    edit(
        clone / "PKGBUILD",
        '  install -Dm755 bazel_nojdk-*-linux-x86_64 "$srcdir/tools/bazel"\n',
        "",
    )
    assert "would download a Bazel that suits this release; for that, delete bazel.url" in adopted(
        clone
    )


def test_a_line_is_kept_verbatim_and_the_recipes_gain_is_only_offered(clone):
    sed = 'sed -i -E "s/(a) b/\\1/" BUILD'
    edit(clone / "PKGBUILD", BAZEL, f'-opt-rocm"\n  # Why\n  {sed}\n  bazel build')
    advice = adopted(clone).partition("advice:")[2]
    assert f"# Why\n{sed}\n" in (clone / "configure-opt.sh").read_text()
    assert "would add --config=opt (Only this passes CC_OPT_FLAGS" in advice
    assert 'take "opt" out of remove.bazel.configs' in advice
    edit(clone / "pkggen.toml", 'remove.bazel.configs = ["opt", ', "remove.bazel.configs = [")
    assert pkggen(clone, "diff", "PKGBUILD", status=1).stdout == "bazel:\n  + --config=opt\n"


def test_a_program_whose_failure_an_export_hides_is_no_error_afterwards(clone):
    edit(clone / "PKGBUILD", EXPORT, "  export V=$(gcc-7 --version)\n  W=$(gcc-8 --version)\n")
    edit(clone / "PKGBUILD", BAZEL, f"{BAZEL} $W")
    pkggen(clone, "render")
    found = checked(clone, "--source", miniature.archive(clone.parent, "2.15.0")).brief
    assert [subject for _, check, subject in found if check == "toolchain"] == ["gcc8"]


def test_the_switches_that_users_set_are_named(clone):
    assert "_plain=1 and _tuned=1, and are gone; variants now have _build_rocm and" in adopted(
        clone
    )


OWN = r"""pkgbase=tensorflow-cpu
pkgname=(tensorflow-cpu python-tensorflow-cpu)
pkgver=2.15.0
pkgrel=1
arch=(x86_64)
source=(tf.tar.gz back.patch spaced.patch binary.patch later.patch tool.conf)
sha256sums=(SKIP SKIP SKIP SKIP SKIP SKIP)
_tree=tensorflow-$pkgver
prepare() {
  printf 'one two\nkept\n' >$_tree/notes
  patch -d $_tree -Rp1 <back.patch
  patch -d "$srcdir/$_tree" -l -F3 -p1 -i ../spaced.patch
  echo '*' >$_tree/.bazelversion
  cp tool.conf $_tree/tensorflow/
  cd $_tree/tensorflow
  for _f in *.conf; do sed -i s/mine/ours/ "$_f"; done
  cd ..
  GIT_CEILING_DIRECTORIES=$srcdir git apply ../binary.patch
  patch -p1 -i ../later.patch
}
build() {
  cd $_tree
  bazel build //tensorflow:libtensorflow.so
}
package_tensorflow-cpu() {
  cd $_tree
  install -Dm644 LICENSE "$pkgdir/usr/share/licenses/$pkgname/LICENSE"
  install -Dm644 notes "$pkgdir/usr/share/doc/tf-$pkgver/notes"
  install -Dm600 -t "$pkgdir/etc/tf" ../tool.conf
  cp -r extra "$pkgdir/usr/include/tensorflow"
}
package_python-tensorflow-cpu() { :; }
"""


def test_real_makepkg_gets_the_same_tree_and_the_same_extra_files(tmp_path):
    clone = tmp_path / "clone"
    commit_all(binary := hand_kept(tmp_path / "binary", "2.15.0"))
    (binary / "blob").write_bytes(b"\0\1")
    git(binary, "add", "blob")
    clone.mkdir()
    shutil.copy(miniature.archive(tmp_path, "2.15.0"), clone / "tf.tar.gz")
    files = {
        "PKGBUILD": OWN,
        "back.patch": diff("notes", "1  2\nkept\n", "one two\nkept\n"),
        "spaced.patch": diff("notes", "1 2\nkept\n", "3\nkept\n"),
        "later.patch": diff("notes", "3\nkept\n", "4\nkept\n"),
        "binary.patch": git(binary, "diff", "--cached", "--binary") + "\n\n",
        "tool.conf": "mine\n",
    }
    for name, text in files.items():
        (clone / name).write_text(text)
    (clone / ".SRCINFO").write_text(run_makepkg(clone, "--printsrcinfo").stdout)

    def prepared(tree):
        done = run_makepkg(clone, "--nobuild", "--nodeps", "--cleanbuild")
        assert done.returncode == 0, done.stderr
        return snapshot(clone / "src" / tree)

    before = prepared("tensorflow-2.15.0")
    said = pkggen(clone, "render").stdout
    assert prepared("tensorflow-cpu") == before
    assert (before["notes"], before["blob"]) == (b"4\nkept\n", b"\0\1")

    quoted = [line for line in decisions(said) if line.startswith("    line ")]
    assert quoted == ['    line 30: cp -r extra "$pkgdir/usr/include/tensorflow"']
    steps = "srcdir=$PWD/src pkgdir=$PWD/pkg STAGE=$PWD VERSION=2.15.0; source PKGBUILD\n"
    steps += "(cd src/tensorflow-cpu; source ../../link-tree.sh); _install_lib"
    subprocess.run(["bash", "-ec", steps], cwd=clone, check=True)
    assert snapshot(clone / "pkg") == {
        "usr/share/doc/tf-2.15.0/notes": b"4\nkept\n",
        "etc/tf/tool.conf": b"mine\n",
    }


def test_a_bump_lists_all_that_ends_and_keeps_what_is_the_maintainers_own(clone):
    check = 'check() {\n  cd "$srcdir/$_tree-rocm"\n  mine --test\n}\n_libraries() {'
    edit(clone / "PKGBUILD", "_libraries() {", check)
    edit(clone / "PKGBUILD", BAZEL, f"{BAZEL} --copt=-DMINE")
    pkggen(clone, "render")
    said = pkggen(clone, "bump", "2.17.0", "--render", "--no-check").stderr
    ended = said.partition("end with tensorflow-rocm 2.15.0:")[2]
    for entry in ("python-astor", "env: TF_NEED_KAFKA", "--copt=-DMINE", "prepare.sh"):
        assert entry in ended
        assert entry.removeprefix("env: ") not in (clone / "PKGBUILD").read_text()
    assert "to remove" not in said
    assert "mine --test" in (clone / "PKGBUILD").read_text()


def test_the_overrides_do_not_reach_another_output(clone):
    pkggen(clone, "render")
    assert "warning" not in pkggen(clone, "render", "tensorflow-cpu", "--at", "2.15.0").stderr
    assert "TF_NEED_KAFKA" not in (clone / "out/tensorflow-cpu/PKGBUILD").read_text()


def test_a_step_takes_no_other_files_name(clone):
    (clone / "prepare.sh").write_text("mine\n")
    assert "with the steps prepare-2.sh" in adopted(clone)
    assert (clone / "prepare.sh").read_text() == "mine\n"


def test_a_compile_that_cannot_be_followed_is_said_to_be_the_recipes(clone):
    edit(clone / "PKGBUILD", "bazel build", "./build-all")
    said = pkggen(clone, "render").stdout
    assert "needs your decision:\n  the clone's compile could not be followed to Bazel" in said
    assert "--config=mkl" in (clone / "PKGBUILD").read_text()


def test_a_srcinfo_with_another_sum_stops_it(clone):
    (clone / "fix-c++17-compat.patch").write_text("new\n")
    old = hashlib.sha512(stand_in_patch("fix-c++17-compat.patch")).hexdigest()
    edit(clone / "PKGBUILD", old, hashlib.sha512(b"new\n").hexdigest())
    before = snapshot(clone)
    assert f"and .SRCINFO has {old[:12]}..." in pkggen(clone, "render", status=1).stderr
    assert snapshot(clone) == before


def test_a_download_must_meet_a_sum_of_a_kind_that_no_lock_holds(clone):
    text = (clone / "PKGBUILD").read_text()
    sums = text[text.index("sha512sums=") : text.index("_python=")]
    b2 = hashlib.blake2b(stand_in_patch("mine")).hexdigest()
    edit(
        clone / "PKGBUILD",
        sums,
        f"source+=(https://example.org/my.patch)\nb2sums=(SKIP SKIP SKIP {b2})\n",
    )
    edit(clone / "PKGBUILD", "prepare() {\n", "prepare() {\npatch -d $_tree -p1 <my.patch\n")
    before, bump = snapshot(clone), ("bump", "2.15.0", "--no-check")
    for content, status in (("other", 1), ("mine", 0)):
        assert snapshot(clone) == before
        with Server() as server:
            server.add("/example.org/my.patch", stand_in_patch(content))
            said = pkggen(clone, *bump, mirror=server.url, status=status).stderr
        assert ("does not match the PKGBUILD's b2sum" in said) == bool(status)


def test_every_way_to_name_a_person_is_read():
    text = """\
        # Maintainer: One <1@example.org>
        #             Two <2 at example dot org>
        # Maintainer (rocm): Three <3@example.org>
        # Co-maintainer: Four
        # Contributors:
        #   - Five <5@example.org>,
        # Six <6@example.org>
        # Previous Maintainer: Seven
        # This comment names nobody.
        #   Nor does this one.
        """
    assert people(textwrap.dedent(text)) == (
        (
            "One <1@example.org>",
            "Two <2 at example dot org>",
            "Three <3@example.org> (rocm)",
            "Four",
        ),
        ("Five <5@example.org>", "Six <6@example.org>", "Seven"),
    )


def test_one_latin_1_byte_among_utf_8_is_refused_with_its_line(clone):
    text = (clone / "PKGBUILD").read_bytes().replace(b"A Name", "Zoë".encode())
    (clone / "PKGBUILD").write_bytes(text.replace(b"Another", "René".encode("latin-1")))
    assert "PKGBUILD, line 2: is not UTF-8" in pkggen(clone, "render", status=1).stderr


@pytest.mark.parametrize("then", [("render",), ("bump", "--rebuild", "--no-check")])
def test_a_report_that_a_kill_kept_back_is_shown_by_the_next_run(clone, monkeypatch, then):
    def killed(_app):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(render, "echo_report", killed)
        assert "adopted" not in pkggen(clone, "render", status=130).stdout
    assert "adopted tensorflow-rocm 2.15.0-8\nneeds your decision:" in pkggen(clone, *then).stdout
    assert "adopted" not in pkggen(clone, "render").stdout


@pytest.fixture
def generated(tmp_path):
    clone = tmp_path / "tensorflow-rocm"
    clone.mkdir()
    pkggen(clone, "render")
    return clone


@pytest.mark.parametrize(
    ("old", "new", "keys"),
    [
        (
            "(python python-absl ",
            "(mine python-absl ",
            {"when": "arch python", "remove": {"depends": ["python"]}, "depends": ["mine"]},
        ),
        ("makedepends=(", "makedepends=(mine ", {"when": "arch", "makedepends": ["mine"]}),
        (
            "avx_linux)",
            "avx_linux --config=mine)",
            {"when": "arch opt", "bazel": {"configs": ["mine"]}},
        ),
        (
            "-Wno-c23-extensions)",
            "-Wno-c23-extensions -s)",
            {"when": "arch", "bazel": {"flags": ["-s"]}},
        ),
        ("TF_NEED_CUDA=0", "TF_NEED_CUDA=0 MINE=1", {"when": "arch", "env": {"MINE": "1"}}),
        (
            "targets=''",
            "targets=gfx1030",
            {"when": "arch", "env": {"TF_ROCM_AMDGPU_TARGETS": "gfx1030"}},
        ),
        (
            "  rm -f .bazelversion",
            "  sed -i s/a/b/ BUILD\n  rm -f .bazelversion",
            {"when": "arch", "steps": {"prepare": ["prepare.sh"]}},
        ),
        (
            "  _clean_runpaths\n",
            '  _clean_runpaths\n  rm "$pkgdir/x"\n',
            {"when": "arch python", "steps": {"install": ["install-python.sh"]}},
        ),
        (
            '  patch -Np1 --batch -i "$srcdir/tensorflow-2.20.0-Str',
            "  #",
            {
                "when": "arch >=2.20 <2.21",
                "remove": {"patches": ["tensorflow-2.20.0-StructuredTensor.patch"]},
            },
        ),
    ],
)
def test_an_edit_of_a_generated_pkgbuild_is_shown_as_its_layer(generated, old, new, keys):
    edit(generated / "PKGBUILD", old, new)
    said = pkggen(generated, "render").stderr
    assert "it is saved as PKGBUILD.orig\nnote: to keep the edit" in said
    layers, *steps = said.partition("add this to pkggen.toml:\n")[2].split("and save this as ")
    assert tomllib.loads(layers.partition("no layer makes")[0]) == {"layer": [keys]}
    (generated / "pkggen.toml").write_text(layers.partition("no layer makes")[0])
    for name, _, text in (step.partition(":\n") for step in steps):
        (generated / name).write_text(textwrap.dedent(text))
    left = pkggen(generated, "diff", "PKGBUILD.orig", status=None).stdout
    assert left == "they build alike\n" or ("remove" in keys and left.startswith("sources:\n  - "))


def test_a_committed_edit_is_told_from_later_changes_and_what_no_layer_makes_is_named(generated):
    edit(generated / "PKGBUILD", "pkgrel=1", "pkgrel=2")
    edit(generated / "PKGBUILD", "makedepends=(", "makedepends=(theirs ")
    commit_all(generated)
    (generated / "pkggen.toml").write_text('[[layer]]\nmakedepends = ["mine"]\n')
    note = pkggen(generated, "render", "--check", status=1).stderr.partition("note:")[2]
    assert 'makedepends = ["theirs"]' in note
    assert "mine" not in note
    assert "version: ~ 2.20.0-1 -> 2.20.0-2" in note.partition("no layer makes")[2]


def test_the_shared_cache_is_offered_and_following_the_advice_brings_it(tmp_path):
    clone = hand_kept(tmp_path / "clone", "2.20.0")
    # That the clone changes this file for another reason must not hide the offer to edit it.
    edit(clone / "PKGBUILD", "  cd ..\n", "  sed -i /PYWRAP/d .bazelrc\n  cd ..\n")
    advice = adopted(clone).partition("advice:")[2]
    assert "bazel-cache" not in (clone / "PKGBUILD").read_text()
    for offer in ("run steps/share-cache.sh (", "edit configure.py (", "edit .bazelrc (With AVX"):
        assert f"the recipe would {offer}" in advice
    assert "steps/configure.sh" not in advice

    settings = clone / "pkggen.toml"
    offered = r'"(steps/share-[a-z-]+\.sh|[a-z:_]+ --host_copt=|BAZEL_SHARED_CACHE)",? ?'
    settings.write_text(re.sub(offered, "", settings.read_text()))
    pkggen(clone, "render")
    calls = stubbed.calls(tmp_path, (clone / "PKGBUILD").read_text(), answers=ANSWERS)
    asked = [call.folder for call in calls if "--announce_rc" in call.argv]
    assert asked == [call.folder for call in stubbed.bazel_builds(calls)]
    assert len(asked) == len([call for call in calls if "build:opt --host_copt=" in call.argv]) == 4
