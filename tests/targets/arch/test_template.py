"""The PKGBUILD as a maintainer reads it, and a workspace's own templates."""

import re
import subprocess

import pytest

from pkggen import bundled
from tests.support.arch import assert_accepted
from tests.support.cli import pkggen
from tests.support.stubbed import bazel_builds, calls
from tests.support.workspace import ARCH_OUTPUTS, configure

AUR_LINES = 326  # of tensorflow-rocm 2.20.0


def rendered(folder, output="tensorflow-rocm"):
    pkggen(folder, "render", output, "--at", "2.20.0")
    return folder / "out" / output / "PKGBUILD"


def test_doing_the_same_it_is_no_longer_than_the_one_written_by_hand(tmp_path):
    sharing = {
        "edits": ["build:opt --host_copt=", ":avx_linux --host_copt="],
        "env": ["BAZEL_SHARED_CACHE"],
        "tunable": ["BAZEL_SHARED_CACHE"],
        "steps": {
            "configure": [
                "steps/share-cache.sh",
                "steps/share-output-base.sh",
                "steps/require-python.sh",
            ],
            "install": ["steps/link-libraries.sh"],
        },
    }
    people = ["A Packager <packager@example.org>"]
    configure(tmp_path, {"maintainers": people, "layer": [{"remove": sharing}]})
    text = rendered(tmp_path).read_text()
    assert len(text.splitlines()) <= AUR_LINES
    assert text.count(".patch::") == 6
    assert not re.search("Darwin|dylib|A wheel has no", text)


@pytest.mark.parametrize("output", ARCH_OUTPUTS)
def test_no_function_leaves_a_global_that_is_not_exported_or_makepkgs(tmp_path, output):
    script = r"""
      command_not_found_handle() { :; }
      cd() { :; }
      PATH=/nowhere srcdir=/src pkgdir=/pkg
      source "$1"
      for name in $(compgen -v); do known+=" $name "; done
      for _each in prepare build $(compgen -A function package_); do $_each; done &>/dev/null
      for name in $(compgen -v); do
        [[ $known == *" $name "* || ${!name@a} == *x* ]] || echo "$name"
      done
    """
    argv = ["/bin/bash", "-c", script, "-", rendered(tmp_path, output)]
    done = subprocess.run(argv, capture_output=True, text=True, cwd=tmp_path, check=True)
    new = {name for name in done.stdout.split() if not name.startswith(("_", "BASH"))}
    assert new - {"known", "name", "PIPESTATUS", "optdepends", "depends"} == {
        "provides",
        "conflicts",
    }


def test_env_holds_against_what_the_bundled_steps_would_choose(tmp_path):
    env = {"PYTHON_BIN_PATH": "/opt/python", "TF_PYTHON_VERSION": "3.9"}
    configure(tmp_path, {"layer": [{"env": env}]})
    builds = bazel_builds(calls(tmp_path, rendered(tmp_path).read_text()))
    assert [{name: call.env[name] for name in env} for call in builds] == [env] * 4


@pytest.mark.parametrize("place", ["templates/PKGBUILD.j2", "templates/arch/PKGBUILD.j2"])
def test_a_workspaces_template_takes_the_place_of_the_bundled_one(tmp_path, place):
    (tmp_path / place).parent.mkdir(parents=True)
    text = (bundled.TEMPLATES / "arch/PKGBUILD.j2").read_text()
    (tmp_path / place).write_text(text + "\n# vim: ts=2 ({{ pkgbase }})\n")
    pkgbuild = rendered(tmp_path)
    assert pkgbuild.read_text().endswith("\n# vim: ts=2 (tensorflow-rocm)\n")
    assert_accepted(pkgbuild.parent)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("\n{{ pkgbsae }}", "'pkgbsae' is undefined"),
        ("\n{% if epoch %}", "Unexpected end of template"),
        ("\n{% include 'gone.j2' %}", "there is no gone.j2"),
        ("\n{{ array.__globals__.keys() }}", "unsafe"),
    ],
)
def test_a_mistake_in_a_template_names_its_file_and_line(tmp_path, text, problem):
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates/PKGBUILD.j2").write_text(text)
    stderr = pkggen(tmp_path, "render", "tensorflow-rocm", status=1).stderr
    assert stderr.startswith("error: templates/PKGBUILD.j2, line 2: ")
    assert problem in stderr
    assert not (tmp_path / "out/tensorflow-rocm/PKGBUILD").exists()
