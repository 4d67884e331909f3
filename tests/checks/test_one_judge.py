"""A mistake is found alike in a recipe's step, in the PKGBUILD made of it, and in one by hand."""

import pytest

from tests.support.checking import checked, diff, tar_of, write_files, write_recipe
from tests.support.cli import pkggen
from tests.support.written import check_written, written

TREE = {
    "Makefile": "PREFIX = /usr/local\nall:\n",
    "src/a.c": "one\ntwo\nthree\n",
    "good.patch": diff("src/a.c", "one\ntwo\nthree\n", "one\n2\nthree\n"),
    "stale.patch": diff("src/a.c", "four\nfive\nsix\n", "four\n5\nsix\n"),
    ".bazelrc": "build:fast --copt=-O2\n",
    "WORKSPACE": "",
    "BUILD": 'cc_library(name = "lib")\n',
}
MAKEDEPENDS = ("bazel", "zlib")


def kinds(found):
    return sorted((finding["severity"], finding["check"]) for finding in found.findings)


def by_recipe(folder, phase, lines, makedepends=MAKEDEPENDS):
    layer = f'makedepends = {list(makedepends)}\nsteps.{phase} = ["mine.sh"]'
    write_recipe(folder, layer, source='{ file = "tiny-1.2.tar" }')
    write_files(folder, {"tiny-1.2.tar": tar_of(TREE), "mine.sh": f"{lines}\n"})
    return checked(folder, "tiny")


def by_hand(folder, phase, lines, makedepends=MAKEDEPENDS):
    body = f"makedepends=({' '.join(makedepends)})\n{phase}() {{\ncd tiny-1.2\n{lines}\n}}\n"
    return check_written(written(folder, body + "package() { :; }\n", tree=TREE))


@pytest.mark.parametrize(
    ("phase", "lines", "expected"),
    [
        ("prepare", "sed -i s/two/2/ src/a.c", None),
        ("prepare", "sed -i s/four/4/ src/a.c", ("error", "edit")),
        ("prepare", "sed -i s/four/4/ src/a.c || true", ("warning", "edit")),
        ("prepare", "sed -i s/a/b/ src/b.c", ("error", "edit")),
        ("prepare", "sed -i -E 's/(/b/' src/a.c", ("error", "edit")),
        ("prepare", "patch -Np1 <good.patch\nsed -i s/two/II/ src/a.c", ("error", "edit")),
        ("prepare", "patch -Np1 <stale.patch", ("error", "patch")),
        ("prepare", "patch -Np1 <good.patch\npatch -Np1 <good.patch", ("error", "patch")),
        ("prepare", "cd source", ("error", "folder")),
        ("prepare", "rm Makefile\ncp Makefile GNUmakefile", ("error", "folder")),
        ("prepare", "./autogen.sh\ncp made GNUmakefile\nsed -i s/a/b/ configure", None),
        ("build", "export CFLAGS=-march=native\nmake", ("warning", "native")),
        ("build", "bazel build --config=fast //:lib", None),
        ("build", "bazel build --config=fats //:lib", ("error", "bazel-config")),
        ("build", "bazel build //:libs", ("error", "bazel-target")),
        ("build", "bazel build --repo-env=A=1 //:lib", ("error", "bazel-flag")),
        ("build", "bazel build //:lib\ncp bazel-bim/lib.so .", ("error", "folder")),
        ("build", "if true; then", ("error", "syntax")),
    ],
)
def test_a_planted_mistake(tmp_path, phase, lines, expected):
    expected = [expected] if expected else []
    recipe = tmp_path / "recipe"
    assert kinds(by_hand(tmp_path / "hand", phase, lines)) == expected
    assert kinds(by_recipe(recipe, phase, lines)) == expected
    if ("error", "syntax") not in expected:
        pkggen(recipe, "render", "tiny")
        assert kinds(check_written(recipe / "out/tiny")) == expected


def test_a_program_that_nothing_brings(tmp_path):
    for way in (by_hand, by_recipe):
        assert kinds(way(tmp_path / way.__name__, "build", "cmake .", ())) == [("error", "tool")]


def test_a_finding_in_a_step_names_the_steps_own_line(tmp_path):
    [finding] = by_recipe(tmp_path, "prepare", "# Why\n\nsed -i s/four/4/ src/a.c").findings
    assert finding["origin"] == "mine.sh, line 3"
