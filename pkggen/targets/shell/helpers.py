"""The bash functions that pkggen brings to a rendered script, so that it runs on its own."""

import re
from collections.abc import Mapping

from pkggen import bundled
from pkggen.bash import writing
from pkggen.bash.writing import quote
from pkggen.plan.source import Checkout, GitCommit, GitTag, Source

_FUNCTION = re.compile(r"^(?:#.*\n)*(\w+)\(\) [{(]\n(?:.*\n)*?[})]$", re.MULTILINE)


def functions_in(*files: str) -> dict[str, str]:
    """The functions of these files of templates/, each with its comment, by name."""
    text = "\n".join((bundled.TEMPLATES / file).read_text(encoding="utf-8") for file in files)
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
    if isinstance(source, Checkout):
        return []
    if isinstance(source, GitTag):
        words = [source.url or "", source.tag, pin.commit or "unpinned"]
        return writing.command(f"_fetch_tag {quote(source.name)}", [*map(quote, words)])
    if isinstance(source, GitCommit):
        words = [source.url or "", source.commit, source.ref]
        return writing.command(f"_fetch_commit {quote(source.name)}", [*map(quote, words)])
    if source.url:
        return writing.command(
            f"_fetch {quote(source.name)}", [quote(source.url), pin.sha256 or ""]
        )
    return writing.command(f"_verify {path}", [pin.sha256 or ""])
