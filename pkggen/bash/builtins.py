"""The commands that change a shell's variables. Each gives the names that it has set."""

import re
from collections.abc import Sequence

from pkggen.bash import syntax
from pkggen.bash.parser import parse
from pkggen.bash.script import Script
from pkggen.bash.shell import Shell, Value
from pkggen.bash.tables import table_of
from pkggen.bash.values import computed, is_known, is_literal, shown
from pkggen.bash.words import Expander

DECLARERS = ("export", "local", "declare", "readonly", "typeset")

Word = str | syntax.Array
Frame = dict[str, Value | None]  # A function's locals, each with the value that it hides.

_MODELLED = frozenset("-agrx")
_ONLY_PRINT = frozenset("fFp")
# With these a variable is a table, another's alias, a number, or always in one case.
_CHANGE_THE_VALUE = frozenset("Anilu")
_SET_OPTION = re.compile(r"[-+]\w+|errexit|nounset|pipefail|xtrace|noglob|allexport")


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
    if index or isinstance(word, syntax.Array):
        shell.arrays |= {name}
    items, at = shell.variables.get(name, ()), _place_in(name, index, shell)
    if at is not None and at < len(items) and not appends:
        shell.set(name, [*items[:at], expander.text(value), *items[at + 1 :]])
    elif index or _has_indexes(word):
        # Its words may run commands.
        expander.fields(word.items if isinstance(word, syntax.Array) else [value])
        expander.give_up()
        shell.forget(name)
        if at is not None and at > len(items):
            shell.sparse |= {name}
    elif isinstance(word, syntax.Array):
        shell.set(name, [*old, *expander.fields(word.items)])
    else:
        shell.set(name, ["".join(old[:1]) + expander.text(value), *old[1:]])
    return name


def _place_in(name: str, index: str | None, shell: Shell) -> int | None:
    """The number in name[2]=value, where the array's items are known."""
    if index and re.fullmatch(r"\[(0|[1-9]\d{0,2})\]", index):
        return int(index[1:-1]) if is_known(*shell.variables.get(name, ())) else None
    return None


def _text_of(word: Word) -> str:
    return word.assignment if isinstance(word, syntax.Array) else word


def _has_indexes(word: Word) -> bool:
    """As in name=([2]=a)."""
    return isinstance(word, syntax.Array) and any(item.startswith("[") for item in word.items)


def declare(words: Sequence[Word], expander: Expander, frame: Frame | None) -> list[str]:
    """`words` start with one of the DECLARERS. `frame` is None outside any function."""
    verb, *operands = words
    options = {char for word in map(_text_of, operands) if word.startswith("-") for char in word}
    if not options <= _MODELLED:
        expander.give_up()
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
    if options & {"a", "A"}:
        shell.arrays |= {name}
    if options & _CHANGE_THE_VALUE:
        shell.forget(name)
    if options & _CHANGE_THE_VALUE == {"A"} and frame is None and (pairs := _pairs(word, expander)):
        shell.tables[name] = table_of(pairs)
    if "x" in options:
        shell.exported |= {name}
    return name


def _pairs(word: Word, expander: Expander) -> list[tuple[str, str]]:
    """Of name=([key]=value) and name=(key value). There are none if a command computes a part."""
    if not isinstance(word, syntax.Array) or "+" in word.assignment:
        return []
    if re.search(r"\$\(|`|[<>]\(", " ".join(word.items)):
        return []
    keyed = [re.fullmatch(r"\[([^]]+)\]=(.*)", item, re.DOTALL) for item in word.items]
    words = [part for found in keyed if found for part in found.groups()]
    if not all(keyed):
        words = [] if any(keyed) else list(word.items)
    texts = [expander.text(each) for each in words]
    if len(texts) % 2 or not all(key and key.isascii() for key in texts[::2]):
        return []
    return list(zip(texts[::2], texts[1::2], strict=True))


def _declared_by(word: Word, expander: Expander) -> Sequence[Word]:
    """A word like "NAME=$value" is an assignment only once its quotes are gone."""
    if isinstance(word, syntax.Array) or is_assignment(word):
        return [word]
    if word[:1] in "\"'" and is_assignment(word[1:]):
        name, _, rest = word[1:].partition("=")
        return [f"{name}={word[0]}{rest}"]
    names = expander.fields([word])
    if not all(name.isidentifier() or name.startswith("-") for name in names):
        expander.give_up()
        expander.shell.is_open = True
    return [name for name in names if name.isidentifier()]


def change(argv: Sequence[str], shell: Shell) -> list[str] | None:
    """None if the command does more than change variables, and so must be listed as a call."""
    names = [word for word in argv[1:] if word.isidentifier()]
    match argv:
        case ["unset", *words] if all(word.isidentifier() or word == "-v" for word in words):
            for name in names:
                shell.set(name, ())
            shell.arrays -= set(names)
            return names
        case ["shift", *words] if count := _known_to_shift(words, shell):
            shell.set("@", shell.variables["@"][count:])
            return []
        case ["set", "--", *words]:
            shell.set("@", words)
            return []
        case ["shift", *_]:
            shell.forget("@")
        case ["set", *words] if any(not _SET_OPTION.fullmatch(word) for word in words):
            shell.forget("@")
        case ["let" | "unset", *words]:
            for name in re.findall(r"[A-Za-z_]\w*", shown(" ".join(words))):
                shell.forget(name)
        case ["read" | "mapfile" | "readarray" | "getopts", *_] | ["printf", "-v", *_]:
            for name in names:
                shell.forget(name)
        case ["source" | "." | "eval", *_]:
            shell.is_open = True
    return None


def _known_to_shift(words: Sequence[str], shell: Shell) -> int:
    """How many arguments go. It is 0 if that is not known, or if `shift` fails for want of them."""
    text = " ".join(words) or "1"
    if not re.fullmatch("[1-9]", text):
        return 0
    gone = shell.variables["@"][: int(text)]
    return int(text) if len(gone) == int(text) and is_known(*gone) else 0


def reads_the_shell(argv: Sequence[str]) -> bool:
    """Whether it reads variables by their names, which its arguments thus do not show."""
    return argv[0] in ("let", "unset", "shift", "compgen") or list(argv) == ["set"]


def may_change_anything(argv: Sequence[str]) -> bool:
    """Whether later commands may do other things than they seem to."""
    match argv:
        case ["eval" | "source" | "." | "trap" | "alias" | "enable" | "builtin", *_]:
            return True
        case ["command", "cd" | "eval" | "source" | "." | "export" | "unset", *_]:
            return True
        case ["unset", *words]:
            return "-f" in words
        case ["set", *words]:  # to export every variable, or to take wildcards as they are
            return any(re.fullmatch(r"-\w*[afk]\w*|allexport|noglob", word) for word in words)
    return False


def defines_a_function(argv: Sequence[str]) -> bool:
    """Whether it is an `eval` of just one definition, as a kernel has for each package."""
    if argv[0] != "eval" or len(argv) != 2 or not is_literal(argv[1]):
        return False
    body = parse(Script("", argv[1])).body
    return len(body) == 1 and isinstance(body[0].node, syntax.Function)
