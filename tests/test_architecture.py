"""The rules that keep the engine small."""

import ast
import re

import pytest

from tests.support.cli import ROOT, start_pkggen

# A module may import from its own part, and from those on later lines.
ORDER = [
    {"__main__"},
    {"cli", "api"},
    {"build", "checks", "maintain"},
    {"targets"},
    {"recipe"},
    {"sources"},
    {"tomlfile", "files", "version", "bundled"},
    {"tomlerrors"},
    {"errors", "__init__", "__version__"},
]
RANK = {part: rank for rank, parts in enumerate(ORDER) for part in parts}
MODULES = sorted(path.relative_to(ROOT / "pkggen") for path in (ROOT / "pkggen").rglob("*.py"))


def imported_parts(path):
    for node in ast.walk(ast.parse((ROOT / "pkggen" / path).read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "imports are absolute"
            for alias in node.names:
                names = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                if names[0] == "pkggen" and names[1:]:
                    yield names[1]


def test_imports_point_one_way():
    backwards = [
        f"{path} imports {part}"
        for path in MODULES
        for part in imported_parts(path)
        if part != (own := path.parts[0].removesuffix(".py")) and RANK[part] <= RANK[own]
    ]
    assert backwards == []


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
        "pkggen.checks",
    }
