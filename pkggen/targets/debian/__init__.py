"""Debian and Ubuntu: the debian/ folder of a source package."""
