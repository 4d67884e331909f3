"""The commands that change a shell's variables. Each gives the names that it has set."""

from collections.abc import Sequence

from pkggen.bash import syntax
from pkggen.bash.shell import Shell, Value
from pkggen.bash.values import computed
from pkggen.bash.words import Expander

DECLARERS = ("export", "local", "declare", "readonly", "typeset")

Word = str | syntax.Array
Frame = dict[str, Value | None]  # A function's locals, each with the value that it hides.

_ONLY_PRINT = frozenset("fFp")
# With these a variable is a table, another's alias, a number, or always in one case.
_NOT_MODELLED = frozenset("Anilu")


def is_assignment(word: Word) -> bool:
    return isinstance(word, syntax.Array) or bool(syntax.ASSIGNMENT.fullmatch(word))


def assign(word: Word, expander: Expander) -> str:
    shell = expander.shell
    match = syntax.ASSIGNMENT.fullmatch(_text_of(word))
    if not match:
        return ""
    name, index, appends, value = match.groups()
    old = shell.get(name) if appends else ()
    if old is None:
        old = (computed(f"${name}"),)
    if index or _has_indexes(word):
        shell.forget(name)
    elif isinstance(word, syntax.Array):
        shell.set(name, [*old, *expander.fields(word.items)])
    else:
        shell.set(name, ["".join(old[:1]) + expander.text(value), *old[1:]])
    return name


def _text_of(word: Word) -> str:
    return word.assignment if isinstance(word, syntax.Array) else word


def _has_indexes(word: Word) -> bool:
    """As in name=([2]=a)."""
    return isinstance(word, syntax.Array) and any(item.startswith("[") for item in word.items)


def declare(words: Sequence[Word], expander: Expander, frame: Frame | None) -> list[str]:
    """`words` start with one of the DECLARERS. `frame` is None outside any function."""
    verb, *operands = words
    options = {char for word in map(_text_of, operands) if word.startswith("-") for char in word}
    if options & _ONLY_PRINT:
        return []
    if verb == "export":
        options.add("x")
    if verb not in ("local", "declare", "typeset") or "g" in options:
        frame = None
    names = []
    for operand in operands:
        for word in _declared_by(operand, expander):
            names.append(_declare_one(word, options, expander, frame))
    return names


def _declare_one(word: Word, options: set[str], expander: Expander, frame: Frame | None) -> str:
    shell = expander.shell
    match = syntax.ASSIGNMENT.fullmatch(_text_of(word))
    name = match[1] if match else _text_of(word)
    if frame is not None:
        frame.setdefault(name, shell.variables.get(name))
        if not match:
            shell.set(name, ())
    assign(word, expander)
    if options & _NOT_MODELLED:
        shell.forget(name)
    if "x" in options:
        shell.exported |= {name}
    return name


def _declared_by(word: Word, expander: Expander) -> Sequence[Word]:
    """A word like "NAME=$value" is an assignment only once its quotes are gone."""
    if isinstance(word, syntax.Array) or is_assignment(word):
        return [word]
    if word[:1] in "\"'" and is_assignment(word[1:]):
        name, _, rest = word[1:].partition("=")
        return [f"{name}={word[0]}{rest}"]
    return [name for name in expander.fields([word]) if name.isidentifier()]


def change(argv: Sequence[str], shell: Shell) -> list[str] | None:
    """None if the command does more than change variables, and so must be listed as a call."""
    names = [word for word in argv[1:] if word.isidentifier()]
    match argv:
        case ["unset", *words] if "-f" not in words:
            for name in names:
                shell.set(name, ())
            return names
        case ["shift"]:
            shell.set("@", shell.variables["@"][1:])
            return []
        case ["shift", count] if len(count) == 1 and count in "123456789":
            shell.set("@", shell.variables["@"][int(count) :])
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
