"""What a user wrote that has no effect: a value, a layer or a setting."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from packaging.version import Version

from pkggen.plan.origin import Origin
from pkggen.recipe.amending import idle_additions
from pkggen.recipe.document import ParsedLayer
from pkggen.recipe.job import Job
from pkggen.recipe.keys.rules import rule_of
from pkggen.recipe.keys.top import Selection
from pkggen.recipe.merge import Key, Loss, leaves, names_of, removals
from pkggen.recipe.placeholders import has_placeholder
from pkggen.recipe.scopes import VariantScopes
from pkggen.recipe.situations import (
    Situation,
    anywhere,
    can_hold,
    of_output,
    of_recipe,
    telling_releases,
)
from pkggen.recipe.when import When, parse_when
from pkggen.recipe.workspace import Workspace
from pkggen.schema import Level, Merge

_MOST_RIVALS = 24  # With fewer of them a value only seems to hold more often.


def ignored(workspace: Workspace, job: Job, variants: Sequence[VariantScopes]) -> Iterator[str]:
    """`variants` are those of every machine."""
    review = _Review(workspace, job, variants)
    return chain(review.additions(), review.values(), review.conditions(), review.settings())


@dataclass(frozen=True)
class _Review:
    workspace: Workspace
    job: Job
    variants: Sequence[VariantScopes]

    def additions(self) -> Iterator[str]:
        for document in self.job.recipe.documents:
            if document.amends and self.job.name in document.keys.output:
                recipe = self.workspace.unamended(self.job.recipe.name)
                if old := recipe.outputs.get(self.job.name):
                    had = {
                        "variants": old.variants or list(recipe.variants),
                        "splits": old.splits or recipe.joined("splits"),
                        "runs": old.runs or recipe.joined("runs"),
                    }
                    yield from idle_additions(document, self.job.name, had)

    def values(self) -> Iterator[str]:
        """A default that gives way here and holds elsewhere is sound."""
        for loss in self._lost:
            origin, key = loss.entry.origin, ".".join(loss.key)
            # To override a recipe is what pkggen.toml is for.
            if origin.is_bundled or (self._amends(loss.to) and not self._amends(origin)):
                continue
            if self._is_rivalry(loss) or self._holds_elsewhere(loss):
                continue
            fix = "delete it, or move its layer below that line"
            if loss.to.file != origin.file:
                fix = "an output's included files come later; move its layer to pkggen.toml"
            yield f"{origin}: this {key} never holds, since {loss.to} {_verb(loss)} it\n  {fix}"

    def conditions(self) -> Iterator[str]:
        held = {origin for variant in self.variants for origin in variant.whole.layers}
        for layer in (layer for layer in self._layers.values() if not layer.origin.is_bundled):
            if layer.origin not in held and (reason := self._why_never(layer, layer.when)):
                where = layer.origin_of("when")
                yield f'{where}: when = "{layer.origin.when}" can never hold\n  {reason}'
                continue
            for index, patch in enumerate(layer.values.get("patches", ())):
                own = parse_when(patch.get("when", ""), "")
                if own.terms and self._why_never(layer, When(layer.when.terms + own.terms)):
                    yield (
                        f'{layer.origin_of("patches", index, "when")}: when = "{patch["when"]}" '
                        "can never hold\n  no release meets both it and its layer's"
                    )

    def settings(self) -> Iterator[str]:
        for name, choice in self.job.settings.items():
            if name not in self.job.recipe.settings or choice.origin.startswith("bundled "):
                continue
            readers = [layer for layer in self._layers.values() if _reads(layer, name)]
            if loss := self._overriding(name, readers):
                yield (
                    f"{choice.origin}: {name} has no effect on {'.'.join(loss.key)}, since "
                    f"{loss.to} {_verb(loss)} it\n  change or delete that line"
                )
            elif not self._is_read(name, readers):
                yield (
                    f"{choice.origin}: no layer of {self.job.name} reads the setting {name}\n"
                    f"  delete it, or use it in a layer's `when` or as {{{name}}}"
                )

    @cached_property
    def _layers(self) -> dict[tuple[str, int], ParsedLayer]:
        return {_layer_of(layer.origin): layer for layer in self.job.recipe.layers}

    @cached_property
    def _lost(self) -> list[Loss]:
        """The values that no variant is left with, each with the line that wins in the end."""
        lost: dict[tuple[Key, Origin], Loss] = {}
        kept = set()
        for variant in self.variants:
            for level in Level:
                for scope in variant.at(level):
                    last = {loss.key: loss for loss in scope.losses}
                    for loss in (each for each in scope.losses if rule_of(each.key).level is level):
                        if rule_of(loss.key).merge is Merge.REPLACE:
                            loss = last[loss.key]._replace(entry=loss.entry)
                        lost.setdefault((loss.key, loss.entry.origin), loss)
        for key in {key for key, _ in lost}:
            for variant in self.variants:
                for scope in variant.at(rule_of(key).level):
                    entries = scope.entries.get(".".join(key), ())
                    values = [entry.value for entry in entries]
                    kept |= {(key, entry.origin) for entry in entries}
                    # A value that another layer gives again is not lost.
                    kept |= {
                        (key, loss.entry.origin)
                        for loss in scope.losses
                        if loss.key == key and loss.entry.value in values
                    }
        return [loss for identity, loss in lost.items() if identity not in kept]

    def _amends(self, origin: Origin) -> bool:
        return any(doc.amends and doc.label == origin.file for doc in self.job.recipe.documents)

    def _is_rivalry(self, loss: Loss) -> bool:
        """That has a warning of its own."""
        rivalries = (each for variant in self.variants for each in variant.whole.rivalries)
        return any(rivalry.loser == loss.entry.origin for rivalry in rivalries)

    def _holds_elsewhere(self, loss: Loss) -> bool:
        layer = self._layers[_layer_of(loss.entry.origin)]
        # Who names no release means this one, and may not know that another file comes later.
        is_for_now = loss.to.file != layer.origin.file and not layer.when.names_a_release
        by_split = rule_of(loss.key).level is Level.PACKAGE
        for situation in chain(self._here(), of_recipe(self.workspace, self.job.recipe.name)):
            if situation is None:
                return True
            rivals = situation.recipe.layers_after(layer, loss.key[0])
            if rivals is None:
                continue
            whens = list(islice((each.when for each in rivals if _beats(each, loss)), _MOST_RIVALS))
            releases = (
                [self.job.version.release] if is_for_now else self._releases(layer.when, *whens)
            )
            if can_hold(layer.when, situation, releases, whens, by_split=by_split):
                return True
        return False

    def _why_never(self, layer: ParsedLayer, when: When) -> str:
        """Empty if it can hold. A recipe may be ready for more than its outputs build."""
        releases, recipe = self._releases(when), self.job.recipe

        def holds_in(situations: Iterable[Situation | None]) -> bool:
            return any(each is None or can_hold(when, each, releases) for each in situations)

        if not any(all(term.words for term in when.left_at(each)) for each in releases):
            return "no release meets all of its comparisons"
        named = (anywhere(recipe, output, name) for name, output in recipe.outputs.items())
        is_conceivable = holds_in(chain(anywhere(recipe, Selection()), *named))
        if self._amends(layer.origin) and not layer.values.get("recipe"):
            every = (of_recipe(self.workspace, name) for name in self.workspace.recipe_names)
            built = chain(self._here(), of_recipe(self.workspace, recipe.name), *every)
            if holds_in(each for each in built if not (each and each.is_for_another)):
                return ""
            if is_conceivable:
                return "no output builds such a variant; give it to one, at the top of this file"
        if is_conceivable:
            return ""
        return 'all of its terms must hold at once; write "a|b" for either'

    def _overriding(self, name: str, readers: Sequence[ParsedLayer]) -> Loss | None:
        """What takes the place of the setting, if all that it gives here is lost."""
        if self.job.settings[name].value == self.job.settings[name].setting.default:
            return None
        held = {origin for variant in self.variants for origin in variant.whole.layers}
        given = [
            (key, _layer_of(layer.origin))
            for layer in readers
            if layer.origin in held
            for key, value in leaves(layer.values)
            if _asks_for(layer, name) or has_placeholder(value, name)
        ]
        lost = {(loss.key, _layer_of(loss.entry.origin)): loss for loss in self._lost}
        return lost[given[0]] if given and all(each in lost for each in given) else None

    def _is_read(self, name: str, readers: Sequence[ParsedLayer]) -> bool:
        """One pkggen.toml may serve several outputs, but in a clone it is for this one."""
        for layer in readers:
            if any(can_hold(layer.when, each, self._releases(layer.when)) for each in self._here()):
                return True
        has_components = any("components" in layer.values for layer in self._layers.values())
        is_only_for_this = self.job.settings[name].origin == "--set" or (
            self.workspace.clone == self.job.name and not self.job.settings[name].is_default
        )
        if is_only_for_this and not (has_components or self.job.is_component):
            return False
        recipes = self.workspace.whole_recipes()
        return any(_reads(layer, name) for recipe in recipes for layer in recipe.layers)

    def _here(self) -> Iterator[Situation]:
        return of_output(self.job.recipe, self.job.name, self.job.output)

    def _releases(self, *whens: When) -> list[Version]:
        return [self.job.version.release, *telling_releases(whens)]


def _layer_of(origin: Origin) -> tuple[str, int]:
    return origin.file, origin.layer


def _verb(loss: Loss) -> str:
    return "removes" if loss.is_removed else "overrides"


def _beats(layer: ParsedLayer, loss: Loss) -> bool:
    """Whether the layer, where it holds, takes this value away."""
    for key, name in removals(layer.values.get("remove", {})):
        is_entry = key == loss.key and name in names_of(loss.entry.value)
        if is_entry or (*key, name) == loss.key[: len(key) + 1]:
            return True
    if rule_of(loss.key).merge is not Merge.REPLACE:
        return False
    return any(key == loss.key and value != loss.entry.value for key, value in leaves(layer.values))


def _asks_for(layer: ParsedLayer, setting: str) -> bool:
    return any(word.partition("=")[0] == setting for word in layer.when.words)


def _reads(layer: ParsedLayer, setting: str) -> bool:
    return _asks_for(layer, setting) or has_placeholder(layer.values, setting)
