"""Each value must have its form, be it the base's, a machine's or a package's."""

from collections.abc import Callable, Iterator, Sequence

from pkggen.bash.shell import Value
from pkggen.bash.values import is_literal
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.lint import forms
from pkggen.pkgbuild.lint.refusal import Refusal
from pkggen.pkgbuild.lint.schema import ARRAYS, BY_MACHINE
from pkggen.pkgbuild.overrides import assigning, function_of, value_after
from pkggen.plan.origin import Origin

Form = Callable[[str], str]

_OF_ENTRIES: dict[str, Form] = {
    **dict.fromkeys(("makedepends", "checkdepends", "conflicts"), forms.of_a_relation),
    "depends": forms.of_a_dependency,
    "optdepends": forms.of_an_optional_dependency,
    "provides": forms.of_a_provision,
    "arch": forms.of_a_machine,
    "backup": forms.of_a_backup,
    "options": forms.of_an_option,
    "xdata": forms.of_xdata,
}
_OF_TEXTS: dict[str, Form] = {
    "pkgver": forms.of_pkgver,
    "pkgrel": forms.of_pkgrel,
    "epoch": forms.of_epoch,
}
_FIXES = {
    "pkgver": "write _ or . in its place, and keep upstream's spelling in a variable",
    "backup": "write the path without it",
    "optdepends": 'write it like "name: what it adds"',
    "provides": "write it like name or name=1.2",
}
# makepkg's lint has variables of these names, which a package's assignment then sees.
_OF_THE_LINT = ("a", "i", "l", "name", "pkg", "list", "ret", "out", "file", "var")


def refusals(pkgbuild: Pkgbuild) -> Iterator[Refusal]:
    base = pkgbuild.written.base
    for key in ("pkgname", "pkgver", "pkgrel", "arch"):
        if not any(base.get(key, ())):
            yield Refusal(key, f"{key} is not set", "makepkg needs it", pkgbuild.origin_of(key))
    for key, form in _OF_TEXTS.items():
        if text := pkgbuild.written.one(key):
            yield from _of_a_value(key, text, form, pkgbuild.origin_of(key))
    for key in ("pkgname", "pkgbase"):
        if any(names := pkgbuild.sourced.variables.get(key, ())):
            for name in names:
                yield from _of_a_value(key, name, forms.of_a_name, pkgbuild.origin_of(key))
    for key in ARRAYS:
        for name in (key, *(f"{key}_{machine}" for machine in base.get("arch", ()))):
            if name == key or key in BY_MACHINE:
                for entries, origin in _lists(pkgbuild, name):
                    yield from _of_a_list(pkgbuild, name, entries, origin)


def _lists(pkgbuild: Pkgbuild, name: str) -> Iterator[tuple[Value, Origin]]:
    """The base's list, and each that a package's function assigns."""
    if entries := pkgbuild.sourced.variables.get(name):
        yield entries, pkgbuild.origin_of(name)
    for package in pkgbuild.written.all("pkgname"):
        if statements := assigning(function_of(pkgbuild, package), name, as_array=True):
            shell = pkgbuild.top.copy()
            for variable in _OF_THE_LINT:
                shell.forget(variable)
            first = (entries or ()) if name == "arch" else ()
            origin = pkgbuild.script.origin(statements[0].line)
            yield value_after(statements, name, shell, first), origin


def _of_a_list(pkgbuild: Pkgbuild, name: str, entries: Value, origin: Origin) -> Iterator[Refusal]:
    key = name.partition("_")[0]
    # A machine's own options are the one list whose entries makepkg does not look at.
    form = None if name.startswith("options_") else _OF_ENTRIES.get(key)
    for entry in entries:
        if not entry:
            fix = "take it out; if a variable gives it, set that at the top"
            yield Refusal(name, f"{name} has an empty entry", fix, origin)
        elif form:
            yield from _of_a_value(name, entry, form, pkgbuild.script.origin(origin.line, entry))
    if key == "arch":
        yield from _of_the_machines(entries, pkgbuild.written.base.get("arch", ()), origin)
    if key == "xdata":
        yield from _of_xdata(entries, origin)


def _of_a_value(name: str, text: str, form: Form, origin: Origin) -> Iterator[Refusal]:
    if is_literal(text) and (fault := form(text)):
        fix = _FIXES.get(name.partition("_")[0], "correct it")
        yield Refusal(name, f'{name}: "{text}" {fault}', fix, origin)


def _of_the_machines(own: Value, of_the_base: Sequence[str], origin: Origin) -> Iterator[Refusal]:
    if not is_literal(*own, *of_the_base):
        return
    if "any" in own and len(own) > 1:
        yield Refusal("arch", "arch has more beside any", "keep any, or the machines", origin)
    elif twice := [name for name in own if own.count(name) > 1]:
        yield Refusal("arch", f"arch has {twice[0]} twice", "take one out", origin)
    elif others := [name for name in own if name not in (*of_the_base, "any")]:
        message = f"a package's arch has {others[0]}, and the arch at the top does not"
        yield Refusal("arch", message, "add it there", origin)


def _of_xdata(entries: Value, origin: Origin) -> Iterator[Refusal]:
    """makepkg 7.1.0 has this test the wrong way round, so neither form is safe everywhere."""
    for entry in filter(is_literal, entries):
        if forms.of_xdata(entry):
            continue
        if entry.count("=") == 1:
            message = f'xdata: "{entry}" is well formed, but makepkg 7.1.0 refuses it by mistake'
            fix = "leave it out while people build with that release"
        else:
            message, fix = f'xdata: "{entry}" is not like key=value', "give it just one ="
        yield Refusal("xdata", message, fix, origin, is_certain=False)
