"""The folder that pkggen works in, laid over the bundled recipes and locks."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from pkggen import bundled
from pkggen.errors import PkggenError, unknown
from pkggen.filenames import LOCK_FILE, SETTINGS_FILE
from pkggen.plan.targets import keys_of
from pkggen.recipe.amending import has_additions, with_additions
from pkggen.recipe.document import Document, read_document
from pkggen.recipe.keys.top import Output
from pkggen.recipe.recipe import Recipe
from pkggen.sources.lock import Lock, read_lock
from pkggen.tomlfile import read_text

DRAFT_FILE = f"{SETTINGS_FILE}.new"  # what adoption would have written in its place
_OWN_FOLDERS = ("variants", "checksums", "templates", "out", "dist")


@dataclass(frozen=True)
class Workspace:
    """Recipes are read when first needed and then kept; locks are read anew each time."""

    root: Path
    # A draft has a folder to read in place of the root, and a lock that lies over the root's.
    mirror: Path | None = None
    extra_lock: Lock | None = None
    _read: dict[Path, Document] = field(default_factory=dict, repr=False, compare=False)

    @property
    def folder(self) -> Path:
        """Where its recipes, steps and patches are read."""
        return self.mirror or self.root

    @cached_property
    def has_variants(self) -> bool:
        return (self.root / "variants").is_dir()

    @property
    def has_own_recipes(self) -> bool:
        return self.has_variants or any(document.keys.name for document in self._flat)

    @cached_property
    def package_folders(self) -> list[Path]:
        """The folders in it that hold a package each. A package's own folder has none."""
        if (self.root / "PKGBUILD").exists():
            return []
        found = []
        for folder in sorted(self.root.iterdir()):
            is_ours = folder.name.startswith(".") or folder.name in _OWN_FOLDERS
            marks = ("PKGBUILD", SETTINGS_FILE, LOCK_FILE)
            is_marked = any(os.path.isfile(folder / mark) for mark in marks)  # noqa: PTH113
            if not is_ours and (is_marked or _recipes_in(folder / "variants")):
                found.append(folder)
        return found

    @cached_property
    def recipe_names(self) -> tuple[str, ...]:
        """The workspace's own come first, so that their outputs hide bundled ones."""
        return tuple(dict.fromkeys([*self._own_names, *_recipes_in(bundled.VARIANTS)]))

    @cached_property
    def _own_names(self) -> tuple[str, ...]:
        names = [document.keys.name for document in self._flat if document.keys.name]
        return tuple(dict.fromkeys([*names, *_recipes_in(self.folder / "variants")]))

    def recipe(self, name: str, include: Sequence[str] = (), *, as_part: bool = False) -> Recipe:
        """With the `include` files of an output. `as_part`: as a component of another recipe."""
        if name not in self.recipe_names:
            raise unknown("recipe", name, self.recipe_names)
        first, *others = (self._for(name, each) for each in self._documents(name, as_part))
        included = [self._included(file, name, first.label) for file in include]
        return Recipe(name, (first, *included, *others))

    def unamended(self, name: str) -> Recipe:
        """Without the axes, splits, runs and outputs that pkggen.toml adds."""
        documents = self._documents(name, as_part=False)
        return Recipe(name, tuple(document for document in documents if not document.amends))

    def _documents(self, name: str, as_part: bool) -> list[Document]:
        found: list[Document] = []
        for document in self._flat:
            if document.keys.name == name or (document.amends and not as_part):
                found.append(_layers_for(document, name, None))
            else:
                found.append(_only_layers(_layers_for(document, name)))
        for folder in self.folders(name)[1:]:
            # A file with a name is a whole recipe, and hides what lies below it.
            if any(document.keys.name for document in found):
                break
            if (folder / "recipe.toml").exists():
                found.insert(0, self._document(folder / "recipe.toml"))
        if not any(document.keys.name == name for document in found):
            raise PkggenError(
                f"{found[0].label}: a recipe that is not bundled needs its folder's name",
                f'start the file with: name = "{name}"',
            )
        return found

    def _for(self, name: str, document: Document) -> Document:
        """Additions go to one recipe, but those to an output go to the recipe that has it."""
        if not has_additions(document):
            return document
        is_amended = name == self._amended
        outputs = [
            output
            for output in document.keys.output
            if output in self.unamended(name).outputs
            or (is_amended and not any(output in other.outputs for other in self._readable()))
        ]
        return with_additions(document, outputs, others=is_amended)

    @cached_property
    def _amended(self) -> str:
        """The clone's recipe, or else the default one."""
        recipes = list(self._readable())
        for recipe in recipes if not self.has_variants else ():
            if any(_gives(name, keys, self.pkgbase) for name, keys in recipe.outputs.items()):
                return recipe.name
        defaults = [r.name for r in recipes if any(doc.keys.default for doc in r.documents)]
        new = [name for name in self._own_names if name not in _recipes_in(bundled.VARIANTS)]
        own_defaults = [name for name in defaults if name in self._own_names]
        return next(iter([*own_defaults, *new, *defaults]), "")

    def _readable(self) -> Iterator[Recipe]:
        for name in self.recipe_names:
            with suppress(PkggenError):
                yield self.unamended(name)

    def outputs(self) -> dict[str, tuple[str, Output]]:
        """Every output, with its recipe's name. A recipe that cannot be read has none."""
        found: dict[str, tuple[str, Output]] = {}
        for name, recipe, output in self._every_output():
            found.setdefault(name, (recipe, output))
        return found

    def own_outputs(self) -> dict[str, tuple[str, Output]]:
        """Those of the workspace's own recipes; where it has none, all."""
        every = self.outputs()
        own = {name: pair for name, pair in every.items() if pair[0] in self._own_names}
        return own if own or self.faults else every

    def wanted_outputs(self) -> dict[str, tuple[str, Output]]:
        """What `--all` means. Whoever has only copied a bundled recipe wants the others too."""
        has_only_copies = set(self._own_names) <= set(_recipes_in(bundled.VARIANTS))
        return self.outputs() if has_only_copies and not self.faults else self.own_outputs()

    def output(self, name: str) -> tuple[str, Output]:
        for found, recipe, output in self._every_output(mentioning=name):
            # A recipe that cannot be read may be meant to hide this bundled output.
            if found == name and (recipe in self._own_names or not self.faults):
                return recipe, output
        raise next(iter(self.faults.values()), None) or unknown("output", name, self.outputs())

    @cached_property
    def faults(self) -> dict[str, PkggenError]:
        """What is wrong with each recipe of the workspace's own that cannot be read."""
        found = {}
        for name in self._own_names:
            try:
                self.recipe(name)
            except PkggenError as error:
                found[name] = error
        return found

    def whole_recipes(self) -> Iterator[Recipe]:
        """Each recipe with all its files at once: for looking up names, not for resolving."""
        for name in (name for name in self.recipe_names if name not in self.faults):
            recipe = self.recipe(name)
            selections = [*recipe.outputs.values(), *filter(None, [recipe.last("component")])]
            files = (file for selection in selections for file in selection.include)
            yield self.recipe(name, tuple(dict.fromkeys(files)))

    @cached_property
    def clone(self) -> str | None:
        """The output whose AUR clone this folder is."""
        if self.has_variants:
            return None
        for error in self.faults.values():
            raise error
        return self.output_for(self.pkgbase)

    @property
    def warnings(self) -> Iterator[str]:
        """What makes a clone give another package than its maintainer expects."""
        if (self.root / DRAFT_FILE).exists():
            yield (
                f"the package lacks what {DRAFT_FILE} holds\n"
                f"  merge it into {SETTINGS_FILE}, and delete it"
            )
        if (self.root / ".SRCINFO").is_file() and not (self.has_variants or self.clone):
            yield f"no recipe has an output for {self.pkgbase}, so this clone is not adopted"

    def output_folder(self, name: str) -> Path:
        return self.root if name == self.clone else self.root / "out" / name

    def lock_path(self, recipe: str) -> Path:
        if self.has_variants:
            return self.root / "checksums" / f"{recipe}.lock"
        return self.root / LOCK_FILE

    def own_lock(self, recipe: str) -> Lock:
        path = self.lock_path(recipe)
        lock = read_lock(path, self.label(path))
        return self.extra_lock.over(lock) if self.extra_lock else lock

    def lock(self, recipe: str) -> Lock:
        return self.own_lock(recipe).over(self.bundled_lock(recipe))

    def bundled_lock(self, recipe: str) -> Lock:
        path = bundled.CHECKSUMS / f"{recipe}.lock"
        return read_lock(path, self.label(path))

    def label(self, path: Path) -> str:
        """How messages name a file."""
        if path.is_relative_to(bundled.VARIANTS.parent) and self.root != bundled.VARIANTS.parent:
            for folder in (bundled.VARIANTS, bundled.CHECKSUMS):
                if path.is_relative_to(folder):
                    return f"bundled {path.relative_to(folder.parent)}"
        for folder in (self.folder, self.root):
            if path.is_relative_to(folder):
                return str(path.relative_to(folder))
        return str(path)

    def folders(self, recipe: str) -> tuple[Path, ...]:
        """Where a recipe's patches and steps are looked for, the user's first."""
        return (self.folder, self.folder / "variants" / recipe, bundled.VARIANTS / recipe)

    def _every_output(self, mentioning: str = "") -> Iterator[tuple[str, str, Output]]:
        """Each with its name and its recipe's. A recipe is parsed only when its turn comes."""
        for recipe in self.recipe_names:
            if recipe in self.faults or not self._may_mention(recipe, mentioning):
                continue
            for name, keys in self.recipe(recipe).outputs.items():
                yield name, recipe, keys

    def _may_mention(self, recipe: str, word: str) -> bool:
        """To search a bundled recipe's text is much quicker than to parse it."""
        if recipe in self._own_names or any(document.keys.output for document in self._flat):
            return True
        return word in (bundled.VARIANTS / recipe / "recipe.toml").read_text(encoding="utf-8")

    @cached_property
    def pkgbase(self) -> str:
        """What the folder says it is: by its .SRCINFO, or else by its name."""
        if (self.root / ".SRCINFO").is_file():
            text = read_text(self.root / ".SRCINFO", ".SRCINFO", or_latin_1=True)
            if match := re.search(r"^[ \t]*pkgbase[ \t]*=[ \t]*(\S+)", text, re.MULTILINE):
                return match[1]
        return self.root.resolve().name

    def output_for(self, pkgbase: str) -> str | None:
        """The output that gives the package of this name."""
        for name, _, output in self._every_output(mentioning=pkgbase):
            if _gives(name, output, pkgbase):
                return name
        return None

    @cached_property
    def _flat(self) -> tuple[Document, ...]:
        path = self.folder / SETTINGS_FILE
        if not path.exists():
            return ()
        document = read_document(path, SETTINGS_FILE)
        return (replace(document, amends=not document.keys.name),)

    def _document(self, path: Path) -> Document:
        if path not in self._read:
            self._read[path] = read_document(path, self.label(path))
        return self._read[path]

    def _included(self, file: str, recipe: str, where: str) -> Document:
        folders = self.folders(recipe)
        for folder in (*folders[1:], folders[0]):
            if (folder / file).exists():
                return self._document(folder / file)
        raise PkggenError(
            f'{where}: include: there is no file "{file}"', "put it beside the recipe"
        )


def _gives(name: str, output: Output, pkgbase: str) -> bool:
    return keys_of(output.target).has_clones and pkgbase in (name, output.name)


def _recipes_in(folder: Path) -> list[str]:
    return sorted(path.parent.name for path in folder.glob("*/recipe.toml"))


def _layers_for(document: Document, *recipes: str | None) -> Document:
    layers = (layer for layer in document.layers if layer.values.get("recipe") in recipes)
    return replace(document, layers=tuple(layers))


def _only_layers(document: Document) -> Document:
    return replace(document, keys=type(document.keys)())
