"""One recipe file, parsed and checked on its own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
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
from pkggen.tomlfile import decode, read_toml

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
    origin: Origin

    def filled(self, placeholders: Mapping[str, str]) -> Mapping[str, Any]:
        values: Mapping[str, Any] = fill(self.values, placeholders, self.origin)
        if values != self.values:
            # What a placeholder brought in has to pass the same checks.
            decode(values, Layer, str(self.origin))
        return values

    def at(self, release: Version) -> "ParsedLayer":
        """Without the patches whose own `when` leaves this release out."""
        patches = self.values.get("patches", [])
        kept = [p for p in patches if not parse_when(p.get("when", ""), "").left_at(release)]
        return self if kept == patches else replace(self, values={**self.values, "patches": kept})


@dataclass(frozen=True)
class Document:
    label: str
    keys: RecipeFile
    layers: tuple[ParsedLayer, ...]


def read_document(path: Path, label: str) -> Document:
    return parse_document(read_toml(path, label, FORMAT), label)


def parse_document(data: Mapping[str, Any], label: str) -> Document:
    keys = decode(data, RecipeFile, label)
    layers = []
    for number, (layer, values) in enumerate(
        zip(keys.layer, data.get("layer", ()), strict=True), 1
    ):
        origin = Origin(label, number, layer.when, layer.why)
        _check_layer(layer, str(origin))
        when = parse_when(layer.when, f"{origin}, when")
        layers.append(ParsedLayer(values, when, origin))
    return Document(label, keys, tuple(layers))


def _check_layer(layer: Layer, where: str) -> None:
    """The rules between keys, which types cannot state."""
    for key in ("patches", "known_fixes"):
        for number, patch in enumerate(getattr(layer, key), 1):
            _check_patch(patch, f"{where}, {key} {number}")
    if layer.source:
        _check_source(layer.source, f"{where}, source")
    for number, source in enumerate(layer.sources, 1):
        _check_source(source, f"{where}, sources {number}")
        if not source.name:
            raise PkggenError(f'{where}, sources {number}: the key "name" is missing', "add it")
    for number, edit in enumerate(layer.edits, 1):
        _check_edit(edit, f"{where}, edits {number}")
    for name in filter(_RESERVED.fullmatch, layer.env):
        raise PkggenError(f"{where}, env: a build cannot pass on {name}", "use another name")
    if layer.remove:
        _check_remove(layer.remove, LAYER, f"{where}, remove")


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
