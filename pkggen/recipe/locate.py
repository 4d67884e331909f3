"""From what a layer says of a source or step to the file or download itself."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pkggen.errors import PkggenError
from pkggen.recipe.document import Origin
from pkggen.recipe.keys.layer import SourceKeys
from pkggen.recipe.keys.verify import Program
from pkggen.recipe.plan import Language, Smoke, Step
from pkggen.sources.checksums import file_pin
from pkggen.sources.lock import Lock
from pkggen.sources.source import Kind, Pin, Source
from pkggen.tomlfile import read_text
from pkggen.version import Version

_ARCHIVE = r"\.(?:tar(?:\.(?:gz|xz|bz2|zst))?|tgz|zip)"
_ENDING = re.compile(rf"(?:{_ARCHIVE}|\.[A-Za-z]{{1,6}})?$")
_COMMIT = re.compile(r"(?<![0-9a-z])[0-9a-f]{40}(?![0-9a-z])")
# git's own rules for a ref, less what makepkg reads as a separator.
_TAG = re.compile(r"(?![-./])(?!.*\.\.)[^\s~^:?*\[\\#]+")
_LANGUAGES: dict[str, Language] = {".c": "C", ".cc": "C++", ".cpp": "C++", ".py": "Python"}


@dataclass(frozen=True)
class Locator:
    """Remembers what it has read, since every variant asks for the same files."""

    lock: Lock
    is_component: bool = False
    own_files: dict[str, None] = field(default_factory=dict)  # steps and programs at the top
    _steps: dict[Path, Step] = field(default_factory=dict)
    _pins: dict[Path, Pin] = field(default_factory=dict)

    def step(self, file: str, origin: Origin) -> Step:
        path = self._find(file, origin)
        if path is None:
            raise PkggenError(
                f'{origin}: there is no step "{file}"', f"put it beside {origin.file}"
            )
        if path not in self._steps:
            name = "_" + re.sub(r"[^A-Za-z0-9]+", "_", path.stem)
            if other := next((s for s in self._steps.values() if s.function == name), None):
                raise PkggenError(
                    f'{origin}: the steps "{file}" and "{other.path.name}" are both called {name}',
                    "rename one of them",
                )
            self._steps[path] = Step(name, read_text(path, file), path)
        return self._steps[path]

    def smoke(self, program: Program, origin: Origin, version: Version) -> Smoke:
        path = self._find(program.file, origin)
        if path is None or path.suffix not in _LANGUAGES:
            raise PkggenError(
                f'{origin}, verify.programs: there is no program "{program.file}"',
                f"put a {', '.join(_LANGUAGES)} file of that name beside {origin.file}",
            )
        ends_with_version = program.prints.endswith((str(version), str(version.pep440)))
        return Smoke(program, _LANGUAGES[path.suffix], path, ends_with_version)

    def source(
        self, keys: SourceKeys, origin: Origin, version: str, stated: str | None = None
    ) -> Source:
        """`stated` is the sha512 to use for a local file that is missing."""
        if keys.checkout is not None:
            name, folder = keys.name or "checkout", keys.checkout or "."
            return Source(name, "checkout", origin=str(origin), folder=folder)
        if keys.file:
            path = find_file(keys.file, origin)
            pin = self._sum(path) if path else Pin(sha512=stated)
            kind = keys.kind or _kind(keys.file)
            return Source(keys.file, kind, None, None, path, pin, keys.strip, str(origin))
        if keys.tag and not _TAG.fullmatch(keys.tag):
            raise PkggenError(f'{origin}: "{keys.tag}" cannot be a git tag', "correct the tag")
        url = keys.git or keys.url or ""
        try:
            last = unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2])
        except ValueError as error:
            raise PkggenError(f'{origin}: "{url}" is not a URL: {error}', "correct it") from error
        name = keys.name or last.removesuffix(".git")
        kind = "git" if keys.git else keys.kind or _kind(last, name)
        if kind == "archive" and (ending := archive_ending(last)):
            name = name.removesuffix(ending) + ending
        pin = self.lock.pin_of(Source(name, kind, url, keys.tag).key)
        name = _plain_name(name)
        # A clone keeps its name, so that the next release only fetches into it. But two
        # components may want different tags under one name.
        if kind != "git" or self.is_component:
            name = download_name(name, keys.tag or url, version, pin)
        return Source(name, kind, url, keys.tag, None, pin, keys.strip, str(origin))

    def _find(self, name: str, origin: Origin) -> Path | None:
        path = find_file(name, origin)
        if path and path == origin.folders[0] / name:
            self.own_files[name] = None
        return path

    def _sum(self, path: Path) -> Pin:
        if path not in self._pins:
            self._pins[path] = file_pin(path)
        return self._pins[path]


def archive_ending(name: str) -> str:
    """Like ".tar.gz"; empty if the name is no archive's."""
    match = re.search(f"{_ARCHIVE}$", name)
    return match[0] if match else ""


def find_file(name: str, origin: Origin) -> Path | None:
    return next((folder / name for folder in origin.folders if (folder / name).is_file()), None)


def _plain_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._+-]+", "-", name).lstrip(".-")[-150:] or "source"


def download_name(name: str, address: str, version: str, pin: Pin) -> str:
    """A name that changes when the content does, so that no builder reuses an old download."""
    if commit := _COMMIT.search(address):
        name = name.replace(commit[0], commit[0][:12])
        mark = commit[0][:7]
    elif version in address:
        mark = version
    else:
        mark = (pin.sha512 or hashlib.sha512(address.encode()).hexdigest())[:8]
    return name if mark in name else _ENDING.sub(rf"-{mark}\g<0>", name, count=1)


def _kind(*names: str) -> Kind:
    if any(map(archive_ending, names)):
        return "archive"
    return "patch" if any(name.endswith((".patch", ".diff")) for name in names) else "file"
