"""One source package for several machines: dpkg's ways to say what only some of them have."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.targets.debian.names import architecture


def restricted(plan: Plan, relations_of: Callable[[Plan], Iterable[str]]) -> list[str]:
    """Each relation once, with `[amd64]` and the like unless every machine has it."""
    holders: dict[str, dict[str, None]] = {}
    for each in plan.per_machine:
        for relation in relations_of(each):
            holders.setdefault(relation, {})[architecture(each)] = None
    # A substitution variable takes no restriction, and is empty where nothing sets it.
    return [
        relation
        if len(names) == len(plan.per_machine) or relation.startswith("${")
        else _only_on(list(names), relation, plan)
        for relation, names in holders.items()
    ]


def _only_on(architectures: Sequence[str], relation: str, plan: Plan) -> str:
    if "[" in relation:
        raise PkggenError(
            f'{plan.output}: "{relation}" names architectures, and so does its layer\'s `when`',
            "keep one of the two",
        )
    choices = []
    for choice in relation.split(" | "):
        # Build profiles come last. The < of a version has a ( before it.
        package, separator, profiles = choice.partition(" <")
        choices.append(f"{package} [{' '.join(architectures)}]{separator}{profiles}")
    return " | ".join(choices)


def by_architecture(plan: Plan, files_of: Callable[[Plan], Mapping[str, str]]) -> dict[str, str]:
    """A file that differs between the machines becomes NAME.ARCH, as debhelper looks for it."""
    files = {architecture(each): files_of(plan.on(each.machine)) for each in plan.per_machine}
    found = {}
    for name in dict.fromkeys(name for own in files.values() for name in own):
        texts = {arch: own.get(name, "") for arch, own in files.items()}
        if len(set(texts.values())) == 1:
            found[name] = texts.popitem()[1]
        else:
            found |= {f"{name}.{arch}": text for arch, text in texts.items()}
    return found
