"""Turn the environment into .tf_configure.bazelrc, asking for whatever it lacks."""

import os
import runpy
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ASKS_FOR_CLANG = (int("@MAJOR@"), int("@MINOR@")) >= (2, 14)

# Handed on to Bazel when set; never asked for.
PASSED_ON = [
    "GCC_HOST_COMPILER_PATH",
    "HERMETIC_CUDA_COMPUTE_CAPABILITIES",
    "HERMETIC_CUDA_VERSION",
    "HERMETIC_CUDNN_VERSION",
    "HERMETIC_PYTHON_VERSION",
    "ROCM_PATH",
    "TF_CUDA_CLANG",
    "TF_CUDA_COMPUTE_CAPABILITIES",
    "TF_CUDA_PATHS",
    "TF_CUDA_VERSION",
    "TF_CUDNN_VERSION",
    "TF_DOWNLOAD_CLANG",
    "TF_ENABLE_XLA",
    "TF_NCCL_VERSION",
    "TF_NEED_TENSORRT",
    "TF_PYTHON_VERSION",
    "TF_ROCM_CLANG",
]


def ask(variable, question, default):
    if os.environ.get(variable):
        return os.environ[variable]
    print(f"{question} [Default is {default}]: ", flush=True)
    return sys.stdin.readline().strip() or default


def wanted(variable, feature, default="n"):
    answer = ask(variable, f"Do you wish to build with {feature}?", default).lower()
    if answer not in ("1", "y", "yes", "true", "0", "n", "no", "false"):
        sys.exit(f"{variable} must be 0 or 1, not {answer}")
    return answer[0] in "1yt"


def python():
    program = ask("PYTHON_BIN_PATH", "Please specify the location of python.", sys.executable)
    if not (Path(program).is_file() and os.access(program, os.X_OK)):
        sys.exit(f"Invalid python path: {program}")
    if os.environ.get("USE_DEFAULT_PYTHON_LIB_PATH") != "1":
        ask("PYTHON_LIB_PATH", "Please input the library path.", sysconfig.get_path("purelib"))
    (ROOT / "tools").mkdir(exist_ok=True)
    (ROOT / "tools/python_bin_path.sh").write_text(f"PYTHON_BIN_PATH={shlex.quote(program)}\n")
    yield "build", f"--action_env=PYTHON_BIN_PATH={program}"


def accelerator():
    rocm, cuda = wanted("TF_NEED_ROCM", "ROCm"), wanted("TF_NEED_CUDA", "CUDA")
    if rocm and cuda:
        sys.exit("At most one of ROCm and CUDA can be configured.")
    if rocm:
        yield "build", "--config=rocm"
        targets = os.environ.get("TF_ROCM_AMDGPU_TARGETS", "").replace(",", " ").split()
        yield "build", "--copt=-DMINIATURE_AMDGPU=" + ",".join(targets)
    if cuda:
        yield "build", "--config=cuda"
    elif ASKS_FOR_CLANG and wanted("TF_NEED_CLANG", "clang", "y"):
        clang = ask("CLANG_COMPILER_PATH", "Please specify the path to clang.", "/usr/bin/clang")
        yield "build", f"--action_env=CLANG_COMPILER_PATH={clang}"
        yield "build", "--copt=-DMINIATURE_CLANG=1"


def compiler():
    if not shutil.which(os.environ.get("CC") or "gcc"):
        print(f"CC={os.environ.get('CC')} is not installed; gcc stands in for it.")
        yield "build", "--repo_env=CC=gcc"
    flags = ask("CC_OPT_FLAGS", "Please specify the flags of --config=opt.", "-Wno-sign-compare")
    for flag in flags.split():
        for start in ("build:opt --copt=", "build:opt --host_copt="):
            yield (start + flag).split()


def system_libraries():
    valid = runpy.run_path(str(ROOT / "third_party/systemlibs/syslibs_configure.bzl"))["VALID_LIBS"]
    names = os.environ.get("TF_SYSTEM_LIBS", "").replace(",", " ").split()
    for name in names:
        if name not in valid:
            sys.exit(f"Invalid system lib set: {name}")
    if names:
        yield "build", "--action_env=TF_SYSTEM_LIBS=" + ",".join(sorted(names))


def main():
    options = [*python(), *accelerator(), *compiler(), *system_libraries()]
    options += [("build", f"--repo_env={v}={os.environ[v]}") for v in PASSED_ON if v in os.environ]
    if wanted("TF_SET_ANDROID_WORKSPACE", "an Android workspace"):
        sys.exit("The miniature has no Android build.")
    lines = [f"{command} {shlex.quote(option)}\n" for command, option in options]
    (ROOT / ".tf_configure.bazelrc").write_text("".join(lines))


if __name__ == "__main__":
    main()
