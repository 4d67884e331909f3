"""A word in a `when` must have one meaning."""

from collections.abc import Iterator
from typing import get_args

from pkggen.errors import PkggenError
from pkggen.plan.origin import Origin
from pkggen.plan.output import Machine
from pkggen.plan.targets import TARGETS
from pkggen.recipe.job import Job


def refuse_ambiguous_settings(job: Job) -> None:
    """A setting that is on would make its word hold everywhere, and so switch on another thing."""
    meanings = _meanings(job)
    for word, origin in _used(job).items():
        if word in meanings and word in job.settings and job.settings[word].value:
            where = job.recipe.where("setting", word)
            raise PkggenError(
                f'{where}: "{word}" is a setting and {meanings[word][0]}, '
                f"so the `when` of {origin} has two meanings",
                "rename the setting",
            )


def ambiguous_words(job: Job) -> Iterator[str]:
    """A warning for each other word that has two meanings."""
    meanings = _meanings(job)
    for word, origin in _used(job).items():
        if len(meanings.get(word, ())) > 1:
            both = " and ".join(meanings[word])
            yield f'{origin}, when: "{word}" is {both}, so it holds for either; rename one of them'


def _used(job: Job) -> dict[str, Origin]:
    """Each word, with the first layer that has it."""
    layers = reversed(list(job.recipe.layers))
    return {word: layer.origin_of("when") for layer in layers for word in layer.when.words}


def _meanings(job: Job) -> dict[str, list[str]]:
    recipe = job.recipe
    kinds = {f"a value of the axis {name}": axis.values for name, axis in recipe.axes.items()}
    kinds |= {"a split": recipe.joined("splits"), "a run": recipe.joined("runs")}
    kinds |= {"a target": TARGETS, "a machine": get_args(Machine)}
    kinds |= {"pkggen's word for --prebuilt": ("prebuilt",)}
    meanings: dict[str, list[str]] = {}
    for kind, words in kinds.items():
        for word in words:
            meanings.setdefault(word, []).append(kind)
    # A variant is named after its values, and an output often after its target.
    for kind, names in (("a variant", recipe.variants), ("an output", recipe.outputs)):
        for name in names:
            meanings.setdefault(name, [kind])
    return meanings
