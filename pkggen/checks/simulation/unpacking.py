"""$srcdir as the first command finds it."""

from collections.abc import Sequence

from pkggen.checks.inputs import Obtained
from pkggen.checks.simulation.nodes import Folder, folder_of
from pkggen.checks.simulation.srcdir import NOT_HAD, Srcdir, Unknown
from pkggen.plan.source import PatchFile
from pkggen.trace.model import Trace

# makepkg unpacks or decompresses whatever it can, going by content. These are surely neither.
_PLAIN = (".sig", ".asc", ".sign", ".txt", ".sh", ".py", ".conf", ".service", ".desktop")


def unpacked(trace: Trace, obtained: Sequence[Obtained]) -> Srcdir:
    archives: dict[str, Folder] = {}
    srcdir = Srcdir(archives=archives)
    may_have_more = not trace.lists_all_inputs
    for each in obtained:
        name, folder = each.input.source.name, each.input.unpack_to
        content = _content(each)
        if content:
            archives[name] = content
        if content and folder is not None:
            srcdir.put(folder, content)
        elif folder:
            srcdir.unknowns[Unknown(folder, NOT_HAD)] = None
        elif folder is not None and not _is_plain(each, trace):
            may_have_more = True
        if each.file:
            srcdir.put(name, each.file)
        elif name not in srcdir.root.entries:
            srcdir.unknowns[Unknown(name, NOT_HAD)] = None
    srcdir.may_have_more_sources = may_have_more
    return srcdir


def _content(obtained: Obtained) -> Folder | None:
    if not obtained.tree:
        return None
    folder = folder_of(obtained.tree)
    if obtained.is_stand_in and obtained.input.top:
        return Folder({obtained.input.top: folder})
    return folder


def _is_plain(obtained: Obtained, trace: Trace) -> bool:
    source = obtained.input.source
    if isinstance(source, PatchFile) or source == trace.bazel or source.name.endswith(_PLAIN):
        return True
    if not obtained.file:
        return False
    with obtained.file.open("rb") as file:
        return b"\0" not in file.read(1024)
