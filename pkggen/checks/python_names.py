"""From PyPI's names to a distribution's. `check` and `verify` both ask this, and so agree."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from packaging.utils import canonicalize_name

from pkggen.plan.check import Check


@dataclass(frozen=True)
class PythonNames:
    prefix: str
    # The recipe's, and the bundled ones: a package, then other names for it. Empty if it has none.
    stated: Mapping[str, list[str]]
    is_exact: bool  # whether the recipe knows its requirements, so that no name need be guessed

    def package(self, pypi: str) -> str:
        """It is empty where the distribution has none."""
        pypi = canonicalize_name(pypi)
        if pypi in self.stated:
            return next(iter(self.stated[pypi]), "")
        return self.prefix + pypi.removeprefix("python-")

    def _spellings(self, pypi: str) -> set[str]:
        """Every dependency that counts as this requirement, in PyPI's normal form."""
        names = [self.package(pypi), *self.stated.get(pypi, ()), self.prefix + pypi]
        if not self.is_exact:
            # Distributions call PyYAML python-yaml, and meson just that.
            names += [pypi, self.prefix + re.sub(r"^py(thon)?-?|-?py(thon)?$", "", pypi)]
        return {canonicalize_name(name) for name in names}

    def holders(self, pypi: str, packages: Iterable[str]) -> set[str]:
        """Those of the packages that count as this requirement."""
        globs = self._spellings(pypi)
        return {p for p in packages if any(fnmatchcase(canonicalize_name(p), g) for g in globs)}

    def pypi(self, package: str) -> str | None:
        """None for a package that is not Python's."""
        for pypi, packages in self.stated.items():
            if package in packages:
                return pypi
        if package.startswith(self.prefix):
            return canonicalize_name(package.removeprefix(self.prefix))
        return None


def python_names(keys: Check, usual_prefix: str, bundled: Mapping[str, str]) -> PythonNames:
    requirements = keys.requirements
    is_stated = requirements.prefix or (requirements.files and keys.python_names)
    texts = {**bundled, **keys.python_names}
    stated = {str(canonicalize_name(pypi)): text.split() for pypi, text in texts.items()}
    prefix = requirements.prefix if is_stated else usual_prefix
    return PythonNames(prefix, stated, is_exact=bool(requirements.files))
