"""Changes to a recipe, each of which holds from the new release on."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pkggen.editing import toml_edits
from pkggen.editing.draft import Draft
from pkggen.editing.toml_text import layer_text
from pkggen.errors import PkggenError
from pkggen.filenames import SETTINGS_FILE
from pkggen.plan.actions import Patch
from pkggen.plan.origin import Origin
from pkggen.plan.output import Plan
from pkggen.recipe.when import Term, parse_when
from pkggen.tomlfile import read_text


@dataclass(frozen=True)
class Entry:
    """One value for a new layer of pkggen.toml."""

    output: str
    terms: tuple[str, ...]  # the rest of the layer's `when`
    key: str  # It may be dotted.
    value: Any  # A list adds to what the layer has of that key.


@dataclass
class Changes:
    draft: Draft
    comment: str  # It stands above the new layers.
    entries: list[Entry] = field(default_factory=list)
    _texts: dict[str, str] = field(default_factory=dict)  # the recipes, without the new layers

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self._write(SETTINGS_FILE)

    def undo(self, entry: Entry) -> None:
        self.entries.remove(entry)
        self._write(SETTINGS_FILE)

    def text_of(self, name: str) -> str:
        if name not in self._texts:
            path = self.draft.mirror / name
            self._texts[name] = read_text(path, name) if path.exists() else ""
        return self._texts[name]

    def set_text(self, name: str, text: str) -> None:
        self._texts[name] = text
        self._write(name)

    def _write(self, name: str) -> None:
        text = self.text_of(name)
        if name == SETTINGS_FILE and self.entries:
            layers = f"# {self.comment}\n" + "\n\n".join(_layers(self.entries))
            text = toml_edits.with_layers(text, layers, name)
        old = self.draft.before.get(name, self.draft.read(name))
        self.draft.write(name, toml_edits.saved_like(old or b"", text))


def _layers(entries: Sequence[Entry]) -> Iterator[str]:
    """What several outputs need alike is said once."""
    layers: dict[str, dict[str, Any]] = {}
    for entry in entries:
        same = (entry.terms, entry.key, entry.value)
        outputs = dict.fromkeys(e.output for e in entries if (e.terms, e.key, e.value) == same)
        values = layers.setdefault(" ".join(["|".join(outputs), *entry.terms]), {})
        if isinstance(entry.value, list):
            listed = values.setdefault(entry.key, [])
            listed += [item for item in entry.value if item not in listed]
        else:
            values[entry.key] = entry.value
    return (layer_text(when, values) for when, values in layers.items())


def from_now(plan: Plan, origin: Origin | None = None, *words: str) -> tuple[str, ...]:
    """The terms of a layer that holds where `origin` does, from this release on."""
    terms = parse_when(origin.when if origin else "", "").terms
    kept = [_text(term) for term in terms if not _goes_without_saying(term, plan)]
    return tuple(dict.fromkeys(filter(None, [*words, *kept, f">={plan.version.numbers}"])))


def for_this_series(plan: Plan, origin: Origin, *words: str) -> tuple[str, ...]:
    """The same, but an override of the bundled recipe ends, so that its later values count."""
    terms, numbers = from_now(plan, origin, *words), plan.version.numbers.split(".")
    if not (origin.is_bundled and numbers[1:]):
        return terms
    open_ended = (term for term in terms if not term.startswith("<"))
    return (*open_ended, f"<{numbers[0]}.{int(numbers[1]) + 1}")


def _goes_without_saying(term: Term, plan: Plan) -> bool:
    if term.words:
        return bool({plan.output, plan.target} & set(term.words))
    return all(release.operator in (">", ">=") for release in term.releases)


def _text(term: Term) -> str:
    return "|".join([*term.words, *map(str, term.releases)])


def narrowed(text: str, patch: Patch, before: str) -> str:
    """The recipe's text, with the patch only for releases before that one."""
    number = patch.origin.layer - 1
    layers = tomllib.loads(text).get("layer", [])
    layer = layers[number] if number < len(layers) else {}
    for place, entry in enumerate(layer.get("patches", [])):
        key = next((k for k in ("file", "name", "url") if entry.get(k) == patch.handle), None)
        if not (key and entry.get("when", "") == patch.when):
            continue
        keys: list[str | int] = ["layer", number, "patches", place]
        if "when" in entry:
            return toml_edits.with_value(text, [*keys, "when"], _ending(entry["when"], before))
        is_alone = len(layer["patches"]) == 1 and layer.keys() <= {"when", "why", "patches"}
        if is_alone and "when" in layer:
            return toml_edits.with_value(text, [*keys[:2], "when"], _ending(layer["when"], before))
        return toml_edits.with_key(text, [*keys, key], "when", f"<{before}")
    raise PkggenError("a placeholder names it")


def _ending(when: str, before: str) -> str:
    """The `when` holds at that release, so an end that it has is a later one, and can go."""
    terms = parse_when(when, "").terms
    kept = [_text(t) for t in terms if t.words or not all("<" in r.operator for r in t.releases)]
    return " ".join([*kept, f"<{before}"])


def is_users(origin: Origin) -> bool:
    return not (origin.is_bundled or Path(origin.file).is_absolute())
