"""debian/changelog and the NEWS files. They only grow: what is in them is the maintainer's."""

import datetime
import re
from email.utils import format_datetime, parsedate_to_datetime
from itertools import takewhile

from pkggen.files import File
from pkggen.plan.output import Plan
from pkggen.targets.debian.keys import OutputKeys, PackageKeys
from pkggen.targets.debian.names import full_version
from pkggen.targets.debian.people import PLACEHOLDER, maintainers
from pkggen.targets.target import Previous

_CHANGES = ("New upstream release", "Return to upstream release", "Rebuild")
_HEADING = re.compile(r"^\w[\w+.-]* \(([^()\s]+)\) ", re.MULTILINE)
_TRAILER = re.compile(r"^ -- (.*?>) +(.*)\n?", re.MULTILINE)


def is_log(name: str) -> bool:
    return name == "debian/changelog" or bool(re.fullmatch(r"debian/[^/]+\.NEWS", name))


def logs(plan: Plan, previous: Previous) -> dict[str, File]:
    def old(name: str) -> str:
        return (previous(name) or b"").decode(errors="surrogateescape")

    texts = {"debian/changelog": _changelog(plan, old("debian/changelog"))}
    for package in plan.packages:
        name = f"debian/{package.name}.NEWS"
        if news := package.table(PackageKeys).news:
            texts[name] = _news(plan, news, old(name))
    return {name: File(text.encode(errors="surrogateescape")) for name, text in texts.items()}


def _changelog(plan: Plan, old: str) -> str:
    new, back, again = (f"  * {what} {plan.version}." for what in _CHANGES)
    for body in (new, back, again):
        old = _without_draft(plan, body, old)
    version, versions = full_version(plan), _HEADING.findall(old)
    # The maintainer may have put entries of their own on top, like 1.2-1~ppa1 or 1.2-1.1.
    on_top = [*takewhile(lambda found: _upstream(found) == _upstream(version), versions)]
    if version in on_top:
        return old
    if plan.release != "1" and (on_top or not versions):
        return _added(plan, again, old)
    was_here = not on_top and _upstream(version) in map(_upstream, versions)
    return _added(plan, back if was_here else new, old)


def _upstream(version: str) -> str:
    return version.rpartition("-")[0]


def _news(plan: Plan, news: str, old: str) -> str:
    """News stays under the version that first had it, so that each user is told once."""
    body = "\n".join(f"  {line}" if line else "" for line in news.rstrip("\n").split("\n"))
    old = _without_draft(plan, body, old)
    return old if f"\n{body}\n" in old else _added(plan, body, old)


def _without_draft(plan: Plan, body: str, old: str) -> str:
    """Drop this version's entry if it is still pkggen's own, so that it follows the settings."""
    start = re.escape(f"{plan.name} ({full_version(plan)}) ")
    match = re.match(rf"{start}\S+; urgency=medium\n\n{re.escape(body)}\n\n", old)
    if match and (trailer := _TRAILER.match(old, match.end())):
        rest = old[trailer.end() :].removeprefix("\n")
        if trailer[1] in (PLACEHOLDER, maintainers(plan)[0]) and trailer[2] == _date(plan, rest):
            return rest
    return old


def _added(plan: Plan, body: str, old: str) -> str:
    distribution = plan.table(OutputKeys).distribution
    heading = f"{plan.name} ({full_version(plan)}) {distribution}; urgency=medium"
    entry = f"{heading}\n\n{body}\n\n -- {maintainers(plan)[0]}  {_date(plan, old)}\n"
    return f"{entry}\n{old}" if old.strip() else entry


def _date(plan: Plan, old: str) -> str:
    """The lock's date; but lintian wants each entry to be later than the one below it."""
    moment = datetime.datetime.combine(plan.date, datetime.time(), datetime.UTC)
    if trailer := _TRAILER.search(old):
        try:
            below = parsedate_to_datetime(trailer[2])
            below = below.replace(tzinfo=below.tzinfo or datetime.UTC).astimezone(datetime.UTC)
            moment = max(moment, below + datetime.timedelta(seconds=1))
        except (ValueError, OverflowError):
            pass  # dpkg will say what is wrong with that entry.
    return format_datetime(moment)
