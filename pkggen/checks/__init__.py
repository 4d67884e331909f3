"""Comparing a Trace with its sources. Each check is a module with a function `check`."""
