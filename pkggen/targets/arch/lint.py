"""Refusing what makepkg or the AUR would, while the layer that set it is still known."""

import re
from collections.abc import Iterable

from pkggen.errors import PkggenError, unknown
from pkggen.plan.origin import Origin
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Package
from pkggen.targets.spdx import spdx_expression

_NAME = r"[A-Za-z0-9@_+][A-Za-z0-9@._+-]*"
_VERSION = r"(?:[0-9]+:)?[A-Za-z0-9][A-Za-z0-9._+]*(?:-[0-9]+(?:\.[0-9]+)?)?"
_RELATION = rf"{_NAME}(?:(?:[<>]=?|=){_VERSION})?"
_LIKE_A_RELATION = 'a package, like "name" or "name>=1.2"'
# makepkg folds these in some locales and not in others, so a .SRCINFO could not be exact.
_PLAIN_SPACES = r"[^\u1680\u180e\u2000-\u200a\u205f\u3000]*"
_FORMS = {
    "package": (_NAME, "a name of letters, digits and @._+-"),
    "groups": (_NAME, "a name of letters, digits and @._+-"),
    "install": (_NAME, "a file name of letters, digits and @._+-"),
    "changelog": (_NAME, "a file name of letters, digits and @._+-"),
    "backup": (rf"(?=\S)(?!.*  ){_PLAIN_SPACES}(?<![ /])", 'a file\'s path, like "etc/name.conf"'),
    "description": (_PLAIN_SPACES, "text with ordinary spaces"),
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
    *("ccache", "distcc", "buildflags", "makeflags"),
}


def lint(plan: Plan) -> None:
    if plan.components:
        raise PkggenError(
            f"{plan.origins.of('components')}: a PKGBUILD cannot build components",
            "give each recipe an output of its own",
        )
    for package in plan.packages:
        _lint_package(package)
    for variant in plan.variants:
        _lint_relations("makedepends", variant.makedepends)
        _lint_relations("checkdepends", variant.checkdepends)
    for export in (export for run in plan.runs for export in run.exports):
        if _OF_MAKEPKG.fullmatch(export.name):
            raise PkggenError(
                f"{export.origin}, env: makepkg needs {export.name} itself", "use another name"
            )
    for option in plan.options:
        if (name := option.text.removeprefix("!")) == "autodeps":
            raise PkggenError(
                f"{option.origin}, options: makepkg takes autodeps only in makepkg.conf",
                "delete it",
            )
        if name not in _OPTIONS:
            raise unknown("makepkg option", name, _OPTIONS, f"{option.origin}, options")


def is_entry(key: str, text: str) -> bool:
    """Whether makepkg takes the text as an entry of that array."""
    if key == "options":
        return text.removeprefix("!") in _OPTIONS
    return bool(re.fullmatch(_FORMS[key][0], text))


def _lint_package(package: Package) -> None:
    _lint_text("package", package.name, package.origins.of("package"))
    _lint_text("description", package.description, package.origins.of("description"))
    _lint_relations("depends", package.depends)
    _lint_relations("optdepends", package.optdepends)
    _lint_relations("provides", package.provides)
    _lint_relations("conflicts", package.conflicts)
    _lint_relations("replaces", package.replaces)
    for key, entries in (("groups", package.groups), ("backup", package.backup)):
        for entry in entries:
            _lint_text(key, entry, package.origins.of(key, entry))
    for key, file in (("install", package.scriptlet), ("changelog", package.changelog)):
        if file:
            _lint_text(key, file.name, file.origin)
    spdx_expression(package)


def _lint_relations(key: str, relations: Iterable[Relation]) -> None:
    for relation in relations:
        _lint_text(key, str(relation), relation.origin)


def _lint_text(key: str, text: str, origin: Origin | None) -> None:
    pattern, expected = _FORMS[key]
    if origin and not re.fullmatch(pattern, text):
        raise PkggenError(f'{origin}: {key} has "{text}"', f"it must be {expected}")
