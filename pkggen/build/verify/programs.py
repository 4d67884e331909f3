"""Running the recipe's smoke programs against the installed packages."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pkggen.build.process import run_tool
from pkggen.build.python import ASK_VERSION
from pkggen.build.verify.installed import Installed
from pkggen.build.verify.result import Result
from pkggen.plan.variant import Smoke

_TIMEOUT = 900
_NO_LIBRARY = re.compile(r"(lib[\w.+-]+?)(?:: cannot open shared object|, needed by .* not found)")
_NO_MODULE = re.compile(r"(?:No module named|cannot import name '\w+' from) '(\w+)")
# Another copy on this machine would make a broken package pass.
_DRIVER = """\
import importlib, runpy, sys
root, module, program = sys.argv[1:]
if module:
    found = importlib.import_module(module).__file__ or "an empty folder"
    if not found.startswith(root + "/"):
        sys.exit("error: %s was imported from %s, not from the package" % (module, found))
runpy.run_path(program, run_name="__main__")
"""


class _NotRun(Exception):
    """This machine lacks something. The text is the remedy."""


class _Failed(Exception):
    """The text is the program's output."""


def check_programs(installed: Installed, scratch: Path) -> Iterator[Result]:
    for smoke in dict.fromkeys(s for package in installed.packages for s in package.smoke):
        check = f"{smoke.language} program {smoke.path.name}"
        try:
            run = _python if smoke.language == "Python" else _compiled
            output = run(smoke, installed, scratch)
            if not _has_printed(smoke, output):
                raise _Failed(f'it printed "{output.strip()}", not "{smoke.prints}"')
        except _NotRun as remedy:
            yield Result(installed.subject, check, "not run", str(remedy))
        except _Failed as failure:
            if remedy_text := _remedy(str(failure), smoke, installed):
                yield Result(installed.subject, check, "not run", remedy_text)
            else:
                yield Result(installed.subject, check, "failed", _gist(str(failure)))
        else:
            yield Result(installed.subject, check, "passed", output.strip().rpartition("\n")[2])


def _has_printed(smoke: Smoke, output: str) -> bool:
    end = r"(?![-+.]?\w)" if smoke.ends_with_version else ""
    return bool(re.search(re.escape(smoke.prints) + end, output))


def _compiled(smoke: Smoke, installed: Installed, scratch: Path) -> str:
    toolchain, libdir = installed.toolchain, installed.root / installed.libdir
    compiler = toolchain.compilers[smoke.language]
    for program in (compiler, "pkg-config", *toolchain.runner[:1]):
        if not shutil.which(program):
            raise _NotRun(f"install {program}")
    flags = ""
    if smoke.pkgconfig:
        only_the_root = {
            "PKG_CONFIG_LIBDIR": f"{libdir}/pkgconfig:{installed.root}/usr/share/pkgconfig",
            "PKG_CONFIG_PATH": "",
            # Relative, since pkg-config does not quote a space in it.
            "PKG_CONFIG_SYSROOT_DIR": os.path.relpath(installed.root, scratch),
            "PKG_CONFIG_ALLOW_SYSTEM_CFLAGS": "1",
            "PKG_CONFIG_ALLOW_SYSTEM_LIBS": "1",
        }
        argv = ["pkg-config", "--cflags", "--libs", smoke.pkgconfig]
        flags = _run(argv, scratch, only_the_root)
    binary = str(scratch / "smoke")
    _run([compiler, str(smoke.path), "-o", binary, *shlex.split(flags)], scratch, {})
    return _run([*toolchain.runner, binary], scratch, {"LD_LIBRARY_PATH": str(libdir)})


def _python(smoke: Smoke, installed: Installed, scratch: Path) -> str:
    python = installed.toolchain.python
    if not python:
        raise _NotRun("name a Python for the packages' machine with --python")
    sites = sorted(installed.root.glob(installed.site_packages))
    if not sites:
        raise _Failed(f"/{installed.site_packages} is missing")
    try:
        own = _run([*python, *ASK_VERSION], scratch, {})
    except _Failed as failure:
        raise _NotRun(f"{python[-1]} does not run; name another with --python") from failure
    wanted = re.search(r"python(\d\.\d+)", str(sites[0].relative_to(installed.root)))
    if wanted and wanted[1] != own.strip():
        raise _NotRun(f"the package is for Python {wanted[1]}; name one with --python")
    argv = [*python, "-B", "-c", _DRIVER, str(installed.root), smoke.module, str(smoke.path)]
    env = {"PYTHONPATH": os.pathsep.join(map(str, sites))}
    try:
        return _run(argv, scratch, env)
    except _Failed as failure:
        # Once installed, the library folder is searched last, which no variable can imitate.
        if not _NO_LIBRARY.search(str(failure)):
            raise
        return _run(
            argv, scratch, env | {"LD_LIBRARY_PATH": str(installed.root / installed.libdir)}
        )


def _remedy(output: str, smoke: Smoke, installed: Installed) -> str | None:
    """If the failure is for want of somebody else's module or library."""
    modules = _NO_MODULE.findall(output)
    if modules and modules[-1] != smoke.module.partition(".")[0]:
        return (
            f"{installed.toolchain.python[-1]} has no suitable {modules[-1]}: install the "
            "package's dependencies, or name a Python that has them with --python"
        )
    library = _NO_LIBRARY.search(output)
    own = {name for p in installed.packages for name in p.verify.libraries}
    if library and not installed.has_dependencies and library[1].partition(".so")[0] not in own:
        return f"this machine has no {library[1]}: install the packages' dependencies"
    return None


def _run(argv: Sequence[str], folder: Path, env: Mapping[str, str]) -> str:
    try:
        own = {"LANGUAGE": "en", "TMPDIR": str(folder)}
        done = run_tool(argv, _TIMEOUT, cwd=folder, env={**os.environ, **own, **env})
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _Failed(str(error)) from error
    if done.returncode:
        raise _Failed(done.stderr.strip() or f"{argv[0]} ended with status {done.returncode}")
    return done.stdout


def _gist(output: str) -> str:
    lines = output.splitlines()
    errors = [line for line in lines if re.search(r"error[: ]|Error:|undefined", line)]
    return "\n".join(line[:400] for line in errors[:3] or lines[-3:])
