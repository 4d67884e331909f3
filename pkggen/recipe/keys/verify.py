"""The `verify` table of a layer."""

from pkggen.tomlfile import Table


class Verify(Table, frozen=True):
    pass
