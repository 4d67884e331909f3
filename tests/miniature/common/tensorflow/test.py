"""Which GPUs it was compiled for."""

from tensorflow._native import library


def is_built_with_rocm():
    return b"rocm=1" in library.TF_MiniatureBuildInfo()


def is_built_with_cuda():
    return b"cuda=1" in library.TF_MiniatureBuildInfo()
