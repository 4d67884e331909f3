"""The programs that ran here also run on the oldest CPU that the variant is for."""

import shutil
from collections.abc import Iterator
from dataclasses import replace

from pkggen.checks.finding import Finding
from pkggen.verify.command import Failed, TimedOut
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict
from pkggen.verify.trial import NOT_TRUSTED, Trial, trials

# qemu's models. It has none with less than qemu64, which adds SSE3 to plain x86-64,
# and none with AVX-512.
_MODELS = {"x86-64": "qemu64", "x86-64-v2": "Nehalem", "x86-64-v3": "Haswell"}


def check(installed: Installed) -> Iterator[Verdict]:
    if installed.release.machine != "x86_64" or installed.toolchain.runner:
        return
    title = f"programs run on an {installed.verification.cpu} CPU"
    if installed.verification.cpu not in _MODELS and trials(installed):
        yield Verdict("cpu", title, [Finding("unchecked", "", "qemu cannot be such a CPU")])
    elif installed.trust == "none" and trials(installed):
        yield Verdict("cpu", title, [Finding("unchecked", "", NOT_TRUSTED)])
    elif passed := [trial for trial in trials(installed) if trial.status == "passed"]:
        yield Verdict("cpu", title, _findings(installed, passed))


def _findings(installed: Installed, passed: list[Trial]) -> Iterator[Finding]:
    if not (qemu := shutil.which("qemu-x86_64") or shutil.which("qemu-x86_64-static")):
        yield Finding("unchecked", "", "install qemu-user-static, which has qemu-x86_64-static")
        return
    model = _MODELS[installed.verification.cpu]
    for trial in passed:
        name, command = trial.smoke.path.name, trial.command
        assert command
        try:
            replace(command, argv=(qemu, "-cpu", model, *command.argv)).run()
        except TimedOut:
            yield Finding("unchecked", name, f"{name} takes too long under qemu")
        except Failed as failure:
            if "TCG doesn't support requested feature: CPUID.01H:ECX.avx" in failure.output:
                yield Finding("unchecked", "", "this qemu has no AVX; install 7.2 or later")
                return
            fix = "compile for that CPU, or state the one that it needs in verify.cpu"
            message = f"{name} dies under `qemu-x86_64 -cpu {model}`: {failure.ending}"
            yield Finding("warning", name, message, fix)
