"""The whole of build.sh: what it does first, then each recipe, then the machinery."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.shell import bash
from pkggen.shell.bash import quote
from pkggen.targets.machinery import called, fetch_lines, functions_in, step_functions
from pkggen.targets.script.functions import build_function, locate
from pkggen.targets.script.stack import Part, stack
from pkggen.targets.templating import fill_template

SCRIPT = "build.sh"

_MACHINERY = ("start", "tools", "sources", "trees", "bazel", "venv", "parts")
# The first release of wheel that can change a tag.
_RETAGGER = "wheel>=0.40"


def build_script(plan: Plan) -> str:
    parts = stack(plan)
    for source in plan.sources:
        if source.path and source.name == SCRIPT:
            raise PkggenError(f'{source.origin}: a source cannot be "{SCRIPT}"', "rename it")
    machinery = functions_in(*_MACHINERY)
    phases = {
        "_check_tools": _check_tools(plan, parts),
        "_fetch_sources": [line for s in plan.sources for line in fetch_lines(s, locate(s))],
        "_fill_venv": _fill_venv(parts),
        "_import_test": _import_test(parts),
    }
    builds = [*map(build_function, parts)]
    taken = {*machinery, *phases, "_one_run", *(part.function for part in parts)}
    steps = called("\n".join(builds), step_functions((part.plan for part in parts), taken))
    own = [
        bash.function("main", _main(parts, steps)),
        *(bash.function(name, lines) for name, lines in phases.items()),
        *builds,
    ]
    keys = plan.variants[0].scope.keys.script
    return fill_template(
        "script/build.sh.j2",
        header=_header(plan, parts),
        work=quote(keys.work or f"build-{plan.output}"),
        output=quote(keys.output or "wheels"),
        own=own,
        steps=steps.values(),
        machinery=called("\n".join([*own, *steps.values()]), machinery).values(),
    )


def _header(plan: Plan, parts: Sequence[Part]) -> list[str]:
    lines = [f"{plan.output} builds:", *(f"  {part.name} {part.plan.version}" for part in parts)]
    if plan.settings:
        lines += ["", "Its settings, which `pkggen render --set KEY=VALUE` changes:"]
        lines += [f"  {key}={choice.text}" for key, choice in plan.settings.items()]
    lines += [""] * bool(plan.maintainers) + [f"Maintainer: {name}" for name in plan.maintainers]
    return bash.comment("\n".join(lines))


def _main(parts: Sequence[Part], steps: Mapping[str, str]) -> list[str]:
    builds = []
    for part in parts:
        folders = [quote(source.folder) for source in part.sources if source.kind == "checkout"]
        digest = _digest(part, steps)
        if folders:
            builds += [" ".join(["_sum_checkouts", *folders])]
            digest = f'"{digest} $_checkouts"'
        builds += [" ".join(["_once", part.name, digest, *part.after])]
    return [
        '_start "$@"',
        "_check_tools",
        "_open_folders",
        "_logged sources _fetch_sources",
        "_show sources '^warning: the tag '",
        "_make_venv",
        "",
        "# Each recipe, a digest of how it is built, and the recipes that it needs.",
        *builds,
        "",
        "_logged import-test _import_test",
        "_show import-test '^(imported|confirmed) '",
        "_list_wheels",
    ]


def _digest(part: Part, steps: Mapping[str, str]) -> str:
    """Changes with anything in the plan that the recipe's result depends on."""
    function = build_function(part)
    pins = [(source.key, source.pin.commit or source.pin.sha256) for source in part.sources]
    facts = [function, *called(function, steps).values(), pins, _fill_venv([part])]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]


def _check_tools(plan: Plan, parts: Sequence[Part]) -> list[str]:
    sources = plan.sources
    lines = [line for part in parts for line in _expectations(part)]
    lines += ["_require python"] * all("python" not in part.keys.tools for part in parts)
    lines += ["_require git"] * any(source.kind == "git" for source in sources)
    lines += ["_require curl"] * any(source.url and source.kind != "git" for source in sources)
    archives = [source.name for source in sources if source.kind == "archive"]
    lines += ["_require unzip"] * any(name.endswith((".zip", ".whl")) for name in archives)
    lines += ["_require patch"] * any(source.kind == "patch" for source in sources)
    lines += [line for part in parts for line in _requires(part.keys.tools)]
    machine = "arm64" if plan.machine == "aarch64" else plan.machine
    macos = [f"_require_mac {machine}"]
    macos += [f"_brew {formula}" for part in parts for formula in part.keys.brew]
    linux = [line for part in parts for line in _requires(part.keys.linux_tools)]
    otherwise = ["else", *bash.indent(_unique(linux))] * bool(linux)
    bazels = [line for part in parts for line in _bazel_requirement(part)]
    systems = ["if _on_macos; then", *bash.indent(_unique(macos)), *otherwise, "fi"]
    # Last, since this may install bazelisk or a JDK, and so take a while.
    return [*_unique(lines), *systems, *_unique(bazels)]


def _expectations(part: Part) -> list[str]:
    main = part.plan.source
    return [
        " ".join(["_expect", part.name, *map(quote, [source.folder, *files])])
        for source in part.sources
        if source.kind == "checkout"
        for files in [part.keys.expects if source is main else ()]
    ]


def _requires(tools: Mapping[str, str]) -> list[str]:
    return [
        " ".join(["_require", name, *map(quote, terms.split())]) for name, terms in tools.items()
    ]


def _bazel_requirement(part: Part) -> list[str]:
    keys = part.keys
    if part.runs_bazel and keys.bazel == "bootstrap":
        return [f"_require_jdk {keys.jdk}"]
    if not part.runs_bazel or part.plan.bazel:
        return []
    if keys.bazel == "bazelisk":
        return ["_require_bazelisk"]
    return ["_require bazel"] * ("bazel" not in keys.tools)


def _fill_venv(parts: Sequence[Part]) -> list[str]:
    wanted = [name for part in parts for name in part.keys.requirements]
    wanted += [_RETAGGER] * any(part.keys.retag for part in parts)
    bare = [name for part in parts for name in part.keys.bare_requirements]
    lines = []
    for start, names in (("_pip install", wanted), ("_pip install --no-deps", bare)):
        lines += bash.command(start, [*map(quote, _unique(names))]) if names else []
    return lines


def _import_test(parts: Sequence[Part]) -> list[str]:
    modules = _unique(module for part in parts for module in part.keys.imports)
    claims = [quote(claim) for part in parts for claim in part.keys.asserts]
    words = [*modules, *(f"--assert {claim}" for claim in claims)]
    return ["_install_wheels", *(bash.command("_import", words) if words else [])]


def _unique(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))
