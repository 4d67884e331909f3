"""A tiny project that has releases, and a workspace that was last at the first of them."""

import gzip
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.support.checking import RECIPE, SOURCE, checked, tar_of, write_files
from tests.support.cli import pkggen


def numbered(word, count=30):
    return "".join(f"{word} {number}\n" for number in range(1, count + 1))


@dataclass
class Project:
    folder: Path  # the workspace
    served: Path
    releases: dict

    @classmethod
    def at(cls, tmp_path, releases, layers, own=None):
        """`releases` has each version's files, and `own` those beside the recipe."""
        project = cls(tmp_path / "workspace", tmp_path / "served", releases)
        for version, files in releases.items():
            archive = gzip.compress(tar_of(files, top=f"tiny-{version}/"), mtime=0)
            project.serve(f"tiny-{version}.tar.gz", archive)
        recipe = RECIPE.format(layer=layers, top="", source=SOURCE)
        write_files(project.folder, {"pkggen.toml": recipe, **(own or {})})
        project.run("bump", next(iter(releases)), "tiny", "--no-check")
        return project

    def serve(self, name, content):
        write_files(self.served / "example.org", {name: content})

    def run(self, *args, status=0):
        return pkggen(self.folder, *args, status=status, mirror=self.served.as_uri())

    def fix(self, version, *args):
        return self.run("bump", version, "tiny", "--fix", *args).stdout

    def check(self, *args):
        return checked(self.folder, "tiny", *args, mirror=self.served.as_uri())

    def text(self, name="pkggen.toml"):
        return (self.folder / name).read_text()

    def patched(self, version, *patches):
        """The release's files after real patch has applied these, with no fuzz."""
        tree = write_files(self.served / f"tree-{version}-{len(patches)}", self.releases[version])
        for name in patches:
            argv = ["patch", "-Nsp1", "--fuzz=0", "--no-backup-if-mismatch", "-i"]
            subprocess.run([*argv, self.folder / name], cwd=tree, check=True)
        files = (path for path in tree.rglob("*") if path.is_file())
        return {str(path.relative_to(tree)): path.read_text() for path in files}
