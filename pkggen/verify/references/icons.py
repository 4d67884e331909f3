"""The icons that desktop files show."""

import re
from collections.abc import Iterator
from posixpath import basename, splitext

from pkggen.verify.layout import Layout
from pkggen.verify.references.reference import Reference
from pkggen.verify.root import Root

_ICON = re.compile(r"(?m)^Icon *= *(.*\S)")
_OF_ICONS = re.compile(r"/share/(icons/.*/apps|pixmaps)/[^/]+\.\w+$")


def read(root: Root, _layout: Layout) -> Iterator[Reference]:
    files = [p for p in root.files if p.endswith(".desktop") and "/share/applications/" in p]
    if not files:
        return
    paths = filter(_OF_ICONS.search, root.entries)
    shipped = {name for path in paths for name in (basename(path), splitext(basename(path))[0])}
    for path in files:
        # The first is the program's own, and those of its actions are mostly a theme's.
        for icon in _ICON.findall(root.text(path))[:1]:
            says = f"shows the icon {icon}"
            if icon.startswith("/"):
                yield Reference(path, says, (icon,), is_own=True, is_vital=False)
            elif icon not in shipped and (shipped or icon.count(".") > 1):
                # With no icons of its own, a package takes a plain name from the user's theme.
                place = f"/usr/share/icons/hicolor/scalable/apps/{icon}.svg"
                yield Reference(path, says, (place,), is_vital=False, ending=f"/{icon}.png")
