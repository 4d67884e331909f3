"""The files that start a workspace of one's own."""

from collections.abc import Mapping
from pathlib import Path

import tomlkit

from pkggen import bundled
from pkggen.errors import PkggenError, unknown
from pkggen.filenames import LOCK_FILE
from pkggen.files import File, part_of, write_together
from pkggen.recipe.workspace import Workspace
from pkggen.schema import Word
from pkggen.sources.lock import format_lock
from pkggen.targets.templating import render_template
from pkggen.tomlfile import decode

# Each is a folder of templates/new, whose steps take the place of those beside it.
STARTS = ("configure", "cmake", "python")


def copyable() -> dict[str, Path]:
    """The bundled recipes and the examples, by name."""
    recipes = (*bundled.VARIANTS.glob("*/recipe.toml"), *bundled.EXAMPLES.glob("*/recipe.toml"))
    return {recipe.parent.name: recipe.parent for recipe in sorted(recipes)}


def copy_of(workspace: Workspace, name: str) -> dict[Path, File]:
    if name not in copyable():
        error = unknown("recipe", name, copyable())
        error.fix += f"\n`pkggen init --new {name}` starts one of your own"
        raise error
    source, folder = copyable()[name], _recipe_folder(workspace, name)
    files = {
        folder / path.relative_to(source): File(path.read_bytes())
        for path in sorted(source.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    files[folder / "recipe.toml"] = _licensed(source / "recipe.toml")
    # The lock comes along, so that an upgrade of pkggen no longer moves the versions.
    lock, path = workspace.lock(name), workspace.root / "checksums" / f"{name}.lock"
    return files | ({path: File(format_lock(lock))} if lock.output or lock.pin else {})


def _licensed(recipe: Path) -> File:
    document = tomlkit.parse(recipe.read_bytes())
    comment = "of the PKGBUILD and the files beside it, as Arch asks"
    document["packaging_license"] = tomlkit.string("0BSD").comment(comment)
    return File(tomlkit.dumps(document).encode())


def place_for(workspace: Workspace, name: str) -> Path:
    """The folder of a new recipe."""
    decode(name, Word, "--new")
    if name in workspace.recipe_names or name in workspace.outputs():
        raise PkggenError(f'--new: there is already a recipe or output "{name}"', "choose another")
    return _recipe_folder(workspace, name)


def new_recipe(
    workspace: Workspace, name: str, start: str, known: Mapping[str, object] | None = None
) -> dict[Path, File]:
    """`known` is what an archive has told of its version, its source and its licence."""
    folder = place_for(workspace, name)
    templates = bundled.TEMPLATES / "new"
    steps = (*templates.glob("*.sh"), *sorted((templates / start).glob("*.sh")))
    values = {"name": name, "start": start, "module": name.removeprefix("python-")}
    defaults = {"version": "0.1.0", "source": None}
    recipe = render_template("new/recipe.toml.j2", {**values, **defaults, **(known or {})})
    files = {folder / step.name: File(step.read_bytes()) for step in steps}
    return {folder / "recipe.toml": File(recipe.encode()), **files}


def _recipe_folder(workspace: Workspace, name: str) -> Path:
    if workspace.clone and (workspace.root / ".SRCINFO").exists():
        raise PkggenError(
            "this is a package's clone, and the AUR refuses subfolders",
            "put your layers in pkggen.toml, or run this in another folder",
        )
    return workspace.root / "variants" / name


def write_recipe(folder: Path, files: Mapping[Path, File]) -> None:
    """In an order that lets the same command finish what a killed one began."""
    recipe = folder / "recipe.toml"
    if recipe.exists() or not all(_is_from_init(path, files) for path in folder.rglob("*")):
        raise PkggenError(
            f"variants/{folder.name} is already there", "edit it, or move it away first"
        )
    own = {path: file for path, file in files.items() if path.is_relative_to(folder)}
    # The lock comes first, since the workspace's old one is not read once there is a variants/.
    write_together({path: file for path, file in files.items() if path not in own})
    # With its recipe.toml, the folder counts as a recipe.
    write_together(dict(sorted(own.items(), key=lambda pair: pair[0] == recipe)))


def _is_from_init(path: Path, files: Mapping[Path, File]) -> bool:
    if path.is_dir() or path in map(part_of, files):
        return True
    return path in files and path.read_bytes() == files[path].content


def init_warnings(workspace: Workspace) -> list[str]:
    if (workspace.root / LOCK_FILE).exists():
        return [f"a folder with variants/ keeps its locks in checksums/, so {LOCK_FILE} is unused"]
    return []
