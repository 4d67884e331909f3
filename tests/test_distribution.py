"""pkggen as its users get it: a wheel, a git URL, or its own Arch package."""

import shutil
import subprocess
import sys
import sysconfig
import tomllib

import pytest
from alpm.alpm_srcinfo import source_info_from_str

from pkggen import __version__
from tests.support.arch import makepkg
from tests.support.cli import ROOT, pkggen, snapshot
from tests.support.tools import make_reachable, need


def run(*argv, **options):
    done = subprocess.run(argv, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as it would be committed, less the tests."""
    need("git")
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file() and not name.startswith("tests/"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    who = ("-c", "user.name=Tests", "-c", "user.email=tests@example.org")
    for args in (["init"], ["add", "."], [*who, "commit", "--no-gpg-sign", "-m", "All"]):
        run("git", *args, cwd=folder)
    return folder


def venv_with(folder, *install):
    """A new environment that borrows this one's libraries, but not its pkggen."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    [site] = folder.glob("lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    options = ("--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed")
    run(folder / "bin/python", "-m", "pip", "install", *options, *install)
    return folder / "bin/pkggen"


@pytest.mark.parametrize("way", ["wheel", "git URL"])
def test_it_works_from_an_empty_folder(repository, tmp_path, way):
    wanted = f"git+{repository.as_uri()}"
    if way == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository)
        [wanted] = tmp_path.glob("*.whl")
    program = venv_with(tmp_path / "venv", wanted)
    installed, checkout = tmp_path / "installed", tmp_path / "checkout"
    installed.mkdir(), checkout.mkdir()
    for args in (("bump", "2.11.0"), ("render", "--all"), ("init", "zlib")):
        run(program, "--offline", *args, cwd=installed, env={"PKGGEN_CACHE": str(tmp_path)})
        pkggen(checkout, *args)
    assert snapshot(installed) == snapshot(checkout)


def test_its_own_pkgbuild_is_current_and_sound(tmp_path):
    need("shellcheck")
    folder = shutil.copytree(ROOT / "packaging/pkggen", tmp_path / "packaging/pkggen")
    info = makepkg(folder, "--printsrcinfo").stdout
    assert source_info_from_str(info).base.url
    assert f"pkgver = {__version__}\n" in info
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert f"pkgdesc = {project['description']}\n" in info
    for requirement in project["dependencies"]:
        name = requirement.partition(">")[0].removeprefix("python-").removesuffix("2")
        package = name if name == "nvchecker" else f"python-{name}"  # Arch has that as a program.
        assert f"depends = {package}\n" in info
    run("shellcheck", folder / "PKGBUILD")
    assert "no errors, no warnings" in pkggen(folder, "check").output


def test_its_own_pkgbuild_builds_with_only_what_a_clean_root_gets(repository, tmp_path):
    """As makechrootpkg has it: the sources are fetched outside, and then the folder is alone."""
    checkout = shutil.copytree(repository, tmp_path / "checkout")
    makepkg(checkout / "packaging/pkggen", "--verifysource")
    folder = (checkout / "packaging/pkggen").rename(tmp_path / "startdir")
    shutil.rmtree(checkout)
    # The builder's user may not reach this environment, so it gets a copy of the libraries.
    libraries = tmp_path / "libraries"
    ignored = shutil.ignore_patterns("mypy*", "ruff*", "*.pyc", "pip", "crypto*", "alpm", "*.pth")
    shutil.copytree(sysconfig.get_path("purelib"), libraries, ignore=ignored)
    make_reachable(libraries)
    makepkg(folder, "--nodeps", "--holdver", "--skipinteg", env={"PYTHONPATH": libraries})
    listing = run("bsdtar", "-tf", *folder.glob("pkggen-*-any.pkg.tar*"))
    for name in ("bin/pkggen", "man1/pkggen.1.gz", "_pkggen", "variants/tensorflow/recipe.toml"):
        assert f"/{name}\n" in listing
    assert "usr/share/doc/pkggen/README.md\n" in listing  # which is its url
