"""One message with the file, the place and the fix; no traceback; nothing written."""

import codecs

import pytest

from tests.support.cli import pkggen, snapshot
from tests.support.workspace import configure

LAYER = "[[layer]]\n[[layer]]\n"
RECIPES = {
    LAYER + "makedepend = []": 'line 3: unknown key "makedepend"\n  did you mean "makedepends"?',
    LAYER + "bazel.config = []": 'line 3, bazel: unknown key "config"\n  did you mean "configs"?',
    "depends = []": 'unknown key "depends"\n  it is a key of a layer',
    "[layer]\ndepends = []": "write [[layer]]",
    LAYER + 'without = ["opt-rocm"]': "move it above the first [table] or [[layer]] line",
    '[set]\nkeep = ["LICENSE"]': "move it above the first [table] or [[layer]] line",
    LAYER + 'pkgdesc = "a"': "key for that is `description`",
    LAYER + "pkgrel = 2": "pkggen bump --rebuild",
    LAYER + 'patches = ["a.patch"]': "it must be a table, like { file = ... }",
    LAYER + 'when = "2.11"': 'like "==2.11.*" or ">=2.11"',
    LAYER + 'when = "rocm and opt"': 'write "a b" for both',
    LAYER + "description = \u201ca\u201d": "that is U+201C LEFT DOUBLE QUOTATION MARK",
    "keep\xa0= []": "that is U+00A0 NO-BREAK SPACE",
    LAYER + 'edits = [{ file = "a",\nfind = "b" }]': "must stay on one line",
    LAYER + 'depends = "rccl"': 'line 3: depends is "rccl"\n  it must be a list',
    LAYER + "depends = [1]": "line 3: entry 1 of depends is 1\n  it must be a string",
    LAYER + "env.JOBS = 4": "line 3: env.JOBS is 4\n  it must be a string in quotes",
    LAYER + 'env."A;id" = ""': 'a key of env is "A;id"\n  it must be a variable\'s name',
    LAYER + 'env.BASH_ENV = "$(id)"': "line 3, env: a build cannot pass on BASH_ENV",
    LAYER + 'env._build_opt_rocm = "a[$(id)]"': "a build cannot pass on _build_opt_rocm",
    LAYER + 'env.srcdir = "/"': "line 3, env: makepkg needs srcdir itself",
    LAYER + "epoch = -1": "epoch is -1\n  it must be 0 or more",
    LAYER + 'when = "rocn"': 'line 3, when: unknown word "rocn"\n  did you mean "rocm"?',
    LAYER + 'when = "bazel=sytem"': 'did you mean "bazel=system"?',
    LAYER + 'when = "=>2"': 'line 3, when: "=>2" is neither a word nor a comparison',
    LAYER + 'description = "a\\nb"': "it must be one line",
    'maintainers = ["A\\n"]': "entry 1 of maintainers",
    LAYER + 'description = "{verison}"': 'line 3: unknown placeholder "verison"',
    LAYER + 'depends = ["a b"]': 'line 3: depends has "a b"\n  it must be a package',
    LAYER + 'provides = ["a>1"]': 'line 3: provides has "a>1"',
    LAYER + 'options = ["!ltoo"]': 'did you mean "lto"?',
    LAYER + 'license = "APACHE"': "it must be an SPDX expression",
    LAYER + 'patches = [{ why = "x" }]': "line 3, patches 1: a patch has either a file or a url",
    LAYER + 'patches = [{ file = "../x" }]': "it must be a file name with no folder",
    LAYER + 'patches = [{ file = "x.patch" }]': 'line 3: there is no file "x.patch"',
    LAYER + 'patches = [{ file = "x", stage = "late" }]': 'it must be "package" or "prepare"',
    LAYER + 'patches = [{ file = "x", run = "lib" }]': 'did you mean "libs"?',
    LAYER + 'patches = [{ file = "x", dir = "a/../.." }]': "it must be a relative path",
    LAYER + 'patches = [{ file = "PKGBUILD" }]': "PKGBUILD",
    LAYER + 'patches = [{ url = "ssh://example.org/x" }]': "it must be an http, https or file URL",
    LAYER + 'edits = [{ file = "a", find = "b" }]': 'edits 1: the key "replace" is missing',
    LAYER + 'edits = [{ file = "/a", find = "b", replace = "" }]': "it must be a relative path",
    LAYER + 'remove.depend = ["a"]': 'line 3, remove: unknown list or table "depend"',
    LAYER + 'steps.build = ["mine.sh"]': 'line 3: there is no step "mine.sh"',
    LAYER + 'needs = ["libs"]': 'did you mean "lib"?',
    LAYER + 'package = "same"': 'line 3: two packages are called "same"',
    LAYER + 'unsupported = "Not today."': "(rocm) is not supported\n  Not today.",
    LAYER + 'when = "opt"\nbazel.version = "6.1.0"': "rocm and opt-rocm differ in bazel.version",
    LAYER + 'source = { git = "https://example.org/a" }': "git goes with either a tag or a commit",
    'without = ["opt-rcom"]': 'did you mean "opt-rocm"?',
    'without = ["rocm", "opt-rocm"]': "leaves tensorflow-rocm with no variant",
    'set.gpu_target = "a"': 'did you mean "gpu_targets"?',
    'set.bazel = "mine"': "choose from: pinned, system",
    "set.gpu_targets = 3": "it must be a list",
    "format = 2": "has format 2, and this pkggen reads up to format 1\n  upgrade pkggen",
    "a = ": "is not TOML",
    "a = " + "[" * 5000: "is not TOML",
    "<<<<<<< HEAD\n=======\n>>>>>>> b\n": "line 1: has git's merge conflict markers",
    "#" * 5_000_000: "is over the limit of 4 MiB",
    "".join(f'axis.a{n}.values = ["x{n}", "y{n}"]\n' for n in range(40)): "at most 256",
}
OUTPUT = "[output.tensorflow-rocm]\ndate = 2024-01-01\n"
LOCKS = {
    "format = 2\nnew = 1": "has format 2, and this pkggen reads up to format 1",
    "": 'the key "format" is missing',
    "format = 1\n<<<<<<< HEAD\n=======\n>>>>>>> b\n": "line 2: has git's merge conflict markers",
    f'format = 1\n{OUTPUT}release = 1\nversion = "$(id)"': "rocm.version: '$(id)' is not",
    f'format = 1\n{OUTPUT}release = 0\nversion = "2.11.0"': "it must be 1 or more",
    f'format = 1\n{OUTPUT}release = "1;id"\nversion = "2.11.0"': "it must be a number",
    'format = 1\npin."https://example.org/a".sha512 = "SKIP"': "it must be 128 hexadecimal digits",
}


