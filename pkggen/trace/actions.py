"""The calls that stand for one of a recipe's actions, and the actions that calls amount to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pkggen.bash.calls import Call
from pkggen.bash.script import Script
from pkggen.bash.values import computed, is_known
from pkggen.plan.actions import Action, Bazel, Edit, Export
from pkggen.plan.origin import Origin, Stated
from pkggen.trace import usage

# A rendered script makes its edits with these functions.
EDIT_FUNCTIONS = ("_edit", "_edit_pattern")

_TARGET = re.compile(r"(//|@|:)[^=]*|[\w/.-]+(:[\w./+-]+|/\.\.\.)")
# The word after one of these is its value, though it may look like a target.
_TAKES_A_LABEL = re.compile(r"--\w*(platforms?|_top|toolchains?|javabase|run_under|opt|_env)")
_COMMENTED_OUT = re.compile(r"(patch|sed|cp|git) .*(-\w|[$<])")


@dataclass(frozen=True, eq=False)
class ActionScript(Script):
    """The bash for an action. A message names the line of the recipe that states it."""

    action: Action
    stated: Origin

    def origin(self, line: int, word: str = "") -> Origin:
        return self.stated


def action_of(call: Call) -> Action | None:
    """None for a command that a person wrote."""
    return call.script.action if isinstance(call.script, ActionScript) else None


def edit_of(call: Call) -> Edit | None:
    if isinstance(stated := action_of(call), Edit):
        return stated
    match call.argv:
        case [verb, file, find, new] if verb in EDIT_FUNCTIONS and is_known(*call.argv):
            is_pattern = verb == "_edit_pattern"
            if is_pattern:
                new = new.replace(r"\&", "&")
            return Edit(file, find, is_pattern, new, why_of(call), call.origin)
    return None


def bazel_of(call: Call) -> Bazel:
    """For a call of `bazel build`."""
    if isinstance(stated := action_of(call), Bazel):
        return stated
    configs: list[Stated] = []
    flags: list[Stated] = []
    targets: list[Stated] = []
    before, only_targets_follow = "", False
    for word in call.argv[call.argv.index("build") + 1 :]:
        origin = call.script.origin(call.line, word)
        if only_targets_follow or (
            _TARGET.fullmatch(word) and not _TAKES_A_LABEL.fullmatch(before)
        ):
            targets.append(Stated(word, origin))
        elif word == "--":
            only_targets_follow = True
        elif word.startswith("--config=") and not flags:
            # A later one stays among the flags, since it overrides those before it.
            configs.append(Stated(word.removeprefix("--config="), origin))
        else:
            flags.append(Stated(word, origin))
        before = word
    return Bazel(tuple(configs), tuple(flags), tuple(targets))


def exports_seen_by(call: Call, calls: Sequence[Call]) -> list[Export]:
    """The call's environment. Each variable has the origin of the last of `calls` that set it."""
    setters = {}
    for each in calls:
        if usage.is_export(each):
            setters[usage.exported_name(each)] = each
        if each is call:
            break
    exports = []
    for name, value in call.env.items():
        setter = setters.get(name, call)
        if isinstance(stated := action_of(setter), Export):
            exports.append(stated)
        elif value != computed(f"${name}"):
            exports.append(Export(name, value, setter.origin))
    return exports


def why_of(call: Call) -> str:
    """The comment above it, less any command that is commented out, and that one's comment."""
    lines: list[str] = []
    for line in call.comment.splitlines():
        if _COMMENTED_OUT.match(line):
            lines = []
        elif line:
            lines.append(line)
    return "\n".join(lines)
