"""Refusing what dpkg would refuse or change, in a message that names the layer."""

from collections.abc import Callable

from pkggen.errors import PkggenError
from pkggen.plan.origin import Origins
from pkggen.plan.output import Plan
from pkggen.plan.variant import Run
from pkggen.targets.debian import relations
from pkggen.targets.debian.keys import PackageKeys
from pkggen.targets.debian.names import is_independent

_SCRIPT_VARIABLES = {"top", "work", "extras", "cross", "base_python"}
_A_NAME = "a name of two or more of a-z, 0-9 and +.-"

_ANY = (relations.is_dependency, 'a package, like "name", "name>=1.2" or "name (>= 1.2) | other"')
_ONE = (relations.is_one_package, 'one package, like "name" or "name (<< 1.2)"')
_FORMS: dict[str, tuple[Callable[[str], bool], str]] = {
    "package": (relations.is_name, _A_NAME),
    **dict.fromkeys(
        ("description", "license"),
        (lambda text: text == text.strip(), "text with no space at either end"),
    ),
    **dict.fromkeys(("depends", "makedepends", "checkdepends", "debian.recommends"), _ANY),
    **dict.fromkeys(("conflicts", "replaces", "debian.breaks"), _ONE),
    **dict.fromkeys(
        ("debian.distribution", "debian.gcc", "debian.jdk", "debian.python", "debian.install"),
        (lambda text: "{" not in text, "free of unknown placeholders"),
    ),
    "optdepends": (relations.is_suggestion, 'like "name: what it adds"'),
    "provides": (relations.is_provision, 'like "name" or "name=1.2"'),
}


def lint(plan: Plan) -> None:
    if not relations.is_name(plan.name):
        raise PkggenError(
            f'{plan.output}: "{plan.name}" cannot name a Debian source package',
            f"set the output's `name` to {_A_NAME}",
        )
    _lint_texts(plan.origins)
    for part in (plan, *plan.components):
        for variant in part.variants:
            _lint_texts(variant.origins)
        for run in part.runs:
            _lint_exports(run)
    for package in plan.packages:
        _lint_texts(package.origins)
        if is_independent(plan) and package.table(PackageKeys).multi_arch == "same":
            raise PkggenError(
                f'{package.origins.of("debian.multi_arch")}: debian.multi_arch is "same", '
                f'which dpkg refuses where the machine is "any"',
                'make it "foreign", or leave it out',
            )
        # Features without a description give " (with ...)".
        if not package.description or package.description.startswith(" "):
            raise PkggenError(
                f"{plan.output}: {package.name} has no description",
                'give a layer one, like: description = "what it is"',
            )
    for source in plan.sources:
        if source.name == "debian":
            raise PkggenError(f'{source.origin}: a source cannot be "debian"', "rename it")


def _lint_exports(run: Run) -> None:
    for export in run.exports:
        if export.name in _SCRIPT_VARIABLES:
            raise PkggenError(
                f"{export.origin}: debian/steps needs the variable {export.name} itself",
                "rename it in env",
            )


def _lint_texts(origins: Origins) -> None:
    """Each text is judged as its layer wrote it, which is also how the message must quote it."""
    for (key, text), origin in origins.of_entries.items():
        if key in _FORMS:
            accepts, expected = _FORMS[key]
            if not accepts(text):
                raise PkggenError(
                    f'{origin}: {key} has "{text}"', f"for Debian it must be {expected}"
                )
