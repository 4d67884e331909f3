"""Comparing a Plan with its source tree. Each check is a module with a function `check`."""
