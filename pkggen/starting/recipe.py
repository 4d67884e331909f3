"""The files of a recipe that starts from an archive."""

import datetime
import json
import re
from dataclasses import replace
from pathlib import Path

from pkggen.bash.writing import quote
from pkggen.checks.python_names import python_names
from pkggen.checks.tree import Tree
from pkggen.checks.tree.source import local_tree
from pkggen.editing.init import new_recipe, place_for
from pkggen.errors import PkggenError
from pkggen.files import File
from pkggen.pkgbuild.people import one_line
from pkggen.plan.check import Check
from pkggen.plan.targets import TARGETS
from pkggen.recipe.workspace import Workspace
from pkggen.sources.endings import archive_ending
from pkggen.sources.fetch import fetch
from pkggen.sources.lock import Lock, Release, format_lock
from pkggen.sources.network import Network, redact
from pkggen.starting import address
from pkggen.starting.guess import Found
from pkggen.starting.licence import licence_of
from pkggen.starting.sdist import Sdist, is_python, read_sdist
from pkggen.targets.templating import render_template
from pkggen.targets.traits import traits_of
from pkggen.version import Version


def recipe_from(
    workspace: Workspace, name: str, url: str, start: str | None, network: Network
) -> dict[Path, File]:
    """With a lock that pins the archive."""
    folder, url = place_for(workspace, name), _checked(url)
    if url.startswith("file://"):  # It needs no network.
        network = replace(network, offline=False)
    fetched = fetch(address.archive_at(url), network)
    tree = local_tree(fetched.path, network, strip=1)
    start = start or _start_for(tree)
    traits = traits_of(TARGETS[0])
    names = python_names(Check(), traits.python_prefix, traits.python_names)
    sdist = read_sdist(tree, names) if start == "python" else None
    stated = (sdist and sdist.version) or address.version_in(url)
    if not stated:
        raise PkggenError(f"--from: nothing tells the version of {url}", "give a release's archive")
    version = Version.parse(stated, "--from")
    source = address.following(url, fetched.pin, version, network)
    if sdist:
        package = name if name.startswith(names.prefix) else names.package(sdist.name or name)
        files = _of_python(folder, package, sdist, source, version)
    else:
        known = {"version": str(version), "source": source, "license": licence_of(tree)}
        files = new_recipe(workspace, name, start, known)
    today = datetime.datetime.now(datetime.UTC).date()
    pins = {address.at_version(source.value, version): fetched.pin}
    lock = Lock(1).updated({name: Release(str(version), 1, today)}, pins)
    return files | {workspace.root / "checksums" / f"{name}.lock": File(format_lock(lock))}


def _checked(url: str) -> str:
    url = url.partition("#")[0]  # An index puts the file's checksum there.
    if "://" not in url:
        if not Path(url).is_file():
            raise PkggenError(
                f"--from: {url} is neither an address nor a file", "give one of those"
            )
        url = Path(url).resolve().as_uri()
    if redact(url) != url:
        raise PkggenError(
            f"--from: {redact(url)} has a secret in it, which the recipe would publish",
            "give the public address, and use --mirror to reach the other",
        )
    if not archive_ending(url.rpartition("/")[2]):
        raise PkggenError(
            f"--from: {url} is not a source archive", "give an sdist, like NAME-1.0.tar.gz"
        )
    return url


def _start_for(tree: Tree) -> str:
    if is_python(tree):
        return "python"
    if tree.has("CMakeLists.txt"):
        return "cmake"
    if tree.has("configure"):
        return "configure"
    raise PkggenError(
        "--from: the archive has no pyproject.toml, setup.py, CMakeLists.txt or configure",
        "choose the nearest with --start, and then correct its steps",
    )


def _of_python(
    folder: Path, package: str, sdist: Sdist, source: Found[str], version: Version
) -> dict[Path, File]:
    values = {
        "name": folder.name,
        "package": package,
        "version": str(version),
        "sdist": sdist,
        "description": re.sub(r"\{\w+\}", r"{\g<0>}", one_line(sdist.description)).rstrip("."),
        "source": source,
        "is_of_pypi": address.is_of_pypi(source.value),
        "licences": " ".join(map(quote, sdist.licence_files)),
        "toml": lambda value: json.dumps(value, ensure_ascii=False),
        "marked": lambda guess: f" # guessed: {one_line(guess)}" if guess else "",
    }
    files = ("recipe.toml", "build.sh", "install.sh")
    texts = {file: render_template(f"new/sdist/{file}.j2", values) for file in files}
    return {folder / file: File(text.encode()) for file, text in texts.items()}
