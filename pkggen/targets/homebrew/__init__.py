"""Homebrew: a tap's formula, and the maintainer's own files that it names."""
