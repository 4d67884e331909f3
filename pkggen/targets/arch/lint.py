"""Refusing what makepkg or the AUR would, while the layer that set it is still known."""

import re

from pkggen.errors import PkggenError, unknown
from pkggen.plan.output import Plan
from pkggen.recipe.merge import Scope
from pkggen.targets.spdx import spdx_expression

_NAME = r"[A-Za-z0-9@_+][A-Za-z0-9@._+-]*"
_VERSION = r"(?:[0-9]+:)?[A-Za-z0-9][A-Za-z0-9._+]*(?:-[0-9]+(?:\.[0-9]+)?)?"
_RELATION = rf"{_NAME}(?:(?:[<>]=?|=){_VERSION})?"
_LIKE_A_RELATION = 'a package, like "name" or "name>=1.2"'
# makepkg folds these in some locales and not in others, so a .SRCINFO could not be exact.
_PLAIN_SPACES = r"[^\u1680\u180e\u2000-\u200a\u205f\u3000]*"
_FORMS = {
    "package": (_NAME, "a name of letters, digits and @._+-"),
    "description": (_PLAIN_SPACES, "text with ordinary spaces"),
    "features": (_PLAIN_SPACES, "text with ordinary spaces"),
    "depends": (_RELATION, _LIKE_A_RELATION),
    "makedepends": (_RELATION, _LIKE_A_RELATION),
    "checkdepends": (_RELATION, _LIKE_A_RELATION),
    "conflicts": (_RELATION, _LIKE_A_RELATION),
    "replaces": (_RELATION, _LIKE_A_RELATION),
    "provides": (rf"{_NAME}(?:={_VERSION})?", 'a package, like "name" or "name=1.2"'),
    "optdepends": (rf"{_RELATION}(?:: +(?=\S){_PLAIN_SPACES})?", 'like "name: what it adds"'),
}
_OF_MAKEPKG = re.compile(
    r"(?:src|start)dir|pkg(?:dir|base|name|ver|rel|desc)|epoch|url|arch|license|install|source"
    r"|options|(?:make|opt|check)?depends|provides|conflicts|replaces"
)
_OPTIONS = {
    *("strip", "docs", "libtool", "staticlibs", "emptydirs", "zipman", "purge", "debug", "lto"),
    *("autodeps", "ccache", "distcc", "buildflags", "makeflags"),
}


def lint(plan: Plan) -> None:
    if plan.components:
        raise PkggenError(
            f"{plan.scope.origin('components')}: a PKGBUILD cannot build components",
            "give each recipe an output of its own",
        )
    for package in plan.packages:
        _lint_scope(package.scope)


def _lint_scope(scope: Scope) -> None:
    for key, (pattern, expected) in _FORMS.items():
        for entry in scope.entries.get(key, ()):
            if not re.fullmatch(pattern, entry.value):
                raise PkggenError(
                    f'{entry.origin}: {key} has "{entry.value}"', f"it must be {expected}"
                )
    for name in filter(_OF_MAKEPKG.fullmatch, scope.keys.env):
        origin = scope.origin(f"env.{name}")
        raise PkggenError(f"{origin}, env: makepkg needs {name} itself", "use another name")
    for entry in scope.entries.get("options", ()):
        if (option := entry.value.removeprefix("!")) not in _OPTIONS:
            raise unknown("makepkg option", option, _OPTIONS, f"{entry.origin}, options")
    spdx_expression(scope)
