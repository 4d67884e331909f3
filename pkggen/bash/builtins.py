"""The commands that change a shell's variables. Each gives the names that it has set."""

from collections.abc import Iterator, Sequence

from pkggen.bash import syntax
from pkggen.bash.shell import Shell, Value
from pkggen.bash.values import computed
from pkggen.bash.words import Expander

DECLARERS = ("export", "local", "declare", "readonly", "typeset")

Frame = dict[str, Value | None]  # A function's locals, each with the value that it hides.


def is_assignment(word: str | syntax.Array) -> bool:
    return isinstance(word, syntax.Array) or bool(syntax.ASSIGNMENT.fullmatch(word))


def assign(word: str | syntax.Array, expander: Expander) -> str:
    shell = expander.shell
    match = syntax.ASSIGNMENT.fullmatch(word if isinstance(word, str) else word.assignment)
    if not match:
        return ""
    name, index, adds, value = match.groups()
    old = shell.get(name) if adds else ()
    if old is None:
        old = (computed(f"${name}"),)
    if index or (isinstance(word, syntax.Array) and any(i.startswith("[") for i in word.items)):
        shell.forget(name)
    elif isinstance(word, syntax.Array):
        shell.set(name, [*old, *expander.fields(word.items)])
    else:
        shell.set(name, ["".join(old[:1]) + expander.text(value), *old[1:]])
    return name


def declare(
    words: Sequence[str | syntax.Array], expander: Expander, frame: Frame | None
) -> Iterator[str]:
    shell, (verb, *operands) = expander.shell, words
    options = "".join(word for word in operands if isinstance(word, str) and word.startswith("-"))
    is_local = verb in ("local", "declare", "typeset") and "g" not in options
    for word in operands if not {*"fFp"} & {*options} else ():
        for each in [word] if isinstance(word, syntax.Array) else _operands(word, expander):
            match = syntax.ASSIGNMENT.fullmatch(each if isinstance(each, str) else each.assignment)
            name = match[1] if match else str(each)
            if is_local and frame is not None:
                frame.setdefault(name, shell.variables.get(name))
                if not match:
                    shell.set(name, ())
            assign(each, expander)
            if {*"Anilu"} & {*options}:
                shell.forget(name)
            if verb == "export" or "x" in options:
                shell.exported |= {name}
            yield name


def _operands(word: str, expander: Expander) -> list[str]:
    """A word like "NAME=$value" is an assignment only once its quotes are gone."""
    if is_assignment(word):
        return [word]
    if word[:1] in "\"'" and is_assignment(word[1:]):
        name, _, rest = word[1:].partition("=")
        return [f"{name}={word[0]}{rest}"]
    return [name for name in expander.fields([word]) if name.isidentifier()]


def change(argv: Sequence[str], shell: Shell) -> list[str] | None:
    """None if the command is none of those that only change variables."""
    names = [word for word in argv[1:] if word.isidentifier()]
    match argv:
        case ["unset", *words] if "-f" not in words:
            shell.variables |= dict.fromkeys(names, ())
            return names
        case ["shift", *count] if "".join(count) in "123456789":
            shell.set("@", shell.variables["@"][int("".join(count)[:1] or 1) :])
            return []
        case ["set", "--", *words]:
            shell.set("@", words)
            return []
        case ["read" | "mapfile" | "readarray" | "getopts", *_] | ["printf", "-v", *_]:
            for name in names:
                shell.forget(name)
        case ["source" | "." | "eval", *_]:
            shell.is_open = True
    return None
