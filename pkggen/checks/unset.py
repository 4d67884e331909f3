"""A variable that nothing sets is empty, which makes another path or address of one that has it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from pkggen.bash import builtins
from pkggen.bash.calls import Call
from pkggen.bash.values import computed_parts, shown
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding
from pkggen.errors import nearest
from pkggen.pkgbuild.fields import is_read_by_makepkg
from pkggen.plan.origin import Origin
from pkggen.trace import arguments, usage

NAME = "variable"
# A name that is given a value in any way, be that in a comment: there it is left empty on purpose.
_GIVEN = re.compile(
    r"""(?<![\w$-])(\w+)(?:\[[^]\n]*\])?(?:[-+:]?=|\+\+)
      | \b(?:for|select)\s+(\w+)
      | \b(?:local|declare|typeset|export|read|mapfile|readarray|getopts|unset|printf\s+-v)
        \b([^\n;]*)
    """,
    re.VERBOSE,
)
_PLAIN_LOCAL = re.compile(r"\blocal +(\w+)=(?![^\n;]*(?:[(`*]|\$\{?[A-Z\d@]))")
_READ = re.compile(r"\$(?:([A-Za-z_]\w*)$|\{([A-Za-z_]\w*)(?:\}|[%#/^,]))")
_DESTINATION = re.compile(r"(DESTDIR|INSTALL_ROOT|--destdir|--root)=")
_OF_STEPS = ("STAGE", "VERSION", "PYTHON", "JOBS", "PREFIX", "LIBDIR", "LICENSEDIR", "DESTDIR")
OF_MAKEPKG = ("srcdir", "pkgdir", "startdir", "pkgname", "pkgbase", "pkgver", "pkgrel", "CARCH")


@dataclass(frozen=True)
class Use:
    """A path or an address."""

    value: str
    origin: Origin
    conditions: tuple[str, ...] = ()

    @property
    def is_a_destination(self) -> bool:
        """If this is empty, the files go into the system."""
        return bool(_DESTINATION.match(self.value))


def check(case: Case) -> Iterator[Finding]:
    calls = case.build.calls
    if not case.trace.is_complete or any(builtins.may_change_anything(c.argv) for c in calls):
        return
    text = "\n".join(script.text for script in case.build.scripts)
    provided = OF_MAKEPKG if case.trace.lists_all_inputs else (*OF_MAKEPKG, *_OF_STEPS)
    own = [call for call in case.commands if not call.origin.is_bundled]
    yield from findings(uses_in(own), text, {*provided, *case.env, *given_in(text)})


def given_in(text: str) -> set[str]:
    found: set[str] = set()
    for assigned, looped, declared in _GIVEN.findall(text):
        found.update([assigned, looped], re.findall(r"(?<![\w${])\w+", declared))
    return found - {""} - _lost_locals(text)


def _lost_locals(text: str) -> set[str]:
    """Each is set just once, by `local`. So where its value is not known, it has none."""
    if not (names := _PLAIN_LOCAL.findall(text)):
        return set()
    times = Counter(re.findall(r"(?<![\w${-])(\w+)\b(?![\w/.-])", text))
    return {name for name in names if times[name] == 1}


def uses_in(calls: Iterable[Call]) -> Iterator[Use]:
    for call in calls:
        if usage.is_message((call,)):
            continue
        files = call.argv[1:] if usage.changes_folder(call) else arguments.files_named(call) or ()
        for word in call.words:
            has_a_slash = "/" in re.sub(r"\$\{[^}]*\}|\$\(.*\)", "", shown(word))
            if word in files or has_a_slash or _DESTINATION.match(word):
                yield Use(word, call.origin, call.conditions)


def findings(uses: Iterable[Use], text: str, known: Collection[str]) -> Iterator[Finding]:
    """Only the first use of each variable is named."""
    said = set()
    for use in uses:
        for read in filter(None, map(_READ.match, computed_parts(use.value))):
            name = read[1] or read[2]
            if name in known or name in said or is_read_by_makepkg(name):
                continue
            is_tested = any(re.search(rf"\b{name}\b", each) for each in use.conditions)
            if not is_tested and (finding := _finding(name, use, text, known)):
                said.add(name)
                yield finding


def _finding(name: str, use: Use, text: str, known: Collection[str]) -> Finding | None:
    message, origin = (
        f'nothing sets {name}, so it is empty in "{shown(use.value)}"',
        str(use.origin),
    )
    # In $pkgname_$pkgver, bash takes the underscore for a part of the first name.
    meant = [each for each in known if name.startswith(f"{each}_")]
    if meant and re.search(rf"\${name}\b", text) and (not name.isupper() or name.endswith("_")):
        start = max(meant, key=len)
        fix = f"write ${{{start}}}{name.removeprefix(start)}"
        return Finding("error", name, message, fix, check=NAME, origin=origin)
    if name.isupper():  # The environment may have it, so only a likely typo is worth a word.
        by_capitals = {each.upper(): each for each in (*OF_MAKEPKG, *_OF_STEPS) if each in known}
        if not (match := nearest(name, by_capitals, 0 if use.is_a_destination else 0.8)):
            return None
        fix = f"did you mean {by_capitals[match]}?"
    elif match := nearest(name, known, 0.75):
        fix = f"did you mean {match}?"
    else:
        fix = "set it, or take it out"
    return Finding("warning", name, message, fix, check=NAME, origin=origin)
