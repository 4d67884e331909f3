"""Building a source package in a clean root, with sbuild.

The root belongs to a range of user ids that cannot enter the caller's home. So Bazel's caches are
not mounted, but go in and out through tar.
"""

import os
import platform
import pwd
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_cache_path

from pkggen.build import bazel
from pkggen.build.debian.host import build_options, is_cross
from pkggen.build.process import Launch, run_builder
from pkggen.build.request import Chroot, Request
from pkggen.build.status import say
from pkggen.build.tunables import tunables
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.targets.debian.keys import OutputKeys
from pkggen.targets.debian.names import ARCHITECTURES, architecture

_HOME = Path("/var/lib/pkggen")  # in the root
_ID_RANGES = (Path("/etc/subuid"), Path("/etc/subgid"))
# After an interrupt sbuild still has to copy the cache out and to delete the root.
_LAUNCH = Launch(as_caller=True, patience=300)


def require_root(plan: Plan, request: Request, chroot: Chroot) -> Path:
    """The root's tarball, or one error with all that stands in the way."""
    distribution = plan.table(OutputKeys).distribution
    name = f"{distribution}-{ARCHITECTURES.get(platform.machine(), platform.machine())}"
    usual = user_cache_path("sbuild")
    root = chroot.root or min(usual.glob(f"{name}.t*"), default=usual / f"{name}.tar")
    lacking = list(_obstacles(plan, request, chroot))
    if root.is_dir():
        lacking.append(f"{root} is a folder, and sbuild's root is a tarball, like {name}.tar")
    elif not root.exists():
        make = shlex.join(["mmdebstrap", "--variant=buildd", distribution, str(root)])
        lacking.append(f"there is no {root}; this makes it:")
        lacking.append(f"  mkdir -p {shlex.quote(str(root.parent))} && {make}")
        lacking.append("  (for a release of Ubuntu, add --components=main,universe)")
    if lacking:
        raise PkggenError(f"{plan.output} cannot be built in a clean root yet", "\n".join(lacking))
    return root


def _obstacles(plan: Plan, request: Request, chroot: Chroot) -> Iterator[str]:
    if wanted := plan.table(OutputKeys).pip:
        yield f"sbuild's builds have no network, and this one has pip install {' '.join(wanted)}"
        yield f"  take those from packages: `pkggen explain {plan.output} settings` may offer that"
    if request.remote_cache or request.remote_executor:
        yield "sbuild's builds have no network, so leave out --remote-cache and --remote-executor"
    for package in chroot.packages:
        if package.suffix != ".deb":
            yield f"--install: {package} is no .deb"
    packages = {"sbuild": "sbuild", "newuidmap": "uidmap"}
    if missing := [package for program, package in packages.items() if not shutil.which(program)]:
        yield f"on Debian or Ubuntu, install: {' '.join(missing)}"
    me = pwd.getpwuid(os.getuid()).pw_name
    if not all(any(owner == me for owner, _ in _ranges(file)) for file in _ID_RANGES):
        first = max([100_000, *(end for file in _ID_RANGES for _, end in _ranges(file))])
        ids = f"{first}-{first + 65535}"
        yield f"sbuild needs a range of user ids for {me}; this gives one:"
        yield f"  sudo usermod --add-subuids {ids} --add-subgids {ids} {shlex.quote(me)}"


def _ranges(file: Path) -> Iterator[tuple[str, int]]:
    """Each range's owner, and the first id after it."""
    for line in file.read_text().splitlines() if file.is_file() else ():
        with suppress(ValueError):
            owner, first, count = line.split(":")
            yield owner, int(first) + int(count)


