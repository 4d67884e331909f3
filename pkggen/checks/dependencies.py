"""Each dependency of an Arch package must be in the repositories, or else in the AUR."""

from collections.abc import Iterator

from pkggen.checks.advice import did_you_mean
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Severity, unchecked
from pkggen.checks.readers.packages import Offer
from pkggen.errors import PkggenError
from pkggen.plan.origin import Origin
from pkggen.plan.relation import Relation

NAME = "dependency"


def check(case: Case) -> Iterator[Finding]:
    wanted = _wanted(case)
    if not (wanted and case.traits.goes_to_aur):
        return
    try:
        official = case.repositories.official
    except PkggenError as error:
        yield unchecked(f"did not run: {error.message}")
        return
    left = [relation for relation in wanted if not _met(relation, official.get(relation.name, []))]
    left = [relation for relation in left if relation.name not in case.repositories.siblings()]
    names = [relation.name for relation in left]
    for relation in left:
        name = relation.name
        try:
            offers = [*official.get(name, []), *case.repositories.in_aur(names)[name]]
            if not _met(relation, offers):
                offers += case.repositories.providers_in_aur(name)
        except PkggenError as error:
            asked = f"the AUR look-up did not run ({error.message})"
            yield unchecked(f"{relation.text} is not in the repositories, and {asked}")
            continue
        if not _met(relation, offers):
            yield _unmet(case, relation, wanted[relation], offers)


def _wanted(case: Case) -> dict[Relation, str]:
    """Each relation that the packages do not meet themselves, with the first key that has it."""
    own = set()
    for package in case.trace.packages:
        own |= {package.name, *(relation.name for relation in package.provides)}
    packages = case.build.packages
    by_key = {
        "depends": [relation for package in packages for relation in package.depends],
        "makedepends": case.build.makedepends,
        "checkdepends": case.build.checkdepends,
        "optdepends": [relation for package in packages for relation in package.optdepends],
    }
    first: dict[str, tuple[Relation, str]] = {}
    for key, relations in by_key.items():
        for relation in relations:
            if relation.origin and relation.name not in own:
                first.setdefault(relation.text, (relation, key))
    return dict(first.values())


def _met(relation: Relation, offers: list[Offer]) -> bool:
    return any(offer.satisfies(relation) for offer in offers)


def _unmet(case: Case, relation: Relation, key: str, offers: list[Offer]) -> Finding:
    name, origin = relation.name, relation.origin or Origin("", 0)
    drop = case.advice.drop(origin, key, name)
    if offers:
        have = dict.fromkeys(f"{o.package} has {o.version or 'no version of it'}" for o in offers)
        message = f"{key} has {relation.text}, but {', '.join(have)}"
        fix = f"change the version, or {drop}"
    else:
        message = f"{key} has {name}, which is in neither the repositories nor the AUR"
        fix = did_you_mean(name, set(case.repositories.official), drop)
    severity: Severity = "warning" if key == "optdepends" else "error"
    return Finding(severity, name, message, fix, origin=str(origin))
