"""The Python's version, and a project's requirements wherever it states them."""

import pytest

from tests.support.checking import check_tiny, sync_database

LOCKS = {f"lock_3_{minor}.txt": "" for minor in (9, 10, 11)}
TAKES = 'check.python = { files = ["lock_3_*.txt"], env = ["WHICH"] }\n'
BUILDS = 'steps.build = ["build.sh"]\nmakedepends = ["python-build"]\n'
OWN = {"build.sh": "python -m build --wheel\n"}
REPOSITORIES = ["python 3.13.7-1", "python-build 1-1", "python-wrapt 1:1.17.0-2", "python-six 1-1"]
STATED = {
    "pyproject.toml": '[project]\ndependencies = ["wrapt", "PyYAML", "a; os_name == \'nt\'"]',
    "setup.cfg": "[options]\ninstall_requires =\n  wrapt # why\n  PyYAML\n  a; os_name == 'nt'\n",
    "PKG-INFO": "Requires-Dist: wrapt\nRequires-Dist: PyYAML\nRequires-Dist: a; extra == 'x'",
    "setup.py": "setup(install_requires=['wrapt', 'PyYAML'])",
}


@pytest.fixture
def on_arch(tmp_path):
    dbpath = sync_database(tmp_path / "db", "extra", [*REPOSITORIES, "python311 3.11.9-1"])
    return lambda files, layer, **more: check_tiny(
        tmp_path, files, layer, "--dbpath", dbpath, **more
    )


def test_the_repositories_python_must_be_one_that_the_tree_takes(on_arch):
    found = on_arch(LOCKS, f'{TAKES}depends = ["python"]')
    assert found.brief == [("error", "python", "3.13")]
    assert "have Python 3.13, and the tree takes only 3.9, 3.10, 3.11" in found.about("3.13")
    assert on_arch({"lock_3_13.txt": ""}, f'{TAKES}depends = ["python"]').brief == []


def test_a_python_that_the_recipe_chooses_counts_instead(on_arch):
    assert on_arch(LOCKS, f'{TAKES}depends = ["python-six", "python311"]').brief == []
    found = on_arch(LOCKS | {"a": "$WHICH"}, f'{TAKES}depends = ["python"]\nenv.WHICH = "3.8"')
    assert "WHICH chooses Python 3.8" in found.about("3.8")


def test_a_step_may_add_a_python(on_arch):
    layer = f'{TAKES}depends = ["python"]\nsteps.prepare = ["a.sh"]'
    assert on_arch(LOCKS, layer, own={"a.sh": "cp lock_3_11.txt lock_3_13.txt"}).brief == []


@pytest.mark.parametrize("target", ["homebrew", "debian"])
def test_the_python_of_other_targets(tmp_path, target):
    layer = f'{TAKES}{target}.python = "3.13"\n[output.other]\ntarget = "{target}"\nversion = "1"'
    found = check_tiny(tmp_path, LOCKS, layer, "other")
    assert [(f["output"], f["check"]) for f in found.findings] == [("other", "python")]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("pyproject.toml", '[project]\nrequires-python = ">=3.9,<3.13"'),
        ("setup.cfg", "[options]\npython_requires = >=3.9,<3.13"),
        ("PKG-INFO", "Requires-Python: >=3.9,<3.13"),
        ("setup.py", "setup(python_requires='>=3.9,<3.13')"),
    ],
)
def test_the_pythons_that_a_project_requires(on_arch, file, text):
    assert f"{file} requires >=3.9,<3.13" in on_arch({file: text}, BUILDS, own=OWN).about("3.13")
    assert on_arch({file: text.replace("<3.13", "!=3.13.0")}, BUILDS, own=OWN).brief == []


def test_classifiers_are_a_warning_and_only_in_the_recipes_file(on_arch):
    files = {"setup.py": "setup(classifiers=['Programming Language :: Python :: 3.10'])"}
    assert on_arch(files, BUILDS, own=OWN).brief == []
    found = on_arch(files, f'{BUILDS}check.requirements.files = ["setup.py"]', own=OWN)
    assert found.brief == [("warning", "python", "3.13")]


def test_bounds_that_the_repositories_break_even_where_an_edit_removes_them(on_arch):
    files = {"setup.py": "setup(install_requires=['wrapt<1.15', 'six>=2', 'build>=1'])"}
    layer = f"""{BUILDS}depends = ["python-wrapt", "python-six", "python-build"]
    edits = [{{ file = "setup.py", find = "<1.15", replace = "" }}]"""
    found = on_arch(files, layer, own=OWN)
    assert found.brief == [("warning", "bound", "setup.py")]
    assert found.findings[0]["message"].splitlines()[1:] == [
        "wrapt<1.15, and python-wrapt is 1.17.0",
        "six>=2, and python-six is 1",
    ]


@pytest.mark.parametrize(("file", "text"), STATED.items())
def test_requirements_are_read_with_no_check_table(tmp_path, file, text):
    found = check_tiny(tmp_path, {file: text}, f'{BUILDS}depends = ["python-yaml"]', own=OWN)
    assert found.brief == [("error", "requirement", "wrapt")]
    assert 'add depends = ["python-wrapt"]' in found.about("wrapt")


def test_a_dependency_that_nothing_explains_may_be_the_requirement(tmp_path):
    files = {"setup.py": "setup(install_requires=['scikit-image'])"}
    found = check_tiny(tmp_path, files, f'{BUILDS}depends = ["python-skimage"]', own=OWN)
    assert found.brief == [("warning", "requirement", "scikit-image")]
    assert "if scikit-image is in python-skimage" in found.about("scikit-image")


def test_a_project_that_builds_no_wheel_has_no_requirements(tmp_path):
    assert check_tiny(tmp_path, STATED, "").brief == []


def test_dynamic_dependencies_come_from_the_next_file(tmp_path):
    files = {"pyproject.toml": '[project]\ndynamic = ["dependencies"]', "setup.cfg": "[broken"}
    found = check_tiny(tmp_path, files | {"setup.py": STATED["setup.py"]}, BUILDS, own=OWN)
    assert [subject for _, _, subject in found.brief] == ["pyyaml", "wrapt"]
