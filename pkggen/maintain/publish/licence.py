"""What the AUR asks, through `pkgctl license check`, of a repository with a folder LICENSES."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.files import File, write_together
from pkggen.maintain.git import LINK, SUBMODULE, Tree
from pkggen.targets.arch.licensing import text_of

_SETTING = 'put packaging_license = "0BSD" at the top of pkggen.toml, and run `pkggen render`'


def licence_faults(tree: Tree) -> Iterator[PkggenError]:
    if not _has_licences(tree):
        return
    licence, link = tree.get("LICENSE"), tree.get("LICENSES/0BSD.txt")
    is_archs = licence and licence.content.rstrip(b"\n") + b"\n" == text_of("0BSD")
    if not (is_archs and link and link.mode == LINK):
        yield PkggenError(
            "with a folder LICENSES, the AUR wants Arch's 0BSD text in LICENSE, "
            "and LICENSES/0BSD.txt as a link to it",
            _SETTING,
        )
    elif reuse := shutil.which("reuse"):
        yield from _lint(reuse, tree)


def licence_notes(tree: Tree) -> Iterator[str]:
    if _has_licences(tree) and not shutil.which("reuse"):
        yield "the AUR will run `reuse lint`; install reuse, and publish runs it first"
    if not any(path.upper().startswith(("LICEN", "COPYING", "UNLICENSE")) for path in tree):
        yield f"this repository has no licence, and Arch asks for 0BSD\n  to adopt it, {_SETTING}"


def _has_licences(tree: Tree) -> bool:
    return any(path.startswith("LICENSES/") for path in tree)


def _lint(reuse: str, tree: Tree) -> Iterator[PkggenError]:
    """On just the files of the commit, as the AUR sees them."""
    with tempfile.TemporaryDirectory(prefix="pkggen-") as folder:
        blobs = ((path, blob) for path, blob in tree.items() if blob.mode != SUBMODULE)
        write_together({Path(folder, p): File(b.content, is_link=b.mode == LINK) for p, b in blobs})
        argv = [reuse, "--no-multiprocessing", "lint", "--lines"]
        done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = (done.stdout + done.stderr).replace(f"{folder}{os.sep}", "").strip()
        yield PkggenError(
            "\n  ".join(["the AUR runs `reuse lint`, which says:", *said.splitlines()]),
            "`reuse download --all` gets a missing text; `keep` gives a tracked file a licence",
        )
