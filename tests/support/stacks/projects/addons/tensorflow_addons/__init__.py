from .loader import load_op_library

ops = load_op_library("_ops.so")
