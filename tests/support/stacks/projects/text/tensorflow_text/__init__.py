from .python.ops import ops  # noqa: F401
