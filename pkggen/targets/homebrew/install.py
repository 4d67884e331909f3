"""What a formula's `install` does."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pkggen.bash.writing import comment
from pkggen.plan.actions import Edit
from pkggen.plan.variant import Run
from pkggen.targets.homebrew import ruby
from pkggen.targets.homebrew.keg import Keg
from pkggen.targets.homebrew.keys import RunKeys, System
from pkggen.targets.homebrew.ruby import string
from pkggen.targets.homebrew.script import PACKAGE, bodies, build_functions

_LIBRARY_TARGET = re.compile(r"(.*:)([\w+.-]+)\.so", re.ASCII)


@dataclass(frozen=True)
class Inreplace:
    comment: tuple[str, ...]
    arguments: str


@dataclass(frozen=True)
class OnSystem:
    """What is added to the environment on macOS alone, or on Linux alone."""

    condition: str
    statements: tuple[str, ...]

    @property
    def fits_one_line(self) -> bool:
        first, *others = self.statements
        return not others and ruby.fits(f"{first} if {self.condition}")


@dataclass(frozen=True)
class Build:
    """One run."""

    tree: str  # the folder for its copy of the tree, if each run has one
    function: str
    bazel_arguments: str


@dataclass(frozen=True, kw_only=True)
class Install:
    edits: tuple[Inreplace, ...]
    env: tuple[tuple[str, str], ...]
    systems: tuple[OnSystem, ...]
    uses_bazel: bool
    copies_tree: bool
    variables: tuple[str, ...]  # the entries of a hash
    builds: tuple[Build, ...]
    package_function: str


def install_of(keg: Keg, variables: Mapping[str, str]) -> Install:
    defined, functions = bodies(keg), build_functions(keg)
    systems = (_on_system("OS.mac?", keg.keys.macos), _on_system("OS.linux?", keg.keys.linux))
    return Install(
        edits=tuple(_inreplace(edit) for edit in keg.edits),
        env=tuple((string(name), string(value)) for name, value in _env(keg).items()),
        systems=tuple(system for system in systems if system.statements),
        uses_bazel=keg.plan.uses_bazel,
        copies_tree=len(keg.plan.runs) > 1,
        variables=tuple(ruby.table(variables)),
        builds=tuple(
            Build(string(f"tree-{run.name}"), string(function), _bazel_arguments(run))
            for run in keg.plan.runs
            if (function := functions[run.name]) in defined
        ),
        package_function=string(PACKAGE) if PACKAGE in defined else "",
    )


def _inreplace(edit: Edit) -> Inreplace:
    # In gsub's replacement a backslash would start a back-reference.
    texts = [string(text) for text in (edit.file, edit.find, edit.replace.replace("\\", "\\\\"))]
    separator = ", " if ruby.fits(f"inreplace {', '.join(texts)}") else ",\n"
    return Inreplace(tuple(comment(edit.why)), separator.join(texts))


def _env(keg: Keg) -> dict[str, str]:
    env = {export.name: export.value for export in keg.exports}
    if keg.plan.uses_bazel and keg.variant.bazel_version:
        return {"USE_BAZEL_VERSION": keg.variant.bazel_version} | env
    return env


def _on_system(condition: str, keys: System) -> OnSystem:
    statements = [f"ENV[{string(name)}] = {string(value)}" for name, value in keys.env.items()]
    for folder in reversed(keys.path):
        statements.append(f'ENV.prepend_path "PATH", HOMEBREW_PREFIX/{string(f"opt/{folder}")}')
    return OnSystem(condition, tuple(statements))


def _bazel_arguments(run: Run) -> str:
    if not run.bazel:
        return ""
    targets = [_target(run, target.text) for target in run.bazel.targets]
    return ruby.array(['"--jobs=#{ENV.make_jobs}"', *map(string, run.bazel.options), *targets])


def _target(run: Run, target: str) -> str:
    match = _LIBRARY_TARGET.fullmatch(target)
    if match and run.table(RunKeys).dylib_targets:
        return f'"{ruby.escape(match[1])}#{{shared_library("{match[2]}")}}"'
    return string(target)
