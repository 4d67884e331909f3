"""What a Python project says of itself, in Arch's terms."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from packaging.markers import Marker, UndefinedComparison, UndefinedEnvironmentName
from packaging.metadata import parse_email
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from pkggen.checks.python_names import PythonNames
from pkggen.checks.readers.build_systems import python_needs
from pkggen.checks.readers.project import FILES, read_project
from pkggen.checks.readers.python import values
from pkggen.checks.tree import Tree
from pkggen.starting.guess import Found
from pkggen.starting.licence import licence_files, licence_of
from pkggen.tomlfile import parse_toml

_LINUX = {"extra": "", "platform_system": "Linux", "sys_platform": "linux", "os_name": "posix"}
_PYTHONS = [f"3.{minor}" for minor in range(11, 16)]
_COMPILED = re.compile(r"(?!(tests?|docs?|examples?)/).*\.(c|cc|cpp|cxx|pyx|rs|f90)")
_COMPILES = re.compile(r"ext[_-]modules|Extension\(|mesonpy|scikit.build|maturin|cffi_modules")
_HOMEPAGES = ("homepage", "source", "repository")
_TO_BUILD = ("python-build", "python-installer")


@dataclass(frozen=True, kw_only=True)
class Sdist:
    name: str  # on PyPI
    version: str
    description: str
    homepage: str
    license: Found[str]
    licence_files: list[str]
    is_native: Found[bool]
    depends: Found[list[str]]
    makedepends: Found[list[str]]


def is_python(tree: Tree) -> bool:
    is_mainly_else = tree.has("configure") or tree.has("CMakeLists.txt")
    has_setup = tree.has("pyproject.toml") or tree.has("setup.py")
    return has_setup and (tree.has("PKG-INFO") or not is_mainly_else)


def read_sdist(tree: Tree, names: PythonNames) -> Sdist:
    fields = _fields(tree)
    urls = {key.lower(): url for key, url in fields.get("project_urls", {}).items()}
    homepages = [fields.get("home_page", ""), *(urls.get(key, "") for key in _HOMEPAGES)]
    compiled = tree.paths(lambda path: bool(_COMPILED.fullmatch(path)))
    scripts = "".join(tree.text(file) or "" for file in ("setup.py", "pyproject.toml"))
    compiles = _COMPILES.search(scripts)
    is_native = bool(compiles and (compiled or compiles[0].startswith("ext")))
    sign = compiled[0] if compiled else compiles[0] if compiles else ""
    of_code = ["glibc"] if is_native else []
    if is_native and any(not path.endswith((".c", ".pyx")) for path in compiled):
        of_code += ["libgcc", "libstdc++"]
    stated = fields.get("license_expression") or fields.get("license", "")
    declared = fields.get("license_files", ())
    of_rust = ["rust"] if is_native and any(path.endswith(".rs") for path in compiled) else []
    return Sdist(
        name=fields.get("name", ""),
        version=fields.get("version", ""),
        description=fields.get("summary", ""),
        homepage=next((url for url in (*homepages, *urls.values()) if _is_an_address(url)), ""),
        license=licence_of(tree, stated, fields.get("classifiers", ()), declared),
        licence_files=licence_files(tree, declared),
        is_native=Found(is_native, sign and f"it has {sign}"),
        depends=_packages(_requirements(tree), names, ["python", *of_code]),
        makedepends=_packages(_to_build(tree), names, [*_TO_BUILD, *of_rust]),
    )


def _is_an_address(text: str) -> bool:
    return bool(re.fullmatch(r"https?://[^\s{}]+", text))


def _fields(tree: Tree) -> Mapping[str, Any]:
    """Those of PKG-INFO. An archive from a forge has none, and then pyproject.toml has to do."""
    if text := tree.text("PKG-INFO"):
        return {key: value for key, value in parse_email(text)[0].items() if value != "UNKNOWN"}
    project = parse_toml(tree.text("pyproject.toml") or "", "pyproject.toml").get("project")
    if not isinstance(project, dict):
        return {}
    keys = {"name": "name", "version": "version", "summary": "description", "license": "license"}
    fields: dict[str, Any] = {
        k: project[v] for k, v in keys.items() if isinstance(project.get(v), str)
    }
    if isinstance(urls := project.get("urls"), dict):
        fields["project_urls"] = {key: str(url) for key, url in urls.items()}
    return fields


def _requirements(tree: Tree) -> list[object] | None:
    """None if no file tells them without being run."""
    listed = {
        file: read_project(file, tree.text(file) or "", {"__name__": "__main__"}, None).requirements
        for file in FILES
        if tree.has(file)
    }
    if listed.get("PKG-INFO") is not None:
        return listed["PKG-INFO"]
    # Older setuptools write them here, and leave the file out if there are none.
    for folder in tree.paths(
        lambda path: path.endswith(".egg-info/PKG-INFO") and path.count("/") < 3
    ):
        return list(_of_requires_txt(tree.text(folder.replace("PKG-INFO", "requires.txt")) or ""))
    return next((each for each in listed.values() if each is not None), None)


def _of_requires_txt(text: str) -> Iterator[str]:
    """A section is for an extra, for a marker, or for both."""
    extra, marker = "", ""
    for line in filter(None, map(str.strip, text.split("\n"))):
        if line.startswith("["):
            extra, _, marker = line.strip("[]").partition(":")
        elif not extra:
            yield f"{line}; {marker}" if marker else line


def _to_build(tree: Tree) -> list[object] | None:
    needs = python_needs(tree.text("pyproject.toml"))
    if needs is not None and (script := tree.text("setup.py")):
        more = values(script, {"__name__": "__main__"}).get("setup(setup_requires)", [])
        needs = [*needs, *(more if isinstance(more, list) else [more])]
    # Before 70.1, setuptools makes a wheel only with that package.
    return [*needs, "wheel"] if needs and "setuptools" in str(needs) else needs


def _packages(
    requirements: Iterable[object] | None, names: PythonNames, always: Iterable[str]
) -> Found[list[str]]:
    packages, guesses = set(always), []
    is_whole = requirements is not None
    for text in requirements or ():
        try:
            requirement = Requirement(text if isinstance(text, str) else "")
            if requirement.marker and _depends_on_python(requirement.marker):
                guesses.append(f"whether your Python needs {requirement.name}")
            if requirement.marker and not requirement.marker.evaluate(_LINUX):
                continue
        except (InvalidRequirement, UndefinedComparison, UndefinedEnvironmentName):
            is_whole = False
            continue
        pypi = canonicalize_name(requirement.name)
        packages.add(names.package(pypi))
        if pypi not in names.stated:
            guesses.append(f"the name {names.package(pypi)}")
        if requirement.extras:
            guesses.append(f"that {pypi}[{','.join(sorted(requirement.extras))}] needs no more")
    if not is_whole:
        guesses.append("that the project computes no further ones")
    return Found(sorted(packages), ", ".join(guesses))


def _depends_on_python(marker: Marker) -> bool:
    pythons = ({"python_version": each, "python_full_version": f"{each}.0"} for each in _PYTHONS)
    return len({marker.evaluate(_LINUX | python) for python in pythons}) > 1
