from .core.python.ops import plugin_gs as ops  # noqa: F401
