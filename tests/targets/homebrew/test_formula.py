"""Any recipe as a formula: a plain C library, read, installed and tested by real Ruby."""

import gzip
import re
import subprocess

import pytest

from pkggen import bundled
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.targets.homebrew.audit import audit
from pkggen.targets.homebrew.keg import class_name
from tests.support import miniature
from tests.support.checking import write_files
from tests.support.cli import pkggen, snapshot
from tests.support.homebrew import HELLO_TREE, Brew, hello_workspace, pack, pin_miniature
from tests.support.tools import need

BOTTLE = f"""\
  bottle do
    root_url "https://example.org/bottles"
    sha256 cellar: :any, arm64_sequoia: "{"0" * 64}"
  end
"""


class Hello:
    def __init__(self, folder):
        self.folder, self.brew = folder, Brew(folder / "brew")
        self.formula = self.brew.tap / "Formula/libhello.rb"
        self.keg = self.brew.prefix / "Cellar/libhello/1.2.3"

    def start(self, more="", files=None):
        self.workspace = hello_workspace(self.folder, more, files)
        return self.render()

    def render(self, *args, status=0):
        return pkggen(
            self.workspace, "render", "libhello", "-o", self.brew.tap, *args, status=status
        )

    def add(self, layer):
        with (self.workspace / "variants/hello/recipe.toml").open("a") as recipe:
            recipe.write(f"\n[[layer]]\n{layer}\n")

    def stanzas(self):
        return self.brew.info("libhello")["stanzas"]

    def add_bottle(self):
        text = self.formula.read_text()
        self.formula.write_text(text.replace("  def install", f"{BOTTLE}\n  def install"))


@pytest.fixture
def hello(tmp_path):
    return Hello(tmp_path)


def diff(name, old, new):
    return f"--- {name}\n+++ {name}\n@@ -1 +1 @@\n-{old}\n+{new}\n"


def greeting(word):
    return HELLO_TREE["src/hello.c"].strip().replace("Hello", word)


def test_a_plain_library_needs_no_homebrew_key(hello):
    hello.start()
    assert not re.search("bazel|python|depends_on", hello.formula.read_text(), re.IGNORECASE)
    hello.brew.install("libhello")
    hello.brew.test("libhello")
    assert not list(audit(resolve(Workspace(hello.workspace), "libhello")))

    (hello.keg / "lib/libhello.so.1").unlink()
    assert "libhello.so.1 to exist" in hello.brew.test("libhello", status=1)


@pytest.mark.parametrize(
    ("find", "replace", "output"),
    [("from", "by", "Hello by 1.2.3"), ("VERSION", 'VERSION ".dev0"', "Hello from 1.2.3.dev0")],
)
def test_the_test_fails_on_other_output(hello, find, replace, output):
    hello.start(f"edits = [{{ file = 'src/hello.c', find = '{find}', replace = '{replace}' }}]")
    hello.brew.install("libhello")
    assert rf'"{output}\n" to match /from\ 1\.2\.3' in hello.brew.test("libhello", status=1)


@pytest.mark.parametrize("method", ["mkpath", "shellescape", "license"])
def test_the_harness_refuses_a_misspelt_method(hello, method):
    hello.start()
    hello.formula.write_text(hello.formula.read_text().replace(method, f"{method}s"))
    assert "undefined method" in hello.brew.install("libhello", status=1)


def test_patches_and_edits_use_homebrews_own_stanzas(hello):
    remote = write_files(hello.folder, {"b.patch": diff("hello.c", greeting("A"), greeting("B"))})
    hello.start(
        f"""
        patches = [
          {{ file = "a b.patch", why = "First" }},
          {{ url = "{remote.as_uri()}/b.patch", strip = 0, dir = "src" }},
        ]
        edits = [{{ file = "src/hello.c", find = '"B', replace = '"C\\0' }}]
        """,
        {"a b.patch": diff("a/src/hello.c", greeting("Hello"), greeting("A"))},
    )
    assert [strip for strip, _ in hello.stanzas()["patch"]] == ["p1", "p0"]
    assert "Patches/libhello/a b.patch" in snapshot(hello.brew.tap)
    assert "  # First\n  patch do\n" in hello.formula.read_text()
    hello.brew.install("libhello")
    assert b"C\0 from 1.2.3" in (hello.keg / "lib/libhello.so").read_bytes()


