"""The daily commands on a PKGBUILD that stays hand-written."""
