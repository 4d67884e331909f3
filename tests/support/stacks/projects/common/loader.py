import ctypes
from pathlib import Path

import tensorflow  # noqa: F401


def load_op_library(name):
    return ctypes.CDLL(str(next(Path(__file__).parent.rglob(name))))
