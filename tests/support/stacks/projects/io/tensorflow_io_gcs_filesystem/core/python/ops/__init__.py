import os
import warnings

from tensorflow_io_gcs_filesystem.loader import load_op_library

try:
    plugin_gs = load_op_library("libtensorflow_io_gcs_filesystem.so")
except NotImplementedError as e:
    warnings.warn(f"no plug-in: {e}", stacklevel=1)
else:
    assert os.environ.get("TF_USE_MODULAR_FILESYSTEM"), "File system for gs already registered"
