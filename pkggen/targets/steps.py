"""The bash that every target shares: what is done in a tree, and in a package.

A target says where its sources lie (`Locate`), unpacks the tree, and sets the variables that
docs/recipes.md promises to steps. It must not export those: build systems read such names.
"""

import re
from collections.abc import Callable, Iterable, Mapping

from pkggen.errors import PkggenError
from pkggen.recipe.plan import Edit, Package, Patch, Plan, Run, Step
from pkggen.sources.source import Source
from pkggen.targets import bash
from pkggen.targets.bash import quote

# Gives the bash word for a source's path.
Locate = Callable[[Source], str]

_EDIT = """\
# Replace the text $2 in the file $1 with $3. Unlike sed, fail if it is not there.
_edit() {
  local text
  IFS= read -rd '' text <"$1" || true
  if [[ $text != *"$2"* ]]; then
    printf '%s does not contain: %s\\n' "$1" "$2" >&2
    return 1
  fi
  text=${text//"$2"/"$3"}
  printf %s "$text" >"$1"
}"""


def steps_of(plan: Plan) -> list[Step]:
    """Every step that a build of the plan runs, once; not those of its components."""
    found: list[Step] = []
    for variant in plan.variants:
        found += variant.helpers
        found += (step for run in variant.runs for step in run.prepare + run.configure + run.build)
    found += (step for package in plan.packages for step in package.install)
    return list(dict.fromkeys(found))


def definitions(plan: Plan, taken: Iterable[str] = ()) -> list[str]:
    """The functions that the lines below call. `taken` are the names of the target's own."""
    reserved = {"_edit", *taken}
    for step in steps_of(plan):
        if step.function in reserved:
            raise PkggenError(
                f"{step.path.name}: pkggen needs the name {step.function} itself", "rename the step"
            )
    runs = [run for variant in plan.variants for run in variant.runs]
    # These exist to set things for what follows. The rest keep their variables and folder.
    sourced = {step for run in runs for step in run.configure}
    sourced |= {step for variant in plan.variants for step in variant.helpers}
    return [_EDIT] * any(run.edits for run in runs) + [
        bash.script_function(step.function, step.text, subshell=step not in sourced)
        for step in steps_of(plan)
    ]


def mentioned(variables: Mapping[str, str], code: Iterable[str]) -> list[str]:
    """Assignments for those of the variables that the code reads."""
    read = set(re.findall(r"\$\{?(\w+)", "\n".join(code)))
    return [f"{name}={word}" for name, word in variables.items() if name in read]


def exports(env: Mapping[str, str]) -> list[str]:
    return [f"export {name}={quote(value)}" for name, value in env.items()]


def shared_env(runs: Iterable[Run]) -> dict[str, str]:
    """What every one of the runs has."""
    first, *others = (run.scope.keys.env for run in runs)
    return {k: v for k, v in first.items() if all(env.get(k) == v for env in others)}


def prepare_actions(run: Run, locate: Locate) -> list[list[str]]:
    """In a fresh tree: the lines of each patch, edit and step."""
    actions = [_patch(patch, locate) for patch in run.patches]
    actions += [_edit(edit) for edit in run.edits]
    return actions + [[step.function] for step in run.prepare]


def build_lines(run: Run) -> list[str]:
    """In a prepared tree, with the run's env exported: compile, and fill $STAGE."""
    return [
        *(step.function for step in run.configure),
        *_bazel(run),
        *_wheel(run),
        *(step.function for step in run.build),
    ]


def install_lines(package: Package, locate: Locate) -> list[str]:
    """From $STAGE to $DESTDIR."""
    lines = [step.function for step in package.install]
    return lines + [line for patch in package.patches for line in _patch(patch, locate)]


def bazel_flags(run: Run) -> list[str]:
    """What goes between `bazel build` and the targets."""
    bazel = run.scope.keys.bazel
    flags = [*(f"--config={config}" for config in bazel.configs), *bazel.flags]
    return flags + ["--"] * any(target.startswith("-") for target in bazel.targets)


def uses_bazel(plan: Plan) -> bool:
    return any(run.scope.keys.bazel.targets for variant in plan.variants for run in variant.runs)


def _patch(patch: Patch, locate: Locate) -> list[str]:
    keys, installed = patch.keys, patch.keys.stage == "package"
    if keys.copy_to:
        place = bash.under("DESTDIR$PREFIX", quote(keys.copy_to))
        place = place if installed else quote(keys.copy_to)
        make = [f'mkdir -p "$(dirname {place})"'] if "/" in keys.copy_to or installed else []
        return [*bash.comment(keys.why), *make, f"cp {locate(patch.source)} {place}"]
    words = [f"patch -Np{keys.strip} --batch"]
    if installed:
        folder = bash.under("DESTDIR$PREFIX", quote(keys.dir or "."))
        words += ["--no-backup-if-mismatch -d", folder]
    elif keys.dir:
        words += ["-d", quote(keys.dir)]
    return [*bash.comment(keys.why), " ".join([*words, "-i", locate(patch.source)])]


def _edit(edit: Edit) -> list[str]:
    words = [quote(edit.keys.find), quote(edit.keys.replace)]
    return [*bash.comment(edit.keys.why), *bash.command(f"_edit {quote(edit.keys.file)}", words)]


def _bazel(run: Run) -> list[str]:
    bazel = run.scope.keys.bazel
    if not bazel.targets:
        return []
    words = [quote(word) for word in (*bazel_flags(run), *bazel.targets)]
    lines = bash.command("bazel build", words)
    # Each tree has a server of its own, which would keep its gigabytes for hours.
    return [*lines, "bazel shutdown"]


def _wheel(run: Run) -> list[str]:
    wheel = run.scope.keys.wheel
    if wheel.script:
        words = [quote(word) for word in (f"./{wheel.script}", *wheel.flags)]
        return [" ".join([*words, '"$STAGE/wheel"'])]
    if wheel.folder:
        return ['mkdir -p "$STAGE/wheel"', f'cp {quote(wheel.folder)}/*.whl "$STAGE/wheel"']
    return []
