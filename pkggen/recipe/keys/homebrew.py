"""The `homebrew` table of a layer."""

from pkggen.tomlfile import Table


class Homebrew(Table, frozen=True):
    pass
