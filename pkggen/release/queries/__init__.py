"""Asking upstream for its releases, by an entry like those of a .nvchecker.toml."""
