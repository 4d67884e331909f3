"""Each dependency of an Arch package must be in the repositories, or else in the AUR."""

from collections.abc import Iterator

from pkggen.checks.case import Case, did_you_mean, package_names
from pkggen.checks.finding import Finding, Result, Severity, Unchecked
from pkggen.checks.readers.packages import Offer, Repositories, split_relation
from pkggen.errors import PkggenError
from pkggen.recipe.merge import Entry

NAME = "dependency"
_KEYS = ("depends", "makedepends", "checkdepends", "optdepends")


def check(case: Case, repositories: Repositories) -> Iterator[Result]:
    wanted = _wanted(case) if case.plan.target == "arch" else {}
    if not wanted:
        return
    try:
        official = repositories.official
    except PkggenError as error:
        yield Unchecked(NAME, f"did not run: {error.message}")
        return
    names = {relation: split_relation(relation)[0] for relation in wanted}
    left = {r: n for r, n in names.items() if not _met(r, official.get(n, []))}
    for relation, name in left.items():
        try:
            offers = [*official.get(name, []), *repositories.in_aur(left.values())[name]]
            if not _met(relation, offers):
                offers += repositories.providers_in_aur(name)
        except PkggenError as error:
            asked = f"the AUR look-up did not run ({error.message})"
            yield Unchecked(NAME, f"{relation} is not in the repositories, and {asked}")
            continue
        if not _met(relation, offers):
            yield _unmet(case, relation, *wanted[relation], offers, set(official))


def _wanted(case: Case) -> dict[str, tuple[str, Entry]]:
    """Each relation that the output's own packages do not meet, with where it first stands."""
    own = {package.name for package in case.plan.packages}
    for package in case.plan.packages:
        own.update(name for entry in package.scope.keys.provides for name in package_names(entry))
    wanted: dict[str, tuple[str, Entry]] = {}
    for key in _KEYS:
        for entry in case.variant.scope.entries.get(key, ()):
            relation = entry.value.partition(": ")[0]
            if split_relation(relation)[0] not in own:
                wanted.setdefault(relation, (key, entry))
    return wanted


def _met(relation: str, offers: list[Offer]) -> bool:
    return any(offer.satisfies(relation) for offer in offers)


def _unmet(
    case: Case, relation: str, key: str, entry: Entry, offers: list[Offer], known: set[str]
) -> Finding:
    name = split_relation(relation)[0]
    drop = case.drop(entry.origin, key, name)
    if offers:
        have = dict.fromkeys(f"{o.package} has {o.version or 'no version of it'}" for o in offers)
        message = f"{key} has {relation}, but {', '.join(have)}"
        fix = f"change the version, or {drop}"
    else:
        message = f"{key} has {name}, which is in neither the repositories nor the AUR"
        fix = did_you_mean(name, known, drop)
    severity: Severity = "warning" if key == "optdepends" else "error"
    return Finding("dependency", severity, name, str(entry.origin), message, fix)
