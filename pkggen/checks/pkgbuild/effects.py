"""What makepkg, and then the core utilities, do to $srcdir."""

import posixpath
from collections.abc import Iterator

from pkggen.bash.calls import Call
from pkggen.bash.values import PKGDIR, SRCDIR, is_known
from pkggen.checks.pkgbuild.downloads import Obtained
from pkggen.checks.pkgbuild.srcdir import NOT_HAD, Doubt, Srcdir, inside
from pkggen.pkgbuild import usage
from pkggen.pkgbuild.actions import is_routine
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.trees import top_of, tops
from pkggen.pkgbuild.usage import Pipe
from pkggen.plan.source import GitSource, PatchFile, Repository, Source

# makepkg unpacks or decompresses whatever it can, going by content. These are surely neither.
_PLAIN = (".sig", ".asc", ".sign", ".txt", ".sh", ".py", ".conf", ".service", ".desktop")


def unpacked(reading: Reading, obtained: Obtained) -> Srcdir:
    """As makepkg leaves it for prepare()."""
    srcdir, noextract = Srcdir(), reading.script.info.all("noextract")
    for name, source in reading.sources.items():
        is_clone, tree = isinstance(source, GitSource | Repository), obtained.trees.get(name)
        if obtained.stand_in and source == reading.plan.source:
            if name not in noextract:
                srcdir.unpack(obtained.stand_in.store, name if is_clone else _main_folder(reading))
        elif tree and name not in noextract:
            srcdir.unpack(tree.store, name if is_clone else "")
        elif not (is_clone or name in noextract or _is_plain(source, reading)):
            srcdir.has_more = True
        if name in obtained.files:
            srcdir.add_file(name, obtained.files[name])
        elif not srcdir.is_folder(name):
            srcdir.doubts.append(Doubt(name, NOT_HAD, stops_checks=True))
    srcdir.has_more |= not (reading.script.is_complete and is_known(*reading.sources))
    return srcdir


def _main_folder(reading: Reading) -> str:
    """Where the PKGBUILD expects its main archive to unpack."""
    names = [name for work in reading.runs.values() for name in work.interpreter.tree.names[-1:]]
    return names[0] if names else f"{reading.plan.name}-{reading.script.info.one('pkgver')}"


def _is_plain(source: Source, reading: Reading) -> bool:
    if (
        isinstance(source, PatchFile)
        or source == reading.plan.bazel
        or source.name.endswith(_PLAIN)
    ):
        return True
    if not source.path:
        return False
    with source.path.open("rb") as file:
        return b"\0" not in file.read(1024)


def apply(srcdir: Srcdir, pipe: Pipe, obtained: Obtained) -> bool:
    """False if what the command does is not known."""
    call = pipe[0]
    if is_routine(call):
        return True
    if pipe[1:] or call.conditions or not is_known(call.folder, *call.words):
        return False
    if call.written:
        return _echo(srcdir, call)
    if taken := usage.extraction(call):
        name, folder = top_of(taken.archive), inside(taken.folder)
        if folder is not None and name in obtained.trees:
            srcdir.unpack(obtained.trees[name].store, folder, taken.strip)
        elif folder and obtained.stand_in and name not in obtained.files and taken.strip == 1:
            srcdir.unpack(obtained.stand_in.store, folder)
        else:
            return False
        return True
    if copy := usage.transfer(call):
        return call.program in ("cp", "mv", "install") and _copy(srcdir, call, copy)
    paths = [path for word in usage.operands(call)[0] if (path := inside(call.path(word)))]
    if usage.makes_folders(call):
        srcdir.folders.update(paths)
    elif call.program == "rm":
        for path in paths:
            srcdir.remove(path)
    else:
        return call.program == "chmod"
    return True


def _echo(srcdir: Srcdir, call: Call) -> bool:
    match call.argv, call.redirections:
        case ["echo", *words], [(">", file)] if not "".join(words).startswith("-"):
            if path := inside(call.path(file)):
                srcdir.changes[path] = f"{' '.join(words)}\n".encode()
            return True
    return False


def _copy(srcdir: Srcdir, call: Call, copy: usage.Transfer) -> bool:
    destination = inside(call.path(copy.destination))
    olds = [inside(call.path(name)) for name in copy.sources]
    options = {word for word in call.argv if word.startswith("-")}
    if destination is None:
        return call.program != "mv"
    if not all(olds) or any({*"nTsu"} & {*option} for option in options):
        return False
    is_into = copy.is_into or srcdir.is_folder(destination)
    for name, old in zip(copy.sources, filter(None, olds), strict=True):
        keeps_name = is_into and not name.endswith("/.")
        new = posixpath.join(destination, posixpath.basename(old)) if keeps_name else destination
        srcdir.copy(old, new)
        if call.program == "mv":
            srcdir.remove(old)
    return True


def doubt(srcdir: Srcdir, pipe: Pipe) -> None:
    """Put in doubt whatever the commands may change."""
    call = pipe[-1]
    is_aimed = call.phase == "build" and usage.files_named(call) is not None
    paths = {path for each in pipe for path in _reach(each)}
    for path in sorted(p for p in paths if not p or srcdir.doubt_about(p) != NOT_HAD):
        why = f"line {call.line} may change it"
        srcdir.doubts.append(Doubt(path, why, stops_checks=call.phase == "prepare" or is_aimed))


def _reach(call: Call) -> Iterator[str]:
    if (names := usage.files_named(call)) is not None:
        copy = usage.transfer(call) if call.program != "mv" else None
        paths = [call.path(name) for name in ([copy.destination] if copy else names)]
        if copy and copy.is_into:
            paths = [f"{paths[0]}/{posixpath.basename(name)}" for name in copy.sources]
    else:
        paths = [f"{SRCDIR}/{top}" for top in tops([call])] if top_of(call.folder) else [SRCDIR]
        paths += [] if is_known(call.folder) else [SRCDIR]
    for path in (path for path in paths if not path.startswith(PKGDIR)):
        # What is computed may be anything in the folder that holds it.
        while not is_known(path):
            path = posixpath.dirname(path)
        if path == "/" or inside(path) is not None:
            yield inside(posixpath.normpath(path)) or ""
