"""The Trace: what a package declares, and the commands that its build would run.

A recipe and a hand-written PKGBUILD each give one, and every check reads only that.
"""
