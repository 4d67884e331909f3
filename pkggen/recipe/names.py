"""Refusing the names in a workspace's files that no recipe knows.

A pkggen.toml serves every output, so a name that this one lacks may still be right. The other
recipes are read only then.
"""

import re
from collections.abc import Callable, Collection

from pkggen.errors import unknown
from pkggen.recipe.keys.top import RecipeFile
from pkggen.recipe.recipe import Recipe
from pkggen.recipe.workspace import Workspace
from pkggen.tomlerrors import MOVE_TO_TOP


def check_names(workspace: Workspace, recipe: Recipe) -> None:
    def check(what: str, name: str, where: str, known: Callable[[Recipe], Collection[str]]) -> None:
        if _among(name, known(recipe)):
            return
        anywhere = {word for other in workspace.whole_recipes() for word in known(other)}
        if not _among(name, anywhere):
            error = unknown(what, name, anywhere, where)
            error.fix = _meant(what, name) or error.fix
            raise error

    # A user's recipe may include a bundled file, and lack some of the words that it has.
    for layer in (layer for layer in recipe.layers if not layer.origin.is_bundled):
        for word in layer.when.words:
            check("word", word, f"{layer.origin_of('when')}, when", lambda other: other.words)
    for document in recipe.documents:
        for key in document.keys.set:
            check("setting", key, f"{document.where('set', key)}, set", lambda r: r.settings)
        for index, name in enumerate(document.keys.without):
            where = f"{document.where('without', index)}, without"
            check("variant or component", name, where, lambda other: [other.name, *other.variants])
        for index, keys in enumerate(document.keys.layer):
            named = [("recipe", keys.recipe), *(("components", c.recipe) for c in keys.components)]
            for key, other in named:
                if other and other not in workspace.recipe_names:
                    where = document.where("layer", index, key)
                    raise unknown("recipe", other, workspace.recipe_names, where)


def _meant(what: str, name: str) -> str:
    """The fix, for the slips that are no misspelling."""
    if what == "setting" and name in RecipeFile.__struct_fields__:
        return MOVE_TO_TOP
    if what == "word" and name.lower() in ("and", "or", "not"):
        return 'write "a b" for both, "a|b" for either, and "!a" for not a'
    if what == "word" and (release := re.fullmatch(r"v?(\d+(?:\.\d+)+)(?:\.x)?", name)):
        return f'compare with a release, like "=={release[1]}.*" or ">={release[1]}"'
    return ""


def _among(name: str, known: Collection[str]) -> bool:
    key, equals, _ = name.partition("=")
    return name in known or key + equals in known
