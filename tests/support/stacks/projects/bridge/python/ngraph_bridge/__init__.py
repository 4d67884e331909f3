import ctypes
from pathlib import Path

library = ctypes.CDLL(str(Path(__file__).with_name("libngraph_bridge.so")))


def is_grappler_enabled():
    return bool(library.IsGrapplerEnabled())
