"""Verifying a source's PGP signature with gpg, by makepkg's rules."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from pkggen.errors import PkggenError
from pkggen.plan.source import GitSource, GitTag, Key, Signature, Source
from pkggen.sources.cache import Fetched

# As for makepkg, a signature or a key that has expired still counts.
_GOOD = {"GOODSIG", "EXPSIG", "EXPKEYSIG"}
_FAULTS = {
    "BADSIG": "it does not match the source",
    "REVKEYSIG": "its key has been revoked",
    "NO_PUBKEY": "its key, {}, is not in validpgpkeys",
}


def verify_signature(source: Source, fetched: Mapping[str, Fetched | PkggenError]) -> str | None:
    """The fingerprint of the key that signed it. None if it has no signature, or is not at hand."""
    if not (signature := source.signature):
        return None
    signed, file = _path(source, fetched), _path(signature.file or source, fetched)
    if not (signed and file):
        return None
    if not shutil.which("gpg"):
        raise PkggenError(f"{source.name} is signed, and gpg is not installed", "install gnupg")
    # The keyring holds only the valid keys, and the user's own is left as it is.
    with tempfile.TemporaryDirectory(prefix="pkggen-gpg-") as home:
        Path(home, "gpg.conf").write_text("no-autostart\n")
        env = {**os.environ, "GNUPGHOME": home}
        absent = [key for key in signature.keys if not _import(key, env)]
        status = _status(source, signature, signed, file, env)
    return _signer(source, signature, status, absent)


def _path(source: Source, fetched: Mapping[str, Fetched | PkggenError]) -> Path | None:
    result = fetched.get(source.key)
    return result.path if isinstance(result, Fetched) else source.path


def _import(key: Key, env: Mapping[str, str]) -> bool:
    """From the workspace's copy and from the user's keyring, which may know of a revocation."""
    # From GnuPG 2.4 a new keyring is kept by a daemon, keyboxd, which gpg must be let start.
    gpg = ["gpg", "--batch"]
    exported = subprocess.run([*gpg, "--export", key.fingerprint], capture_output=True).stdout
    for content in (key.path.read_bytes() if key.path else b"", exported):
        subprocess.run([*gpg, "--import"], input=content, env=env, capture_output=True)
    listing = subprocess.run([*gpg, "--list-keys", key.fingerprint], env=env, capture_output=True)
    return listing.returncode == 0


def _status(
    source: Source, signature: Signature, signed: Path, file: Path, env: Mapping[str, str]
) -> dict[str, list[str]]:
    """gpg's status lines, each by its keyword."""

    def run(*argv: str | Path, stdin: IO[bytes] | int | None = subprocess.DEVNULL) -> bytes:
        return subprocess.run(argv, stdin=stdin, env=env, capture_output=True).stderr

    verify = ("gpg", "--batch", "--status-fd=2", "--verify", "--", file)
    if isinstance(source, GitSource):
        command = "verify-tag" if isinstance(source, GitTag) else "verify-commit"
        said = run("git", f"--git-dir={signed}", command, "--raw", source.ref)
    elif program := signature.compressor:
        if not shutil.which(program):
            raise PkggenError(f"{source.name}: its signature needs {program}", "install it")
        with subprocess.Popen([program, "-cd", "--", signed], stdout=subprocess.PIPE) as plain:
            said = run(*verify, "-", stdin=plain.stdout)
    else:
        said = run(*verify, signed)
    lines = re.findall(r"(?m)^\[GNUPG:\] (\w+) ?(.*)", said.decode(errors="replace"))
    return {keyword: rest.split() for keyword, rest in lines}


def _signer(
    source: Source, signature: Signature, status: Mapping[str, list[str]], absent: Sequence[Key]
) -> str:
    refusal = f"{source.origin}: the signature of {source.name} is refused"
    if "NO_PUBKEY" in status and absent:
        raise PkggenError(
            f"{source.origin}: the signature of {source.name} needs a key that is not here",
            f"run `gpg --recv-keys {' '.join(key.fingerprint for key in absent)}`, "
            f"or put the key in {absent[0].file}",
        )
    fix = "do not build from it until upstream has explained why"
    for keyword, fault in _FAULTS.items():
        if keyword in status:
            raise PkggenError(f"{refusal}: {fault.format(*status[keyword])}", fix)
    if _GOOD.isdisjoint(status) or "VALIDSIG" not in status:
        raise PkggenError(f"{refusal}: gpg finds none there", "check the source's `signature`")
    primary = status["VALIDSIG"][-1]  # A subkey signs in its name.
    if primary not in (key.fingerprint for key in signature.keys):
        raise PkggenError(f"{refusal}: {_FAULTS['NO_PUBKEY'].format(primary)}", fix)
    return primary
