"""PGP keys made for a test, and signatures by them."""

import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.tools import need


@dataclass(frozen=True)
class Signer:
    home: Path
    fingerprint: str

    def gpg(self, *args, data=b""):
        argv = ["gpg", "--homedir", self.home, "--batch", "--passphrase", "", *args]
        return subprocess.run(argv, input=data, capture_output=True, check=True).stdout

    def sign(self, data):
        return self.gpg("--detach-sign", data=data)

    def export_to(self, folder):
        """Where Arch keeps a key in a package's repository."""
        (folder / "keys/pgp").mkdir(parents=True, exist_ok=True)
        (folder / f"keys/pgp/{self.fingerprint}.asc").write_bytes(self.gpg("--export", "--armor"))


@contextmanager
def signer():
    """It signs with a subkey, as many projects do."""
    need("gpg", "gpgconf")
    # The agent's socket needs a short path.
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        unnamed = Signer(Path(home), "")
        unnamed.gpg("--quick-generate-key", "tests@example.org", "ed25519", "cert")
        listing = unnamed.gpg("--list-keys", "--with-colons").decode()
        fingerprint = listing.partition("\nfpr:")[2].split(":")[8]
        unnamed.gpg("--quick-add-key", fingerprint, "ed25519", "sign")
        try:
            yield Signer(Path(home), fingerprint)
        finally:
            subprocess.run(["gpgconf", "--homedir", home, "--kill", "all"], check=True)
