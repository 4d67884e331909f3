"""Small workspaces, and reading what was rendered in them."""

import io
import tarfile
from collections import defaultdict
from textwrap import dedent

import tomlkit

from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.version import Version

ARCH_OUTPUTS = ("tensorflow-rocm", "tensorflow-cpu", "tensorflow-official")
RELEASES = ("2.3.0", "2.11.0", "2.14.1", "2.15.0", "2.19.0", "2.20.0")


def configure(folder, text):
    """Write pkggen.toml from TOML text or a dict."""
    folder.mkdir(parents=True, exist_ok=True)
    text = tomlkit.dumps(text) if isinstance(text, dict) else dedent(text)
    (folder / "pkggen.toml").write_text(text, encoding="utf-8")
    return folder


def origin_of(folder, text):
    """How a message names the last line of pkggen.toml that has this text."""
    rows = enumerate((folder / "pkggen.toml").read_text().split("\n"), 1)
    return f"pkggen.toml, line {max(number for number, row in rows if text in row)}"


def plan_of(folder, output="tensorflow-rocm", at="2.11.0", **options):
    return resolve(Workspace(folder), output, at=at and Version.parse(at), **options)


def tarball(files, top="top"):
    """A .tar.gz's bytes, from text by path. A script is executable."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(f"{top}/{name}")
            member.size = len(text.encode())
            member.mode = 0o755 if text.startswith("#!") else 0o644
            tar.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def small_recipe(folder, files, *layers, **top):
    """A whole recipe with the one output `small`, made from a local archive of `files`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "small.tar.gz").write_bytes(tarball(files))
    first = {"description": "Small", "license": "MIT", "source": {"file": "small.tar.gz"}}
    recipe = {"name": "small", "output": {"small": {"version": "1.0"}}, "layer": [first, *layers]}
    return configure(folder, recipe | top)


def read_srcinfo(text):
    """Each section's values by key. A package's section has the base's values too."""
    sections = {}
    for block in text.strip().split("\n\n"):
        head, *lines = block.split("\n")
        own = defaultdict(list)
        for line in lines:
            key, _, value = line.removeprefix("\t").partition(" = ")
            own[key].append(value)
        kind, name = head.split(" = ")
        base = sections.get(None, {})
        sections[None if kind == "pkgbase" else name] = defaultdict(list, {**base, **own})
    return sections
