"""Running the recipe's smoke programs against the installed packages.

Only here does a package get to act: through its libraries and modules, its .pc and .pth files, and
the headers and flags that it gives the compiler. So all of that starts from `_bench`.
"""

import os
import re
import shlex
import shutil
import stat
import tempfile
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from pkggen.build import user
from pkggen.plan.variant import Smoke
from pkggen.verify import excuses
from pkggen.verify.command import Bench, Command, Failed
from pkggen.verify.installed import Installed
from pkggen.verify.interpreter import ask
from pkggen.verify.result import Status

NOT_TRUSTED = "`pkggen build` did not make these packages here; if you trust them, give --run"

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


@dataclass(frozen=True)
class Trial:
    smoke: Smoke
    status: Status
    said: str  # its last line, its error, or the remedy
    command: Command | None = None  # of one that passed


class _NotRun(Exception):
    """This machine lacks something. The text is the remedy."""


@lru_cache(maxsize=1)  # Two checks read them.
def trials(installed: Installed) -> list[Trial]:
    smokes = dict.fromkeys(smoke for package in installed.planned for smoke in package.smoke)
    return [_trial(smoke, installed) for smoke in smokes]


def _trial(smoke: Smoke, installed: Installed) -> Trial:
    try:
        bench = _bench(installed)
        run = _python if smoke.language == "Python" else _compiled
        command, output = run(smoke, installed, bench)
    except _NotRun as remedy:
        return Trial(smoke, "not run", str(remedy))
    except Failed as failure:
        excuse = excuses.lacking_library(installed, failure) or excuses.lacking_cpu(
            installed, failure
        )
        return Trial(smoke, "not run", excuse) if excuse else Trial(smoke, "failed", failure.ending)
    end = r"(?![-+.]?\w)" if smoke.ends_with_version else ""
    if not re.search(re.escape(smoke.prints) + end, output):
        return Trial(smoke, "failed", f'it printed "{output.strip()[:400]}", not "{smoke.prints}"')
    return Trial(smoke, "passed", output.strip().rpartition("\n")[2], command)


def _bench(installed: Installed) -> Bench:
    """A new one for each program, so that root never writes where a stranger's code has run."""
    if installed.trust == "none":
        raise _NotRun(NOT_TRUSTED)
    folder = Path(tempfile.mkdtemp(dir=installed.scratch))
    if installed.trust == "made here" or not user.drops_root():
        return Bench(folder, as_nobody=False)
    installed.scratch.chmod(0o711)
    if not user.can_reach(installed.scratch):
        raise _NotRun("the user nobody cannot enter TMPDIR; name a folder that any user can")
    user.hand_over(folder)
    return Bench(folder, as_nobody=True)


def _program(smoke: Smoke, installed: Installed, bench: Bench) -> str:
    """The program's file, or a copy where the user nobody cannot read that."""
    is_public = user.can_reach(smoke.path.parent) and smoke.path.stat().st_mode & stat.S_IROTH
    if is_public or not bench.as_nobody:
        return str(smoke.path)
    folder = Path(tempfile.mkdtemp(dir=installed.scratch))
    copy = shutil.copyfile(smoke.path, folder / smoke.path.name)
    user.hand_over(folder)
    return str(copy)


def _compiled(smoke: Smoke, installed: Installed, bench: Bench) -> tuple[Command, str]:
    toolchain = installed.toolchain
    compiler = toolchain.compilers[smoke.language]
    for program in (compiler, "pkg-config", *toolchain.runner[:1]):
        if not shutil.which(program, path=bench.environment.get("PATH")):
            raise _NotRun(f"install {program}")
    flags = _flags(smoke.pkgconfig, installed, bench) if smoke.pkgconfig else []
    binary = str(bench.folder / "smoke")
    Command((compiler, _program(smoke, installed, bench), "-o", binary, *flags), bench).run()
    command = Command((*toolchain.runner, binary), bench, _library_path(installed))
    return command, command.run()


def _flags(module: str, installed: Installed, bench: Bench) -> list[str]:
    root, layout = installed.root, installed.layout
    folders = (f"{layout.libdir}/pkgconfig", f"{layout.prefix}/share/pkgconfig")
    only_the_root = {
        "PKG_CONFIG_LIBDIR": os.pathsep.join(str(root.at(folder)) for folder in folders),
        "PKG_CONFIG_PATH": "",
        # Relative, since pkg-config does not quote a space in it.
        "PKG_CONFIG_SYSROOT_DIR": os.path.relpath(root.folder, bench.folder),
        "PKG_CONFIG_ALLOW_SYSTEM_CFLAGS": "1",
        "PKG_CONFIG_ALLOW_SYSTEM_LIBS": "1",
    }
    argv = ("pkg-config", "--cflags", "--libs", module)
    return shlex.split(Command(argv, bench, only_the_root).run())


def _python(smoke: Smoke, installed: Installed, bench: Bench) -> tuple[Command, str]:
    python, root = installed.toolchain.python, installed.root.folder
    if not python:
        raise _NotRun("name a Python for the packages' machine with --python")
    if not (sites := sorted(root.glob(installed.layout.site_packages[1:]))):
        raise Failed(f"{installed.layout.site_packages} is missing")
    if not (facts := ask(python, bench)):
        who = " for the user nobody" if bench.as_nobody else ""
        raise _NotRun(f"{python[-1]} does not run{who}; name another with --python")
    wanted = re.search(r"python(\d\.\d+)", str(sites[0].relative_to(root)))
    if wanted and wanted[1] != facts.version:
        raise _NotRun(f"the package is for Python {wanted[1]}; name one with --python")
    if not installed.toolchain.runner:
        python = (facts.executable,)  # qemu cannot start a script, such as pyenv's.
    argv = (
        *python,
        "-B",
        "-c",
        _DRIVER,
        str(root),
        smoke.module,
        _program(smoke, installed, bench),
    )
    command = Command(argv, bench, {"PYTHONPATH": os.pathsep.join(map(str, sites))})
    try:
        return _with_libraries_last(command, installed)
    except Failed as failure:
        if excuse := excuses.lacking_module(installed, failure, facts):
            raise _NotRun(excuse) from failure
        raise


def _with_libraries_last(command: Command, installed: Installed) -> tuple[Command, str]:
    """Once installed, the library folder is searched last, which no variable can imitate."""
    try:
        return command, command.run()
    except Failed as failure:
        if not excuses.NO_LIBRARY.search(failure.output):
            raise
    command = replace(command, env={**command.env, **_library_path(installed)})
    return command, command.run()


def _library_path(installed: Installed) -> dict[str, str]:
    return {"LD_LIBRARY_PATH": str(installed.root.at(installed.layout.libdir))}
