"""Clean roots for `build --chroot`."""

from tests.support import real
from tests.support.checking import write_files
from tests.support.debian import run
from tests.support.packages import repository
from tests.support.tools import need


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
