"""What a Python project says of itself, in any of the files that can say it."""

import configparser
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from email.parser import HeaderParser

from pkggen.checks.readers.python import values
from pkggen.errors import PkggenError
from pkggen.tomlfile import parse_toml

# The built metadata comes first, since nothing in it is computed.
FILES = ("PKG-INFO", "pyproject.toml", "setup.cfg", "setup.py")
_CLASSIFIER = re.compile(r"Programming Language :: Python :: (3\.\d+)")


@dataclass(frozen=True)
class Project:
    file: str
    requirements: list[object] | None  # None if the file does not say
    pythons: str  # like ">=3.9"
    classified: tuple[str, ...]  # the Pythons that its classifiers name


def read_project(file: str, text: str, facts: Mapping[str, object], listed: str | None) -> Project:
    """`facts` and `listed` are for a setup.py: see `values`, and `check.requirements.list`."""
    name = posixpath.basename(file)
    if name in ("PKG-INFO", "METADATA"):
        requirements, pythons = _metadata(text)
    elif name.endswith(".toml"):
        requirements, pythons = _pyproject(text)
    elif name.endswith(".cfg"):
        requirements, pythons = _setup_cfg(text)
    else:
        found = values(text, facts)
        requirements = found.get(listed or "setup(install_requires)")
        pythons = found.get("setup(python_requires)")
    return Project(
        file,
        requirements if isinstance(requirements, list) else None,
        pythons if isinstance(pythons, str) else "",
        tuple(dict.fromkeys(_CLASSIFIER.findall(text))),
    )


def _metadata(text: str) -> tuple[object, object]:
    """Older tools leave the requirements out, so that none may mean any."""
    headers = HeaderParser().parsestr(text)
    return headers.get_all("Requires-Dist"), headers["Requires-Python"]


def _pyproject(text: str) -> tuple[object, object]:
    try:
        project = parse_toml(text, "pyproject.toml").get("project")
    except PkggenError:
        return None, None
    if not isinstance(project, dict):
        return None, None
    is_dynamic = "dependencies" in str(project.get("dynamic"))
    return project.get("dependencies", None if is_dynamic else []), project.get("requires-python")


def _setup_cfg(text: str) -> tuple[object, object]:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text)
    except configparser.Error:
        return None, None
    listed = parser.get("options", "install_requires", fallback=None)
    pythons = parser.get("options", "python_requires", fallback=None)
    if listed is None or listed.lstrip().startswith("file:"):
        return None, pythons
    # setuptools cuts a value of one line at its semicolons.
    entries = listed.splitlines() if "\n" in listed else listed.split(";")
    return [entry.strip() for entry in entries if entry.strip()], pythons
