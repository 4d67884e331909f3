"""One recipe file, parsed and checked on its own."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from packaging.version import Version

from pkggen.errors import PkggenError, unknown
from pkggen.plan.origin import Origin
from pkggen.recipe.keys.layer import EditKeys, Layer, PatchKeys, SourceKeys
from pkggen.recipe.keys.rules import LAYER, Rule
from pkggen.recipe.keys.top import FORMAT, RecipeFile
from pkggen.recipe.patterns import check_pattern
from pkggen.recipe.placeholders import fill
from pkggen.recipe.when import When, parse_when
from pkggen.schema import Text
from pkggen.tomlfile import decode, parse_with_format, read_text
from pkggen.tomlplaces import Place, places_in

# Bash evaluates or ignores what these are set to, and the rest are the rendered scripts' own.
_RESERVED = re.compile(
    r"BASH(?:OPTS|PID|_\w+)|COMP_\w+|DIRSTACK|EPOCH(?:REALTIME|SECONDS)|E?UID|FUNCNAME|FUNCNEST"
    r"|GROUPS|HISTCMD|IFS|LINENO|OLDPWD|OPTIND|PIPESTATUS|PPID|PS4|PWD|S?RANDOM|SECONDS|SHELLOPTS"
    r"|SHLVL|_[a-z0-9_]*|STAGE"
)


@dataclass(frozen=True)
class ParsedLayer:
    values: Mapping[str, Any]  # only the keys that were written
    when: When
    origin: Origin  # of its heading
    place: Place = field(compare=False)

    def origin_of(self, *path: str | int) -> Origin:
        if path not in self._origins:
            self._origins[path] = self.origin.at(self.place.of(*path).line)
        return self._origins[path]

    @cached_property
    def _origins(self) -> dict[tuple[str | int, ...], Origin]:
        """Every run and package that the layer holds for asks for the same ones."""
        return {}

    def filled(self, placeholders: Mapping[str, str]) -> "ParsedLayer":
        values = fill(self.values, placeholders, self.origin_of)
        if values == self.values:
            return self
        # What a placeholder brought in has to pass the same checks.
        decode(values, Layer, self.origin.file, self.place)
        return replace(self, values=values)

    def at(self, release: Version) -> "ParsedLayer":
        """Without the patches whose own `when` leaves this release out."""
        patches = self.values.get("patches", [])
        whens = (parse_when(patch.get("when", ""), "") for patch in patches)
        kept = [index for index, when in enumerate(whens) if not when.left_at(release)]
        if len(kept) == len(patches):
            return self
        places = self.place.of("patches")
        places = Place(places.line, {new: places.of(old) for new, old in enumerate(kept)})
        return replace(
            self,
            values={**self.values, "patches": [patches[index] for index in kept]},
            place=Place(self.place.line, {**self.place.inside, "patches": places}),
        )


@dataclass(frozen=True)
class Document:
    label: str
    keys: RecipeFile
    layers: tuple[ParsedLayer, ...]
    place: Place = field(compare=False)
    amends: bool = False  # whether it is a pkggen.toml that only adds to a recipe

    def where(self, *path: str | int) -> str:
        return self.place.of(*path).in_file(self.label)


def read_document(path: Path, label: str) -> Document:
    return parse_document(read_text(path, label), label)


def parse_document(text: str, label: str) -> Document:
    return _document(parse_with_format(text, label, FORMAT), label, places_in(text))


def check_document(data: Mapping[str, Any]) -> None:
    """Refuse what no file could hold."""
    _document(data, "", Place())


def _document(data: Mapping[str, Any], label: str, top: Place) -> Document:
    keys = decode(data, RecipeFile, label, top)
    layers = []
    for index, layer in enumerate(keys.layer):
        place = top.of("layer", index)
        origin = Origin(label, index + 1, layer.when, layer.why, place.line)
        when = parse_when(layer.when, f"{place.of('when').in_file(label)}, when")
        layers.append(ParsedLayer(data["layer"][index], when, origin, place))
        _check_layer(layer, layers[-1].origin_of)
    return Document(label, keys, tuple(layers), top)


def _check_layer(layer: Layer, where: Callable[..., Origin]) -> None:
    """The rules between keys, which types cannot state."""

    def entry(key: str, index: int) -> str:
        return f"{where(key, index)}, {key} {index + 1}"

    for key in ("patches", "known_fixes"):
        for index, patch in enumerate(getattr(layer, key)):
            _check_patch(patch, entry(key, index))
    if layer.source:
        _check_source(layer.source, f"{where('source')}, source")
    for index, source in enumerate(layer.sources):
        _check_source(source, entry("sources", index))
        if not source.name:
            raise PkggenError(f'{entry("sources", index)}: the key "name" is missing', "add it")
    for index, edit in enumerate(layer.edits):
        _check_edit(edit, entry("edits", index))
    for name in filter(_RESERVED.fullmatch, layer.env):
        raise PkggenError(
            f"{where('env', name)}, env: a build cannot pass on {name}", "use another name"
        )
    for key, entries in (layer.remove or {}).items():
        _check_remove({key: entries}, LAYER, f"{where('remove', key)}, remove")


def _check_patch(patch: PatchKeys, where: str) -> None:
    if not (patch.file or patch.url):
        raise PkggenError(f"{where}: a patch has either a file or a url", "give one of them")
    if patch.url and patch.sha512:
        raise PkggenError(
            f"{where}: sha512 is for a local file", "delete it: `pkggen bump` pins a url"
        )
    if words := parse_when(patch.when, f"{where}, when").words:
        raise PkggenError(
            f'{where}: when has "{words[0]}", and a patch\'s own takes only versions',
            "put the patch in a layer that has this `when`",
        )


def _check_edit(edit: EditKeys, where: str) -> None:
    if edit.pattern is None and not edit.find:
        raise PkggenError(f"{where}: find is empty", "give the text to replace, or a pattern")
    if edit.pattern is not None and edit.find:
        raise PkggenError(f"{where}: an edit has either find or a pattern", "give just one")
    if edit.pattern is not None:
        check_pattern(edit.pattern, edit.replace, where)


def _check_source(source: SourceKeys, where: str) -> None:
    if sum(way is not None for way in (source.url, source.git, source.file, source.checkout)) != 1:
        raise PkggenError(f"{where}: a source has a url, git, file or checkout", "give just one")
    if bool(source.git) != bool(source.tag or source.commit) or (source.tag and source.commit):
        raise PkggenError(
            f"{where}: git goes with either a tag or a commit", "give git, and one of those two"
        )
    if source.signature and source.checkout is not None:
        raise PkggenError(f"{where}: a checkout cannot have a signature", "delete it")
    if source.signature and bool(source.git) != (source.signature is True):
        fix = "true, as the tag or commit holds it" if source.git else "its URL, or its file's name"
        raise PkggenError(f"{where}: signature has the wrong form", f"for this source, give {fix}")


def _check_remove(remove: Mapping[str, Any], rule: Rule, where: str) -> None:
    """`rule` is that of the table whose lists and tables `remove` names."""
    holders = [key for key, each in rule.keys.items() if each.holds_entries and key != "remove"]
    for key, entries in remove.items():
        if not (rule.any_key or key in holders):
            raise unknown("list or table", key, holders, where)
        below = rule.below(key)
        if not isinstance(entries, dict):
            for entry in decode(entries, tuple[Text, ...], f"{where}.{key}"):
                if below.keys and entry not in below.keys:
                    raise unknown("key", entry, below.keys, f"{where}.{key}")
        elif below.keys or (below.any_key and below.any_key.holds_entries):
            _check_remove(entries, below, f"{where}.{key}")
        else:
            raise PkggenError(f"{where}: {key} is a table", "it must be a list of what to drop")
