r"""The patterns of `edits`: the part of POSIX's extended syntax that GNU and BSD sed read alike."""

import re

from pkggen.errors import PkggenError

_CLASSES = "alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit"
_TOKEN = re.compile(
    rf"""(?P<atom> \\[][\\.^$|?*+(){{}}] | [^[\\^$|?*+(){{}}]
         | \[ (?!:) \^?+ \]?+ (?: \[:(?:{_CLASSES}):\] | (?!\[[:.=])[^]\\] )* \] )
       | (?P<repeat> [?*+] | \{{[0-9]{{1,2}}(?:,[0-9]{{0,2}})?\}} )
       | (?P<anchor> [$^] ) | (?P<open> \( ) | (?P<close> \) ) | (?P<bar> \| )""",
    re.VERBOSE,
)
_SYNTAX = (
    r"write a POSIX extended pattern, as for `sed -E`: [0-9] or [[:space:]] in place of \d or \s,"
    "\nwith no lazy repeat, no (?...) and no backslash inside [brackets]"
)


def check_pattern(pattern: str, replacement: str, where: str) -> None:
    groups = _count_groups(pattern, where)
    for escape in re.findall(r"\\.?", replacement):
        if escape not in ("\\\\", *(f"\\{number}" for number in range(1, groups + 1))):
            raise PkggenError(
                f"{where}: replace has {escape}, and the pattern has no such group",
                r"write \1 for the pattern's first (group), and \\ for a backslash",
            )
    if re.search(r"[\x00-\x1f]", replacement):
        raise PkggenError(
            f"{where}: replace has a line break or another control character",
            "a pattern works within one line; use `find` for more",
        )


def _count_groups(pattern: str, where: str) -> int:
    groups = depth = position = 0
    previous = "open"
    while position < len(pattern):
        token = _TOKEN.match(pattern, position)
        if not (token and _may_follow(previous, token.lastgroup or "", depth)):
            raise PkggenError(f"{where}: the pattern is not valid at {pattern[position:]}", _SYNTAX)
        previous, position = token.lastgroup or "", token.end()
        if previous == "open":
            groups, depth = groups + 1, depth + 1
        elif previous == "close":
            depth -= 1
    if depth or previous in ("open", "bar"):
        raise PkggenError(f"{where}: the pattern ends too early", _SYNTAX)
    return groups


def _may_follow(previous: str, kind: str, depth: int) -> bool:
    if kind == "repeat":
        return previous in ("atom", "close")
    if kind == "close" and depth == 0:
        return False
    return kind not in ("close", "bar") or previous not in ("open", "bar")
