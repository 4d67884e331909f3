"""The targets that there are, and what each adds to a recipe."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module

from pkggen.schema import Level
from pkggen.tomlfile import Table

# Each is a folder of pkggen.targets. The first is an output's default.
TARGETS = ("arch", "debian", "homebrew", "script")
# A layer's keys that only a PKGBUILD has a place for.
PKGBUILD_KEYS = ("install", "changelog", "backup", "groups", "validpgpkeys", "prefix")
# The keys that a target with several machines lets differ between them, whatever it adds.
BY_MACHINE = (
    *("depends", "optdepends", "makedepends", "checkdepends", "provides", "conflicts", "replaces"),
    *("needs", "sources", "patches", "known_fixes", "edits", "env", "tunable", "steps", "tools"),
    *("bazel", "wheel", "check", "verify", "resources", "warning", "unsupported", "needs_patch"),
)


@dataclass(frozen=True)
class TargetKeys:
    """The `keys` module of a target defines KEYS as one of these."""

    # A layer has one table named after the target, with the keys of all of these.
    tables: Mapping[Level, type[Table]] = field(default_factory=dict)
    takes_any_machine: bool = False
    # The keys that may differ between an output's machines. With none, an output has just one.
    by_machine: tuple[str, ...] = ()
    # Whether a workspace may be the package's own repository, which `render` then writes into.
    has_clones: bool = False
    takes_pkgbuild_keys: bool = False  # PKGBUILD_KEYS, and the `signature` of a source


def keys_of(target: str) -> TargetKeys:
    keys: TargetKeys = import_module(f"pkggen.targets.{target}.keys").KEYS
    return keys
