"""The compiled code, through ctypes, so that a cross build needs no Python headers."""

import ctypes
from pathlib import Path

FOLDER = Path(__file__).absolute().parent

try:
    library = ctypes.CDLL(str(FOLDER / "python" / "_pywrap_tensorflow_internal.so"))
except OSError as error:
    raise ImportError(f"Failed to load the native TensorFlow runtime: {error}") from error

library.TF_Version.restype = ctypes.c_char_p
library.TF_MiniatureBuildInfo.restype = ctypes.c_char_p
