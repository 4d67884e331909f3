"""Changing a hand-written PKGBUILD in place, so that every other byte stays.

Each edit tries the places that its text suggests, and reads the file again after each. It takes
one only if the file then says just what was meant.
"""

from pkggen.errors import PkggenError


class CannotEdit(PkggenError):
    """No edit of the text was found that does just what was meant."""
