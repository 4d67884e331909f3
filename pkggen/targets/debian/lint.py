"""Refusing what dpkg would, or would change, while the layer that set it is still known."""

from collections.abc import Callable
from functools import partial

from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.recipe.merge import Scope
from pkggen.targets.debian import relations
from pkggen.targets.debian.relations import spelt

_SCRIPT_VARIABLES = {"top", "work", "extras", "cross", "base_python"}
_A_NAME = "a name of two or more of a-z, 0-9 and +.-"


def _relation(text: str, *, alternatives: bool = True) -> bool:
    return relations.is_relation(spelt(text), alternatives=alternatives)


def _trimmed(text: str) -> bool:
    return text == text.strip()


_ANY = (_relation, 'a package, like "name", "name>=1.2" or "name (>= 1.2) | other"')
_ONE = (partial(_relation, alternatives=False), 'one package, like "name" or "name (<< 1.2)"')
_TRIMMED = (_trimmed, "text with no space at either end")
_FORMS: dict[str, tuple[Callable[[str], bool], str]] = {
    "package": (relations.is_name, _A_NAME),
    **dict.fromkeys(("description", "license"), _TRIMMED),
    **dict.fromkeys(("depends", "makedepends", "checkdepends", "debian.recommends"), _ANY),
    **dict.fromkeys(("conflicts", "replaces", "debian.breaks"), _ONE),
    **dict.fromkeys(
        ("debian.distribution", "debian.gcc", "debian.jdk", "debian.python", "debian.install"),
        (lambda text: "{" not in text, "free of unknown placeholders"),
    ),
    "optdepends": (lambda text: _relation(relations.suggested(text)), 'like "name: what it adds"'),
    "provides": (lambda text: relations.is_provision(spelt(text)), 'like "name" or "name=1.2"'),
}


def lint(plan: Plan) -> None:
    if not relations.is_name(plan.name):
        raise PkggenError(
            f'{plan.output}: "{plan.name}" cannot name a Debian source package',
            f"set the output's `name` to {_A_NAME}",
        )
    for part in (plan, *plan.components):
        for variant in part.variants:
            _lint_scope(variant.scope)
    for package in plan.packages:
        _lint_scope(package.scope)
        if not package.scope.keys.description:
            raise PkggenError(
                f"{plan.output}: {package.name} has no description",
                'give a layer one, like: description = "what it is"',
            )
    for source in plan.sources:
        if source.name == "debian":
            raise PkggenError(f'{source.origin}: a source cannot be "debian"', "rename it")


def _lint_scope(scope: Scope) -> None:
    for name in sorted(_SCRIPT_VARIABLES & scope.keys.env.keys()):
        raise PkggenError(
            f"{scope.origin(f'env.{name}')}: debian/steps needs the variable {name} itself",
            "rename it in env",
        )
    for key, (accepts, expected) in _FORMS.items():
        for entry in scope.entries.get(key, ()):
            if not accepts(entry.value):
                raise PkggenError(
                    f'{entry.origin}: {key} has "{entry.value}"',
                    f"for Debian it must be {expected}",
                )
