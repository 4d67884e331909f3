"""Reading a PKGBUILD as text. Nothing in it is ever run, so what it computes stays unknown."""
