"""The bash that every target shares: what is done in a tree, and in a package.

A target says where its sources lie (`Locate`), unpacks the tree, and sets the variables that
docs/recipes.md promises to steps. It must not export those: build systems read such names.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping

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
_EDIT_PATTERN = """\
# Replace each match of the pattern $2 in the file $1 with $3, and fail if there is none.
_edit_pattern() {
  if ! LC_ALL=C grep -Eq -e "$2" "$1"; then
    printf '%s has no match for: %s\\n' "$1" "$2" >&2
    return 1
  fi
  LC_ALL=C sed -E $'s\\1'"$2"$'\\1'"$3"$'\\1g' <"$1" >"$1.edited"
  cat "$1.edited" >"$1" && rm "$1.edited"
}"""


def steps_of(plan: Plan) -> list[Step]:
    """Every step that a build of the plan runs, once; not those of its components."""
    found: list[Step] = []
    for variant in plan.variants:
        found += variant.helpers
        found += (step for run in variant.runs for step in run.prepare + run.configure + run.build)
    found += (step for package in plan.packages for step in package.install)
    return list(dict.fromkeys(found))


def definitions(plan: Plan, taken: Iterable[str] = ()) -> dict[str, str]:
    """The functions that the lines below call, by name. `taken` are the target's own names."""
    reserved = {"_edit", *taken}
    runs = [run for variant in plan.variants for run in variant.runs]
    edits = [edit.keys for run in runs for edit in run.edits]
    found = {}
    if any(edit.pattern is None for edit in edits):
        found["_edit"] = _EDIT
    if any(edit.pattern for edit in edits):
        found["_edit_pattern"] = _EDIT_PATTERN
    # These exist to set things for what follows. The rest keep their variables and folder.
    sourced = {step for run in runs for step in run.configure}
    sourced |= {step for variant in plan.variants for step in variant.helpers}
    for step in steps_of(plan):
        if step.function in reserved or step.function in found:
            raise PkggenError(
                f"{step.path.name}: pkggen needs the name {step.function} itself", "rename the step"
            )
        subshell = step not in sourced
        found[step.function] = bash.script_function(step.function, step.text, subshell=subshell)
    return found


def mentioned(variables: Mapping[str, str], code: Iterable[str]) -> list[str]:
    """Assignments for those of the variables that the code reads."""
    read = set(re.findall(r"\$\{?(\w+)", "\n".join(code)))
    return [f"{name}={word}" for name, word in variables.items() if name in read]


def exports(env: Mapping[str, str], tunable: Collection[str] = ()) -> list[str]:
    return [export(name, quote(value), name in tunable) for name, value in env.items()]


def export(name: str, word: str, is_tunable: bool) -> str:
    """Whoever builds has the last word on a tunable variable."""
    return f"export {name}=${{{name}:-{word}}}" if is_tunable else f"export {name}={word}"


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


def sed_replacement(text: str) -> str:
    """In a recipe only a backslash is special; to sed, an ampersand is the whole match."""
    return text.replace("&", r"\&")


def _edit(edit: Edit) -> list[str]:
    keys = edit.keys
    if keys.pattern:
        function, texts = "_edit_pattern", (keys.pattern, sed_replacement(keys.replace))
    else:
        function, texts = "_edit", (keys.find, keys.replace)
    call = bash.command(f"{function} {quote(keys.file)}", [quote(text) for text in texts])
    return [*bash.comment(keys.why), *call]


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
