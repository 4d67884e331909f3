"""What kind of command a call is. One that is of no kind here may do anything."""

import posixpath
import re
from collections.abc import Iterable

from pkggen.bash.calls import TEST, Call

Pipe = tuple[Call, ...]  # a command, or several with | between them

_MESSAGES = (":", "true", "echo", "printf", "msg", "msg2", "plain", "warning", "error")
_MOVING = ("cd", "pushd", "popd")
_PRINTING = ("pwd", "ls", "cat", "which", "type", "hash")
# These change no file either, but a build may depend on how they end.
_READING = (
    *(TEST, "false", "exit", "read", "mapfile", "readarray", "sleep", "let", "compgen", "set"),
    *("shopt", "shift", "umask", "ulimit", "grep", "egrep", "fgrep", "head", "tail", "wc", "tr"),
    *("cut", "paste", "cmp", "diff", "uname", "nproc", "basename", "dirname", "realpath"),
    *("readlink", "date", "id", "md5sum", "sha256sum", "sha512sum", "b2sum", "vercmp"),
)
_WRITING_OPTIONS = {
    "find": re.compile(r"-(exec|ok)(dir)?|-delete|-fls|-fprint.*"),
    "sed": re.compile(r"-[a-zA-Z]*[if].*|--(in-place|file).*"),
    "sort": re.compile(r"-[a-zA-Z]*o.*|--output.*"),
}


def pipes(calls: Iterable[Call]) -> list[Pipe]:
    """Those inside a $( ) are among them, each before the command that takes its output."""
    found: list[Pipe] = []
    latest: dict[int, int] = {}  # by depth: the place of the pipe that a piped call would join
    for call in calls:
        if call.is_piped and call.depth in latest:
            found[latest[call.depth]] += (call,)
        else:
            latest[call.depth] = len(found)
            found.append((call,))
    return found


def is_export(call: Call) -> bool:
    return call.argv[0] in ("export", "unset") and len(call.argv) == 2


def exported_name(export: Call) -> str:
    return export.argv[1].partition("=")[0]


def is_message(pipe: Pipe) -> bool:
    """Whether it only talks to whoever builds."""
    call = pipe[0]
    if len(pipe) > 1 or call.depth or call.written or call.argv[:2] == ("printf", "-v"):
        return False
    # Something may read what goes to a descriptor of the script's own.
    descriptors = {target for operator, target in call.redirections if operator.endswith("&")}
    return call.program in _MESSAGES and descriptors <= {"1", "2"}


def changes_folder(call: Call) -> bool:
    return call.argv[0] in _MOVING


def is_quiet(pipe: Pipe) -> bool:
    """Whether the build has no need of it: it only prints, or changes the folder."""
    return all(only_prints(call) and not call.written for call in pipe)


def only_prints(call: Call) -> bool:
    arguments = call.argv[1:]
    if call.program in (*_MESSAGES, *_MOVING, *_PRINTING) or arguments == ("--version",):
        return True
    if call.program == "command":
        return arguments[:1] in (("-v",), ("-V",))
    if is_patching(call):
        return "--dry-run" in arguments or "--check" in arguments
    return is_bazel(call) and arguments in (("shutdown",), ("version",))


def only_reads(call: Call) -> bool:
    """Whether the program changes no file, apart from one that its output is sent to."""
    if option := _WRITING_OPTIONS.get(call.program):
        return not any(option.fullmatch(word) for word in call.argv[1:])
    return call.program in _READING or is_export(call) or only_prints(call)


def looked_for(call: Call) -> list[str]:
    """The programs that it asks to be there, as `command -v` does."""
    if call.program in ("type", "which", "hash") or call.argv[:2] == ("command", "-v"):
        return list(call.argv[1:])
    return []


def programs_run(call: Call) -> list[str]:
    """Its own program, and one that it is told to start."""
    programs, words = [call.program], call.argv[1:]
    if call.program == "find":
        starts = [at for at, word in enumerate(words) if word in ("-exec", "-execdir")]
        programs += [words[at + 1] for at in starts if at + 1 < len(words)]
    elif call.program == "cmake" and re.search(r"(?<!\S)-G ?Ninja", " ".join(words)):
        programs.append("ninja")
    elif call.program in ("xargs", "env", "exec", "nice", "nohup") and words:
        others = [word for word in words if "=" not in word and word not in ("-0", "-r")]
        programs += [word for word in others[:1] if not word.startswith("-")]
    return programs


def is_bazel(call: Call) -> bool:
    return bool(re.fullmatch(r"bazel(isk|-[\d.]+)?", posixpath.basename(call.argv[0])))


def is_bazel_build(call: Call) -> bool:
    verbs = [word for word in call.argv[1:] if not word.startswith("-")]
    return is_bazel(call) and verbs[:1] == ["build"]


def is_patching(call: Call) -> bool:
    if call.program == "git":
        return "apply" in call.argv or "am" in call.argv
    return call.program == "patch"
