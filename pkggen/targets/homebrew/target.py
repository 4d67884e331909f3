"""Homebrew: a tap's formula, and the maintainer's own files that it names."""

from collections.abc import Mapping

from pkggen.files import File
from pkggen.plan.output import Plan
from pkggen.targets.homebrew.audit import audit
from pkggen.targets.homebrew.bottle import without_bottle
from pkggen.targets.homebrew.downloads import place_in_tap
from pkggen.targets.homebrew.formula import formula
from pkggen.targets.homebrew.keg import keg_of
from pkggen.targets.target import Previous, Target


def formula_file(plan: Plan) -> str:
    return f"Formula/{keg_of(plan).name}.rb"


def tap_files(plan: Plan, previous: bytes, copies: Mapping[str, str]) -> dict[str, File]:
    """`copies` gives, by a source's key, a URL for brew to fetch in place of the source's own."""
    keg = keg_of(plan)
    local = {place_in_tap(keg, s): File(s.path.read_bytes()) for s in plan.sources if s.path}
    return {formula_file(plan): File(formula(keg, previous, copies).encode())} | local


def _render(plan: Plan, previous: Previous) -> dict[str, File]:
    return tap_files(plan, previous(formula_file(plan)) or b"", {})


def _generated_part(name: str, content: bytes) -> bytes:
    return without_bottle(content) if name.startswith("Formula/") else content


TARGET = Target(_render, "sha256", formula_file, _generated_part, audit)
