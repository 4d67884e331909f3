import ctypes
from pathlib import Path

import tensorflow  # noqa: F401


def load_op_library(name):
    for path in Path(__file__).parent.rglob(name):
        return ctypes.CDLL(str(path))
    raise NotImplementedError(name)
