"""AUR clones to adopt, and a bare repository that refuses what the AUR refuses."""

import hashlib
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote

from pkggen import bundled
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.sources.lock import read_lock
from tests.support import miniature
from tests.support.cli import pkggen

CLONES = Path(__file__).parent.parent / "clones"

# For monkeypatch.setenv: an identity, and none of the settings of whoever runs the tests.
GIT_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "pkggen tests" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "tests@example.org" for role in ("AUTHOR", "COMMITTER")},
}

_UPDATE_HOOK = r"""#!/bin/bash
refuse() { echo "error: $*" >&2; exit 1; }
[[ $1 == refs/heads/master ]] || refuse "only master"
range=$3
if [[ $2 =~ [^0] ]]; then
  git merge-base --is-ancestor "$2" "$3" || refuse "not a fast-forward"
  range=$2..$3
fi
for commit in $(git rev-list "$range"); do
  git cat-file -e "$commit:PKGBUILD" || refuse "no PKGBUILD"
  while read -r _ _ _ size path; do
    [[ $path != */* || $path == keys/* || $path == LICENSES/* ]] || refuse "subfolder: $path"
    ((size <= 500000)) || refuse "too large: $path"
  done < <(git ls-tree -rl "$commit")
done
info=$(git show "$3:.SRCINFO") || refuse "no .SRCINFO"
while read -r key _ value; do
  case $key in
    pkgbase) [[ $value.git == "${PWD##*/}" ]] || refuse "wrong pkgbase: $value" ;;
    pkgname) [[ ! $value =~ ^(python-)?tensorflow(-opt)?$ ]] || refuse "official: $value" ;;
    source) [[ $value == *://* ]] || git cat-file -e "$3:$value" || refuse "no $value" ;;
  esac
done <<<"$info"
"""


def git(folder, *args):
    done = subprocess.run(
        ["git", *map(str, args)],
        cwd=folder,
        env=os.environ | GIT_ENV,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.rstrip("\n")


def commit_all(folder, message="By hand"):
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet", "--initial-branch=master", "--template=")
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--quiet", "--message", message)


def aur_repository(folder, pkgbase):
    """Make FOLDER/PKGBASE.git, and return it."""
    bare = folder / f"{pkgbase}.git"
    bare.mkdir(parents=True)
    git(bare, "init", "--quiet", "--bare", "--initial-branch=master", "--template=")
    add_hook(bare, "update", _UPDATE_HOOK)
    return bare


def add_hook(git_folder, name, script):
    (git_folder / "hooks").mkdir(exist_ok=True)
    (git_folder / "hooks" / name).write_text(script)
    (git_folder / "hooks" / name).chmod(0o755)


def tagged_repository(folder, *tags):
    folder.mkdir(parents=True)
    (folder / "README").write_text("Only the tags matter.\n")
    commit_all(folder)
    for tag in tags:
        git(folder, "tag", tag)
    return folder


def stand_in_patch(name):
    return f"--- /dev/null\n+++ b/{name}.applied\n@@ -0,0 +1 @@\n+yes\n".encode()


def mirror_patches(hosts, plan):
    """Put a stand-in for each patch that the plan downloads into the mirror `hosts`."""
    for patch in (patch for variant in plan.variants for patch in variant.patches):
        path = hosts / unquote(patch.source.url.removeprefix("https://"))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(stand_in_patch(patch.label))


def pin_stand_ins(clone, hosts):
    """Fill the mirror `hosts` with all that the clone's package downloads, and pin that."""
    workspace = Workspace(clone)
    plan = resolve(workspace, workspace.clone)
    for source in (source for source in plan.sources if source.url):
        path = hosts / unquote(source.url.removeprefix("https://"))
        path.parent.mkdir(parents=True, exist_ok=True)
        if source == plan.source:
            miniature.archive(path.parent, str(plan.version)).rename(path)
        else:
            is_bazel = any(source == each.bazel for each in plan.per_machine)
            path.write_bytes(b"#!/bin/sh\n" if is_bazel else stand_in_patch(path.stem))
    args = (plan.version, "--repin", "--render", "--no-check")
    pkggen(clone, "bump", *args, mirror=hosts.as_uri())


def hand_kept(folder, release):
    """Copy out one of tests/clones, which its README describes, and return the folder."""
    lock = read_lock(bundled.CHECKSUMS / "tensorflow.lock", "")
    folder.mkdir(parents=True, exist_ok=True)

    def sha512(match):
        if "://" in match[1]:
            return lock.pin_of(match[1]).sha512
        (folder / match[1]).write_bytes(stand_in_patch(match[1]))
        return hashlib.sha512(stand_in_patch(match[1])).hexdigest()

    for name in ("PKGBUILD", ".SRCINFO"):
        text = (CLONES / release / name).read_text()
        (folder / name).write_text(re.sub(r"@([\w.+:/#=-]+)@", sha512, text))
    return folder


def edit(path, old, new):
    text = path.read_text()
    assert old in text, f"{path} has no {old}"
    path.write_text(text.replace(old, new))
