"""The variables that makepkg 7.1 has rules for."""

from pkggen.pkgbuild.fields import ATTRIBUTES, BUILD_RELATIONS, RELATIONS, SUMS

BY_MACHINE = (*RELATIONS, *BUILD_RELATIONS, "options", "source", *(f"{kind}sums" for kind in SUMS))
ARRAYS = (*BY_MACHINE, "arch", "backup", "groups", "license", "noextract", "validpgpkeys", "xdata")
TEXTS = ("changelog", "epoch", "install", "pkgbase", "pkgdesc", "pkgrel", "pkgver", "url")
BY_PACKAGE = (*ATTRIBUTES, *RELATIONS)
