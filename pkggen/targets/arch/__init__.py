"""Arch Linux: a PKGBUILD, its .SRCINFO, and a .gitignore for the AUR."""