def refused(folder, *args, status=1):
    before = snapshot(folder)
    result = pkggen(folder, *args, status=status)
    assert (snapshot(folder), result.stdout) == (before, "")
    assert result.stderr.lower().count("error:") == 1
    return result.stderr


@pytest.mark.parametrize(("text", "message"), RECIPES.items(), ids=range(len(RECIPES)))
def test_a_bad_recipe(tmp_path, text, message):
    error = refused(configure(tmp_path, text), "render", "tensorflow-rocm")
    assert "pkggen.toml" in error.splitlines()[0]
    assert message in error


@pytest.mark.parametrize(("text", "message"), LOCKS.items(), ids=range(len(LOCKS)))
@pytest.mark.parametrize("args", [("render", "tensorflow-rocm"), ("bump", "2.11.0")])
def test_a_bad_lock(tmp_path, args, text, message):
    (tmp_path / "pkggen.lock").write_text(text)
    error = refused(tmp_path, *args)
    assert error.startswith("error: pkggen.lock")
    assert message in error


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["render", "tensorflow-rcom"], 1, 'did you mean "tensorflow-rocm"?'),
        (["render", "tensorflow-cpu", "tensorflow-rcom"], 1, "unknown output"),
        (["render"], 2, "name an output: "),
        (["rendr"], 2, 'did you mean "render"?'),
        (["render", "tensorflow-rocm", "--at", "new"], 2, "'new' is not a version"),
        (["render", "tensorflow-rocm", "--at", "2.2.0"], 1, "The Arch layers start at 2.3"),
        (["render", "tensorflow-cpu", "--at", "2.11.1"], 1, "pkggen bump 2.11.1 tensorflow-cpu"),
        (["render", "tensorflow-rocm", "--set", "bazel"], 2, "KEY=VALUE"),
        (["render", "tensorflow-rocm", "--set", "bazle=system"], 1, 'did you mean "bazel"?'),
        (["render", "tensorflow-rocm", "--set", "gpu_targets=a\nb"], 1, "it must be one line"),
        (["render", "tensorflow-rocm", "--set", "gpu_targets=\udcff"], 2, "in UTF-8"),
        (["render", "--set", "bazel=system", "--set", "bazel=pinned"], 2, "has two values"),
        (
            ["render", "tensorflow-cpu", "--at", "2.11.1", "--set", "bazel=system"],
            1,
            "cpu --set bazel=system`",
        ),
        (["bump", "2.16.1", "apple-silicon"], 1, "-io or tensorflow-addons or tensorflow-text is"),
        (["explain", "tensorflow-rocm", "depend"], 1, 'did you mean "depends"?'),
        (["bump", "2.11"], 1, "did you mean 2.11.0?"),
        (["bump", "2.11.0", "--offline"], 2, "--offline goes before the command"),
        (["bump"], 2, "give a VERSION, or --rebuild"),
        (["bump", "2.x"], 2, "'2.x' is not a version"),
        (["--mirror", "nothing", "list"], 2, "FROM=TO"),
    ],
)
def test_a_bad_command_line(tmp_path, args, status, message):
    assert message in refused(tmp_path, *args, status=status)


def test_a_password_in_a_url_is_refused_and_not_shown(tmp_path):
    configure(tmp_path, '[[layer]]\npatches = [{ url = "https://me:secret@example.org/x" }]')
    error = refused(tmp_path, "render", "tensorflow-rocm")
    assert "no spaces, user name or password" in error
    assert "secret" not in error


def test_another_encoding_is_named(tmp_path):
    (tmp_path / "pkggen.toml").write_bytes('\nmaintainers = ["Zo\xeb"]'.encode("latin-1"))
    assert "pkggen.toml, line 2: is not UTF-8" in refused(tmp_path, "list")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["bom", "crlf", "utf-16"],
)
def test_files_as_editors_save_them(tmp_path, save):
    folder = tmp_path / "mes paquets \xe9t\xe9"
    configure(folder, 'maintainers = ["Zo\xeb"]\n[[layer]]\nsteps.build = ["mine.sh"]\n')
    (folder / "mine.sh").write_text("if true; then\n  echo\nfi\n")
    pkggen(folder, "bump", "2.11.0", "tensorflow-rocm", "--render")
    for name in ("pkggen.toml", "pkggen.lock", "mine.sh"):
        (folder / name).write_bytes(save((folder / name).read_text()))
    pkggen(folder, "render", "tensorflow-rocm", "--check")
    assert "# Maintainer: Zo\xeb\n" in (folder / "out/tensorflow-rocm/PKGBUILD").read_text()
