"""One Arch output on one tree: check, prepare(), configure, and Bazel up to its first download."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from trials.bazels import bazel_for, version_of
from trials.standins import write_stand_ins

_SETTINGS = 'set.bazel = "system"\n[[layer]]\nsource = { file = "tree.tar", strip = 1 }\n'
# No variable can answer a question whose right answer is empty, and no input gives just that.
_QUESTION = re.compile(r"(?m)^(?!.*leave empty)(?:Please (?:specify|input)|Do you w|Would you).*")
_DOWNLOAD = re.compile(r"Error downloading|UnknownHostException|Unknown host")


@dataclass(frozen=True)
class Trial:
    patches: int
    runs: int  # that reached configure
    bazel: str  # the version that ran, or empty
    faults: tuple[str, ...]


def try_output(output: str, version: str, archive: Path, folder: Path) -> Trial:
    """`archive` is the tree as a tar with one top folder. `folder` is made, and keeps the logs."""
    folder.mkdir(parents=True)
    at = [output, "--at", version]
    checked = _pkggen(folder, "check", *at, "--source", str(archive), "--json")
    faults = [f"{f['severity']}[{f['check']}] {f['subject']}" for f in json.loads(checked)]

    (folder / "pkggen.toml").write_text(_SETTINGS)
    (folder / "tree.tar").symlink_to(archive)
    _pkggen(folder, "render", *at, "-o", "package")
    _pkggen(folder, "fetch", *at, "-o", "package/src")
    package = folder / "package"
    wanted = _bazel_version(archive)
    bazel = bazel_for(wanted.partition(".")[0])
    _drive(package, wanted, bazel)

    logs = package / "logs"
    trial = Trial(
        patches=len(list(package.glob("src/*.patch"))),
        runs=len(list(logs.glob("*.configure"))),
        bazel=version_of(bazel) if bazel else "",
        faults=tuple(dict.fromkeys([*faults, *_faults(logs, has_bazel=bool(bazel))])),
    )
    for bulky in (package / "src", *logs.glob("*.output")):
        shutil.rmtree(bulky)
    (package / "tree.tar").unlink()
    return trial


def _pkggen(folder: Path, *args: str) -> str:
    argv = [sys.executable, "-m", "pkggen", "-C", str(folder), *args]
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
    if done.returncode and not done.stdout.startswith("["):
        sys.exit(f"pkggen {' '.join(args)} failed:\n{done.stderr}")
    return done.stdout


def _bazel_version(archive: Path) -> str:
    member = ["bsdtar", "--fast-read", "-xOf", str(archive), "tree/.bazelversion"]
    return subprocess.check_output(member, text=True).split()[0]


def _drive(package: Path, version: str, bazel: Path | None) -> None:
    write_stand_ins(package / "stand-ins")
    isolated = ["unshare", "--mount", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    script = [Path(__file__).with_name("drive.sh"), package / "stand-ins", version, bazel or ""]
    env = {"PATH": "/usr/bin:/bin:/usr/sbin", "HOME": str(package), "USER": "builder"}
    with (package / "drive.log").open("w") as log:
        subprocess.run([*isolated, *script], cwd=package, env=env, stdout=log, stderr=log)


def _faults(logs: Path, *, has_bazel: bool) -> Iterator[str]:
    if not (logs / "prepared").exists():
        yield "prepare() failed"
    elif not any(logs.glob("*.configure")):
        yield "build() did not reach configure"
    for log in sorted(logs.glob("*.configure")):
        said = log.read_text()
        if said.endswith("configure failed\n"):
            yield f"configure failed in {log.stem}"
        yield from (f"configure asks: {question[:70]}" for question in _QUESTION.findall(said))
        if has_bazel:
            said = log.with_suffix(".bazel").read_text()
            if not _DOWNLOAD.search(said) and (error := re.search(r"(?m)^(ERROR|FATAL).*", said)):
                yield f"Bazel: {error[0][:120]}"
            elif not re.search(rf"{_DOWNLOAD.pattern}|completed successfully", said):
                yield f"Bazel did not start in {log.stem}"
