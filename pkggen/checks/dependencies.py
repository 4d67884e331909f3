"""Each dependency of an Arch package must be in the repositories, or else in the AUR."""

from collections.abc import Iterator

from pkggen.checks.case import Case, did_you_mean
from pkggen.checks.finding import Finding, Result, Severity, Unchecked
from pkggen.checks.readers.packages import Offer
from pkggen.errors import PkggenError
from pkggen.plan.relation import Relation

NAME = "dependency"


def check(case: Case) -> Iterator[Result]:
    repositories = case.repositories
    wanted = _wanted(case) if case.traits.goes_to_aur else {}
    if not wanted:
        return
    try:
        official = repositories.official
    except PkggenError as error:
        yield Unchecked(NAME, f"did not run: {error.message}")
        return
    left = {r: r.name for r, _ in wanted.values() if not _met(r, official.get(r.name, []))}
    for relation, name in left.items():
        try:
            offers = [*official.get(name, []), *repositories.in_aur(left.values())[name]]
            if not _met(relation, offers):
                offers += repositories.providers_in_aur(name)
        except PkggenError as error:
            asked = f"the AUR look-up did not run ({error.message})"
            yield Unchecked(NAME, f"{relation.text} is not in the repositories, and {asked}")
            continue
        if not _met(relation, offers):
            yield _unmet(case, *wanted[relation.text], offers, set(official))


def _wanted(case: Case) -> dict[str, tuple[Relation, str]]:
    """Each relation that the output's own packages do not meet, with the first key that has it."""
    own = {package.name for package in case.plan.packages}
    own |= {relation.name for package in case.plan.packages for relation in package.provides}
    packages = case.variant.packages
    by_key = {
        "depends": [relation for package in packages for relation in package.depends],
        "makedepends": case.variant.makedepends,
        "checkdepends": case.variant.checkdepends,
        "optdepends": [relation for package in packages for relation in package.optdepends],
    }
    wanted: dict[str, tuple[Relation, str]] = {}
    for key, relations in by_key.items():
        for relation in relations:
            if relation.name not in own:
                wanted.setdefault(relation.text, (relation, key))
    return wanted


def _met(relation: Relation, offers: list[Offer]) -> bool:
    return any(offer.satisfies(relation) for offer in offers)


def _unmet(
    case: Case, relation: Relation, key: str, offers: list[Offer], known: set[str]
) -> Finding:
    name, origin = relation.name, relation.origin
    drop = case.drop(origin, key, name) if origin else "remove it"
    if offers:
        have = dict.fromkeys(f"{o.package} has {o.version or 'no version of it'}" for o in offers)
        message = f"{key} has {relation.text}, but {', '.join(have)}"
        fix = f"change the version, or {drop}"
    else:
        message = f"{key} has {name}, which is in neither the repositories nor the AUR"
        fix = did_you_mean(name, known, drop)
    severity: Severity = "warning" if key == "optdepends" else "error"
    return Finding("dependency", severity, name, str(origin), message, fix)
