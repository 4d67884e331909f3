"""What `brew audit --strict` would say of the recipe's own words. The formula works regardless."""

import re
from collections.abc import Iterator

from pkggen.plan.output import Plan
from pkggen.targets.homebrew.keg import Keg, keg_of
from pkggen.targets.homebrew.smoke import test_block

_DESCRIPTION = {
    r"^.{81}": "be over 80 characters long",
    r"(?i)^(?:an?|the)\s": "start with an article",
    r"^(?!(?:iOS|iPhone|macOS)\b)[a-z]": "start in lower case",
    r"(?<!etc)\.$": "end with a full stop",
    r"^\s|\s$": "start or end with a space",
    r"(?i)command ?line": 'spell "command-line" without its hyphen',
}
_GITHUB_PATCH = re.compile(r"https://github\.com/[^/]+/[^/]+/commit/[0-9a-f]+\.(?:patch|diff)")


def audit(plan: Plan) -> Iterator[str]:
    keg = keg_of(plan)
    for key in ("description", "homepage"):
        if not getattr(plan, key):
            yield f"{plan.output}: brew audit wants a {key}"
    for fault in _description_faults(keg):
        origin = keg.package.origins.of("description")
        yield f"{origin}: brew audit does not let a description {fault}"
    for patch in keg.patches:
        if _GITHUB_PATCH.fullmatch(url := patch.source.url or ""):
            wanted = f"{url.rpartition('.')[0]}.patch?full_index=1"
            yield f"{patch.origin}: brew audit wants {wanted}, whose bytes do not change"
    if not test_block(keg):
        yield f"{plan.output}: brew audit wants a test; give the recipe `verify.programs`"


def _description_faults(keg: Keg) -> Iterator[str]:
    name = r"[\s-]?".join(map(re.escape, keg.name.replace("-", "")))
    rules = {**_DESCRIPTION, rf"(?i)^{name}\b": "start with the formula's name"}
    description = keg.package.description
    return (fault for pattern, fault in rules.items() if re.search(pattern, description))
