"""The two files at the top of a workspace."""

SETTINGS_FILE = "pkggen.toml"
LOCK_FILE = "pkggen.lock"
