"""Having Arch's own tools judge a rendered folder."""

import subprocess

from alpm.alpm_srcinfo import source_info_from_str

from tests.support.tools import need, run_makepkg


def makepkg(folder, *args, **options):
    done = run_makepkg(folder, *args, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def assert_accepted(folder, severity="style", version=6):
    need("shellcheck")
    srcinfo = (folder / ".SRCINFO").read_bytes().decode()
    assert makepkg(folder, "--printsrcinfo", version=version).stdout == srcinfo
    assert len(source_info_from_str(srcinfo).packages) == srcinfo.count("\npkgname = ")
    argv = ["shellcheck", f"--severity={severity}", "PKGBUILD"]
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
