from .loader import load_op_library

ops = load_op_library("libtensorflow_io_gcs_filesystem.so")
