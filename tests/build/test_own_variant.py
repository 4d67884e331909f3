"""What a user adds to a recipe, through the real builders."""

import re

import pytest

from tests.build.test_arch_miniature import what_reached_the_compiler
from tests.support import debian, miniature
from tests.support.building import build, manifest, package, unpack
from tests.support.checking import write_files
from tests.support.cli import pkggen
from tests.support.tools import need
from tests.support.workspace import configure, small_recipe

pytestmark = pytest.mark.slow

OWN = """
set.bazel = "system"
axis.level.values = ["wide"]
splits = ["doc"]
without = ["cpu", "opt-cpu"]
output.tensorflow-cpu.variants = ["wide-cpu"]

[[layer]]
when = "wide"
env.CC_OPT_FLAGS = "-march=x86-64-v3"
verify.cpu = "x86-64-v4"

[[layer]]
when = "doc"
package = "tensorflow-{variant}-doc"
steps.install = ["install-doc.sh", "steps/install-license.sh"]
"""


def test_the_miniature_with_a_third_level_and_a_split(tmp_path):
    need("bazel-4")
    work = configure(tmp_path / "work", OWN)
    step = 'install -Dm644 /dev/stdin "$DESTDIR$PREFIX/share/doc/tensorflow/NOTES" <<<"$VERSION"'
    write_files(work, {"install-doc.sh": step})
    build(work, "tensorflow-cpu", "--at", "2.11.0", "--source", miniature.tree(tmp_path, "2.11.0"))
    results = manifest(work)["verify"]
    assert {(r["name"], r["status"]) for r in results if r["status"] != "passed"} == {
        ("cpu", "not run")
    }
    assert what_reached_the_compiler(work, "tensorflow-wide-cpu")["bmi2"] == "1"
    root = unpack(package(work, "tensorflow-wide-cpu-doc"), tmp_path / "doc")
    assert (root / "usr/share/doc/tensorflow/NOTES").read_text() == "2.11.0\n"


def test_one_debian_source_package_builds_for_each_of_its_machines(tmp_path):
    need("dpkg-buildpackage", "dh", "s390x-linux-gnu-gcc")
    steps = {"build": ["build.sh"], "install": ["install.sh"]}
    output = {"version": "1.0", "target": "debian", "machine": ["x86_64", "s390x"]}
    work = small_recipe(
        tmp_path / "work",
        {"a.c": "int main(void) { return 0; }\n"},
        {"steps": steps, "env": {"ORDER": "little"}, "depends": ["both"]},
        {"when": "s390x", "env": {"ORDER": "big"}, "depends": ["big>=1"], "checkdepends": ["xx"]},
        {"when": "x86_64", "debian": {"recommends": ["one | other"]}},
        output={"small": output},
        maintainers=["A Name <name@example.org>"],
    )
    build_step = '$CC a.c -o "$STAGE/$ORDER"'
    install_step = 'install -Dt "$DESTDIR$PREFIX/bin" "$STAGE"/*'
    write_files(work, {"build.sh": build_step, "install.sh": install_step})
    with debian.cache_for_builds() as env:
        pkggen(work, "build", "small", env=env)
    [dsc] = work.glob("dist/*.dsc")
    assert "\nArchitecture: amd64 s390x\n" in dsc.read_text()
    assert "xx [s390x] <!nocheck>" in dsc.read_text()
    debian.run("dpkg-source", "-x", dsc, tmp_path / "tree")
    debian.run("dpkg-buildpackage", "-B", "-d", "-uc", "-as390x", "-Pcross", cwd=tmp_path / "tree")
    for deb, program, fields in (
        (work / "dist/small_1.0-1_amd64.deb", "little", ("one | other", "both")),
        (tmp_path / "small_1.0-1_s390x.deb", "big", ("big (>= 1)", "both")),
    ):
        assert re.findall(r"/usr/bin/(\w+)", debian.run("dpkg-deb", "--contents", deb)) == [program]
        said = debian.run("dpkg-deb", "--field", deb, "Depends", "Recommends")
        assert tuple(f for f in ("one | other", "big (>= 1)", "both") if f in said) == fields
