"""A recipe's steps as bash functions."""

from collections.abc import Collection, Iterable, Iterator

from pkggen.bash import writing
from pkggen.bash.tokens import Token, tokens
from pkggen.errors import PkggenError
from pkggen.plan.actions import Step
from pkggen.plan.output import Plan
from pkggen.targets.shell.helpers import functions_in

# These exist to set things for what follows. Any other step keeps its variables and its folder.
SHARING_THE_SHELL = ("helpers", "configure")


def definitions(plans: Iterable[Plan], taken: Collection[str] = ()) -> dict[str, str]:
    """The functions that the plans' actions call, by name. `taken` are the target's own names."""
    found: dict[str, str] = {}
    owners: dict[str, str] = {}
    for plan in plans:
        for name, text in _definitions(plan, taken).items():
            if found.setdefault(name, text) != text:
                raise PkggenError(
                    f"{owners[name]} and {plan.recipe} have different steps called {name}",
                    "rename one of the files",
                )
            owners[name] = plan.recipe
    return found


def _definitions(plan: Plan, taken: Collection[str]) -> dict[str, str]:
    for run in plan.runs:
        for action in run.actions[:-1]:
            if isinstance(action, Step) and action.phase == "configure":
                _refuse_early_exit(action)
    edits = {"_edit_pattern" if e.is_pattern else "_edit" for run in plan.runs for e in run.edits}
    found = {name: text for name, text in functions_in("shell/edits.sh").items() if name in edits}
    reserved = {"_edit", *edits, *taken}
    sharing = {step.function for step in plan.steps if step.phase in SHARING_THE_SHELL}
    for step in plan.steps:
        if step.function in reserved:
            raise PkggenError(
                f"{step.path.name}: pkggen needs the name {step.function} itself", "rename the step"
            )
        subshell = step.function not in sharing
        found[step.function] = writing.script_function(step.function, step.text, subshell=subshell)
    return found


def _refuse_early_exit(step: Step) -> None:
    for ending in _successful_endings(step.text):
        raise PkggenError(
            f"{step.origin}: {step.file}, line {ending.line}: `{ending.text}` in a configure step "
            "would skip the compile, and the build would seem to succeed",
            "use `return`" if ending.text == "exit" else "leave `exec` out, and `return` after it",
        )


def _successful_endings(script: str) -> Iterator[Token]:
    """Each `exit` that may give 0, and each `exec` of a program, outside any subshell."""
    code = [token for token in tokens(script) if token.kind in ("word", "operator")]
    texts = ["\n", *(token.text for token in code), "\n"]
    depth = 0
    for before, token, after in zip(texts, code, texts[2:], strict=False):
        if token.text == "(":
            depth += 1
        elif token.text == ")":
            depth = max(depth - 1, 0)  # The patterns of a `case` close with one too.
        if token.text not in ("exit", "exec") or depth:
            continue
        if before not in ("\n", ";", "&&", "||", "{", ")", "then", "else", "do"):
            continue
        has_argument = after[0] not in "\n;&|)}<>" and not after.endswith(("<", ">", "&"))
        status = after.strip("\"'") if has_argument else "$?"
        if token.text == "exec":
            if has_argument and not after.startswith("{"):
                yield token
        elif status == "0" or (status == "$?" and before != "||"):
            yield token
