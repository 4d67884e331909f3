"""The function that builds one recipe of the stack."""

from functools import partial

from pkggen.bash import writing
from pkggen.bash.writing import quote
from pkggen.plan.actions import Step
from pkggen.plan.source import Archive, Checkout, GitSource, Source
from pkggen.plan.variant import Run
from pkggen.targets.script.keys import RunKeys
from pkggen.targets.script.stack import Folders, Recipe
from pkggen.targets.shell.actions import Dialect, script
from pkggen.targets.shell.variables import Variables


def folder_of(checkout: Checkout, folders: Folders) -> str:
    return quote(folders.get(checkout, checkout.folder))


def locate(source: Source, folders: Folders) -> str:
    """The bash word for where a source lies, once it has been fetched."""
    if isinstance(source, Checkout):
        return f'"$(_absolute {folder_of(source, folders)})"'
    return writing.under("_downloads" if source.url else "_here", quote(source.name))


def build_function(recipe: Recipe, folders: Folders) -> str:
    plan = recipe.plan
    runs = [_run(recipe, run, folders) for run in plan.runs]
    if len(runs) > 1:
        # No run may see another's environment. Bash 3.2 goes on after a subshell that failed,
        # though not after a function.
        runs = [["_one_run() (", *writing.indent(lines), ")", "_one_run"] for lines in runs]
        if recipe.has_preflight:
            runs.append(["! _is_preflight || return 0"])
    install = [action for package in plan.packages for action in package.actions]
    body = writing.paragraphs(
        [*_variables(recipe), *_extras(recipe, folders)],
        _bazel(recipe, folders),
        *runs,
        [*script(install, Dialect(partial(locate, folders=folders))), *_wheel(recipe)],
    )
    about = filter(None, [f"{recipe.name} {plan.version}", plan.description])
    return writing.function(recipe.function, body, ": ".join(about))


def _variables(recipe: Recipe) -> list[str]:
    """The script's helpers set the others, which are the same for every recipe."""
    variables = Variables(
        version=quote(str(recipe.plan.version)),
        licensedir=f'"$PREFIX/share/licenses/{recipe.name}"',
        stage=None,
        python=None,
        jobs=None,
        destdir=None,
        prefix=None,
        libdir=None,
    )
    return variables.assignments(step.text for step in recipe.plan.steps)


def _extras(recipe: Recipe, folders: Folders) -> list[str]:
    lines = []
    for extra in recipe.variant.extras:
        name, source = extra.variable, extra.source
        if extra is recipe.bootstrap:
            continue
        if source.is_tree:
            lines.append(f'{name}="$_scratch/sources/{recipe.name}/{name}"')
            lines.append(_unpack(source, f'"${name}"', folders))
        else:
            lines.append(f"{name}={locate(source, folders)}")
    return lines


def _unpack(source: Source, tree: str, folders: Folders) -> str:
    place = locate(source, folders)
    if isinstance(source, GitSource):
        return f"_check_out {place} {quote(source.ref)} {tree}"
    if isinstance(source, Archive):
        return f"_unpack {place} {source.strip} {tree}"
    return f"_copy {place} {tree}"


def _bazel(recipe: Recipe, folders: Folders) -> list[str]:
    plan, keys, version = recipe.plan, recipe.keys, quote(recipe.variant.bazel_version)
    if not plan.uses_bazel:
        return []
    if recipe.bootstrap:
        source = recipe.bootstrap.source
        strip = source.strip if isinstance(source, Archive) else 1
        lines = [f"_bootstrap_bazel {version} {keys.jdk} {locate(source, folders)} {strip}"]
    elif plan.bazel:
        lines = [f"_use_bazel_binary {locate(plan.bazel, folders)}"]
    elif keys.bazel == "bazelisk":
        lines = [f"_use_bazelisk {version}"]
    else:
        lines = ["_use_bazel bazel"]
    if flags := [quote(f"--config={config}") for config in keys.macos_configs]:
        lines += [
            "if _on_macos; then",
            *writing.indent(writing.array("_bazel_flags+=", flags)),
            "fi",
        ]
    return lines


def _run(recipe: Recipe, run: Run, folders: Folders) -> list[str]:
    keys = recipe.keys
    unpack = [*_enter_tree(recipe, run, folders), *_flags(recipe, run)]
    dialect = Dialect(partial(locate, folders=folders), unpack)
    # A prepare step may need what earlier recipes built, so the preflight stops short of it.
    prepare = [a for a in run.preparation if isinstance(a, Step) and a.phase == "prepare"]
    lines = script((action for action in run.preparation if action not in prepare), dialect)
    lines += [*_preflight(recipe), *script(prepare, dialect)]
    tree_chooses_bazel = keys.bazel == "bazelisk" and not recipe.variant.bazel_version
    if run.bazel and not tree_chooses_bazel and not keys.in_place:
        lines.append("rm -f .bazelversion")
    if keys.needs_wheels:
        lines.append("_install_wheels")
    return [*lines, *script([*run.compilation, *run.tests], dialect)]


def _preflight(recipe: Recipe) -> list[str]:
    if not recipe.has_preflight:
        return []
    # An unpack step has run by now.
    calls = [step.function for step in recipe.preflight if step.phase != "unpack"]
    if not calls:
        return ["! _is_preflight || return 0"]
    return ["if _is_preflight; then", *writing.indent([*calls, "return 0"]), "fi"]


def _enter_tree(recipe: Recipe, run: Run, folders: Folders) -> list[str]:
    source = recipe.plan.source
    tree = f'"$TREES/{recipe.name}-{run.name}"' if run.name else f'"$TREES/{recipe.name}"'
    if recipe.keys.in_place:
        return [f"_link {locate(source, folders)} {tree}", f"cd {tree}"]
    unpack = [_unpack(source, tree, folders)]
    if recipe.marker:
        unpack = [
            f"if _started_in_checkout {quote(recipe.marker)}; then",
            *writing.indent([f'_copy "$_started_in" {tree}']),
            "else",
            *writing.indent(unpack),
            "fi",
        ]
    return [*unpack, f"cd {tree}"]


def _flags(recipe: Recipe, run: Run) -> list[str]:
    if not any("FLAGS" in step.text for step in recipe.plan.steps):
        return []
    return writing.array("FLAGS=", [quote(flag) for flag in run.table(RunKeys).flags])


def _wheel(recipe: Recipe) -> list[str]:
    if not (pattern := recipe.keys.wheel):
        return []
    glob = "*".join(piece and quote(piece) for piece in pattern.split("*"))
    commands = ["_retag", "_keep_wheel"] if recipe.keys.retag else ["_keep_wheel"]
    return [f'{command} "$STAGE"/wheel/{glob}' for command in commands]