def test_a_compressed_patch_is_applied(hello):
    patch = diff("a/src/hello.c", greeting("Hello"), greeting("Unpacked"))
    hello.start(
        'patches = [{ file = "a.patch.gz" }]', {"a.patch.gz": gzip.compress(patch.encode())}
    )
    hello.brew.install("libhello")
    assert b"Unpacked from" in (hello.keg / "lib/libhello.so").read_bytes()


def test_an_edit_that_finds_nothing_stops_the_build(hello):
    hello.start('edits = [{ file = "hello.h", find = "absent", replace = "" }]')
    assert "inreplace failed" in hello.brew.install("libhello", status=1)


def test_separate_runs_extra_sources_and_every_other_kind_of_patch(hello):
    need("git")
    archive = pack(hello.folder / "data-1.0.tar.gz", {"data": "archive\n"})
    packed = pack(hello.folder / "packed-1.0.tar.gz", {"data": "left packed\n"})
    repository = miniature.git_repository(hello.folder / "repository", "2.11.0", "v7")
    recipe = f"""
        [[layer]]
        separate_runs = true
        steps.build = ["note.sh"]
        sources = [
          {{ name = "data", url = "{archive.as_uri()}" }},
          {{ name = "packed", url = "{packed.as_uri()}", kind = "file" }},
          {{ name = "clone", git = "{repository.as_uri()}", tag = "v7" }},
          {{ name = "own", file = "own #1.txt" }},
        ]
        patches = [
          {{ file = "second.patch", run = "second" }},
          {{ file = "copy.patch", copy_to = "deep/copied" }},
          {{ file = "header.patch", stage = "package", dir = "include", strip = 0 }},
        ]
        edits = [{{ file = "src/hello.c", find = "from", replace = "de" }}]
        [[layer]]
        when = "first"
        env.RUN = "one"
        [[layer]]
        when = "second"
        env.RUN = "two"
        remove.steps.build = ["build.sh"]
    """
    files = {
        "note.sh": 'mkdir built\nmkdir -p "$STAGE/share"\n'
        'cmp "$SOURCE_PACKED" "$(dirname "$HOMEBREW_PREFIX")/packed-1.0.tar.gz"\n'
        'cat src/hello.c deep/copied "$SOURCE_DATA/data" "$SOURCE_OWN" \\\n'
        '  "$SOURCE_CLONE/.bazelversion" >"$STAGE/share/$RUN"\n',
        "second.patch": diff("a/src/hello.c", greeting("Hello"), greeting("Second")),
        "header.patch": diff("hello.h", HELLO_TREE["hello.h"].strip(), "patched"),
        "copy.patch": "copied\n",
        "own #1.txt": "own\n",
    }
    hello.start(files=files)
    path = hello.workspace / "variants/hello/recipe.toml"
    path.write_text('runs = ["first", "second"]\n' + path.read_text() + recipe)
    pkggen(hello.workspace, "bump", "1.2.3", "libhello", "--no-check", mirror="")
    hello.render()
    assert re.search(r'revision: "[0-9a-f]{40}"', hello.formula.read_text())
    hello.brew.install("libhello")
    (keg,) = hello.keg.parent.iterdir()
    for run, word in (("one", "Hello"), ("two", "Second")):
        source = greeting(word).replace("from", "de")
        assert (keg / "share" / run).read_text() == f"{source}\ncopied\narchive\nown\n5.3.0\n"
    assert (keg / "include/hello.h").read_text() == "patched\n"


def test_a_python_program_finds_the_installed_module(hello):
    install = (
        'site=$("$PYTHON" -c \'import sys; print("lib/python%d.%d" % sys.version_info[:2])\')\n'
        'mkdir -p "$PREFIX/$site/site-packages"\n'
        'echo "print(42)" >"$PREFIX/$site/site-packages/hello.py"\n'
    )
    layer = 'steps.install = ["py.sh"]\nverify.programs = [{ file = "use.py", prints = "42" }]'
    hello.start(f"[[layer]]\n{layer}", {"py.sh": install, "use.py": "import hello\n"})
    assert hello.stanzas()["uses_from_macos"] == [["python"]]
    hello.brew.install("libhello")
    hello.brew.test("libhello")


