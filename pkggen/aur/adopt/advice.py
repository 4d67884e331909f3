"""What the recipe would do that an adopted package does not, and how to have it."""

import re
from collections.abc import Iterator, Sequence

from pkggen.aur.adopt.draft import suggestion
from pkggen.pkgbuild.diff.bazel import options_of
from pkggen.plan.actions import Edit
from pkggen.plan.output import Plan
from pkggen.plan.variant import Run


def advice(recipe: Plan, adopted: Plan) -> Iterator[str]:
    now = {variant.name: variant.runs for variant in adopted.variants}
    pairs = [(run, now[variant.name]) for variant in recipe.variants for run in variant.runs]
    for run, others in pairs:
        yield from _of_a_run(run, others)
    variables = dict.fromkeys(
        export.name
        for run, others in pairs
        for export in run.exports
        if export.value and not export.is_tunable
        if all(other.env.get(export.name) != export.value for other in others)
    )
    if variables:
        yield suggestion(f"set {', '.join(variables)} in its own way", "", "edit env or remove.env")
    if recipe.bazel and not adopted.bazel:
        yield suggestion("download a Bazel that suits this release", "", "delete bazel.url")


def _of_a_run(run: Run, adopted: Sequence[Run]) -> Iterator[str]:
    """The adopted variant may have more runs than the recipe's, or fewer."""
    options = {option for other in adopted for option in options_of(other)}
    # Where a step runs Bazel, no key reaches its arguments.
    for key, prefix in (
        (("configs", "--config="), ("flags", "")) if any(r.bazel for r in adopted) else ()
    ):
        for word in getattr(run.stated_bazel, key):
            if prefix + word.text not in options:
                how = f'take "{word.text}" out of remove.bazel.{key}'
                yield suggestion(f"add {prefix}{word.text}", word.origin.why, how)
    steps = "\n".join(step.text for other in adopted for step in other.steps)
    for edit in run.edits:
        if not (_may_be_made_by(steps, edit) or any(edit in other.edits for other in adopted)):
            yield suggestion(f"edit {edit.file}", edit.why, "take that out of remove.edits")
    yield from _of_steps(run, adopted)
    for export in run.exports:
        if export.is_tunable and not any(export in other.exports for other in adopted):
            how = "take it out of remove.tunable, and of env or remove.env"
            yield suggestion(f"let whoever builds set {export.name}", "", how)


def _may_be_made_by(steps: str, edit: Edit) -> bool:
    """Steps that name the file, but no word that the edit looks for, change something else."""
    words = re.findall(r"\w{5,}", edit.find)
    return edit.file in steps and (not words or any(word in steps for word in words))


def _of_steps(run: Run, adopted: Sequence[Run]) -> Iterator[str]:
    """The clone's own steps replace the recipe's. Those with a reason do more than it has to."""
    kept = {step.file for other in adopted for step in other.steps}
    for step in run.steps:
        if step.origin.why and step.file not in kept:
            how = f"take it out of remove.steps.{step.phase}"
            yield suggestion(f"run {step.file}", step.origin.why, how)
