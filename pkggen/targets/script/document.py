"""The whole of build.sh: what it does first, then each recipe, then the helpers."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pkggen.bash import writing
from pkggen.bash.writing import quote
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.source import Archive, GitSource, PatchFile, Source
from pkggen.targets.script.functions import build_function, folder_of, locate
from pkggen.targets.script.keys import OutputKeys
from pkggen.targets.script.stack import Folders, Recipe, stack
from pkggen.targets.shell.helpers import called, fetch_lines, functions_in
from pkggen.targets.shell.steps import definitions
from pkggen.targets.templating import render_template

SCRIPT = "build.sh"

_HELPERS = ("start", "tools", "sources", "trees", "bazel", "venv", "parts")
# This is the first release of wheel that can change a tag.
_RETAGGER = "wheel>=0.40"


def build_script(plan: Plan, folders: Folders) -> str:
    recipes = stack(plan)
    for source in plan.sources:
        if source.path and source.name == SCRIPT:
            raise PkggenError(f'{source.origin}: a source cannot be "{SCRIPT}"', "rename it")
    helpers = functions_in(*(f"script/{name}.sh" for name in _HELPERS))
    phases = {
        "_check_tools": _check_tools(plan, recipes, folders),
        "_fetch_sources": _fetch_sources(plan, recipes, folders),
        "_fill_venv": _fill_venv(recipes),
        "_import_test": _import_test(recipes),
    }
    builds = [build_function(recipe, folders) for recipe in recipes]
    taken = {*helpers, *phases, "_one_run", *(recipe.function for recipe in recipes)}
    steps = called("\n".join(builds), definitions((recipe.plan for recipe in recipes), taken))
    own = [
        writing.function("main", _main(recipes, steps, folders)),
        *(writing.function(name, lines) for name, lines in phases.items()),
        *builds,
    ]
    keys = plan.table(OutputKeys)
    values = {
        "header": _header(plan, recipes),
        "work": quote(keys.work or f"build-{plan.output}"),
        "output": quote(keys.output or "wheels"),
        "own": own,
        "steps": [*steps.values()],
        "helpers": [*called("\n".join([*own, *steps.values()]), helpers).values()],
    }
    return render_template("script/build.sh.j2", values, plan.templates)


def _header(plan: Plan, recipes: Sequence[Recipe]) -> list[str]:
    built = [f"{plan.output} builds:", *(f"  {r.name} {r.plan.version}" for r in recipes)]
    settings = [f"  {key}={choice.text}" for key, choice in plan.settings.items()]
    if settings:
        settings.insert(0, "Its settings, which `pkggen render --set KEY=VALUE` changes:")
    maintainers = [f"Maintainer: {name}" for name in plan.maintainers]
    return writing.comment("\n".join(writing.paragraphs(built, settings, maintainers)))


def _main(recipes: Sequence[Recipe], steps: Mapping[str, str], folders: Folders) -> list[str]:
    sums, preflights, builds = [], [], []
    for recipe in recipes:
        checksum = _checksum(recipe, steps, folders)
        if lines := _sum_checkouts(recipe, folders):
            variable = f"_checkouts_of_{writing.identifier(recipe.name)}"
            sums += [*lines, f"{variable}=$_checkouts"]
            checksum = f'"{checksum} ${variable}"'
        if recipe.has_preflight:
            preflights.append(f"_preflight {recipe.name} {checksum}")
        builds.append(" ".join(["_once", recipe.name, checksum, *recipe.after]))
    if preflights:
        comment = "# What can be tried before hours go into a compile, the last recipe first."
        preflights = ["", comment, *reversed(preflights)]
    return [
        '_start "$@"',
        "_check_tools",
        "_open_folders",
        "_logged sources _fetch_sources",
        "_show sources '^warning: the tag '",
        "_make_venv",
        *sums,
        *preflights,
        "",
        "# Each recipe, a checksum of how it is built, and the recipes that it needs.",
        *builds,
        "",
        "_logged import-test _import_test",
        "_show import-test '^(imported|confirmed) '",
        "_list_wheels",
    ]


def _sum_checkouts(recipe: Recipe, folders: Folders) -> list[str]:
    words = [folder_of(checkout, folders) for checkout in recipe.checkouts]
    if recipe.marker:
        return [" ".join(["_sum_marked_checkout", recipe.name, quote(recipe.marker), *words])]
    return [" ".join(["_sum_checkouts", *words])] if words else []


def _fetch_sources(plan: Plan, recipes: Sequence[Recipe], folders: Folders) -> list[str]:
    markers = {recipe.plan.source.key: recipe.marker for recipe in recipes}
    lines = []
    for source in plan.sources:
        fetch = fetch_lines(source, locate(source, folders))
        if marker := markers.get(source.key):
            fetch = [
                f"if ! _started_in_checkout {quote(marker)}; then",
                *writing.indent(fetch),
                "fi",
            ]
        lines += fetch
    return lines


def _checksum(recipe: Recipe, steps: Mapping[str, str], folders: Folders) -> str:
    """It changes with anything in the plan that the recipe's result depends on."""
    function = build_function(recipe, folders)
    pins = [(source.key, source.pin.commit or source.pin.sha256) for source in recipe.sources]
    facts = [function, *called(function, steps).values(), pins, _fill_venv([recipe])]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]


