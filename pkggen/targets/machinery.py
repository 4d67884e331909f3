"""The functions of a script that runs without pkggen: templates/script/'s, and the steps."""

import re
from collections.abc import Collection, Iterable, Mapping

from pkggen import bundled
from pkggen.errors import PkggenError
from pkggen.recipe.plan import Plan
from pkggen.sources.source import Source
from pkggen.targets import bash, steps
from pkggen.targets.bash import quote

_FUNCTION = re.compile(r"^(?:#.*\n)*(\w+)\(\) [{(]\n(?:.*\n)*?[})]$", re.MULTILINE)


def functions_in(*names: str) -> dict[str, str]:
    """Those of the files with these names, each with its comment, by name."""
    paths = (bundled.TEMPLATES / "script" / f"{name}.sh" for name in names)
    text = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    return {match[1]: match[0] for match in _FUNCTION.finditer(text)}


def step_functions(plans: Iterable[Plan], taken: Collection[str]) -> dict[str, str]:
    """By name. Two recipes may have a step of one name only if it is the same step."""
    found: dict[str, str] = {}
    owners: dict[str, str] = {}
    for plan in plans:
        for name, text in steps.definitions(plan, taken).items():
            if found.setdefault(name, text) != text:
                raise PkggenError(
                    f"{owners[name]} and {plan.recipe} have different steps called {name}",
                    "rename one of the files",
                )
            owners[name] = plan.recipe
    return found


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
