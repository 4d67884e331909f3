"""Where a source package keeps its sources, and debian/lay-out, which puts them there.

Everything but the main source goes, as it was downloaded, into one more upstream tarball:
dpkg-source ignores a zip, and through quilt it would lose an empty file that a patch creates.
"""

import hashlib
import re

from pkggen.bash import writing
from pkggen.bash.writing import quote
from pkggen.plan.output import Plan
from pkggen.plan.source import Archive, GitSource, Source
from pkggen.targets.debian.names import upstream_version
from pkggen.targets.shell.helpers import called, fetch_lines, functions_in
from pkggen.targets.templating import render_template

# Everything that a build makes lies here, so that the source tree stays as it was.
WORK = "debian/work"


def extras(plan: Plan) -> tuple[Source, ...]:
    return plan.sources[1:]


def uses_git(plan: Plan) -> bool:
    return any(isinstance(source, GitSource) for source in plan.sources)


def file_name(source: Source) -> str:
    """A git source travels as the tar that its pin is the sum of."""
    return f"{source.name}.tar" if isinstance(source, GitSource) else source.name


def extras_folder(plan: Plan) -> str:
    """Named for its content, since a repository refuses other bytes under a name that it has."""
    # A download's name changes with its content; its pin may yet be filled in.
    names = (f"{s.name} {s.pin.sha256 if s.path else s.key}\n" for s in extras(plan))
    return f"extras-{hashlib.sha256(''.join(names).encode()).hexdigest()[:8]}"


def tree_name(plan: Plan) -> str:
    return f"{plan.name}-{upstream_version(plan)}"


def orig_name(plan: Plan) -> str:
    return f"{plan.name}_{upstream_version(plan)}.orig.tar.{_compression(plan.source) or 'gz'}"


def extras_name(plan: Plan) -> str:
    return f"{plan.name}_{upstream_version(plan)}.orig-{extras_folder(plan)}.tar.gz"


def is_repacked(plan: Plan) -> bool:
    return _compression(plan.source) is None


def unpack(source: Source, path: str, folder: str) -> str:
    """The command that unpacks an archive or a git source. `path` and `folder` are bash words."""
    command = f"bsdtar -xf {path} -C {folder}"
    if isinstance(source, Archive) and source.strip:
        return f"{command} --strip-components {source.strip}"
    return command


def script(plan: Plan) -> str:
    main = _downloaded(plan.source)
    gets = "\n".join(writing.indent(line for source in plan.sources for line in _get(source)))
    values = {
        "tree": quote(tree_name(plan)),
        "orig": quote(orig_name(plan)),
        "main": main,
        "unpack": unpack(plan.source, main, '"$new/$tree"') if is_repacked(plan) else "",
        "gets": gets,
        "helpers": called(gets, functions_in("script/start.sh", "script/sources.sh")).values(),
        "any_git": uses_git(plan),  # A workspace's copy of an earlier template reads it.
        "extras": [_downloaded(source) for source in extras(plan)],
        "extras_folder": extras_folder(plan),
        "extras_name": quote(extras_name(plan)),
    }
    return render_template("debian/lay-out.j2", values, plan.templates)


def _compression(source: Source) -> str | None:
    """None for a source that dpkg-source cannot take as it is."""
    ending = re.search(r"\.(?:tar\.(gz|xz|bz2)|tgz)$", source.name)
    if ending and isinstance(source, Archive) and source.strip == 1:
        return ending[1] or "gz"
    return None


def _downloaded(source: Source) -> str:
    return writing.under("_downloads", quote(file_name(source)))


def _get(source: Source) -> list[str]:
    path = _downloaded(source)
    lines = fetch_lines(source, path)
    if isinstance(source, GitSource):
        lines += writing.command(f"_archive {quote(source.name)}", [quote(source.ref)])
        if source.pin.sha256:
            lines += writing.command(f"_verify {path}", [source.pin.sha256])
    return lines
