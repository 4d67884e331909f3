"""What the core utilities do to $srcdir, and what any other command may have done."""

import posixpath
from collections.abc import Iterator

from pkggen.bash.calls import Call
from pkggen.bash.values import SRCDIR, is_known
from pkggen.checks.simulation.nodes import Folder, Link, Node, read, size_of
from pkggen.checks.simulation.srcdir import NOT_HAD, Srcdir, inside
from pkggen.checks.tree import MAX_FILE
from pkggen.pkgbuild.trees import tops
from pkggen.trace import arguments, usage
from pkggen.trace.usage import Pipe

# With these options a command does what it does without them, as far as the model goes.
_PLAIN_OPTIONS = {
    *"aDdfgmopPrRtv",
    *("--archive", "--recursive", "--force", "--verbose", "--preserve", "--no-preserve"),
    *("--reflink", "--mode", "--owner", "--group", "--target-directory", "--no-dereference"),
}


def apply(srcdir: Srcdir, pipe: Pipe) -> bool:
    """False if what the command does is not modelled."""
    call = pipe[0]
    if len(pipe) > 1 or call.conditions or not is_known(call.folder, *call.words):
        return False
    if call.written:
        return _echo(srcdir, call)
    if unpacking := arguments.extraction(call):
        return _extract(srcdir, unpacking)
    if copy := arguments.transfer(call):
        is_plain = arguments.options_of(call) <= _PLAIN_OPTIONS
        return call.program in ("cp", "mv", "install") and is_plain and _copy(srcdir, call, copy)
    paths = [inside(call.path(word)) for word in arguments.operands(call)[0]]
    if arguments.makes_folders(call):
        for path in filter(None, paths):
            _make_folder(srcdir, path, may_exist=bool(arguments.options_of(call)))
        return True
    if call.program == "rm" and "" not in paths:
        for path in filter(None, paths):
            srcdir.put(path, None)
        return True
    return call.program == "chmod"


def _echo(srcdir: Srcdir, call: Call) -> bool:
    match call.argv, call.redirections:
        case ["echo", *words], [(">", file)] if not "".join(words).startswith("-"):
            path = inside(call.path(file))
            if path and (real := srcdir.resolve(path)):
                srcdir.put(real, f"{' '.join(words)}\n".encode(errors="surrogateescape"))
            return True
    return False


def _extract(srcdir: Srcdir, unpacking: arguments.Extraction) -> bool:
    name, folder = inside(unpacking.archive), inside(unpacking.folder)
    if folder is None:
        return True
    if name and name in srcdir.archives:
        srcdir.put(
            srcdir.resolve(folder) or folder, srcdir.archives[name].stripped(unpacking.strip)
        )
        return True
    unknown = srcdir.unknown_at(name) if name else None
    if not (unknown and unknown.why == NOT_HAD):
        return False
    if folder:
        srcdir.forget(folder, NOT_HAD)
    else:
        srcdir.may_have_more_sources = True
    return True


def _make_folder(srcdir: Srcdir, path: str, may_exist: bool) -> None:
    if srcdir.get(path) is not None:
        return
    if may_exist and (unknown := srcdir.unknown_at(path)) and unknown.why == NOT_HAD:
        srcdir.forget(path, NOT_HAD)
    srcdir.put(path, Folder())


def _copy(srcdir: Srcdir, call: Call, copy: arguments.Transfer) -> bool:
    destination = inside(call.path(copy.destination))
    olds = [inside(call.path(name)) for name in copy.sources]
    if destination is None:
        return call.program != "mv"
    if not all(olds):
        return False
    there = srcdir.get(destination)
    unknown = srcdir.unknown_at(destination) if there is None else None
    # Whether it goes into a folder of that name depends on whether there is one.
    if unknown and not copy.is_into and ("/" in destination or unknown.why != NOT_HAD):
        srcdir.forget(destination, unknown.why, is_likely_unchanged=unknown.is_likely_unchanged)
    for name, old in zip(copy.sources, filter(None, olds), strict=True):
        new = destination
        if (copy.is_into or isinstance(there, Folder)) and not name.endswith("/."):
            new = posixpath.join(destination, posixpath.basename(old))
        _copy_one(srcdir, call, old, srcdir.resolve(new) or new)
    return True


def _copy_one(srcdir: Srcdir, call: Call, old: str, new: str) -> None:
    node = srcdir.get(old)
    if node is None:
        unknown = srcdir.unknown_at(old)
        srcdir.forget(new, unknown.why if unknown else f"{call.origin} copies what is not there")
    elif isinstance(srcdir.root.get(old), Link) and isinstance(node, Folder):
        srcdir.forget(new, f"{call.origin} copies a link")
    else:
        srcdir.copy(old, new, _as_copied(node))
    if call.program == "mv":
        srcdir.put(old, None)


def _as_copied(node: Node) -> Node:
    """A single file counts as written, so that its tree is still known as a changed source."""
    if isinstance(node, Folder | Link) or size_of(node) > MAX_FILE:
        return node
    return read(node)


def forget(srcdir: Srcdir, pipe: Pipe) -> None:
    """After commands that are not modelled, all that they may have changed is unknown."""
    for call in pipe:
        why = f"{call.origin} may change it"
        for file in call.written:
            # What is added to a file takes nothing away from it.
            adds = all(o.endswith(">>") for o, target in call.redirections if target == file)
            _forget_path(srcdir, call.path(file), why, is_likely_unchanged=adds)
        if usage.only_reads(call):
            continue
        if arguments.files_named(call) is not None:
            for path in _named(call):
                _forget_path(srcdir, path, why, is_likely_unchanged=call.program == "touch")
            continue
        srcdir.why_more_files = srcdir.why_more_files or f"{call.origin} may make it"
        for path in _within_reach(call):
            _forget_path(srcdir, path, why, is_likely_unchanged=_leaves_the_sources(call))


def _leaves_the_sources(call: Call) -> bool:
    """A compile only adds to its tree, and the bundled steps change no file that a check reads."""
    if call.origin.is_bundled:
        return True
    return call.phase not in ("", "prepare") and not _rewrites(call)


def _rewrites(call: Call) -> bool:
    """Whether it is there to change sources, whichever function it stands in."""
    programs = {*usage.programs_run(call)}
    return bool(programs & {"sed", "patch", "perl", "cp", "mv"}) or usage.is_patching(call)


def _named(call: Call) -> list[str]:
    """The paths that a core utility changes."""
    copy = arguments.transfer(call)
    if not copy:
        return [call.path(name) for name in arguments.files_named(call) or ()]
    paths = [call.path(copy.destination)]
    if copy.is_into and not any(name.endswith(("/", "/.")) for name in copy.sources):
        paths = [f"{paths[0]}/{posixpath.basename(name)}" for name in copy.sources]
    if call.program == "mv":
        paths += map(call.path, copy.sources)
    return paths


def _within_reach(call: Call) -> Iterator[str]:
    """A program is taken to change the files of the trees that it runs in or is told of."""
    if not is_known(call.folder) or call.folder == SRCDIR:
        yield SRCDIR
    for top in tops([call]):
        yield f"{SRCDIR}/{top}"


def _forget_path(srcdir: Srcdir, path: str, why: str, is_likely_unchanged: bool) -> None:
    # What is computed may be anything in the folder that holds it.
    while not is_known(path):
        path = posixpath.dirname(path)
    found = "" if path == "/" else inside(posixpath.normpath(path))
    if found is not None:
        srcdir.forget(found, why, is_likely_unchanged=is_likely_unchanged)
