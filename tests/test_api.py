import pytest

from pkggen.api import PkggenError, load, render, resolve
from tests.support.cli import pkggen, snapshot


def test_it_gives_what_the_command_writes(tmp_path):
    plan = resolve(load(tmp_path), "tensorflow-cpu", at="2.11.0", settings={"bazel": "system"})
    assert (plan.output, plan.target, plan.name) == ("tensorflow-cpu", "arch", "tensorflow-cpu")
    assert (str(plan.version), plan.release) == ("2.11.0", "1")
    assert [variant.name for variant in plan.variants] == ["cpu", "opt-cpu"]
    assert plan.packages[-1].name == "python-tensorflow-opt-cpu"
    assert [(s.name, s.pin.sha512[:6]) for s in plan.sources] == [
        ("tensorflow-2.11.0.tar.gz", "cda16d")
    ]
    pkggen(tmp_path, "render", "tensorflow-cpu", "--at", "2.11.0", "--set", "bazel=system")
    assert render(plan) == snapshot(tmp_path / "out/tensorflow-cpu")


def test_errors_have_a_message_and_a_fix(tmp_path):
    with pytest.raises(PkggenError) as caught:
        resolve(load(tmp_path), "tensorflow-rcom")
    assert caught.value.message == 'unknown output "tensorflow-rcom"'
    assert caught.value.fix == 'did you mean "tensorflow-rocm"?'
    with pytest.raises(PkggenError, match="is not a folder"):
        load(tmp_path / "none")