def run_sbuild(plan: Plan, request: Request, chroot: Chroot, root: Path, dsc: Path) -> None:
    """The results replace the source package's own list of changes, beside it."""
    argv = ["sbuild", "--chroot-mode=unshare", f"--chroot={root}", "--nolog", "--verbose"]
    argv += [f"--dist={plan.table(OutputKeys).distribution}", f"--build-dir={dsc.parent}"]
    argv += ["--build-path=/build/pkggen", "--arch-any", "--arch-all"]
    argv += ["--source", "--force-orig-source"]
    argv += [f"--no-run-{tool}" for tool in ("lintian", "piuparts", "autopkgtest")]
    argv += [f"--extra-package={package}" for package in chroot.packages]
    if is_cross(plan):
        argv += [f"--host={architecture(plan)}", "--profiles=cross,nocheck"]
    if request.network.offline:
        argv += ["--no-apt-update", "--no-apt-distupgrade"]
        say("note: the root is not updated, so it should have the build dependencies already")
    options, request = build_options(os.environ, plan, request)
    variables = {"DEB_BUILD_OPTIONS": options, **tunables(plan)}
    settings = {f"build_environment->{{{_perl(name)}}}": text for name, text in variables.items()}
    if any(part.uses_bazel for part in (plan, *plan.components)):
        argv += _carrying_caches(request)
        settings["build_env_cmnd"] = str(_HOME / "at-home")
    config = request.work / "sbuild.conf"
    config.write_text("".join(f"{line}\n" for line in _config(settings)))
    for stale in dsc.parent.glob("*_source.*"):
        if stale.suffix in (".changes", ".buildinfo"):
            stale.unlink()
    env = os.environ | {"SBUILD_CONFIG": str(config), "LANGUAGE": "en"}
    run_builder([*argv, str(dsc)], dsc.parent, env, request, plan.name, launch=_LAUNCH)


def _carrying_caches(request: Request) -> list[str]:
    """sbuild's options that bring the downloads and the compiled actions in, and the latter out."""
    home, downloads = request.work / "root-home", bazel.repository_cache(request)
    home.mkdir(exist_ok=True)
    offline = replace(request, network=replace(request.network, offline=True))
    flags = bazel.flags_for(offline, _HOME / downloads.name, _HOME / "actions")
    # Nothing in the root reaps a server that has ended, so `bazel shutdown` would wait and fail.
    bazel.write_rc(home / ".bazelrc", flags, ["startup --batch"])
    # sbuild resets HOME after it has applied $build_environment.
    (home / "at-home").write_text(f'#!/bin/sh\nHOME={_HOME} exec "$@"\n')
    (home / "at-home").chmod(0o755)
    # A work folder's path has nothing that needs quoting, for the shell or for sbuild.
    saved, inside = home / "actions.tar", "%SBUILD_CHROOT_EXEC"
    unpack = f"{inside} tar -x --no-same-owner -C {_HOME}"
    bring = [
        f"{inside} mkdir -p {_HOME}/actions",
        f"tar -c -C {home} .bazelrc at-home -C {downloads.parent} {downloads.name} | {unpack}",
        *([f"{unpack} <{saved}"] if saved.exists() else []),
    ]
    # Bazel does not watch the system's files, so it would not miss a library that has gone.
    compare = [
        f"cd {_HOME}",
        "dpkg-query --show >installed",
        "{ cmp -s installed actions/installed || rm -rf actions/*; }",
        "mv installed actions",
        "chmod -R a+rwX .",
    ]
    save = f"{inside} tar -c -C {_HOME} actions >{saved}.part && mv {saved}.part {saved} || true"
    return [
        f"--pre-build-commands={' && '.join(bring)}",
        f"--starting-build-commands={' && '.join(compare)}",
        f"--post-build-commands={save}",
        f"--post-build-failed-commands={save}",
    ]


def _config(settings: Mapping[str, str]) -> Sequence[str]:
    """Perl, for the settings that have no option. sbuild reads it after the user's ~/.sbuildrc."""
    own = os.environ.get("SBUILD_CONFIG")
    return [
        # The default is /tmp, which is often too small for a tree.
        "$unshare_tmpdir_template //= '/var/tmp/tmp.sbuild.XXXXXXXXXX';",
        *([Path(own).read_text()] if own and Path(own).is_file() else []),
        *(f"${name} = {_perl(text)};" for name, text in settings.items()),
        "1;",
    ]


def _perl(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
