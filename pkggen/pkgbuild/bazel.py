"""From a call of Bazel, or of the wheel script that it has built, to an action."""

import re

from pkggen.bash.calls import Call
from pkggen.bash.values import is_known
from pkggen.pkgbuild.script import Script
from pkggen.pkgbuild.trees import Tree, top_of
from pkggen.plan.actions import Bazel, WheelScript
from pkggen.plan.origin import Stated

_TARGET = re.compile(r"(//|@|:)[^=]*|[\w/.-]+(:[\w./+-]+|/\.\.\.)")
# The word after one of these is its value, though it may look like a target.
_TAKES_A_LABEL = re.compile(r"--\w*(platforms?|_top|toolchains?|javabase|run_under|opt|_env)")


def bazel_of(call: Call, script: Script) -> Bazel:
    configs: list[Stated] = []
    flags: list[Stated] = []
    targets: list[Stated] = []
    words = call.argv[call.argv.index("build") :]
    for at, word in enumerate(words[1:], 1):
        origin = script.origin(word, call.line)
        is_value = _TAKES_A_LABEL.fullmatch(words[at - 1])
        if "--" in words[:at] or (_TARGET.fullmatch(word) and not is_value):
            targets.append(Stated(word, origin))
        elif word.startswith("--config=") and not flags:
            # A later one stays among the flags, since it overrides those before it.
            configs.append(Stated(word.removeprefix("--config="), origin))
        elif word != "--":
            flags.append(Stated(word, origin))
    return Bazel(tuple(configs), tuple(flags), tuple(targets))


def wheel_script_of(call: Call, tree: Tree, script: Script) -> WheelScript | None:
    """A program that Bazel has built, and that is told to write to a folder of $srcdir."""
    program, words = tree.inside(call.path(call.argv[0])), call.argv[1:]
    paths = enumerate(map(call.path, words))
    folders = {at for at, path in paths if top_of(path) and tree.inside(path) is None}
    if not (program and program.startswith("bazel-bin/") and folders and is_known(*words)):
        return None
    if folders != {len(words) - 1}:
        folders |= {at - 1 for at in folders}  # Each then follows an option, like --dst.
    origin = script.at(call.line)
    return WheelScript(
        program, tuple(Stated(w, origin) for at, w in enumerate(words) if at not in folders)
    )
