"""Variables, their words, compilers and Python requirements."""

import pytest

from pkggen.checks.readers.python import values
from tests.support.checking import check_tiny

SETUP = """
import sys
open("ran", "w")
name = os.environ.get("NAME", "tiny")
def pick(stable, nightly):
    return nightly if "nightly" in name else stable
NEEDS = [
    "Have_It >= 1", "optional", "mapped", "unpackaged", pick("stable", "nightly"),
    "little" if sys.byteorder == "little" else None,
    "big" if sys.byteorder == "big" else None,
    "both < 2" if sys.version_info.minor < 13 else "both",
    "maybe" if probe() else None,
    "windows" + '; platform_system == "Windows"',
    'old; python_version < "3.11"',
]
NEEDS = [need for need in NEEDS if need is not None]
if "--other" in sys.argv:
    NEEDS = ["other"]
if probe():
    NEEDS.append("perhaps")
NEEDS += ["added"]
setup(install_requires=NEEDS)
"""


def test_requirements(tmp_path):
    layer = """
    depends = ["python-have-it>=1"]
    optdepends = ["python-optional: more"]
    check.requirements = { files = ["setup.py.tpl", "setup.py"], prefix = "python-" }
    check.python_names = { mapped = "its-name" }
    [[layer]]
    check.python_names = { Unpackaged = "" }"""
    found = check_tiny(tmp_path, {"setup.py": SETUP}, layer)
    assert found.brief == [
        *(
            ("error", "requirement", name)
            for name in ("added", "both", "little", "mapped", "stable")
        ),
        ("warning", "requirement", "unpackaged"),
    ]
    assert 'add depends = ["its-name"]' in found.about("mapped")
    for said in ("maybe only in some", "old only in some", "computes some"):
        assert said in found.notes
    assert not list(tmp_path.rglob("ran"))


@pytest.mark.parametrize(
    "text", ["(", "def f(): return f() + f()\nA = f()", "A = 'a'\n" + "A += A\n" * 99, "A = b.c(d)"]
)
def test_what_cannot_be_worked_out_has_no_value(text):
    assert not isinstance(values(text).get("A"), str | list)


def test_variables(tmp_path):
    files = {
        "configure": '[ "$WITH_ZLIB" ] && echo ${DEFAULTED=1} $LONGER_NAME\n# COMMENTED\n',
        "src/gen.c": 'getenv("IN_C");',
        "release.sh": "export ONLY_SET=1",
        "ci/run.sh": "echo $IN_CI",
        "README.md": "Set IN_PROSE.",
    }
    read = ["DEFAULTED", "IN_C", "IN_STEP", "CFLAGS", "TOOL_X", "EDITED"]
    unread = ["COMMENTED", "IN_CI", "IN_PROSE", "LONGER", "ONLY_SET", "WITH_ZLIBS"]
    layer = "".join(f'env.{name} = "1"\n' for name in read + unread)
    layer += """steps.build = ["build.sh"]
    edits = [{ file = "release.sh", find = "1", replace = "$EDITED" }]
    check.variables = { outside = ["TOOL_*"], skip = ["ci/*"] }"""
    found = check_tiny(tmp_path, files, layer, own={"build.sh": 'make "$IN_STEP"'})
    assert found.brief == [("warning", "variable", name) for name in unread]
    assert 'did you mean "WITH_ZLIB"' in found.about("WITH_ZLIBS")


def test_choices(tmp_path):
    layer = """env.LIBS = "zlib,pcre,png"
    check.choices = [{ env = "LIBS", file = "a.bzl", list = "VALID" }]"""
    found = check_tiny(tmp_path, {"a.bzl": 'E = "LIBS"\nVALID = ["png", # "pcre"\n"zlib"]'}, layer)
    assert found.brief == [("error", "choice", "pcre")]
    assert 'env.LIBS = "zlib,png"' in found.about("pcre")
    found = check_tiny(tmp_path, {"a.bzl": 'VALID = listed("LIBS")'}, layer)
    assert found.brief == []
    assert "no list VALID" in found.notes


@pytest.mark.parametrize(
    ("setting", "step", "package"),
    [
        ('env = { CC = "/usr/bin/gcc-12", CXX = "ccache g++-12" }', "", "gcc12"),
        ('env.JAVA_HOME = "/usr/lib/jvm/java-11-openjdk"', "", "jdk11-openjdk"),
        ('bazel.flags = ["--linkopt=-fuse-ld=lld"]', "", "lld"),
        ('bazel.url = "https://example.org/bazel_nojdk-6"', "", "java-environment"),
        ("", "make CC=clang", "clang"),
        ('env.CC = "gcc"', "cd . && gcc-9 a.c # not clang", "gcc9"),
        ('check.compilers = { "/opt/x/*" = "x" }', "v=$(/opt/x/cc -v)", "x"),
    ],
)
def test_a_compiler_must_be_in_makedepends(tmp_path, setting, step, package):
    layer, own = f'{setting}\nsteps.build = ["b.sh"]\n', {"b.sh": f"{step}\ncommand -v clang"}
    assert check_tiny(tmp_path, {}, layer, own=own).brief == [("error", "toolchain", package)]
    assert check_tiny(tmp_path, {}, f'{layer}makedepends = ["{package}>=1"]').brief == []
