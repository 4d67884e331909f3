"""Licences as SPDX expressions, which Arch and Homebrew both ask for."""

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from pkggen.errors import PkggenError
from pkggen.recipe.merge import Scope


def spdx_expression(scope: Scope) -> str:
    """In its canonical spelling; empty if the recipe names no licence."""
    try:
        return scope.keys.license and canonicalize_license_expression(scope.keys.license)
    except InvalidLicenseExpression as error:
        raise PkggenError(
            f'{scope.origin("license")}: license is "{scope.keys.license}"',
            'it must be an SPDX expression, like "Apache-2.0" or "LicenseRef-Name"',
        ) from error
