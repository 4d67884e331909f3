"""What configure looks for on Arch, as files to lay over /usr and /opt.

Nothing is compiled, so a compiler or a library needs only its name and its version.
"""

from pathlib import Path

_GCC = 'exec gcc "$@"'
_CLANG = 'case $1 in --version) echo "clang version 20.1.8" ;; *) exec gcc "$@" ;; esac'
_PROGRAMS = {
    **{f"usr/bin/{name}-{n}": _GCC for name in ("gcc", "g++") for n in (9, 10, 11)},
    **{f"usr/{folder}/clang": _CLANG for folder in ("bin", "lib/llvm20/bin")},
    "usr/lib/llvm20/bin/clang++": _CLANG,
    "usr/bin/rocm-supported-gfx": "echo gfx1030,gfx1100",
    "opt/cuda/bin/nvcc": "echo 'Cuda compilation tools, release 11.8, V11.8.89'",
}
_CUDA_LIBRARIES = {"cublas": 11, "cusolver": 11, "curand": 10, "cufft": 10, "cusparse": 11}


def _defines(prefix: str, major: int, last: str = "PATCH") -> str:
    values = {"MAJOR": major, "MINOR": 0, last: 0}
    return "".join(f"#define {prefix}_{name} {value}\n" for name, value in values.items())


_FILES = {
    "opt/cuda/include/cuda.h": "#define CUDA_VERSION 11080\n",
    "opt/cuda/include/cupti.h": "",
    "opt/cuda/include/nvml.h": "",
    "opt/cuda/include/cublas_api.h": _defines("CUBLAS_VER", 11),
    "opt/cuda/include/cusolver_common.h": _defines("CUSOLVER_VER", 11),
    "opt/cuda/include/curand.h": _defines("CURAND_VER", 10),
    "opt/cuda/include/cufft.h": _defines("CUFFT_VER", 10),
    "opt/cuda/include/cusparse.h": _defines("CUSPARSE_VER", 11),
    "opt/cuda/nvvm/libdevice/libdevice.10.bc": "",
    "opt/cuda/lib64/libcudart.so.11.0": "",
    "opt/cuda/lib64/libcudart.so.11.8": "",
    "opt/cuda/lib64/libcupti.so.11.8": "",
    **{f"opt/cuda/lib64/lib{name}.so.{major}": "" for name, major in _CUDA_LIBRARIES.items()},
    "usr/include/cudnn.h": "",
    "usr/include/cudnn_version.h": _defines("CUDNN", 8, "PATCHLEVEL"),
    "usr/lib/libcudnn.so.8": "",
    "usr/include/nccl.h": _defines("NCCL", 2),
    "usr/lib/libnccl.so.2": "",
}


def write_stand_ins(root: Path) -> None:
    scripts = {name: f"#!/bin/sh\n{body}\n" for name, body in _PROGRAMS.items()}
    for name, text in (scripts | _FILES).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        (root / name).chmod(0o755 if name in scripts else 0o644)
