"""What the recipe would do that an adopted package does not, and how to have it."""

import re
from collections.abc import Sequence

from pkggen.aur.adopt.report import Report
from pkggen.pkgbuild.diff.bazel import options_of
from pkggen.plan.actions import Edit
from pkggen.plan.output import Plan
from pkggen.plan.variant import Run


def add_advice(recipe: Plan, adopted: Plan, report: Report) -> None:
    # The adopted variant may have more runs than the recipe's, or fewer.
    now = {variant.name: variant.runs for variant in adopted.variants}
    variables: dict[str, None] = {}
    for variant in recipe.variants:
        for run in variant.runs:
            others = now[variant.name]
            _of_bazel(run, others, report)
            _of_edits(run, others, report)
            _of_steps(run, others, report)
            _of_tunables(run, others, report)
            variables |= dict.fromkeys(_overridden_variables(run, others))
    if variables:
        report.suggest(f"set {', '.join(variables)} in its own way", "", "edit env or remove.env")
    if recipe.bazel and not adopted.bazel:
        report.suggest("download a Bazel that suits this release", "", "delete bazel.url")


def _of_bazel(run: Run, adopted: Sequence[Run], report: Report) -> None:
    if not any(other.bazel for other in adopted):
        return  # A step runs Bazel, so no key reaches its arguments.
    options = {option for other in adopted for option in options_of(other.stated_bazel)}
    bazel = run.stated_bazel
    for key, prefix, words in (("configs", "--config=", bazel.configs), ("flags", "", bazel.flags)):
        for word in words:
            if prefix + word.text not in options:
                how = f'take "{word.text}" out of remove.bazel.{key}'
                report.suggest(f"add {prefix}{word.text}", word.origin.why, how)


def _of_edits(run: Run, adopted: Sequence[Run], report: Report) -> None:
    steps = "\n".join(step.text for other in adopted for step in other.steps)
    for edit in run.edits:
        if not (_may_be_made_by(steps, edit) or any(edit in other.edits for other in adopted)):
            report.suggest(f"edit {edit.file}", edit.why, "take that out of remove.edits")


def _may_be_made_by(steps: str, edit: Edit) -> bool:
    """Steps that name the file, but no word that the edit looks for, change something else."""
    words = re.findall(r"\w{5,}", edit.find)
    return edit.file in steps and (not words or any(word in steps for word in words))


def _of_steps(run: Run, adopted: Sequence[Run], report: Report) -> None:
    """The clone's own steps replace the recipe's. Those with a reason do more than it has to."""
    kept = {step.file for other in adopted for step in other.steps}
    for step in run.steps:
        if step.origin.why and step.file not in kept:
            how = f"take it out of remove.steps.{step.phase}"
            report.suggest(f"run {step.file}", step.origin.why, how)


def _of_tunables(run: Run, adopted: Sequence[Run], report: Report) -> None:
    for export in run.exports:
        if export.is_tunable and not any(export in other.exports for other in adopted):
            how = "take it out of remove.tunable, and of env or remove.env"
            report.suggest(f"let whoever builds set {export.name}", "", how)


def _overridden_variables(run: Run, adopted: Sequence[Run]) -> list[str]:
    names = []
    for export in run.exports:
        is_kept = any(other.env.get(export.name) == export.value for other in adopted)
        if export.value and not (export.is_tunable or is_kept):
            names.append(export.name)
    return names
