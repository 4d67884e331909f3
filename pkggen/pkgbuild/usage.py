"""What the common programs of a PKGBUILD do, going by their arguments."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from getopt import GetoptError, gnu_getopt

from pkggen.bash.calls import Call
from pkggen.bash.shell import join
from pkggen.bash.values import is_known

Pipe = tuple[Call, ...]  # a command, or several with | between them

_MOVING = ("cd", "pushd", "popd")
_QUIET = {
    *(":", "true", "false", "echo", "printf", "pwd", "ls", "cat", "which", "type", "command"),
    *("msg", "msg2", "plain", "warning", "error", "read", "sleep", *_MOVING),
}
_TRANSFERS = ("cp", "mv", "ln", "install", "rsync")
_OF_PATCH = (
    "p:d:i:F:r:z:V:NstfuElbR",
    "strip= directory= input= fuzz= reject-file= suffix= forward batch force silent quiet verbose "
    "unified no-backup-if-mismatch remove-empty-files binary backup ignore-whitespace reverse",
)
_OF_GIT = ("p:vq3R", "directory= verbose quiet index 3way whitespace= ignore-whitespace reverse")
_SPECIAL = ("-R", "-l", "-F", "-E", "-3", "--binary")
_SHORT = {
    "--strip": "-p",
    "--directory": "-d",
    "--input": "-i",
    "--fuzz": "-F",
    "--3way": "-3",
    "--ignore-whitespace": "-l",
    "--reverse": "-R",
    "--remove-empty-files": "-E",
}


@dataclass(frozen=True)
class Patching:
    files: tuple[str, ...]
    folder: str
    strip: int
    options: tuple[str, ...]  # those of GNU patch's that change the result, like -R
    is_by_git: bool


@dataclass(frozen=True)
class Sed:
    """A call with -i."""

    options: tuple[str, ...]
    scripts: tuple[str, ...]
    files: tuple[str, ...]  # as they are written


@dataclass(frozen=True)
class Transfer:
    sources: tuple[str, ...]  # as they are written
    destination: str
    is_into: bool  # whether the destination must be a folder


@dataclass(frozen=True)
class Extraction:
    archive: str
    folder: str
    strip: int


def pipes(calls: Iterable[Call]) -> list[Pipe]:
    found: list[Pipe] = []
    for call in (call for call in calls if not call.depth):
        found.append((*found.pop(), call) if call.is_piped and found else (call,))
    return found


def is_export(call: Call) -> bool:
    return call.argv[0] in ("export", "unset")


def is_quiet(pipe: Pipe) -> bool:
    """Whether it changes nothing that is built: it only talks, looks or moves about."""
    return all(_is_quiet(call) and not call.written for call in pipe)


def _is_quiet(call: Call) -> bool:
    if call.program == "command":
        return call.argv[1:2] in (("-v",), ("-V",))
    is_trial = is_patching(call) and bool({"--dry-run", "--check"} & {*call.argv})
    is_idle_bazel = is_bazel(call) and call.argv[1:] in (("shutdown",), ("version",))
    return call.program in _QUIET or call.argv[1:] == ("--version",) or is_trial or is_idle_bazel


def is_bazel(call: Call) -> bool:
    return bool(re.fullmatch(r"bazel(isk|-[\d.]+)?", posixpath.basename(call.argv[0])))


def is_bazel_build(call: Call) -> bool:
    return is_bazel(call) and next((w for w in call.argv[1:] if w[:1] != "-"), "") == "build"


def is_patching(call: Call) -> bool:
    return call.program == "patch" or (
        call.program == "git" and bool({"apply", "am"} & {*call.argv})
    )


def patching(pipe: Pipe) -> Patching | None:
    """None for any other command, and for one whose options are not all understood."""
    *before, call = pipe
    arguments, folder, is_by_git = call.argv[1:], call.folder, call.program == "git"
    if not is_patching(call) or before[1:] or any(each.program != "cat" for each in before):
        return None
    if is_by_git:
        folder = call.path(arguments[1]) if arguments[0] == "-C" else folder
        arguments = arguments[3 if arguments[0] == "-C" else 1 :]
    if not (parsed := _parsed(arguments, *(_OF_GIT if is_by_git else _OF_PATCH))):
        return None
    options, operands = {_SHORT.get(name, name): value for name, value in parsed[0]}, parsed[1]
    strip = options.get("-p", "1" if is_by_git else "")
    inside = join(folder, options.get("-d", ""))
    if operands:
        files = [join(folder, name) for name in operands if is_by_git]
    elif "-i" in options:
        files = [join(inside, options["-i"])]
    else:
        names = before[0].argv[1:] if before else filter(None, [call.stdin])
        files = list(map(call.path, names))
    if not (files and re.fullmatch("[0-9]{1,2}", strip) and is_known(inside, *files)):
        return None
    special = [name + options[name] for name in _SPECIAL if name in options]
    return Patching(tuple(files), inside, int(strip), tuple(special), is_by_git)


def sed(call: Call) -> Sed | None:
    """None unless it edits files in place, with scripts that stand on its command line."""
    # The suffix of -i is optional, which getopt cannot express.
    arguments = [re.sub(r"^(-[nErsuz]*i).*|^--in-place.*", _in_place, w) for w in call.argv[1:]]
    long = "expression= regexp-extended quiet silent null-data separate follow-symlinks"
    if call.program != "sed" or not (parsed := _parsed(arguments, "e:nErsuzi", long)):
        return None
    pairs, operands = parsed
    names = {name for name, _ in pairs}
    scripts = [value for name, value in pairs if name in ("-e", "--expression")]
    spellings = {"-E": {"-E", "-r", "--regexp-extended"}, "-n": {"-n", "--quiet", "--silent"}}
    spellings["-z"] = {"-z", "--null-data"}
    options = tuple(option for option, same in spellings.items() if same & names)
    files = operands if scripts else operands[1:]
    return (
        Sed(options, (*(scripts or operands[:1]),), (*files,)) if "-i" in names and files else None
    )


def _in_place(match: re.Match[str]) -> str:
    return match[1] or "-i"


def transfer(call: Call) -> Transfer | None:
    """What cp, mv, ln or install does."""
    if call.program not in _TRANSFERS or makes_folders(call):
        return None
    words, target = operands(call)
    if target:
        return Transfer(tuple(words), target, True)
    if len(words) < 2:
        return Transfer(tuple(words), ".", True) if words and call.program == "ln" else None
    is_into = len(words) > 2 or words[-1].endswith(("/", "/.")) or words[-1] == "."
    return Transfer(tuple(words[:-1]), words[-1], is_into)


def makes_folders(call: Call) -> bool:
    is_folders = any(re.fullmatch(r"-[vp]*d(m?\d*|v)|--directory", word) for word in call.argv)
    return call.program == "mkdir" or (call.program == "install" and is_folders)


def operands(call: Call) -> tuple[list[str], str]:
    """Those of one of the core utilities, and the folder that -t gives."""
    found, target, words = [], "", iter(call.argv[1:])
    takes_values = "mtog" if call.program in ("install", "mkdir") else "t"
    for word in words:
        if word.startswith("--target-directory"):
            target = word.partition("=")[2] or next(words, "")
        elif option := re.fullmatch(rf"-\w*?([{takes_values}])(.*)", word):
            value = option[2] or next(words, "")
            target = value if option[1] == "t" else target
        elif not word.startswith("-"):
            found.append(word)
    return found, target


def extraction(call: Call) -> Extraction | None:
    """What tar does, if it unpacks the whole of one archive."""
    if call.program not in ("tar", "bsdtar") or not call.argv[1:]:
        return None
    arguments = [f"-{call.argv[1]}" if call.argv[1].isalpha() else call.argv[1], *call.argv[2:]]
    long = "extract file= directory= strip-components= no-same-owner"
    if not (parsed := _parsed(arguments, "xvzjJapf:C:", long)) or parsed[1]:
        return None
    options = dict(parsed[0])
    archive, strip = options.get("-f") or options.get("--file"), options.get("--strip-components")
    folder = options.get("-C") or options.get("--directory", ".")
    if not (archive and {"-x", "--extract"} & {*options} and re.fullmatch("[0-9]?", strip or "")):
        return None
    return Extraction(call.path(archive), call.path(folder), int(strip or 0))


def files_named(call: Call) -> list[str] | None:
    """The words that name the files that it reads or changes. None if it may touch others."""
    redirected = [*call.written, *filter(None, [call.stdin])]
    if edit := sed(call):
        return [*edit.files, *redirected]
    if call.program in (*_TRANSFERS, "rm", "rmdir", "mkdir", "touch", "tee", "cat", "chmod"):
        words, target = operands(call)
        words = words[1:] if call.program == "chmod" else words
        return [*words, *filter(None, [target]), *redirected]
    is_of_the_shell = is_export(call) or call.program in ("set", "shopt", "umask", "ulimit")
    return redirected if is_of_the_shell or _is_quiet(call) else None


def _parsed(
    arguments: Sequence[str], short: str, long: str
) -> tuple[list[tuple[str, str]], list[str]] | None:
    try:
        return gnu_getopt(list(arguments), short, long.split())
    except GetoptError:
        return None
