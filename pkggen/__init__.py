"""Render, pin, check and build distribution packages from one recipe."""

__version__ = "0.2.0"
