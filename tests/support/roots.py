"""Clean roots for `build --chroot`."""

import os
import shlex

from pkggen.build import user
from tests.support import real
from tests.support.checking import write_files
from tests.support.debian import run, stub
from tests.support.packages import repository
from tests.support.tools import as_user, make_reachable, need

# As the real one, it passes on a few variables, and /build is both the home and the BUILDDIR.
MAKECHROOTPKG = f"""
for word; do [[ $word != *:/build ]] || home=${{word%:/build}}; done
while [[ $1 != -- ]]; do shift; done
shift
((EUID)) || chown -R nobody "$home" "$PKGDEST" .
exec {shlex.join(as_user(["env", "-i"]))} PATH="$PATH" HOME="$home" BUILDDIR="$home" \\
  PKGDEST="$PKGDEST" SRCDEST="$SRCDEST" LOGDEST="$LOGDEST" makepkg --nodeps --skipinteg "$@"
"""


def debian_root():
    """A tarball for sbuild. It has debhelper, so that a small build downloads nothing."""
    need("mmdebstrap", "sbuild", "newuidmap")

    def fill(folder):
        mirror = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian")
        options = ["--variant=buildd", "--include=debhelper,fakeroot"]
        options += ['--aptopt=Acquire::Check-Valid-Until "false"']
        options += ["--dpkgopt=force-unsafe-io"]
        options += [f"--dpkgopt=path-exclude=/usr/share/{n}/*" for n in ("doc", "locale", "man")]
        run("mmdebstrap", *options, "bookworm", folder / "root.tar", mirror.split()[0])

    return real.cached("sbuild-root", fill) / "root.tar"


def arch_root(folder, installed, *offered):
    """As much of one as pkggen reads: pacman's databases. `installed` has versions by name."""
    need("pacman")
    files = {
        ".arch-chroot": "v6\n",
        "etc/pacman.conf": f"[options]\nSigLevel = Never\n[core]\nServer = file://{folder}\n",
        "var/lib/pacman/local/ALPM_DB_VERSION": "9\n",
    }
    for name, version in installed.items():
        text = f"%NAME%\n{name}\n\n%VERSION%\n{version}\n\n"
        files[f"var/lib/pacman/local/{name}-{version}/desc"] = text
    root = write_files(folder / "root", files)
    repository(root / "var/lib/pacman", *offered)
    return folder


def stand_ins(folder, monkeypatch):
    """For devtools' programs and sudo, on PATH."""
    for name, body in {"makechrootpkg": MAKECHROOTPKG, "arch-nspawn": "", "sudo": ""}.items():
        stub(folder, name, body)
    make_reachable(folder)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    monkeypatch.setattr(user, "drops_root", lambda: False)
    return folder
