"""What patch, sed, tar and the core utilities do, going by their arguments.

Each function gives None for another program, and for options that are not all understood.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from getopt import GetoptError, gnu_getopt

from pkggen.bash.calls import Call
from pkggen.bash.shell import join
from pkggen.bash.values import is_known
from pkggen.trace import usage
from pkggen.trace.actions import EDIT_FUNCTIONS
from pkggen.trace.usage import Pipe

_TRANSFERS = ("cp", "mv", "ln", "install", "rsync")
_ON_THEIR_OPERANDS = (*_TRANSFERS, "rm", "rmdir", "mkdir", "touch", "tee", "cat", "chmod")
_OF_PATCH = (
    "p:d:i:F:r:z:V:NstfuElbR",
    "strip= directory= input= fuzz= reject-file= suffix= forward batch force silent quiet verbose "
    "unified no-backup-if-mismatch remove-empty-files binary backup ignore-whitespace reverse",
)
_OF_GIT = ("p:vq3R", "directory= verbose quiet index 3way whitespace= ignore-whitespace reverse")
_OF_SED = (
    "e:nErsuzi",
    "expression= regexp-extended quiet silent null-data separate follow-symlinks",
)
_OF_TAR = ("xvzjJapf:C:", "extract file= directory= strip-components= no-same-owner")
_CHANGE_THE_RESULT = ("-R", "-l", "-F", "-E", "-3", "--binary", "-b", "-z", "-V")
_SHORT_OF_PATCH = {
    "--strip": "-p",
    "--directory": "-d",
    "--input": "-i",
    "--fuzz": "-F",
    "--3way": "-3",
    "--ignore-whitespace": "-l",
    "--reverse": "-R",
    "--remove-empty-files": "-E",
    "--backup": "-b",
    "--suffix": "-z",
}
_SPELLINGS_OF_SED = {
    "-E": {"-E", "-r", "--regexp-extended"},
    "-n": {"-n", "--quiet", "--silent"},
    "-z": {"-z", "--null-data"},
    "--follow-symlinks": {"--follow-symlinks"},
}
_IN_PLACE = re.compile(r"(-[nErsuz]*i)(.*)|--in-place=?(.*)")
_CATS = {"cat": "", "zcat": "gzip", "bzcat": "bzip2", "xzcat": "xz", "zstdcat": "zstd"}


@dataclass(frozen=True)
class Patching:
    files: tuple[str, ...]
    folder: str
    strip: int
    options: tuple[str, ...]  # those of GNU patch's that change the result, like -R
    is_by_git: bool
    compressor: str = ""  # the program that the files go through first


@dataclass(frozen=True)
class Sed:
    """A call with -i."""

    options: tuple[str, ...]
    scripts: tuple[str, ...]
    files: tuple[str, ...]  # as they are written
    backup: str  # the ending of the copies that it keeps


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


def patching(pipe: Pipe) -> Patching | None:
    *before, call = pipe
    if not usage.is_patching(call) or len(before) > 1:
        return None
    is_by_git = call.program == "git"
    arguments, folder = call.argv[1:], call.folder
    if is_by_git and arguments[0] == "-C":
        folder, arguments = call.path(arguments[1]), arguments[2:]
    parsed = _parsed(arguments[1:], *_OF_GIT) if is_by_git else _parsed(arguments, *_OF_PATCH)
    if not parsed:
        return None
    options = {_SHORT_OF_PATCH.get(name, name): value for name, value in parsed[0]}
    operands = parsed[1]
    inside = join(folder, options.get("-d", ""))
    compressor = ""
    if operands:  # To patch itself, they name the file to change.
        files = [join(folder, name) for name in operands if is_by_git]
    elif "-i" in options:
        files = [join(inside, options["-i"])]
    elif before:
        files, compressor = _printed_files(before[0])
    else:
        files = [call.path(call.stdin)] if call.stdin else []
    strip = options.get("-p", "1" if is_by_git else "")
    if not (files and re.fullmatch("[0-9]{1,2}", strip) and is_known(inside, *files)):
        return None
    special = tuple(name + options[name] for name in _CHANGE_THE_RESULT if name in options)
    return Patching(tuple(files), inside, int(strip), special, is_by_git, compressor)


def _printed_files(call: Call) -> tuple[list[str], str]:
    """The files that `cat` or the like prints, and what they are compressed with."""
    if call.program in _CATS:
        names, compressor = list(call.argv[1:]), _CATS[call.program]
    elif call.program in _CATS.values() and call.argv[1:2] in (("-cd",), ("-dc",)):
        names, compressor = list(call.argv[2:]), call.program
    else:
        return [], ""
    if not names and call.stdin:
        names = [call.stdin]
    if any(name.startswith("-") for name in names):
        return [], ""
    return [call.path(name) for name in names], compressor


def sed(call: Call) -> Sed | None:
    """None unless it edits files in place, with scripts that stand on its command line."""
    if call.program != "sed":
        return None
    # The ending after -i is optional, which getopt cannot express.
    arguments, backup = [], ""
    for word in call.argv[1:]:
        if in_place := _IN_PLACE.fullmatch(word):
            word, backup = in_place[1] or "-i", in_place[2] or in_place[3] or ""
        arguments.append(word)
    if not (parsed := _parsed(arguments, *_OF_SED)):
        return None
    pairs, files = parsed
    names = {name for name, _ in pairs}
    scripts = [value for name, value in pairs if name in ("-e", "--expression")]
    if not scripts:
        scripts, files = files[:1], files[1:]
    if "-i" not in names or not files:
        return None
    options = [option for option, spellings in _SPELLINGS_OF_SED.items() if spellings & names]
    return Sed(tuple(options), tuple(scripts), tuple(files), backup)


def transfer(call: Call) -> Transfer | None:
    """What cp, mv, ln or install does."""
    if call.program not in _TRANSFERS or makes_folders(call):
        return None
    words, target = operands(call)
    if target and words:
        return Transfer(tuple(words), target, is_into=True)
    if call.program == "ln" and len(words) == 1:
        return Transfer(tuple(words), ".", is_into=True)
    if len(words) < 2:
        return None
    *sources, destination = words
    is_into = len(sources) > 1 or destination == "." or destination.endswith(("/", "/."))
    return Transfer(tuple(sources), destination, is_into)


def makes_folders(call: Call) -> bool:
    if call.program == "install":
        return any(re.fullmatch(r"-[vp]*d(m?\d*|v)|--directory", word) for word in call.argv)
    return call.program == "mkdir"


def options_of(call: Call) -> set[str]:
    """Those of one of the core utilities: each letter of the short ones, and the long ones."""
    options: set[str] = set()
    for word in call.argv[1:]:
        if word.startswith("--"):
            options.add(word.partition("=")[0])
        elif word.startswith("-"):
            options.update(re.sub(r"(?<=[mtog]).*", "", word[1:]))
    return options


def operands(call: Call) -> tuple[list[str], str]:
    """Those of one of the core utilities, and the folder that -t gives."""
    takes_values = "mtog" if call.program in ("install", "mkdir") else "t"
    found, target = [], ""
    words = iter(call.argv[1:])
    for word in words:
        if word.startswith("--target-directory"):
            target = word.partition("=")[2] or next(words, "")
        elif word in ("--mode", "--owner", "--group", "--exclude"):
            next(words, "")
        elif option := re.fullmatch(rf"-\w*?([{takes_values}])(.*)", word):
            value = option[2] or next(words, "")
            if option[1] == "t":
                target = value
        elif not word.startswith("-"):
            found.append(word)
    return found, target


def extraction(call: Call) -> Extraction | None:
    """What tar does, if it unpacks the whole of one archive."""
    if call.program not in ("tar", "bsdtar") or len(call.argv) < 2:
        return None
    first, *rest = call.argv[1:]
    parsed = _parsed([f"-{first}" if first.isalpha() else first, *rest], *_OF_TAR)
    if not parsed or parsed[1]:
        return None
    options = dict(parsed[0])
    archive = options.get("-f") or options.get("--file")
    folder = options.get("-C") or options.get("--directory", ".")
    strip = options.get("--strip-components", "0")
    if not (archive and {"-x", "--extract"} & set(options) and re.fullmatch("[0-9]", strip)):
        return None
    return Extraction(call.path(archive), call.path(folder), int(strip))


def files_named(call: Call) -> list[str] | None:
    """The words that name the files that it reads or changes. None if it may touch others."""
    redirected = [*call.written, call.stdin] if call.stdin else call.written
    if edit := sed(call):
        return [*edit.files, *redirected]
    if call.argv[0] in EDIT_FUNCTIONS:
        return list(call.argv[1:2])
    if call.program in _ON_THEIR_OPERANDS:
        words, target = operands(call)
        if call.program == "chmod" and len(words) > 1:
            words = words[1:]  # The first is the mode.
        return [*words, target, *redirected] if target else [*words, *redirected]
    is_of_the_shell = call.program in ("set", "shopt", "umask", "ulimit")
    if is_of_the_shell or usage.is_export(call) or usage.only_prints(call):
        return redirected
    return None


def is_unknown_program(call: Call) -> bool:
    """Whether it may change files that its arguments do not name."""
    return files_named(call) is None and not usage.only_reads(call)


def may_make_any_file(call: Call) -> bool:
    return bool(call.written) or not usage.only_reads(call)


def _parsed(
    arguments: Sequence[str], short: str, long: str
) -> tuple[list[tuple[str, str]], list[str]] | None:
    try:
        return gnu_getopt(list(arguments), short, long.split())
    except GetoptError:
        return None
