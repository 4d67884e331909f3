"""The `script` table of a layer."""

from pkggen.tomlfile import Table


class Script(Table, frozen=True):
    pass
