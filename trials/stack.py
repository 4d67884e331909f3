"""Take five real dependencies of TensorFlow from their sdists to a signed repository, and back.

Usage: scripts/try-stack FOLDER [PKGGEN]

FOLDER must not exist. PKGGEN is the program to try; by default it is this checkout's.
"""

import os
import subprocess
import sys
from pathlib import Path

from tests.support import real
from tests.support.signing import signer
from tests.support.stack import pacman_with_signatures

SDISTS = ("astunparse==1.6.3", "gast==0.6.0", "google-pasta==0.2.0", "six==1.17.0", "wrapt==1.17.2")
PACKAGES = ("python-astunparse", "python-gast", "python-pasta", "python-wrapt")  # six comes along
OF_ARCH = ("glibc", "python", "python-wheel")
PROGRAM = (
    "import astunparse, gast, pasta, six, wrapt._wrappers as w; print(six.__file__, w.__file__)"
)


def main(folder, *program):
    work, repository = folder / "work", folder / "repo"
    work.mkdir(parents=True)
    with signer() as key:
        env = {**os.environ, "GNUPGHOME": str(key.home)}

        def pkggen(*args):
            print(f"$ pkggen {' '.join(map(str, args))}", flush=True)
            argv = [*(program or (sys.executable, "-m", "pkggen")), *args]
            subprocess.run(argv, cwd=work, env=env, check=True)

        for requirement in SDISTS:
            pkggen(
                "init", "--new", requirement.partition("=")[0], "--from", real.sdist(requirement)
            )
        pkggen("check", "--all")
        for _ in range(2):
            pkggen("build", "--all", "--sign", "--repo", repository / "lab.db.tar.zst")
        options = ["-Sy", *(f"--assume-installed={name}" for name in OF_ARCH), *PACKAGES]
        done = pacman_with_signatures(folder / "user", repository, key, *options)
    print(done.stdout, done.stderr)
    done.check_returncode()
    [site] = folder.glob("user/root/usr/lib/python3*/site-packages")
    subprocess.run([real.SYSTEM_PYTHON, "-S", "-c", PROGRAM], cwd=site, check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:])
