"""The file must be read to its end, and each package must have its one function."""

import re
from collections.abc import Iterator

from pkggen.bash.parser import parse
from pkggen.bash.values import is_known
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.lint.refusal import Refusal

_MAY_CHANGE_FUNCTIONS = re.compile(r"\(\s*\)\s*[{(\n]|\bfunction\b|\bunset\b")


def refusals(pkgbuild: Pkgbuild) -> Iterator[Refusal]:
    if pkgbuild.ends_in_failure:
        last = parse(pkgbuild.script).body[-1]
        message = "the file's last command fails, so makepkg says that it failed to source it"
        fix = "write it with `if`, or move it above the functions"
        yield Refusal("PKGBUILD", message, fix, pkgbuild.script.origin(last.line))
    names = pkgbuild.written.base.get("pkgname", ())
    undecided = (each.statement.text for each in pkgbuild.unfollowed if not each.phase)
    if not (names and is_known(*names)) or any(map(_is_about_functions, undecided)):
        return
    if len(names) == 1:
        yield from _of_one_package(pkgbuild, names[0])
        return
    if plain := pkgbuild.functions.get("package"):
        message = "a split package cannot have a plain package()"
        fix = f"name it after one of the packages, like package_{names[0]}()"
        yield Refusal("package", message, fix, pkgbuild.script.origin(plain.line))
    for name in names:
        if f"package_{name}" not in pkgbuild.functions:
            message, fix = f"{name} has no package_{name}()", "write it, or drop that name"
            yield Refusal(f"package_{name}", message, fix, pkgbuild.origin_of("pkgname", "", name))


def _is_about_functions(statement: str) -> bool:
    """An `eval` that was followed is not such a statement, though it is listed as unfollowed."""
    return not statement.startswith("eval") and bool(_MAY_CHANGE_FUNCTIONS.search(statement))


def _of_one_package(pkgbuild: Pkgbuild, name: str) -> Iterator[Refusal]:
    functions = pkgbuild.functions
    if "package" in functions and f"package_{name}" in functions:
        origin = pkgbuild.script.origin(functions["package"].line)
        yield Refusal("package", f"it has both package() and package_{name}()", "keep one", origin)
    elif "build" in functions and not ("package" in functions or f"package_{name}" in functions):
        origin = pkgbuild.script.origin(functions["build"].line)
        yield Refusal("package", "it has build(), and no package()", "write that", origin)