def test_dependencies_come_in_homebrews_order(hello):
    hello.start(
        """
        depends = ["zstd", "openssl@3", "zlib"]
        makedepends = ["ninja", "cmake", "zstd", "m4"]
        checkdepends = ["cmake", "bats-core"]
        conflicts = ["hello", "libhello"]
        homebrew.from_macos = ["zlib", "m4"]
        homebrew.linux = { depends = ["acl", "zstd"], makedepends = ["patchelf"] }
        """
    )
    stanzas = hello.stanzas()
    assert [spec for (spec,) in stanzas["depends_on"]] == [
        {"cmake": ["build", "test"]},
        {"ninja": "build"},
        {"bats-core": "test"},
        "openssl@3",
        "zstd",
    ]
    assert stanzas["uses_from_macos"] == [[{"m4": "build"}], ["zlib"]]
    assert [name for name, _ in stanzas["conflicts_with"]] == ["hello"]
    assert list(hello.brew.info("libhello")["dependencies"])[-2:] == ["patchelf", "acl"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("mit", "MIT"),
        ("LicenseRef-Own", "cannot_represent"),
        ("MIT OR Zlib OR ISC", {"any_of": ["MIT", "Zlib", "ISC"]}),
        ("Apache-2.0 WITH LLVM-exception", {"Apache-2.0": {"with": "LLVM-exception"}}),
        ("MIT OR Zlib AND ISC", {"any_of": ["MIT", {"all_of": ["Zlib", "ISC"]}]}),
        (
            "(MIT OR Apache-2.0 WITH LLVM-exception) AND ISC",
            {"all_of": [{"any_of": ["MIT", {"Apache-2.0": {"with": "LLVM-exception"}}]}, "ISC"]},
        ),
    ],
)
def test_licences(hello, expression, expected):
    hello.start(f'[[layer]]\nlicense = "{expression}"')
    assert hello.stanzas()["license"] == [[expected]]


def test_livecheck_follows_upstreams_tags(hello):
    hello.start()
    path = hello.workspace / "variants/hello/recipe.toml"
    path.write_text(path.read_text().replace("[upstream]", '[upstream]\ntag = "c++/{version}#$x"'))
    hello.render()
    pattern = hello.brew.info("libhello")["livecheck"]
    assert re.match(pattern, "c++/1.3#$x")[1] == "1.3"
    assert not re.match(pattern, "v1.3")


def test_release_and_epoch_are_revision_and_version_scheme(hello):
    hello.start("epoch = 2")
    pkggen(hello.workspace, "bump", "--rebuild", "libhello", "--no-check", mirror="")
    hello.render()
    assert (hello.stanzas()["revision"], hello.stanzas()["version_scheme"]) == ([[1]], [[2]])


def test_a_bottle_survives_at_the_same_version_and_is_no_edit(hello):
    hello.start()
    hello.add_bottle()
    hello.render("--check")
    hello.add('when = ">=1"\ndescription = "Library that says hello"')
    assert not hello.render().stderr
    assert BOTTLE in hello.formula.read_text()
    assert hello.stanzas()["desc"] == [["Library that says hello"]]
    assert list(snapshot(hello.brew.tap)) == ["Formula/libhello.rb"]


@pytest.mark.parametrize("bump", ["1.2.4", "--rebuild"])
def test_a_bottle_goes_with_its_version_and_revision(hello, bump):
    hello.start()
    hello.add_bottle()
    pkggen(hello.workspace, "bump", bump, "libhello", "--no-check", mirror="")
    hello.render()
    assert "bottle" not in hello.stanzas()
    assert list(snapshot(hello.brew.tap)) == ["Formula/libhello.rb"]

    hello.add_bottle()
    hello.render("--check")


def test_any_other_edit_is_saved(hello):
    hello.start()
    hello.add_bottle()
    hello.formula.write_text(edited := hello.formula.read_text().replace("greets", "waves"))
    hello.render()
    assert hello.formula.with_suffix(".rb.orig").read_text() == edited
    assert BOTTLE in hello.formula.read_text()


