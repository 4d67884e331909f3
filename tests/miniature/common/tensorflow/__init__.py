"""A miniature of TensorFlow's Python interface."""

from tensorflow import sysconfig, test
from tensorflow._native import library

__all__ = ["sysconfig", "test"]
__version__ = library.TF_Version().decode()
__cxx11_abi_flag__ = sysconfig.CXX11_ABI_FLAG


class Tensor:
    def __init__(self, value):
        self._value = value

    def numpy(self):
        return self._value


def constant(value):
    if isinstance(value, Tensor):
        return value
    return Tensor(value.encode() if isinstance(value, str) else value)


def add(left, right):
    return Tensor(library.TF_MiniatureAdd(constant(left).numpy(), constant(right).numpy()))


def miniature_build_info():
    """What reached the compiler, such as {"rocm": "1", "byteorder": "little", ...}."""
    return dict(word.split("=") for word in library.TF_MiniatureBuildInfo().decode().split())


def _main():
    print(__version__)
