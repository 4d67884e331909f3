"""The bundled formula, as Ruby reads it and on a pretend Mac. tests/build has it on Linux."""

import re
import zipfile

import pytest

from tests.support.cli import pkggen
from tests.support.homebrew import Brew, pin_miniature
from tests.support.workspace import plan_of

LIBRARIES = ("libtensorflow", "libtensorflow_cc", "libtensorflow_framework")


def rendered(folder, *args, mac=False):
    brew = Brew(folder / "brew", mac=mac)
    pkggen(folder, "render", "libtensorflow", "-o", brew.tap, *args)
    return brew


def test_it_is_bundled_at_2_20_with_the_published_sum(tmp_path):
    info = rendered(tmp_path).info("libtensorflow")
    stanzas = info["stanzas"]
    assert (info["class"], info["version"]) == ("Libtensorflow", "2.20.0")
    assert stanzas["url"] == [
        ["https://github.com/tensorflow/tensorflow/archive/refs/tags/v2.20.0.tar.gz"]
    ]
    assert stanzas["sha256"] == [
        ["a640d1f97be316a09301dfc9347e3d929ad4d9a2336e3ca23c32c93b0ff7e5d0"]
    ]
    assert not {"revision", "version", "keg_only"} & stanzas.keys()
    assert info["caveats"] is None
    assert list(info["dependencies"].items()) == [
        ("bazelisk", ["build"]),
        ("python@3.13", ["build"]),
        ("pkgconf", ["test"]),
        ("patchelf", ["build"]),
    ]
    tags = ["v2.21.0", "v2.22.0-rc0", "tflite-v0.1.7"]
    assert [tag for tag in tags if re.match(info["livecheck"], tag)] == ["v2.21.0"]


def test_the_versioned_formula_is_keg_only_and_follows_its_series(tmp_path):
    brew = rendered(tmp_path, "--at", "2.11.0", "--set", "versioned=true", mac=True)
    info = brew.info("libtensorflow@2.11")
    assert (info["class"], info["version"]) == ("LibtensorflowAT211", "2.11.0")
    assert info["stanzas"]["keg_only"] == [["versioned_formula"]]
    assert info["dependencies"].keys() == {"bazelisk", "python@3.10", "pkgconf", "coreutils"}
    tags = ["v2.11.1", "v2.12.0", "v2.110.0"]
    assert [tag for tag in tags if re.match(info["livecheck"], tag)] == ["v2.11.1"]


def test_a_release_too_old_for_homebrew_is_refused(tmp_path):
    result = pkggen(tmp_path, "render", "libtensorflow", "--at", "2.3.0", status=1)
    assert "python@3.10" in result.stderr


@pytest.mark.parametrize(
    ("version", "warns"), [("2.8.0", True), ("2.11.1", True), ("2.12.0", False)]
)
def test_a_deprecated_python_gives_a_warning(tmp_path, version, warns):
    said = pkggen(tmp_path, "render", "libtensorflow", "--at", version).stderr
    assert ("python@3.10, which Homebrew has deprecated" in said) == warns


@pytest.mark.parametrize("version", ["2.9.0", "2.20.0"])
def test_it_has_archs_patches_except_those_for_archs_python(tmp_path, version):
    def patches(output):
        plan = plan_of(tmp_path, output, at=version)
        return {(patch.source.url, patch.placement) for patch in plan.patches}

    for_python = re.compile("python-3.14|StructuredTensor")
    wanted = {patch for patch in patches("tensorflow-cpu") if not for_python.search(patch[0])}
    assert patches("libtensorflow") == wanted != set()


def empty_wheels(folder, *names):
    for name in names:
        with zipfile.ZipFile(folder / f"{name}-0.1-py3-none-any.whl", "w") as wheel:
            about = f"{name}-0.1.dist-info"
            wheel.writestr(
                f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 0.1"
            )
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
            wheel.writestr(f"{about}/RECORD", "")


@pytest.mark.slow
def test_2_11_versioned_on_a_pretend_mac(tmp_path):
    name = "libtensorflow@2.11"
    pin_miniature(tmp_path, "2.11.0")
    brew = rendered(tmp_path, "--set", "versioned=true", mac=True)
    empty_wheels(brew.wheels, "numpy", "wheel", "keras_preprocessing", "opt_einsum")
    empty_wheels(brew.wheels, "packaging", "requests")
    brew.install(name)

    keg = brew.prefix / "Cellar" / name / "2.11.0"
    links = {path.name: str(path.readlink()) for path in keg.glob("lib/*") if path.is_symlink()}
    assert links == {
        **{f"{name}.dylib": f"{name}.2.dylib" for name in LIBRARIES},
        **{f"{name}.2.dylib": f"{name}.2.11.0.dylib" for name in LIBRARIES},
    }
    assert sorted(path.name for path in keg.glob("*/")) == ["include", "lib"]
    assert "5.3.0 build --macos_minimum_os=15" in (brew.prefix / "bazel.log").read_text()
    assert "==> c++ " in brew.test(name)

    (keg / "lib/pkgconfig/tensorflow.pc").write_text("Name: x\nDescription: x\nVersion: 1\n")
    assert "c_api.h: No such file" in brew.test(name, status=1)
