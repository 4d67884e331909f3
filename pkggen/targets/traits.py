"""What a target supports, so that no other folder has to know a target by its name."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module

from pkggen.plan.origin import Stated
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Package


@dataclass(frozen=True, kw_only=True)
class Traits:
    """The `traits` module of a target defines TRAITS as one of these."""

    systems: tuple[str, ...]  # those that it builds on, as `uname -s` names them
    takes_checkouts: bool = False
    goes_to_aur: bool = False
    makes_wheels: bool = False  # a wheel of each recipe, in place of packages
    installer: str = ""  # the program that compares its packages' versions
    package_files: tuple[str, ...] = ()  # globs, for the packages that `verify` can install
    # By a pattern for a program or a path: the packages that have it, the one to suggest first.
    compilers: Mapping[str, str] = field(default_factory=dict)

    # The same, by the name of a program that a step runs.
    tools: Mapping[str, str] = field(default_factory=dict)
    always_installed: tuple[Relation, ...] = ()  # for every build
    # What makes a package's name of a PyPI name, if `depends` must list a wheel's requirements.
    python_prefix: str = ""
    # The packages that have a distribution of PyPI's, or what CMake, Meson or pkg-config look for.
    python_names: Mapping[str, str] = field(default_factory=dict)
    libraries: Mapping[str, str] = field(default_factory=dict)
    build_backends: Collection[str] = ()  # PyPI's names of what no ordinary dependency brings
    bring_nothing: Collection[str] = ()  # packages that bring no library and no such backend

    # The version of the Python that builds, where the target's own keys choose it.
    python: Callable[[Plan], Stated | None] = lambda _plan: None
    expects: Callable[[Plan], Iterable[Stated]] = lambda _plan: ()  # files that the tree must have

    # These give what the target adds to a variant's makedepends, to a package's depends, and to
    # the configs of Bazel. A config comes with its key.
    more_makedepends: Callable[[Plan], Iterable[Relation]] = lambda _plan: ()
    more_depends: Callable[[Plan, Package], Iterable[Relation]] = lambda _plan, _package: ()
    more_configs: Callable[[Plan], Iterable[tuple[str, Stated]]] = lambda _plan: ()


def traits_of(target: str) -> Traits:
    traits: Traits = import_module(f"pkggen.targets.{target}.traits").TRAITS
    return traits
