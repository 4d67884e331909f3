"""What the text alone tells of a command: whether it succeeds, and what it prints."""

import posixpath
import re
from collections.abc import Sequence

from pkggen.bash import syntax
from pkggen.bash.calls import Call, joined
from pkggen.bash.values import bounded, computed, is_known

# Whether a command succeeds. If the text does not tell, the bash that would.
Outcome = bool | str

# What follows && may count on these: no PKGBUILD means to go on where they fail.
_SURE = ("cd", "pushd", "popd", "mkdir", "cp", "mv", "echo", "printf", "true", ":")


def outcome_of(call: Call) -> Outcome:
    return call.program in _SURE or (call.program != "false" and bounded(str(call)))


def negated(outcome: Outcome) -> Outcome:
    if isinstance(outcome, bool):
        return not outcome
    if re.search(r"&&|\|\||;", outcome):
        return f"! {{ {outcome}; }}"
    return outcome.removeprefix("! ") if outcome.startswith("! ") else f"! {outcome}"


def is_sure(node: syntax.Node) -> bool:
    if isinstance(node, syntax.AndOr):
        return node.operator == "&&" and is_sure(node.left.node) and is_sure(node.right.node)
    return isinstance(node, syntax.Simple) and bool(node.words) and node.words[0] in _SURE


def gives_up(node: syntax.Node) -> bool:
    """Whether it is like `exit`, `return 1` or `{ echo failed; exit 1; }`."""
    if isinstance(node, syntax.Block) and node.body:
        return gives_up(node.body[-1].node)
    match node:
        case syntax.Simple(["exit", *_]):
            return True
        case syntax.Simple(["return", status]):
            return status != "0"
    return False


def output_of(calls: Sequence[Call]) -> str:
    """The value of a $( ) that holds these calls."""
    if len(calls) == 1 and not calls[0].redirections and is_known(*calls[0].argv):
        match calls[0].argv:
            case ["pwd"]:
                return calls[0].folder
            case ["basename", path]:
                return posixpath.basename(path.rstrip("/"))
            case ["basename", path, ending] if not path.startswith("-"):
                return posixpath.basename(path.rstrip("/")).removesuffix(ending)
            case ["dirname", path]:
                return posixpath.dirname(path.rstrip("/")) or "."
            case ["echo", *words] if not "".join(words).startswith("-"):
                return " ".join(words)
    return bounded(computed(f"$({joined(calls)})"))
