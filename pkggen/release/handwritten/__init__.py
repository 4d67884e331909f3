"""`bump`, `--fix` and `patch` on a PKGBUILD that stays hand-written."""
