"""Licences as SPDX expressions, which several packaging systems ask for."""

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from pkggen.errors import PkggenError
from pkggen.plan.variant import Package


def spdx_expression(package: Package) -> str:
    """In its canonical spelling; empty if the recipe names no licence."""
    try:
        return package.license and canonicalize_license_expression(package.license)
    except InvalidLicenseExpression as error:
        raise PkggenError(
            f'{package.origins.of("license")}: license is "{package.license}"',
            'it must be an SPDX expression, like "Apache-2.0" or "LicenseRef-Name"',
        ) from error
