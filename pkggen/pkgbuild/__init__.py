"""Any PKGBUILD as a Plan. The file is read as text, and nothing in it is ever run."""
