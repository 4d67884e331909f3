"""`pkggen build` for the script target."""

import json
import tarfile

import pytest

from tests.support.stacks import ANY_PYTHON, Machine, empty_wheel, write
from tests.support.tools import make_reachable, need

RECIPE = """
name = "demo"
output.demo = { target = "script", version = "1" }

[[layer]]
source = { checkout = "." }
steps.build = ["make.sh"]
script = { expects = ["make.sh"], wheel = "demo-*.whl" }
"""


def build(machine, *args, status=0):
    make_reachable(machine.top)
    return machine.pkggen("build", *args, status=status, env=machine.env)


@pytest.mark.slow
def test_the_add_ons_link_to_tensorflow_on_linux(tmp_path):
    need("bazel-4", "g++", "git")
    machine = Machine(tmp_path)
    machine.publish_tensorflow("2.11.0")
    machine.publish("io", "0.31.0")
    machine.publish("addons", "0.19.0")
    machine.publish("text", "2.11.0")
    works = '[[layer]]\nrecipe = "tensorflow-addons"\n'
    works += 'script.asserts = ["tensorflow_addons.ops.Twice(21) == 42"]'
    settings = "set.gcs_plugin = false"
    write(machine.workspace / "pkggen.toml", f"{settings}\n{ANY_PYTHON}\n{works}")
    machine.pin("2.11.0", "apple-silicon")
    machine.upstream.rename(tmp_path / "unreachable")
    build(machine, "apple-silicon", "--jobs", "2")

    dist = machine.workspace / "dist"
    manifest = json.loads((dist / "apple-silicon.manifest.json").read_text())
    assert [file["name"].rsplit("-", 3)[0] for file in manifest["files"]] == [
        "tensorflow-2.11.0",
        "tensorflow_io_gcs_filesystem-0.31.0",
        "tensorflow_addons-0.19.0",
        "tensorflow_text-2.11.0",
    ]
    assert len(list(dist.glob("*-linux_*.whl"))) == 4
    log = (dist / "apple-silicon.log").read_text()
    assert "confirmed tensorflow_addons.ops.Twice" in log
    assert "imported tensorflow_io_gcs_filesystem" in log
    assert machine.called(r"^bazel (\S+) \S+ build --jobs=2") == ["5.3.0"] * 3
    assert not machine.called("macos")


def test_a_checkout_is_where_pkggen_is_started(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    write(machine.workspace / "pkggen.toml", RECIPE)
    step = 'echo built >>"$CALLS"\nmkdir "$STAGE/wheel"\ncp ./*.whl "$STAGE/wheel"\n'
    write(machine.workspace / "make.sh", f'{step}mkdir -p "$LIBDIR"\nln -sf a.1 "$LIBDIR/a"')
    monkeypatch.chdir(machine.home)
    assert "there is no checkout at" in build(machine, "demo", status=1).stderr

    monkeypatch.chdir(machine.workspace)
    machine.workspace.chmod(0o700)
    failed = build(machine, "demo", status=1).stderr
    assert "build.sh failed in demo" in failed
    assert "cannot stat './*.whl'" in failed

    wheel = empty_wheel(machine.workspace, "demo", "1")
    for _ in range(2):
        build(machine, "demo")
    assert len(machine.called("built")) == 2
    assert (machine.workspace / "dist" / wheel.name).read_bytes() == wheel.read_bytes()
    with tarfile.open(machine.workspace / "dist/demo-1-artifacts.tar.gz") as tar:
        assert tar.getmember("artifacts/lib/a").linkname == "a.1"
        assert not [name for name in tar.getnames() if ".done" in name]


def test_a_marked_checkout_takes_the_place_of_the_source(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    recipe = RECIPE.replace('checkout = "."', 'git = "https://example.org/a.git", tag = "v1"')
    write(
        machine.workspace / "pkggen.toml",
        recipe.replace("{ expects", '{ checkout_marker = "mark", expects'),
    )
    write(machine.workspace / "make.sh", 'mkdir "$STAGE/wheel"\ncp ./*.whl "$STAGE/wheel"\n')
    write(machine.workspace / "mark", "")
    wheel = empty_wheel(machine.workspace, "demo", "1")
    monkeypatch.chdir(machine.workspace)
    assert "is built from the checkout" in build(machine, "demo").stderr
    assert (machine.workspace / "dist" / wheel.name).is_file()