@pytest.mark.parametrize(
    ("layer", "words"),
    [
        ('depends = ["zlib>=1.3"]', ': depends has "zlib>=1.3"'),
        ('package = "../escape"', "cannot be a formula's name"),
        ('package = "7zip"', "cannot be a formula's name"),
        ('license = "BSD-like"', "SPDX"),
        ("skip = true", "leaves libhello with no package"),
        ('homebrew.python = "python3"', "homebrew.python"),
        ('sources = [{ name = "a", file = "greet.c", kind = "archive", strip = 2 }]', "strip is 2"),
    ],
)
def test_what_a_formula_cannot_say_is_refused(hello, layer, words):
    hello.start()
    before = snapshot(hello.brew.tap)
    hello.add(layer)
    assert words in hello.render(status=1).stderr
    assert snapshot(hello.brew.tap) == before


@pytest.mark.parametrize(
    ("description", "fault"),
    [
        ("A library", "article"),
        ("greeter", "lower case"),
        ("Greeter.", "full stop"),
        ("Lib-hello greets", "formula's name"),
        ("G" * 81, "80 characters"),
        ("", "wants a description"),
    ],
)
def test_audit_advice(tmp_path, description, fault):
    workspace = hello_workspace(tmp_path, f'[[layer]]\ndescription = "{description}"')
    (warning,) = audit(resolve(Workspace(workspace), "libhello"))
    assert fault in warning


def test_class_names():
    names = ["foo-bar_baz", "libxml++@4", "foo2bar@1.10"]
    assert [class_name(name) for name in names] == ["FooBarBaz", "LibxmlxxAT4", "Foo2barAT110"]


def test_the_bundled_formulas_bash_passes_shellcheck(tmp_path):
    need("shellcheck", "ruby")
    pkggen(tmp_path, "render", "libtensorflow", "--at", "2.11.0")
    text = (tmp_path / "out/libtensorflow/Formula/libtensorflow.rb").read_text()
    assigned = "".join(
        f"{name}=x\n" for name in re.findall(r"^      ([A-Z]+): ", text, re.MULTILINE)
    )
    script = assigned + re.search(r"<<~'BASH'\n(.*)\n    BASH\n", text, re.DOTALL)[1]
    done = subprocess.run(["shellcheck", "-sbash", "-"], input=script, text=True, stdout=-1)
    assert done.returncode == 0, done.stdout


def noted(hello, name):
    return (hello.keg / name).read_text()


def test_a_systems_env_keeps_the_entries_of_the_bundled_recipe(tmp_path):
    brew = Brew(tmp_path / "brew", mac=True)
    layer = """
        [[layer]]
        homebrew.macos.env.X = "1"
        steps.prepare = ["show.sh"]
    """
    show = 'echo "X=$X IOS=$TF_CONFIGURE_IOS $(command -v realpath)"\nexit 1\n'
    pin_miniature(tmp_path, "2.20.0")
    pinned = (tmp_path / "pkggen.toml").read_text()
    write_files(tmp_path, {"pkggen.toml": pinned + layer, "show.sh": show})
    pkggen(tmp_path, "render", "libtensorflow", "-o", brew.tap)
    gnubin = brew.prefix / "opt/coreutils/libexec/gnubin"
    assert f"X=1 IOS=0 {gnubin}/realpath\n" in brew.install("libtensorflow", status=1)


def with_runs(hello, runs, layers, files):
    hello.start(files=files)
    path = hello.workspace / "variants/hello/recipe.toml"
    path.write_text(f"runs = {runs}\n{path.read_text()}")
    hello.add(f'separate_runs = true\nremove.steps.build = ["build.sh"]\n{layers}')
    hello.render()
    hello.brew.install("libhello")


def test_a_prepare_step_sees_the_shared_env_and_its_runs_own(hello):
    layers = """
        steps.prepare = ["note.sh"]
        env.SHARED = "both"
        [[layer]]
        when = "second"
        env.OWN = "second"
    """
    note = 'echo "$(printenv SHARED),$(printenv OWN)" >>"$STAGE/seen"\n'
    with_runs(hello, ["first", "second"], layers, {"note.sh": note})
    assert noted(hello, "seen") == "both,\nboth,second\n"


