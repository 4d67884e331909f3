"""What makepkg makes of a PKGBUILD. The file is read as text, and nothing in it is ever run."""
