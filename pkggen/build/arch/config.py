"""The makepkg.conf of a build, which makes another distribution's makepkg behave as Arch's."""

import os
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from pkggen import bundled
from pkggen.build import user
from pkggen.build.arch.pacman import is_arch

UNTIDIED = "untidied"
_FLAGS = ("CFLAGS", "CXXFLAGS", "LDFLAGS")


def arch_settings() -> str:
    """Arch itself has them already, as its administrator wants them."""
    if is_arch():
        return ""
    text = (bundled.TEMPLATES / "arch/makepkg.conf").read_text()
    return text if shutil.which("debugedit") else f"{text}OPTIONS+=('!debug')\n"


def differences() -> Iterator[str]:
    """What a user of another distribution would not expect."""
    if is_arch():
        return
    if not shutil.which("debugedit"):
        yield "without debugedit, makepkg's debug option is off, though Arch has it on"
    if ignored := [name for name in _FLAGS if name in os.environ]:
        yield f"as on Arch, makepkg sets {' and '.join(ignored)} itself; a layer's `env` can too"


def write_config(path: Path, jobs: int) -> None:
    """The home is the work folder's, so the user's own makepkg.conf is read from here."""
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    own = [config / "pacman/makepkg.conf", Path.home() / ".makepkg.conf"]
    lines = arch_settings().splitlines()
    if not is_arch() and shutil.which("zstd"):
        lines += ["PKGEXT=.pkg.tar.zst", f"COMPRESSZST=(zstd -c -z -q -T{jobs} -)"]
    if not user.drops_root():
        lines += [f"source {shlex.quote(str(file))}" for file in own if file.is_file()][:1]
    path.write_text("".join(f"{line}\n" for line in lines) + keeping_the_untidied())
    user.hand_over(path)


def keeping_the_untidied() -> str:
    """For a makepkg.conf. What it keeps is in the builder's home, in the folder UNTIDIED."""
    return (bundled.TEMPLATES / "arch/untidied.conf").read_text()
