"""From a Plan to a packaging system's files. A target's `target` module defines TARGET."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

from pkggen.files import File
from pkggen.plan.output import Plan
from pkggen.plan.source import Source

# Gives a file of the output as it is now, or None.
Previous = Callable[[str], bytes | None]


@dataclass(frozen=True)
class Target:
    render: Callable[[Plan, Previous], Mapping[str, File]]
    checksum: Literal["sha512", "sha256"]  # the one that its files carry
    main_file: Callable[[Plan], str]  # tells the output from others in the same folder
    # A file less what its owner may add to it, which `render` carries over.
    generated_part: Callable[[str, bytes], bytes] = lambda _name, content: content
    warnings: Callable[[Plan], Iterable[str]] = lambda _plan: ()
    # Warnings about what the folder lacks, and only its owner can supply.
    lacks: Callable[[Plan, Previous], Iterable[str]] = lambda _plan, _previous: ()

    def can_pin(self, source: Source) -> bool:
        """Whether the source's pin has what this target's files need."""
        return bool(getattr(source.pin, self.checksum) or source.pin.commit)


def target_of(plan: Plan) -> Target:
    target: Target = import_module(f"pkggen.targets.{plan.target}.target").TARGET
    return target