def test_an_unpack_step_comes_before_the_patches_and_a_check_step_after_the_build(hello):
    layer = """
        [[layer]]
        steps.unpack = ["fresh.sh"]
        steps.check = ["try.sh"]
        patches = [{ file = "fix.patch", strip = 0 }]
        edits = [{ file = "made", find = "patched", replace = "edited" }]
    """
    files = {
        "fresh.sh": "echo unpacked >made\n",
        "fix.patch": diff("made", "unpacked", "patched"),
        "try.sh": 'echo "$(<made) $(ls "$STAGE/include")" >"$STAGE/seen"\n',
    }
    hello.start(layer, files)
    hello.brew.install("libhello")
    assert noted(hello, "seen") == "edited hello.h\n"


def test_runs_whose_names_make_one_identifier_are_each_built(hello):
    runs = ["a.b", "a-b", "a_b_2"]
    layers = 'steps.build = ["note.sh"]\n'
    layers += "".join(f'[[layer]]\nwhen = "{run}"\nenv.RUN = "{run}"\n' for run in runs)
    with_runs(hello, runs, layers, {"note.sh": 'echo "$RUN" >>"$STAGE/seen"\n'})
    assert noted(hello, "seen").split() == runs


def test_a_variable_is_set_where_only_arithmetic_reads_it(hello):
    note = 'echo $((JOBS + 1)) >"$STAGE/seen"\n'
    hello.start('[[layer]]\nsteps.build = ["note.sh"]', {"note.sh": note})
    hello.brew.install("libhello")
    assert noted(hello, "seen") == "3\n"  # The harness has two jobs.


@pytest.mark.parametrize(
    ("layer", "jobs"),
    [
        ('env.JOBS = "7"', "7"),
        ('homebrew.linux.env.JOBS = "7"', "7"),
        ('homebrew.macos.env.JOBS = "7"', "2"),
        ('env.JOBS = "5"\nhomebrew.linux.env.JOBS = "7"', "7"),
        ('env.JOBS = "5"\nhomebrew.macos.env.JOBS = "7"', "5"),
    ],
)
def test_env_holds_over_a_variable_of_pkggens(hello, layer, jobs):
    note = 'echo "$JOBS" >"$STAGE/seen"\n'
    hello.start(f'[[layer]]\nsteps.build = ["note.sh"]\n{layer}', {"note.sh": note})
    hello.brew.install("libhello")
    assert noted(hello, "seen") == f"{jobs}\n"


def test_a_prefix_in_env_is_the_builds_and_the_keg_still_gets_the_files(hello):
    own = hello.folder / "own"
    layer = f'[[layer]]\nsteps.prepare = ["note.sh"]\nenv.PREFIX = "{own}"'
    files = {"note.sh": 'printenv PREFIX >"$STAGE/seen"\n', "build.sh": "true\n"}
    hello.start(layer, files)
    hello.brew.install("libhello")
    assert noted(hello, "seen") == f"{own}\n"
    assert not own.exists()


@pytest.mark.parametrize("place", ["formula.rb.j2", "homebrew/formula.rb.j2"])
def test_a_workspaces_own_template_is_used(hello, place):
    hello.start()
    text = (bundled.TEMPLATES / "homebrew/formula.rb.j2").read_text()
    added = '  def install\n    (prefix/"about").write {{ formula.desc }}\n'
    write_files(hello.workspace / "templates", {place: text.replace("  def install\n", added)})
    hello.render("--check", status=1)
    hello.render()
    hello.brew.install("libhello")
    hello.brew.test("libhello")
    assert noted(hello, "about") == "Library that greets"


def test_a_mistake_in_a_workspaces_template_names_its_line(hello):
    hello.start()
    before = snapshot(hello.brew.tap)
    write_files(hello.workspace, {"templates/formula.rb.j2": "\n{{ formula.descr }}\n"})
    assert "templates/formula.rb.j2, line 2" in hello.render(status=1).stderr
    assert snapshot(hello.brew.tap) == before
