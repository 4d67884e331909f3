from ..loader import load_op_library

# The real files have these quotes, and the recipe looks for them.
ops = load_op_library('_ops.so')  # fmt: skip
