"""Getting a Trace's sources, and holding each against its sums."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from pkggen.bash.values import is_known
from pkggen.checks.tree import Tree
from pkggen.checks.tree.source import local_tree, source_tree, stand_in_strip
from pkggen.errors import PkggenError
from pkggen.pkgbuild.sums import wrong_sums
from pkggen.plan.source import Archive, Checkout, GitSource, Source
from pkggen.sources.fetch import Fetched, Unavailable, fetch_all
from pkggen.sources.network import Network
from pkggen.sources.progress import show_progress
from pkggen.trace.model import Input, Trace

Downloads = Mapping[str, Fetched | PkggenError]  # by the sources' keys


@dataclass(frozen=True)
class Obtained:
    """What was had of one input."""

    input: Input
    file: Path | None = None
    tree: Tree | None = None
    is_stand_in: bool = False  # Such a tree has no top folder.
    error: PkggenError | None = None
    wrong_sum: tuple[str, str] | None = None  # its kind, and the right one


@dataclass(frozen=True)
class Inputs:
    """It keeps the downloads and the trees that it has read, for the next Trace."""

    network: Network
    _downloads: dict[str, Fetched | PkggenError] = field(default_factory=dict)
    _trees: dict[object, Tree | PkggenError] = field(default_factory=dict)

    def obtain(self, trace: Trace, stand_in: Path | None) -> list[Obtained]:
        """`stand_in` is an archive or a folder that takes the place of the main source."""
        # The tree alone will do for that, and its index may spare the download.
        as_tree = [i for i in trace.inputs if i.is_main and (stand_in or _needs_no_file(i))]
        self.download(i.source for i in trace.inputs if i.is_wanted and i not in as_tree)
        obtained = []
        for each in trace.inputs:
            if each in as_tree:
                obtained.append(self._main(each, stand_in))
            else:
                obtained.append(self._whole(each))
        return obtained

    def download(self, sources: Iterable[Source]) -> Downloads:
        """All that has been downloaded so far, and these sources among it."""
        new = [s for s in sources if s.url and not s.path and s.key not in self._downloads]
        if any(source.is_tree for source in new):
            with show_progress() as progress:
                self._downloads.update(fetch_all(new, self.network, progress=progress))
        elif new:
            self._downloads.update(fetch_all(new, self.network))
        return self._downloads

    def tree(self, source: Source, stand_in: Path | None) -> Tree | PkggenError:
        if stand_in:
            strip = stand_in_strip(source)
            return self._once(stand_in, lambda: local_tree(stand_in, self.network, strip))
        if isinstance(source, Checkout):
            return Unavailable("its source is a checkout, which only --source can name")
        if source.is_missing or not isinstance(source, Archive | GitSource):
            return Unavailable(f"{source.name} is not an archive, or has not been downloaded")
        key = replace(source, name="", origin="")
        return self._once(key, lambda: source_tree(source, self.network))

    def _main(self, main: Input, stand_in: Path | None) -> Obtained:
        tree = self.tree(main.source if stand_in else _with_strip(main), stand_in)
        if isinstance(tree, PkggenError):
            return Obtained(main, is_stand_in=bool(stand_in), error=tree)
        return Obtained(main, tree=tree, is_stand_in=bool(stand_in))

    def _whole(self, each: Input) -> Obtained:
        source = each.source
        got = Fetched(source.path, source.pin) if source.path else self._downloads.get(source.key)
        if not isinstance(got, Fetched):
            return Obtained(each, error=got)
        try:
            wrong = next(wrong_sums(source, got, _sums_left(each)), None)
        except PkggenError as error:
            return Obtained(each, error=error)
        if isinstance(source, GitSource):
            file, tree = None, self.tree(replace(source, pin=got.pin), None)
        elif isinstance(source, Archive) and each.is_wanted:
            file, tree = got.path, self.tree(replace(_with_strip(each), path=got.path), None)
        else:
            return Obtained(each, got.path, wrong_sum=wrong)
        if isinstance(tree, PkggenError):
            return Obtained(each, file, error=tree, wrong_sum=wrong)
        return Obtained(each, file, tree, wrong_sum=wrong)

    def _once(self, key: object, read: Callable[[], Tree]) -> Tree | PkggenError:
        if key not in self._trees:
            try:
                self._trees[key] = read()
            except PkggenError as error:
                self._trees[key] = error
        return self._trees[key]


def _needs_no_file(main: Input) -> bool:
    return main.is_wanted and not _sums_left(main)


def _with_strip(each: Input) -> Source:
    source = each.source
    return replace(source, strip=each.strip) if isinstance(source, Archive) else source


def _sums_left(each: Input) -> dict[str, str]:
    """A download has to meet its pin in any case, and that holds two kinds of sum."""
    pinned = () if each.source.path else (each.source.pin.sha256, each.source.pin.sha512)
    return {kind: v for kind, v in each.sums.items() if v not in pinned and is_known(v)}
