"""Replay the version bumps in the history of other people's PKGBUILDs, on a loopback mirror.

Usage: scripts/try-bumps COUNT REPOSITORY...

From each repository it takes that many commits, the latest for each package, in which the author
changed nothing but the version, `pkgrel` to 1, and the sums. `pkggen bump` must give the author's
file, byte for byte apart from the sums. The mirror makes up every download, and the files' keys are
swapped for one that signs those. No PKGBUILD is run.
"""

import bz2
import gzip
import lzma
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.pkgbuild.handwritten import Handwritten
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.plan.source import GitTag
from tests.support.aur import GIT_ENV, git, stand_in_patch, tagged_repository
from tests.support.checking import tar_of
from tests.support.cli import pkggen
from tests.support.server import Server
from tests.support.signing import signer
from tests.support.written import checksum

SUM = re.compile(r"\b(?:[0-9a-f]{32}|[0-9a-f]{56,128})\b|(?<!=)(?<!=[\"'])\b[0-9a-f]{40}\b")
SETTING = re.compile(r"""\s*(\w+)=["']?([\w.+~-]*)["']?\s*(?:#.*)?""")
PACKERS = {".gz": lambda data: gzip.compress(data, mtime=0), ".xz": lzma.compress}
PACKERS[".bz2"] = bz2.compress


def output(repository, *args):
    return subprocess.run(["git", "-C", repository, *args], capture_output=True).stdout


def read(text, folder=Path("/nowhere")):
    return Handwritten(folder, "PKGBUILD", text, SrcInfo({}, {}))


def new_version(old, new):
    """It is None unless the lines that differ only set pkgrel to 1, or a part of the version."""
    before, after = (SUM.sub("", text).split("\n") for text in (old, new))
    if len(before) != len(after):
        return None
    settings = [SETTING.fullmatch(b) for a, b in zip(before, after, strict=True) if a != b]
    if not settings or not all(settings):
        return None
    was, info = read(old).info, read(new).info
    numbers = re.findall(r"\d+", info.one("pkgver"))
    for name, value in (each.groups() for each in settings):
        if name != "pkgrel" and not set() < set(re.findall(r"\d+", value)) <= set(numbers):
            return None
    is_a_bump = info.one("pkgver") != was.one("pkgver") and info.one("pkgrel") == "1"
    # A version that pkgver() gives is makepkg's to move.
    is_makepkgs = "pkgver" in read(old).pkgbuild.functions
    return info.one("pkgver") if is_a_bump and not is_makepkgs else None


def bumps(repository):
    log = output(
        repository, "log", "-4000", "--format=%x00%H", "--raw", "--no-abbrev", "--no-renames"
    )
    seen = set()
    for entry in log.decode(errors="replace").split("\0")[1:]:
        for *blobs, path in re.findall(r"(?m)^:100\d+ 100\d+ (\w+) (\w+) M\t(.*/PKGBUILD)$", entry):
            if path in seen:
                continue
            old, new = (output(repository, "cat-file", "blob", blob) for blob in blobs)
            old, new = (text.decode(errors="surrogateescape") for text in (old, new))
            try:
                version = new_version(old, new)
            except PkggenError:
                continue
            if version:
                seen.add(path)
                yield f"{entry[:40]}:{path.rpartition('/')[0]}", old, new, version


def content_of(name, key):
    stem, ending = os.path.splitext(name)  # noqa: PTH122
    if ending in (".sig", ".asc", ".sign"):
        return key.sign(content_of(stem, key))
    if ending in (".patch", ".diff"):
        return stand_in_patch("any")
    return PACKERS.get(ending, bytes)(tar_of({"README": name.partition(".tar")[0]}))


def mirrors(file, server, upstream, key):
    """Put what the file downloads on the server, or in the repository."""
    options = []
    for source in (entry.source for entry in file.entries):
        if isinstance(source, GitTag):
            sign = ["-s", "-u", key.fingerprint] if source.signature else ["-a"]
            git(upstream, "tag", "--force", *sign, "-m", "A release", "--", source.tag)
            options += ["--mirror", f"{source.url}=file://{upstream}"]
        elif source.url:
            start, sign, rest = source.url.partition("=")  # --mirror takes no = in its FROM.
            place = f"/{checksum('md5', start.encode())}/"
            server.add(place + sign + rest, content_of(source.name, key))
            options += ["--mirror", f"{start}={server.url}{place}"]
    return options


def replay(repository, tree, old, new, version, scratch, server, key):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    subprocess.run(["tar", "x", "-C", folder], input=output(repository, "archive", tree))
    old, new = (re.sub(r"\b[0-9A-F]{40}\b", key.fingerprint, text) for text in (old, new))
    (folder / ".SRCINFO").unlink(missing_ok=True)
    (folder / "PKGBUILD").write_bytes(read(old).content)
    options = mirrors(read(new, folder), server, scratch / "upstream", key)
    args = (*options, "bump", version, "--pkgbuild", folder, "--no-check")
    done = pkggen(scratch, *args, status=None, mirror=server.url)
    ours = (folder / "PKGBUILD").read_bytes().decode(errors="surrogateescape")
    if done.exit_code:
        return ("refused" if ours == old else "wrong"), done.stderr.strip().replace("\n", ";")
    if SUM.sub("", ours) != SUM.sub("", new):
        lines = zip(*(SUM.sub("", text).split("\n") for text in (ours, new)), strict=False)
        return "wrong", str([pair for pair in lines if pair[0] != pair[1]])
    return "the same", ""


if __name__ == "__main__":
    count, *repositories = sys.argv[1:]
    totals = Counter()
    with tempfile.TemporaryDirectory() as temporary, Server() as server, signer() as key:
        scratch = Path(temporary)
        os.environ.update(GIT_ENV, GNUPGHOME=str(key.home), PKGGEN_CACHE=str(scratch / "cache"))
        tagged_repository(scratch / "upstream")
        for repository in repositories:
            for _, (tree, *bump) in zip(range(int(count)), bumps(repository), strict=False):
                outcome, why = replay(repository, tree, *bump, scratch, server, key)
                totals[outcome] += 1
                if why:
                    print(f"{outcome}: {tree[:8]}{tree[40:]}: {why[:400]}", flush=True)
            print(f"after {repository}: {dict(totals)}", flush=True)
    sys.exit(bool(totals["wrong"]))
