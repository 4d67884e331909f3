"""Maintainers, in the form that dpkg accepts."""

import re
from collections.abc import Iterator

from pkggen.errors import PkggenError
from pkggen.plan.output import Plan

PLACEHOLDER = "Unnamed Maintainer <maintainer@example.org>"

# A comma would split Uploaders, and the changelog has no way to escape a ${.
_PERSON = re.compile(r'([^\s<>,"$](?:[^<>,"$]*[^\s<>,"$])?) <([\w.+-]+@[\w-]+(?:\.[\w-]+)+)>')


def maintainers(plan: Plan) -> list[str]:
    """The first is the Maintainer, and the others are Uploaders."""
    return [_person(text, plan) for text in plan.maintainers] or [PLACEHOLDER]


def warnings(plan: Plan) -> Iterator[str]:
    if not plan.maintainers:
        yield (
            f'{plan.output} has no maintainer, so its files name "{PLACEHOLDER}"\n'
            '  in pkggen.toml, set: maintainers = ["Your Name <your address>"]'
        )


def _person(text: str, plan: Plan) -> str:
    # The AUR's custom is to spell an address out.
    name, bracket, address = text.rpartition("<")
    person = name + bracket + address.replace(" at ", "@").replace(" dot ", ".")
    if not _PERSON.fullmatch(person):
        raise PkggenError(
            f'{plan.output}: maintainers has "{text}"',
            'Debian needs a name and an address, like "A Name <name@example.org>", '
            "with no comma, quote or $",
        )
    return person
