"""The `check` table of a layer."""

from pkggen.tomlfile import Table


class Check(Table, frozen=True):
    pass
