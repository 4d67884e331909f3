"""Signing files with the user's own GnuPG key."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.files import part_of


@dataclass(frozen=True)
class Signer:
    fingerprint: str  # of the very key or subkey that signs

    def sign(self, file: Path) -> Path:
        signature = signature_of(file)
        _sign(file, part_of(signature), f"{self.fingerprint}!")
        return part_of(signature).replace(signature)

    def sign_if_needed(self, file: Path) -> bool:
        """Give whether it was."""
        if self.has_signed(file):
            return False
        self.sign(file)
        return True

    def has_signed(self, file: Path) -> bool:
        if not signature_of(file).is_file():
            return False
        said = _gpg("--verify", "--", str(signature_of(file)), str(file))
        return not said.returncode and f"VALIDSIG {self.fingerprint}" in said.stdout


def signature_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.sig")


def ready_signer() -> Signer:
    """It signs something at once, so that a missing key or passphrase costs no compile."""
    if not shutil.which("gpg"):
        raise PkggenError("--sign needs gpg", "install gnupg")
    with tempfile.TemporaryDirectory(prefix="pkggen-") as scratch:
        (trial := Path(scratch, "trial")).write_text("Can this be signed?\n")
        return Signer(_sign(trial, signature_of(trial), _chosen_key()))


def _chosen_key() -> str:
    """As for makepkg: GPGKEY, from the environment or a makepkg.conf. Else gpg takes its own."""
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    files = (
        config / "pacman/makepkg.conf",
        Path.home() / ".makepkg.conf",
        Path("/etc/makepkg.conf"),
    )
    keys = [os.environ.get("GPGKEY", "")]
    for file in filter(Path.is_file, files):
        text = file.read_text(errors="replace")
        keys += re.findall(r"""(?m)^(?:export )?GPGKEY=["']?([^"'#\n]*)""", text)[-1:]
    return next(filter(None, (os.path.expandvars(key).strip() for key in keys)), "")


def _sign(file: Path, signature: Path, key: str) -> str:
    """Give the fingerprint that signed."""
    options = ["--yes", "--no-armor", "--output", str(signature)]
    if key:
        options += ["--local-user", key]
    said = _gpg(*options, "--detach-sign", "--", str(file))
    if said.returncode or not (made := re.search(r"SIG_CREATED .* (\w+)$", said.stdout, re.M)):
        signature.unlink(missing_ok=True)
        raise PkggenError(
            f"--sign: gpg cannot sign with {f'the key {key}' if key else 'any key of yours'}",
            f"{said.stderr.strip()}\nGPGKEY names the key, and `gpg -K` lists yours",
        )
    return made[1]


def _gpg(*arguments: str) -> "subprocess.CompletedProcess[str]":
    """On a terminal it may ask for a passphrase."""
    asking = [] if sys.stdin.isatty() else ["--batch"]
    argv = ["gpg", *asking, "--status-fd=1", *arguments]
    return subprocess.run(argv, capture_output=True, text=True, errors="replace")
