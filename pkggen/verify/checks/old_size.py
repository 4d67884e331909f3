"""The installed size is near the earlier release's."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict
from pkggen.verify.root import Root

_MIB = 1024**2
_FACTOR = 1.5


def check(installed: Installed) -> Iterator[Verdict]:
    if earlier := installed.earlier:
        old, new = _size(earlier.root), _size(installed.root)
        is_far = max(old, new) > _FACTOR * min(old, new) and abs(new - old) > _MIB
        message = f"{_shown(old)} in {earlier.packages[0].version}, and {_shown(new)} now"
        finding = Finding("warning" if is_far else "note", "size", message)
        yield Verdict("old-size", "installed size", [finding])


def _size(root: Root) -> int:
    return sum(root.entries[path].size for path in root.files)


def _shown(size: int) -> str:
    return f"{size / _MIB:.1f} MiB" if size >= _MIB else f"{size / 1024:.0f} KiB"
