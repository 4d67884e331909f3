"""The bash functions in templates/script/, for scripts that run without pkggen."""

import re
from collections.abc import Mapping

from pkggen import bundled
from pkggen.sources.source import Source
from pkggen.targets import bash
from pkggen.targets.bash import quote

_FUNCTION = re.compile(r"^(?:#.*\n)*(\w+)\(\) [{(]\n(?:.*\n)*?[})]$", re.MULTILINE)


def functions_in(*names: str) -> dict[str, str]:
    """Those of the files with these names, each with its comment, by name."""
    paths = (bundled.TEMPLATES / "script" / f"{name}.sh" for name in names)
    text = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    return {match[1]: match[0] for match in _FUNCTION.finditer(text)}


def called(code: str, functions: Mapping[str, str]) -> dict[str, str]:
    """Those of the functions that the code calls, directly or not."""
    reached: set[str] = set()
    while new := set(re.findall(r"\w+", code)).intersection(functions) - reached:
        reached |= new
        code = "\n".join(functions[name] for name in new)
    return {name: text for name, text in functions.items() if name in reached}


def fetch_lines(source: Source, path: str) -> list[str]:
    """Have a verified copy: in $_downloads, or for a local file at `path`, a bash word."""
    pin = source.pin
    if source.kind == "checkout":
        return []
    if source.kind == "git":
        words = [source.url or "", source.tag or "", pin.commit or "unpinned"]
        return bash.command(f"_fetch_tag {quote(source.name)}", [*map(quote, words)])
    if source.url:
        return bash.command(f"_fetch {quote(source.name)}", [quote(source.url), pin.sha256 or ""])
    return bash.command(f"_verify {path}", [pin.sha256 or ""])
