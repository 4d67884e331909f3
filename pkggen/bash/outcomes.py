"""What the text alone tells of a command: whether it succeeds, and what it prints."""

import posixpath
import re
from collections.abc import Sequence

from pkggen.bash import syntax
from pkggen.bash.calls import Call, joined
from pkggen.bash.values import bounded, computed, is_known

# Whether a command succeeds. If the text does not tell, the bash that would.
Outcome = bool | str

_NEVER_FAIL = ("echo", "printf", "true", ":")
# What follows && may count on these too: no PKGBUILD means to go on where they fail.
_SURE = (*_NEVER_FAIL, "cd", "pushd", "popd", "mkdir", "cp", "mv")


def outcome_of(call: Call) -> Outcome:
    if call.program in _NEVER_FAIL and not call.written:
        return True
    if call.program in _SURE and not call.may_fail:
        return True
    if call.program == "false":
        return False
    return bounded(str(call))


def negated(outcome: Outcome) -> Outcome:
    if isinstance(outcome, bool):
        return not outcome
    if re.search(r"&&|\|\||;", outcome):
        return f"! {{ {outcome}; }}"
    if outcome.startswith("! "):
        return outcome.removeprefix("! ")
    return f"! {outcome}"


def both(first: Outcome, second: Outcome) -> Outcome:
    if first is False or second is False:
        return False
    if first is True:
        return second
    if second is True:
        return first
    return f"{first} && {second}"


def either(first: Outcome, second: Outcome) -> Outcome:
    if first is True or second is True:
        return True
    if first is False:
        return second
    if second is False:
        return first
    return f"{first} || {second}"


def is_sure(node: syntax.Node) -> bool:
    """Whether it can be taken to succeed."""
    if isinstance(node, syntax.AndOr):
        return node.operator == "&&" and is_sure(node.left.node) and is_sure(node.right.node)
    return isinstance(node, syntax.Simple) and bool(node.words) and node.words[0] in _SURE


def only_fails(node: syntax.Node) -> bool:
    """Whether it is like `exit` or `return 1`, which after || only pass the failure on."""
    match node:
        case syntax.Simple(["exit" | "return"], ()):
            return True
        case syntax.Simple(["exit" | "return", str(status)], ()):
            return bool(re.fullmatch(r'[1-9]\d?|"?\$\?"?', status))
    return False


def ends_the_build(node: syntax.Node) -> bool:
    """The same, or like `{ echo failed; exit 1; }`."""
    if isinstance(node, syntax.Group) and node.body:
        return only_fails(node.body[-1].node)
    return only_fails(node)


def output_of(calls: Sequence[Call]) -> str:
    """The value of a $( ) that holds these calls."""
    if len(calls) == 1 and (printed := printed_by(calls[0])) is not None:
        return printed
    return bounded(computed(f"$({joined(calls)})"))


def printed_by(call: Call) -> str | None:
    """None unless it is one of the few programs that only work on their arguments."""
    if call.redirections or call.assignments or not is_known(*call.argv):
        return None
    match call.argv:
        case ["pwd"]:
            return call.folder
        case ["basename", path] if not path.startswith("-"):
            return posixpath.basename(path.rstrip("/"))
        case ["basename", path, ending] if not path.startswith("-"):
            return posixpath.basename(path.rstrip("/")).removesuffix(ending)
        case ["dirname", path] if not path.startswith("-"):
            return posixpath.dirname(path.rstrip("/")) or "."
        case ["echo", *words] if not "".join(words).startswith("-"):
            return " ".join(words)
    return None
