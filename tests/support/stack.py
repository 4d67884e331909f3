"""Workspaces of several small packages, and real pacman as the user of their repository."""

import os
import subprocess

from tests.support.checking import write_files
from tests.support.needs import need


def by_hand(folder, name, lines="", build=":"):
    """A package folder. Its package has one file."""
    text = f"""\
pkgname={name}
pkgver=1.0
pkgrel=1
arch=(any)
{lines}
build() {{ {build}; }}
"""
    if "package_" not in lines:
        text += 'package() { install -Dm644 /dev/null "$pkgdir/usr/share/$pkgname/file"; }\n'
    return write_files(folder / name, {"PKGBUILD": text})


def pacman_with_signatures(folder, repository, signer, *args):
    """Run it on a scratch root that takes the repository `lab` only with that key's signatures."""
    need("pacman", "fakeroot")
    if not folder.exists():
        config = f"[options]\nSigLevel = Required\n[lab]\nServer = file://{repository}\n"
        write_files(folder, {"pacman.conf": config, "root/var/lib/pacman/.keep": ""})
        (folder / "keys").mkdir(mode=0o700)
        gpg = ["gpg", "--homedir", folder / "keys", "--batch", "--no-autostart", "--quiet"]
        (folder / "keys/pubring.gpg").write_bytes(signer.gpg("--export"))
        trust = f"{signer.fingerprint}:6:\n".encode()
        subprocess.run([*gpg, "--import-ownertrust"], input=trust, check=True)
    places = {"config": "pacman.conf", "root": "root", "gpgdir": "keys", "cachedir": "."}
    places |= {"dbpath": "root/var/lib/pacman", "logfile": "log", "hookdir": "keys"}
    options = [f"--{option}={folder / name}" for option, name in places.items()]
    start = ["pacman"] if os.geteuid() == 0 else ["fakeroot", "pacman"]
    return subprocess.run([*start, *options, "--noconfirm", *args], capture_output=True, text=True)