def _check_tools(plan: Plan, recipes: Sequence[Recipe], folders: Folders) -> list[str]:
    lines = [
        " ".join(
            ["_expect", r.name, folder_of(checkout, folders), *map(quote, r.expects(checkout))]
        )
        for r in recipes
        for checkout in r.checkouts
    ]
    if not any("python" in recipe.keys.tools for recipe in recipes):
        lines.append("_require python")
    lines += [f"_require {tool}" for tool in _tools_for(plan.sources)]
    lines += [line for recipe in recipes for line in _requires(recipe.keys.tools)]
    # Bazel comes last, since that check may install bazelisk or a JDK, and so take a while.
    bazels = [line for recipe in recipes for line in _bazel_requirement(recipe)]
    return [*_unique(lines), *_check_system(plan, recipes), *_unique(bazels)]


def _tools_for(sources: Sequence[Source]) -> Iterator[str]:
    if any(isinstance(source, GitSource) for source in sources):
        yield "git"
    if any(source.url and not isinstance(source, GitSource) for source in sources):
        yield "curl"
    if any(isinstance(s, Archive) and s.name.endswith((".zip", ".whl")) for s in sources):
        yield "unzip"
    if any(isinstance(source, PatchFile) for source in sources):
        yield "patch"


def _check_system(plan: Plan, recipes: Sequence[Recipe]) -> list[str]:
    machine = "arm64" if plan.machine == "aarch64" else plan.machine
    formulas = [f"_brew {formula}" for recipe in recipes for formula in recipe.keys.brew]
    lines = ["if _on_macos; then", *writing.indent([f"_require_mac {machine}", *_unique(formulas)])]
    if linux := [line for recipe in recipes for line in _requires(recipe.keys.linux_tools)]:
        lines += ["else", *writing.indent(_unique(linux))]
    return [*lines, "fi"]


def _requires(tools: Mapping[str, str]) -> list[str]:
    return [
        " ".join(["_require", name, *map(quote, terms.split())]) for name, terms in tools.items()
    ]


def _bazel_requirement(recipe: Recipe) -> list[str]:
    keys = recipe.keys
    if not recipe.plan.uses_bazel:
        return []
    if recipe.bootstrap:
        return [f"_require_jdk {keys.jdk}"]
    if recipe.plan.bazel:
        return []
    if keys.bazel == "bazelisk":
        return ["_require_bazelisk"]
    return [] if "bazel" in keys.tools else ["_require bazel"]


def _fill_venv(recipes: Sequence[Recipe]) -> list[str]:
    wanted = [name for recipe in recipes for name in recipe.keys.requirements]
    if any(recipe.keys.retag for recipe in recipes):
        wanted.append(_RETAGGER)
    bare = [name for recipe in recipes for name in recipe.keys.bare_requirements]
    # The function's arguments are wheels, and with pip named it never asks for nothing.
    lines = writing.command("_pip install", [*map(quote, _unique(["pip", *wanted])), '"$@"'])
    if bare:
        lines += writing.command("_pip install --no-deps", [*map(quote, _unique(bare))])
    return lines


def _import_test(recipes: Sequence[Recipe]) -> list[str]:
    modules = _unique(module for recipe in recipes for module in recipe.keys.imports)
    claims = [quote(claim) for recipe in recipes for claim in recipe.keys.asserts]
    words = [*modules, *(f"--assert {claim}" for claim in claims)]
    env = {name: text for recipe in recipes for name, text in recipe.keys.import_env.items()}
    return [
        "_install_wheels",
        *(f"export {name}={quote(text)}" for name, text in env.items()),
        *(writing.command("_import", words) if words else []),
    ]


def _unique(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))
