"""The `debian` table of a layer."""

from pkggen.tomlfile import Table


class Debian(Table, frozen=True):
    pass
