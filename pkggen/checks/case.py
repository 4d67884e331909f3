"""What a check is given: one build of a Trace."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import product, takewhile

from pkggen.bash.calls import Call
from pkggen.bash.values import SRCDIR, is_known
from pkggen.checks.advice import Advice
from pkggen.checks.finding import Finding
from pkggen.checks.readers.packages import Repositories
from pkggen.checks.remedy import AddPackage
from pkggen.plan.actions import Bazel, Export
from pkggen.plan.check import Check
from pkggen.plan.origin import Stated
from pkggen.plan.relation import Relation
from pkggen.targets.traits import Traits, traits_of
from pkggen.trace import usage
from pkggen.trace.actions import action_of
from pkggen.trace.model import Build, Trace

_COMMENT = re.compile(r"(?m)^[ \t]*#.*")


@dataclass(frozen=True)
class Case:
    trace: Trace
    build: Build
    advice: Advice
    repositories: Repositories
    python: str = ""  # the version that is about to build, if that is known

    @property
    def keys(self) -> Check:
        return self.build.keys

    @property
    def traits(self) -> Traits:
        return traits_of(self.trace.target)

    @property
    def env(self) -> dict[str, Export]:
        return {export.name: export for export in self.build.exports}

    @cached_property
    def bazel(self) -> Bazel:
        """All that Bazel is given in this tree, less what is computed."""
        bazels = self.build.bazels
        return Bazel(
            _known(word for bazel in bazels for word in bazel.configs),
            _known(word for bazel in bazels for word in bazel.flags),
            _known(word for bazel in bazels for word in bazel.targets),
        )

    @cached_property
    def commands(self) -> list[Call]:
        """The calls that a person wrote as bash, and that are no exports."""
        return [c for c in self.build.calls if not (action_of(c) or usage.is_export(c))]

    @cached_property
    def commands_before_bazel(self) -> list[Call]:
        """Those that may change what Bazel finds."""
        earlier = set(takewhile(lambda call: call is not self.build.compile, self.build.calls))
        found = []
        for call in self.commands:
            is_before = call in earlier and call.phase in ("prepare", "build")
            if is_before and (call.written or not usage.only_reads(call)):
                found.append(call)
        return found

    @cached_property
    def code(self) -> str:
        """All the bash that a person wrote for it, with every branch and without comments."""
        return "\n".join(code(script.text) for script in self.build.scripts)

    def origin_of(self, key: str) -> str:
        """Where a recipe sets the key; or else where the source is named."""
        if origin := self.build.origins.of(key):
            return str(origin)
        return self.trace.main.origin if self.trace.main else ""

    def with_indirect(self, relations: Iterable[Relation]) -> set[str]:
        """Their names, and those of the packages that they are known to bring along."""
        names = {name for relation in relations for name in relation.names}
        names |= {brought for name in names for brought in self.keys.brings.get(name, ())}
        if self.traits.goes_to_aur and self.repositories.are_at_hand:
            return self.repositories.brought_by(names)
        return names

    def has_for_the_build(self, packages: Iterable[str], phase: str = "build") -> bool:
        """Whether one of the packages is installed by then. * in a name matches any text."""
        return has_any(
            self._for_the_tests if phase == "check" else self.installed_for_the_build, packages
        )

    def in_the_tree(self, path: str) -> str | None:
        """A path of $srcdir as the tree has it. The tree's own folder is empty."""
        top = f"{SRCDIR}/{self.build.folder}"
        if not (is_known(path) and (path == top or path.startswith(f"{top}/"))):
            return None
        return path.removeprefix(top).lstrip("/")

    def lacks(
        self,
        package: str,
        needed_by: str,
        origin: str,
        phase: str = "build",
        *,
        is_sure: bool = True,
        may_be_brought: bool | None = None,
    ) -> Finding:
        """For a package that the build needs, or may, and that nothing is known to bring."""
        key = "checkdepends" if phase == "check" else "makedepends"
        message, fix = f"{needed_by}, and {key} lacks {package}", self.advice.add(key, package)
        if may_be_brought is None:
            may_be_brought = not self._knows_what_is_installed
        if may_be_brought:
            fix += ", unless another dependency brings it"
            doubt = "without pacman's databases, there is no telling whether a dependency brings it"
            if self.repositories.are_at_hand:
                doubt = "a dependency that no repository has may bring it"
            unfixed = (f"add {package} to {key}", doubt) if is_sure else None
            return Finding("warning", package, message, fix, origin=origin, unfixed=unfixed)
        if not is_sure:
            return Finding("warning", package, message, fix, origin=origin)
        remedy = AddPackage(key, package)
        return Finding("error", package, message, fix, origin=origin, remedy=remedy)

    @property
    def unknown_dependencies(self) -> set[str]:
        """Those of the build of which pacman's databases do not tell what they bring."""
        names = {each.name for each in (*self.build.makedepends, *self.build.checkdepends)}
        if not (self.trace.is_complete and self.build.has_known_dependencies):
            names.add("those that are computed")
        return names - self.repositories.official.keys() if self.repositories.are_at_hand else names

    @cached_property
    def installed_for_the_build(self) -> set[str]:
        return self._installed(self.build.makedepends)

    @cached_property
    def _for_the_tests(self) -> set[str]:
        return self._installed((*self.build.makedepends, *self.build.checkdepends))

    def _installed(self, relations: tuple[Relation, ...]) -> set[str]:
        # With its version, a name like java-environment=17 says which package it means.
        versioned = {relation.text for relation in relations}
        return self.with_indirect((*relations, *self.traits.always_installed)) | versioned

    @property
    def _knows_what_is_installed(self) -> bool:
        """A recipe says what its dependencies bring. Without one, only the databases can."""
        return bool(self.trace.recipe) or not self.unknown_dependencies


def _known(words: Iterable[Stated]) -> tuple[Stated, ...]:
    return tuple(word for word in words if is_known(word.text))


def has_any(names: Iterable[str], globs: Iterable[str]) -> bool:
    return any(fnmatchcase(name, glob) for name, glob in product(names, globs))


def code(text: str) -> str:
    """A script without its comment lines."""
    return _COMMENT.sub("", text)
