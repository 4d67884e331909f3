"""The rules that keep the engine small."""

import ast
import re

import pytest

from pkggen.plan.targets import TARGETS
from tests.support.cli import ROOT, start_pkggen

# A module may import from its own part, and from those on later lines.
ORDER = [
    {"__main__"},
    {"cli", "api"},
    {"verify", "release", "stack", "starting"},
    {"build", "aur"},
    {"checks", "editing"},
    {"pkgbuild"},
    {"trace"},
    {"targets"},
    {"bash"},
    {"recipe"},
    {"sources"},
    {"plan"},
    {"schema"},
    {"tomlfile", "files", "version", "bundled", "bounded"},
    {"tomlerrors", "links"},
    {"errors", "tomlplaces", "filenames", "__init__", "__version__"},
]
RANK = {part: rank for rank, parts in enumerate(ORDER) for part in parts}
MODULES = sorted(path.relative_to(ROOT / "pkggen") for path in (ROOT / "pkggen").rglob("*.py"))


# These exist for the AUR alone.
OF_THE_AUR = (
    "aur/",
    "pkgbuild/",
    "checks/pkgbuild/",
    "release/handwritten/",
    "stack/",
    "cli/stack/",
)
OF_THE_AUR += ("release/queries/",)  # A key of nvchecker's has the target's name.


def nodes(path):
    return ast.walk(ast.parse((ROOT / "pkggen" / path).read_text()))


def imports(path):
    """Each as its names below pkggen."""
    for node in nodes(path):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "imports are absolute"
            for alias in node.names:
                names = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                if names[0] == "pkggen" and names[1:]:
                    yield names[1:]


def test_imports_point_one_way():
    backwards = [
        f"{path} imports {part}"
        for path in MODULES
        for part, *_ in imports(path)
        if part != (own := path.parts[0].removesuffix(".py")) and RANK[part] <= RANK[own]
    ]
    assert backwards == []


def test_what_reads_a_plan_knows_nothing_of_recipes():
    """Commands and maintenance load, resolve and explain recipes, but never meet a merged one."""
    knowing = [
        f"{path} imports {'.'.join(names)}"
        for path in MODULES
        for names in imports(path)
        if names[0] == "recipe"
        and path.parts[0] != "recipe"
        and (
            path.parts[0] not in ("cli", "api.py", "aur", "editing", "release", "starting")
            or names[-1] in ("Layer", "Scope")
        )
    ]
    assert knowing == []


def named_targets(path):
    yield from (names[1] for names in imports(path) if names[0] == "targets" and names[1:])
    yield from (node.value for node in nodes(path) if isinstance(node, ast.Constant))


@pytest.mark.parametrize("target", TARGETS)
def test_a_targets_name_stays_in_its_own_folders(target):
    own = (f"targets/{target}/", f"build/{target}", f"verify/{target}.py", "plan/targets.py")
    if target == "arch":
        own += OF_THE_AUR
    others = (path for path in MODULES if not str(path).startswith(own))
    assert [str(path) for path in others if target in named_targets(path)] == []


def test_nothing_is_multiplied_by_a_boolean():
    def is_boolean(node):
        called = isinstance(node, ast.Call) and getattr(node.func, "id", "")
        negated = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
        return isinstance(node, ast.Compare | ast.BoolOp) or negated or called in ("bool", "any")

    products = [
        f"{path}:{node.lineno}"
        for path in MODULES
        for node in nodes(path)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult) and is_boolean(node.right)
    ]
    assert products == []


def test_the_engine_knows_no_tensorflow():
    """Only the command line's examples name it."""
    files = [ROOT / "pkggen" / path for path in MODULES]
    files += [
        path for path in (ROOT / "templates").rglob("*") if path.is_file() and path.suffix != ".pyc"
    ]
    knowing = [
        f"{path.name}: {line.strip()}"
        for path in files
        for line in path.read_text().splitlines()
        if re.search(r"(?i)tensorflow|rocm|cuda|ngraph|\bTF_", line)
        and not ("cli" in path.parts and line.strip().startswith("pkggen "))
    ]
    assert knowing == []


@pytest.mark.parametrize("args", [("render", "tensorflow-rocm"), ("list",)])
def test_daily_commands_load_nothing_heavy(tmp_path, args):
    log = start_pkggen(tmp_path, *args, env={"PYTHONPROFILEIMPORTTIME": "1"}).communicate()[1]
    loaded = {line.rpartition("| ")[2].strip() for line in log.splitlines()}
    assert "click" in loaded
    assert not loaded & {
        "requests",
        "rich",
        "libarchive",
        "psutil",
        "elftools",
        "subprocess",
        "tomlkit",
        "pkggen.checks",
    }
