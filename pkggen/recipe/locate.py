"""From what a layer says of a step or a program to the file itself."""

import re
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path, PurePosixPath

from pkggen.errors import PkggenError
from pkggen.links import follow
from pkggen.plan.actions import Phase, Step
from pkggen.plan.origin import Origin
from pkggen.plan.source import Key
from pkggen.plan.variant import Attachment, Language, Smoke
from pkggen.plan.verify import Program
from pkggen.tomlfile import read_text
from pkggen.version import Version

_LANGUAGES: dict[str, Language] = {".c": "C", ".cc": "C++", ".cpp": "C++", ".py": "Python"}


@dataclass(frozen=True)
class Locator:
    """It remembers what it has named, since every variant asks for the same files."""

    folders: tuple[Path, ...]  # the workspace, its own copy of the recipe, and the bundled one
    target: str
    own_files: dict[str, None] = field(default_factory=dict)  # those found in the workspace itself
    _steps: dict[str, Step] = field(default_factory=dict)  # by the names that recipes give

    def find(self, *names: str) -> Path | None:
        """The first of these files in the first folder that has any."""
        for folder in self.folders:
            for name in names:
                if (folder / name).is_file():
                    follow(folder / name)
                    return folder / name
        return None

    def step(self, file: str, phase: Phase, origin: Origin) -> Step:
        """A step NAME.sh gives way to NAME.TARGET.sh beside it."""
        if known := self._steps.get(file):
            return replace(known, phase=phase, origin=origin)
        plain = PurePosixPath(file)
        found = self.find(str(plain.with_stem(f"{plain.stem}.{self.target}")), file)
        path = self._own(found)
        if path is None:
            raise PkggenError(
                f'{origin}: there is no step "{file}"', f"put it beside {origin.file}"
            )
        # Two names may lead to one file, which is then one function.
        known = next((step for step in self._steps.values() if step.path == path), None)
        function = known.function if known else self._function(file, phase, origin)
        text = read_text(path, file)
        self._steps[file] = Step(phase, file, function, text, path, origin)
        return self._steps[file]

    def attachment(self, file: str, key: str, origin: Origin) -> Attachment:
        if (path := self.find(file)) is None:
            raise PkggenError(
                f'{origin}, {key}: there is no file "{file}"', f"put it beside {origin.file}"
            )
        # pacman's shell would stumble over a BOM or CRLF in a script.
        content = read_text(path, file).encode() if key == "install" else path.read_bytes()
        return Attachment(file, content, origin)

    def key(self, written: str) -> Key:
        """gpg prints a fingerprint with spaces, and makepkg wants it without, in capitals."""
        key = Key(written.replace(" ", "").upper(), None)
        return replace(key, path=self.find(key.file))

    def smoke(self, program: Program, origin: Origin, version: Version) -> Smoke:
        path = self._own(self.find(program.file))
        if path is None or path.suffix not in _LANGUAGES:
            raise PkggenError(
                f'{origin}, verify.programs: there is no program "{program.file}"',
                f"put a {', '.join(_LANGUAGES)} file of that name beside {origin.file}",
            )
        return Smoke(
            file=program.file,
            path=path,
            language=_LANGUAGES[path.suffix],
            prints=program.prints,
            ends_with_version=program.prints.endswith((str(version), str(version.pep440))),
            pkgconfig=program.pkgconfig,
            module=program.module,
        )

    def _function(self, file: str, phase: Phase, origin: Origin) -> str:
        """Other steps call a helper by its name, so only other names may be numbered."""
        name = "_" + re.sub(r"[^A-Za-z0-9]+", "_", PurePosixPath(file).stem)
        taken = {step.function: step for step in self._steps.values()}
        if name not in taken:
            return name
        if phase == "helpers":
            raise PkggenError(
                f'{origin}: the steps "{file}" and "{taken[name].file}" are both called {name}',
                "rename one of them",
            )
        return next(f"{name}_{number}" for number in count(2) if f"{name}_{number}" not in taken)

    def _own(self, path: Path | None) -> Path | None:
        """Note a file that belongs in the package's repository."""
        if path and not any(path.is_relative_to(folder) for folder in self.folders[1:]):
            self.own_files[str(path.relative_to(self.folders[0]))] = None
        return path
